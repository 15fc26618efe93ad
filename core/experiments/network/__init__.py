"""A small neural network, and the course's questions asked again of it."""
