"""The views of the sparsity page."""
