"""The ways in which people write that a value is missing."""

import re

import pyarrow as pa
import pyarrow.compute as pc

from .grid import Cells, Mask, mask

ALWAYS = {
    *("", "?", "N/A", "n/a", "NaN", "nan", "NaT", "<NA>", "NULL", "null", "\\N", "–", "—", "--"),
    *("#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!"),
    *("#NV", "#WERT!", "#N/D"),
}
UNLESS_LITERAL = {"NA", "-"}
AMONG_VALUES = {mark.lower() for mark in ALWAYS | UNLESS_LITERAL} | {
    *("none", "nil", "missing", "unknown", "n.a.", "n.a", "n.d.", "nd", "n/d", "k.a.", "tbd"),
    *("not available", "no data", "(blank)", ".", "..", "...", "…", ":", "*", "---", "−", "#na"),
    *("$-", "$ -", "- €", "inf", "+inf", "-inf", "infinity", "-infinity", "∞", "-∞"),
}
"""In lower case. Among numbers or dates these can mean nothing else; in text, "None" is a word."""


def is_mark(cell: str) -> bool:
    return cell.lower() in AMONG_VALUES


def marks_among_values(cells: Cells) -> Mask:
    return mask(pc.is_in(pc.ascii_lower(cells), pa.array(AMONG_VALUES)))


def marks_among_text(cells: Cells, literal: bool) -> Mask:
    return mask(pc.is_in(cells, pa.array(ALWAYS if literal else ALWAYS | UNLESS_LITERAL)))


def takes_marks_literally(cells: Cells) -> bool:
    """Whether "NA" is a code beside "EU" and "APAC", or "-" a sign beside "+"."""
    words = set(pc.unique(cells[:10_000]).to_pylist()) - ALWAYS - UNLESS_LITERAL
    codes = all(re.fullmatch("[A-Z]{2,5}", word) for word in words)
    return "+" in words or (codes and any(len(word) == 2 for word in words - {"NO", "OK"}))
