"""Optimizers against each other: a race, a fair contest, one step in detail, and basins."""
