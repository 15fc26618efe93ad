"""A report as people read it: sentences and charts, for the page, a terminal and an HTML file."""
