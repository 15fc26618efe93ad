"""Estimating the error on rows not yet seen, and the ways in which that goes wrong."""
