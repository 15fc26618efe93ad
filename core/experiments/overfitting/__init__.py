"""Overfitting: how it looks, where it comes from and what cures it."""
