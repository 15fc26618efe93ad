"""Things to minimise: typed formulas, named surfaces and a linear model on data."""
