"""The views of the stochastic page."""
