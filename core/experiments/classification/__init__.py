"""Linear classifiers: their losses, their boundaries, and softmax for many classes."""
