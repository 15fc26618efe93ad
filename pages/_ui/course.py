"""The course: its lessons, and the main path through their views."""

from typing import NamedTuple

LESSONS = {
    "learning": "Learning",
    "descent": "Descent",
    "race": "Race",
    "stochastic": "Stochastic",
    "overfitting": "Overfitting",
    "validation": "Validation",
    "regularization": "Regularization",
    "sparsity": "Sparsity",
    "classification": "Classification",
    "network": "Network",
    "your_data": "Your data",
}
"""Each page's title, by its URL path, which is also the name of its module."""
SHARED = ("learning", "race", "sparsity")
"""The lessons whose settings carry from view to view. Any other view opens on its defaults."""


class Stop(NamedTuple):
    page: str
    view: str
    topic: str
    look_for: str
    """Uses no term that a later stop teaches."""

    @property
    def query(self) -> dict[str, str]:
        return {"view": self.view} if self.view else {}


# fmt: off
PATH = (
    Stop("learning", "Examples", "Examples and targets",
         "Each dot is an example. Drag one across the pass mark, and watch its target change."),
    Stop("learning", "Line", "A line and its error",
         "Drag the two handles, and make the mean squared error as small as you can."),
    Stop("learning", "Landscape", "The loss landscape",
         "Each line is one point on the loss landscape. Drag it to the cross, the lowest point."),
    Stop("learning", "Descent", "Training by descent",
         "Press play. As the point walks downhill, the line moves to fit the examples."),
    Stop("descent", "Steps", "The derivative",
         "Compare the two arrows. A step against the derivative goes down; one with it goes up."),
    Stop("descent", "Rates", "The learning rate",
         "Compare three learning rates. Too small a one is slow, and too large a one jumps away."),
    Stop("descent", "Two variables", "The gradient",
         "The gradient points straight uphill, so each step leaves its contour line at 90°."),
    Stop("race", "Race", "Momentum and Adam",
         "See which optimizers zigzag across a narrow valley, and which go along it."),
    Stop("stochastic", "Batches", "Mini-batches and SGD",
         "A step from a few examples is noisy but cheap. See which path nears the bottom first."),
    Stop("overfitting", "Fit", "Overfitting",
         "Press play. A curve that bends more fits the training set better. Does it fit new data?"),
    Stop("validation", "Folds", "Cross-validation",
         "Each example is held out once. Compare the mean error of the folds with one holdout's."),
    Stop("regularization", "Landscapes", "Regularization",
         "The penalty is a second landscape, lowest at 0. Adding it pulls the minimum toward 0."),
    Stop("sparsity", "Along λ", "Lasso and ridge",
         "Press play. As λ grows, the lasso sets weights to exactly 0. Ridge only shrinks them."),
    Stop("sparsity", "Choosing λ", "Choosing λ",
         "Too small a λ overfits, and too large a λ underfits. Find the lowest validation error."),
    Stop("classification", "Logistic", "Logistic regression",
         "Drag the ring, a new student. The sigmoid turns the line's score into a probability."),
    Stop("classification", "Softmax", "Softmax",
         "Each class has a score, and the largest wins. Click the map to see the probabilities."),
    Stop("network", "Layers", "A neural network",
         "Press play. Each unit of the first layer learns a line, and the next layer joins them."),
    Stop("your_data", "", "Your own table",
         "Follow the validation loss down, from the baseline to lines, curves and interactions."),
)
# fmt: on
