from core.charts.colours import *  # noqa: F403
