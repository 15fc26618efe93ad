"""The views of the regularization page."""
