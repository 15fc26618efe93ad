"""Let a script import the views from the installed package.

The pages import `core` and `pages`, as Streamlit puts the app's folder on the path. In a script,
those names may be the user's own, and a second copy of `core` would have classes of its own. So
there the pages get an `__import__` that reads both names as `descentlab`'s.
"""

import builtins
import sys
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType
from typing import Any


def redirect_imports() -> None:
    if _Finder not in sys.meta_path:
        sys.meta_path.insert(0, _Finder)


def _import(
    name: str, outer: Any = None, inner: Any = None, names: Any = (), level: int = 0
) -> Any:
    if level == 0 and name.partition(".")[0] in ("core", "pages"):
        name = f"descentlab.{name}"
    return __import__(name, outer, inner, names, level)


class _Loader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__builtins__"] = vars(builtins) | {"__import__": _import}
        super().exec_module(module)


class _Finder(PathFinder):
    @classmethod
    def find_spec(cls, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        spec = super().find_spec(name, path) if name.startswith("descentlab.pages.") else None
        if spec and spec.origin:
            spec.loader = _Loader(name, spec.origin)
        return spec
