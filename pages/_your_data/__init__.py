"""The page that fits a visitor's own table."""
