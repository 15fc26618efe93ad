"""X, y and the rows' weights as a solver sees them."""
