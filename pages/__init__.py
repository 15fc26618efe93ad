"""The dashboard: one module for each page, whose name is its URL path."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from core.charts import Picture


def picture(view: str, result: Any) -> "Picture":
    """What a view such as "race/race" draws of its experiment's `result`. Scripts `plot` it."""
    if __name__ != "pages":
        from ._ui.installed import redirect_imports

        redirect_imports()
    drawn: Picture = import_module(f"._{view.replace('/', '.')}", __name__).VIEW.picture(result)
    return drawn
