"""The `scoring=` of cross-validation."""
