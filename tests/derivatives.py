import numpy as np


def numerical_derivative(function, w, h=1e-6):
    """Central differences by each coordinate of w, on the first axis."""
    return np.array([(function(w + d) - function(w - d)) / (2 * h) for d in h * np.eye(len(w))])
