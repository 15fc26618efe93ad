"""The views of the validation page."""
