"""The views of the Network lesson."""
