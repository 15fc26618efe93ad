"""Fast solvers for linear models: least squares, penalty paths and compiled epochs."""
