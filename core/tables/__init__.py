"""From a table on disk to an honest model, and back to disk."""
