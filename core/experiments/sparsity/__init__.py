"""L1 beside L2: which weights become exactly 0, at which λ, and by what step."""
