from ..checks import check_flag as check_flag
from ..design.labels import check_classes as check_classes
from ..losses import CrossEntropy, Hinge, Huber, Logistic, Squared, SquaredHinge

LOSSES = (Squared, Huber, Logistic, Hinge, SquaredHinge, CrossEntropy)
