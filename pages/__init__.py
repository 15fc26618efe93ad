"""The dashboard: one module for each page, whose name is its URL path."""
