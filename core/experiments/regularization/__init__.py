"""A penalty on two weights: as a landscape added to the loss, and as a constraint on it."""
