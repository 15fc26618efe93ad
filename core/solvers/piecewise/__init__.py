"""Solvers for losses of two straight pieces that meet where the score is y: hinge and quantile."""
