"""A penalty on two weights: as a landscape added to the loss, and as a fence around it."""
