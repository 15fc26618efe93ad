"""Cut a student's code into statements, so that one that is broken costs no other."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass
from textwrap import dedent

_MAGIC = re.compile(r"^([ \t]*)(?:%%?|! *)[A-Za-z].*$", re.MULTILINE)
_OPENS_BLOCK = re.compile(r"^(?=[\w@\"'])(?!(?:else|elif|except|finally)\b)", re.MULTILINE)
_DEFINITION = re.compile(r"^(?:def|class) +(\w+)", re.MULTILINE)
_MOST_BLOCKS = 60
"""The most unindented lines in one statement, as in a long string."""


@dataclass(frozen=True)
class Broken:
    """A block that is not Python."""

    names: list[str]
    """What it was meant to define."""
    message: str


def statements(code: str) -> Iterator[ast.stmt | Broken]:
    """The statements of a file or a cell, without a notebook's %magics and !commands."""
    if not isinstance(whole := _parsed(code, 0), Broken):
        yield from whole
        return
    blocks, lines_above = _OPENS_BLOCK.split(dedent(_MAGIC.sub(r"\1pass", code))), 0
    while blocks:
        # The fewest blocks that make sense together. If none do, the first is broken.
        for size in range(1, min(len(blocks), _MOST_BLOCKS) + 1):
            if not isinstance(found := _parsed("".join(blocks[:size]), lines_above), Broken):
                yield from found
                break
        else:
            size, found = 1, _parsed(blocks[0], lines_above)
            assert isinstance(found, Broken)
            yield found
        lines_above += sum(block.count("\n") for block in blocks[:size])
        del blocks[:size]


def _parsed(code: str, lines_above: int) -> list[ast.stmt] | Broken:
    try:
        return ast.parse("\n" * lines_above + code).body
    except (SyntaxError, ValueError) as error:
        line, what = getattr(error, "lineno", None) or lines_above + 1, error.args[0]
        return Broken(_DEFINITION.findall(code), f"Line {line} has a syntax error: {what}.")


def defined(statement: ast.stmt | Broken) -> list[str]:
    """The names that a statement binds, unless it fails."""
    if isinstance(statement, Broken):
        return statement.names
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return [statement.name]
    return [
        node.asname or node.name.partition(".")[0] if isinstance(node, ast.alias) else node.id
        for node in ast.walk(statement)
        if isinstance(node, ast.alias)
        or (isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store))
    ]


def checks_itself(statement: ast.stmt) -> bool:
    """Whether it is a starter notebook's own check, which would only do the work twice."""
    return isinstance(statement, ast.Expr) and ast.unparse(statement).startswith("exercises.check(")
