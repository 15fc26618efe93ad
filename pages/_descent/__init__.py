"""The views of the descent page."""
