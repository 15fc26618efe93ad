"""Write a script that repeats a view's run, prints its sentence's numbers and draws it."""

import ast
import inspect
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import fields, is_dataclass
from textwrap import indent
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from core import datasets, plot, show
from core.datasets import Dataset
from pages import picture

if TYPE_CHECKING:
    from .view import View

Result = TypeVar("Result")
Readings = Callable[[Result], Mapping[str, object]]
"""A function that names the numbers of a view's sentence. The script holds its source."""


def view_script(view: "View[Any, Any]", settings: Any, result: Any) -> str:
    """A call of the view's experiment, its `readings` and its picture, or the view's own script."""
    if view.script:
        return view.script(result)
    parts = list(_parts(settings))
    tables = [part for part in parts if isinstance(part, Dataset)]
    own = next((table for table in tables if repr(table) == "your_table"), None)
    called: list[Any] = [view.compute, picture, plot, show, *[datasets.load] * bool(tables)]
    names: dict[str, Any] = {function.__name__: function for function in called}
    names |= {type(part).__name__: type(part) for part in parts if not isinstance(part, Dataset)}
    values = "".join(f"    {f.name}={getattr(settings, f.name)!r},\n" for f in fields(settings))
    body = f"settings = {type(settings).__name__}(\n{values})\n"
    body += f"result = {view.compute.__name__}(settings)\n"
    definitions = []
    if view.readings:
        definitions = _definitions(view.readings, names)
        body += f"for name, value in {view.readings.__name__}(result).items():\n"
        body += '    print(f"{name}: {value}")\n'
    body += f'show(plot(picture("{_name_of(view)}", result)))\n'
    if own:  # The code comes first, to be read, and the many rows after it.
        names.pop("load", None)
        names |= {"np": np, "Dataset": Dataset}
        definitions.append(f"def main(your_table):\n{indent(body, '    ')}")
        body = f"main({_table(own)})\n"
    return "\n\n\n".join(filter(None, [_imports(names), *map(str.rstrip, definitions), body]))


def _name_of(view: "View[Any, Any]") -> str:
    """As `pages.picture` takes it."""
    views = ((name, vars(m).get("VIEW")) for name, m in [*sys.modules.items()] if "pages._" in name)
    module = next(name for name, found in views if found is view)
    return module.removeprefix("pages._").replace(".", "/")


def _parts(value: Any) -> Iterator[Any]:
    """The objects that `repr(value)` mentions."""
    if is_dataclass(value):
        yield value
        for part in () if isinstance(value, Dataset) else fields(value):
            if part.repr:
                yield from _parts(getattr(value, part.name))
    elif isinstance(value, tuple):
        for item in value:
            yield from _parts(item)


def _definitions(function: Callable[..., Any], names: dict[str, Any]) -> list[str]:
    """The source of a page's function, after that of the page's constants and helpers in it.

    What it uses from elsewhere is added to `names`, to be imported.
    """
    source, found = inspect.getsource(function), []
    used = {node.id for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Name)}
    local = set(function.__code__.co_varnames) | {function.__name__}
    for name in sorted(used & function.__globals__.keys() - local):
        value = function.__globals__[name]
        if inspect.isfunction(value) and value.__module__.startswith("pages."):
            found += _definitions(value, names)
        elif inspect.ismodule(value) or callable(value):
            names[name] = value
        elif isinstance(value, np.ndarray):
            names["np"] = np
            found.insert(0, f"{name} = np.array({value.tolist()})")
        else:
            names |= {type(part).__name__: type(part) for part in _parts(value)}
            found.insert(0, f"{name} = {value!r}")
    return [*dict.fromkeys(found), source]


def _imports(names: Mapping[str, Any]) -> str:
    import core

    taken = defaultdict(list)
    for name, value in sorted(names.items()):
        if inspect.ismodule(value):
            module, _, own_name = value.__name__.rpartition(".")
        else:
            module, own_name = value.__module__, value.__name__
            if vars(core).get(own_name) is value:
                module = "core"
        if module.partition(".")[0] in ("core", "pages"):
            module = f"descentlab.{module}"
        taken[module].append(name if name == own_name else f"{own_name} as {name}")
    lines = [f"import {name}" for name in taken.pop("", [])]
    return "\n".join(lines + [f"from {m} import {', '.join(taken[m])}" for m in sorted(taken)])


def _table(table: Dataset) -> str:
    """Python for `table`. Its names are written by `repr`, so they stay text whatever they hold."""
    rows = "".join(f"        {row},\n" for row in table.X.tolist())
    return (
        f"Dataset(\n    name={str(table.name)!r},\n"
        f"    features={tuple(map(str, table.features))!r},\n"
        f"    classes={tuple(map(str, table.classes))!r},\n"
        f"    y=np.array({table.y.tolist()}),\n    X=np.array([\n{rows}    ]),\n)"
    )
