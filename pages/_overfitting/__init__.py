"""The views of the overfitting page."""
