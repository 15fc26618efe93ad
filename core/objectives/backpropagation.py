"""The forward and the backward pass of a dense network, compiled once for every shape.

Each example is a column. A layer's outputs `a` end in a row of ones, so the next layer's matrix `W`
holds the biases as its last column:

    forward     z = W a            a′ = σ(z)
    backward    ∂L/∂W = δ′ aᵀ      δ = (Wᵀ δ′) · σ′(z)        where δ = ∂L/∂z

`sizes` counts each layer's units, inputs first. `w` holds the matrices one after another.
"""

import numpy as np

from ..checks import Array, Indices
from ..compiling import FAST, kernel
from ..losses import Loss, sigmoid

ACTIVATIONS = ("tanh", "relu", "sigmoid")
TANH, RELU, SIGMOID = range(3)


@kernel(fastmath=FAST - {"reassoc"}, allocates=False)
def activate(activation: int, z: Array, slope: Array, dropout: Array) -> None:
    """Turn each z into σ(z), and put σ′(z) in `slope`."""
    if activation == TANH:
        for i in range(len(z)):
            a = 2 * sigmoid(2 * z[i]) - 1
            z[i], slope[i] = a, 1 - a * a
    elif activation == SIGMOID:
        for i in range(len(z)):
            a = sigmoid(z[i])
            z[i], slope[i] = a, a * (1 - a)
    else:
        for i in range(len(z)):
            z[i], slope[i] = (0.0, 0.0) if z[i] <= 0 else (z[i], 1.0)
    for i in range(len(dropout)):
        z[i], slope[i] = z[i] * dropout[i], slope[i] * dropout[i]


@kernel(fastmath=FAST - {"reassoc"})
def forward(
    w: Array, sizes: Indices, activation: int, X: Array, dropout: Array, a: Array, slopes: Array
) -> None:
    """Fill `a` with each layer's outputs, one below another, and `slopes` with their σ′(z).

    The last layer's outputs are the scores z themselves. `dropout` has a factor for each of the
    outputs, or else it is empty.
    """
    for j in range(sizes[0]):
        for i in range(len(X)):
            a[j, i] = X[i, j]
    below = first = 0
    for layer in range(1, len(sizes)):
        inputs, units = sizes[layer - 1] + 1, sizes[layer]
        here, last = below + inputs, first + units * inputs
        a[here - 1].fill(1.0)
        np.dot(w[first:last].reshape(units, inputs), a[below:here], a[here : here + units])
        if layer < len(sizes) - 1:
            own = slice(here, here + units)
            activate(activation, a[own].ravel(), slopes[own].ravel(), dropout[own].ravel())
        below, first = here, last


@kernel(fastmath=FAST)
def backward(w: Array, sizes: Indices, a: Array, slopes: Array, delta: Array, g: Array) -> None:
    """Fill `g` with the gradient, from the δ of the scores."""
    here, last = len(a) - sizes[-1], len(w)
    for layer in range(len(sizes) - 1, 0, -1):
        inputs, units = sizes[layer - 1] + 1, sizes[layer]
        below, first = here - inputs, last - units * inputs
        np.dot(delta, a[below:here].T, g[first:last].reshape(units, inputs))
        if layer > 1:
            delta = (w[first:last].reshape(units, inputs).T @ delta)[:-1]
            for j in range(len(delta)):
                for i in range(delta.shape[1]):
                    delta[j, i] *= slopes[below + j, i]
        here, last = below, first


@kernel(fastmath=FAST)
def backpropagate(
    runs: Array,
    sizes: Indices,
    activation: int,
    X: Array,
    dropout: Array,
    loss: Loss,
    y: Array,
    gradients: Array,
) -> None:
    """Fill each row of `gradients` with that of the mean loss at the same row of `runs`."""
    shape = sizes.sum() + len(sizes) - 1, len(X)
    a, slopes = np.empty(shape), np.empty(shape)
    for run in range(len(runs)):
        forward(runs[run], sizes, activation, X, dropout, a, slopes)
        delta = loss.slope(a[-sizes[-1] :], y) / len(X)
        backward(runs[run], sizes, a, slopes, delta, gradients[run])
