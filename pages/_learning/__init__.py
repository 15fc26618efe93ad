"""The views of the Learning page."""
