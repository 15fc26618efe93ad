from core.charts.marks import *  # noqa: F403
from core.charts.marks import image

picture = image
