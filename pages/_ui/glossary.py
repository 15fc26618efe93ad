"""The field's terms in plain words, and text in which they link to their entries."""

import re
from typing import NamedTuple

import streamlit as st


class Term(NamedTuple):
    name: str
    page: str
    view: str
    """Where it is taught."""
    meaning: str
    also: tuple[str, ...] = ()
    """Its other names."""

    @property
    def anchor(self) -> str:
        return self.name.lower().replace(" ", "-")


# fmt: off
TERMS = (
    Term("Accuracy", "classification", "Losses",
         "The share of examples that a classifier puts in the right class."),
    Term("Activation function", "network", "Layers",
         "The bend that a hidden unit puts its w·x + b through: tanh, the sigmoid, or ReLU, which "
         "is max(0, z). Without it, any number of layers would be one linear model.", ("ReLU",)),
    Term("AdaGrad", "race", "Race",
         "An optimizer that divides each parameter's step by the root of the sum of its squared "
         "gradients so far. Its steps can only shrink."),
    Term("Adam", "race", "Race",
         "An optimizer that joins momentum to RMSprop, and corrects both for starting at 0."),
    Term("Backpropagation", "network", "Layers",
         "Working out a network's gradient by the chain rule, from its last layer to its first."),
    Term("Bias correction", "race", "Bias correction",
         "Adam's averages start at 0, so at first they are too small. Dividing by 1 − βᵗ at step "
         "t makes up for that."),
    Term("Bias–variance", "overfitting", "Bias–variance",
         "Two sources of error. Bias is how far the average fit is from the truth. Variance is "
         "how much the fit changes with the training set."),
    Term("Classification", "learning", "Examples",
         "Predicting which of a few classes an example belongs to.", ("classifier",)),
    Term("Constraint", "regularization", "Constraint",
         "A rule that the parameters must obey, such as a limit on their total size."),
    Term("Convergence", "descent", "Stopping",
         "A run has converged when it has reached a minimum and its steps have become tiny.",
         ("converge", "converged")),
    Term("Cross-entropy", "classification", "Softmax",
         "The mean of −log p, where p is the probability given to the true class.",
         ("log loss", "logistic loss")),
    Term("Cross-validation", "validation", "Folds",
         "Split the examples into k folds. Train k times, each time leaving one fold out to "
         "measure the error on, and average the k errors.", ("k-fold",)),
    Term("Curvature", "descent", "Flat points",
         "How fast the gradient changes: the second derivative, or the Hessian's eigenvalues.",
         ("Hessian",)),
    Term("Data augmentation", "overfitting", "Remedies",
         "Adding slightly changed copies of the examples to the training set.", ("augmentation",)),
    Term("Decision boundary", "classification", "Boundary",
         "The line or surface at which a classifier changes from one class to another."),
    Term("Derivative", "descent", "Steps",
         "The slope of a function at a point. A partial derivative is the slope along one "
         "parameter, with the others held still.", ("partial derivative",)),
    Term("Divergence", "descent", "Rates",
         "A run diverges when its steps grow without limit, usually because the learning rate is "
         "too large.", ("diverge", "diverged")),
    Term("Dropout", "overfitting", "Remedies",
         "Hiding a random part of the features or units at each step of training, so that the "
         "model cannot rely on any one."),
    Term("Early stopping", "overfitting", "Remedies",
         "Ending training when the validation error stops falling."),
    Term("Elastic net", "regularization", "Landscapes", "A penalty that is part L1 and part L2."),
    Term("Epoch", "stochastic", "Batches", "One pass over all of the training set."),
    Term("Example", "learning", "Examples",
         "One case to learn from: its features and its target. In a table, it is a row.",
         ("data point",)),
    Term("Feature", "learning", "Examples",
         "Something that is known about an example, and is used to predict its target."),
    Term("Gradient", "descent", "Two variables",
         "The list of a function's partial derivatives. It points in the direction in which the "
         "function rises fastest."),
    Term("Gradient descent", "learning", "Descent",
         "Lowering the loss by many small steps, each against the gradient: w ← w − η∇L(w)."),
    Term("Hidden layer", "network", "Layers",
         "A group of units between the features and the output. Each sees all of the layer before.",
         ("hidden unit",)),
    Term("Hinge loss", "classification", "Losses",
         "max(0, 1 − margin). It is 0 for an answer that is right by a wide enough margin."),
    Term("Holdout", "validation", "Folds",
         "Setting one part of the examples aside, once, to measure the error on."),
    Term("Huber loss", "overfitting", "Outlier",
         "A loss that squares small residuals but grows only in a straight line for large ones."),
    Term("Intercept", "learning", "Line",
         "The parameter b in w·x + b: the prediction when every feature is 0. It is also called "
         "the bias."),
    Term("Lasso", "sparsity", "Along λ",
         "Regularization by λ Σ |w|. It sets some weights to exactly 0.", ("L1",)),
    Term("Leakage", "validation", "Leakage",
         "Letting the validation examples influence the model, which makes its error look smaller "
         "than it is."),
    Term("Learning rate", "descent", "Rates",
         "The number η that the gradient is multiplied by to give a step."),
    Term("Linear model", "learning", "Line",
         "A model that predicts w·x + b: each feature times its weight, plus the intercept.",
         ("linear regression",)),
    Term("Local minimum", "descent", "Starts",
         "A point that is lower than all points near it. The lowest of all is the global minimum.",
         ("local minima", "global minimum")),
    Term("Logistic regression", "classification", "Logistic",
         "A classifier that puts a linear model's score through the sigmoid to get a probability."),
    Term("Loss", "learning", "Line",
         "One number for how wrong a model is on the examples. Training makes it small."),
    Term("Loss landscape", "learning", "Landscape",
         "The loss drawn as a height over all possible values of the parameters."),
    Term("Margin", "classification", "Losses",
         "An example's score times its class, +1 or −1. It is positive when the answer is right."),
    Term("Mean squared error", "learning", "Line",
         "The mean of the squared residuals. It is the usual loss for regression.", ("MSE",)),
    Term("Mini-batch", "stochastic", "Batches",
         "A few examples, drawn at random, from which one step's gradient is estimated."),
    Term("Momentum", "race", "Race",
         "Adding a share α of the last step to the next, so that zigzags cancel."),
    Term("Nesterov", "race", "Race",
         "Momentum that takes the gradient at the point to which it is about to be carried."),
    Term("Neural network", "network", "Layers",
         "A model made of layers of units. Each is a linear model and an activation function."),
    Term("Optimizer", "race", "Race", "A rule that turns gradients into steps."),
    Term("Outlier", "overfitting", "Outlier", "An example that lies far from the others."),
    Term("Overfitting", "overfitting", "Fit",
         "Learning the noise in the training set. The training error is low, but the error on new "
         "examples is high.", ("overfit",)),
    Term("Parameter", "learning", "Line",
         "A number in the model that training chooses: a weight or the intercept."),
    Term("Proximal step", "sparsity", "Along training",
         "A second step that handles the penalty alone. For L1 it moves each weight toward 0, and "
         "stops there.", ("soft threshold",)),
    Term("Pruning", "network", "Pruning",
         "Removing the connections or the units that a network does not need."),
    Term("Regression", "learning", "Examples", "Predicting a target that is a number."),
    Term("Regularization", "regularization", "Landscapes",
         "Adding a penalty for large weights to the loss, to prevent overfitting. λ sets its "
         "strength.", ("penalty",)),
    Term("Residual", "learning", "Line",
         "The difference between an example's target and the model's prediction for it."),
    Term("Ridge", "regularization", "Landscapes",
         "Regularization by λ Σ w². It shrinks every weight toward 0.", ("L2",)),
    Term("RMSprop", "race", "Race",
         "Like AdaGrad, but it forgets old gradients, so its steps need not shrink."),
    Term("Saddle point", "descent", "Flat points",
         "A stationary point from which the function rises in one direction and falls in another.",
         ("saddle",)),
    Term("Separable", "classification", "Separable",
         "Classes are separable if one straight boundary puts every example on its right side."),
    Term("Sigmoid", "classification", "Logistic",
         "The S-shaped function 1 / (1 + e⁻ˢ), which turns any score s into a probability."),
    Term("Softmax", "classification", "Softmax",
         "The function that turns one score for each class into probabilities that add up to 1."),
    Term("Sparsity", "sparsity", "Along λ",
         "A model is sparse if most of its weights are exactly 0.", ("sparse",)),
    Term("Standard error", "sparsity", "Choosing λ",
         "How far a mean is likely to be from its true value, by chance alone."),
    Term("Stationary point", "descent", "Flat points",
         "A point where the gradient is 0: a minimum, a maximum or a saddle point."),
    Term("Stochastic gradient descent", "stochastic", "Batches",
         "Gradient descent that estimates each gradient from one random example, or from a "
         "mini-batch.", ("SGD",)),
    Term("Target", "learning", "Examples",
         "What the model should predict for an example. For classification it is also called the "
         "label."),
    Term("Test set", "validation", "Nested",
         "Examples that are used once, at the very end, to measure the chosen model."),
    Term("Training set", "overfitting", "Fit",
         "The examples that the parameters are fitted to.", ("training error", "training loss")),
    Term("Underfitting", "overfitting", "Fit",
         "A model too simple for the pattern. Its error is high even on the training set.",
         ("underfit",)),
    Term("Validation set", "overfitting", "Fit",
         "Examples that are kept out of training, and used to compare models and settings.",
         ("validation error", "validation loss")),
    Term("Weight", "learning", "Line", "The parameter that a feature is multiplied by."),
)
# fmt: on

_BY_NAME = {name.lower(): term for term in TERMS for name in (term.name, *term.also)}
_NAMES = "|".join(map(re.escape, sorted(_BY_NAME, key=len, reverse=True)))
# Formulas, code, links and a turn of phrase are matched first, to be left as they are.
_FINDER = re.compile(
    rf"\$.*?\$|`.*?`|\[.*?\]\(.*?\)|for example|(?<![\w-])({_NAMES})(?:e?s)?(?![\w-])", re.I
)


def linked(text: str) -> str:
    """Markdown in which the first mention of each term is a link, with its meaning as a tooltip."""
    seen = set()

    def link(match: re.Match[str]) -> str:
        term = _BY_NAME.get((match[1] or "").lower())
        if term is None or term in seen:
            return match[0]
        seen.add(term)
        return f'[{match[0]}](glossary#{term.anchor} "{term.meaning}")'

    return _FINDER.sub(link, text)


def prose(text: str) -> None:
    st.markdown(linked(text))
