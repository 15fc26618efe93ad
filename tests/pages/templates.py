"""Reading the numbers back out of a sentence, by a template in which # stands for each."""

import re

import numpy as np
import pytest

_NUMBER = r"(−?(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?(?:×10)?[⁻⁰¹²³⁴-⁹]*|under 1|over 99)"
_PLAIN = str.maketrans("−⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "--0123456789", ",")


def _value(text):
    if text in ("under 1", "over 99"):
        return 0.25 if text == "under 1" else 99.75
    factor, power = re.fullmatch(r"(.*?)(?:×?10([⁻⁰¹²³⁴-⁹]+))?", text).groups()
    factor = {"": "1", "−": "-1"}.get(factor, factor)
    return float(f"{factor}e{power or 0}".translate(_PLAIN))


def read(sentence, template):
    """The numbers at the #s, or None if the sentence does not say this. @ is a point."""
    sentence = sentence.replace("*", "").replace("\u00a0", " ")
    pattern = re.escape(template).replace("@", r"(?:w = \#|\(\#, \#\))").replace(r"\#", _NUMBER)
    found = re.search(pattern, sentence)
    return found and [_value(text) for text in found.groups() if text]


def about(*values, digits=3, decimals=np.inf):
    """Equal to the list of these values, once it is rounded as a page rounds."""
    return pytest.approx(
        list(np.hstack(values)), rel=0.51 * 10.0 ** (1 - digits), abs=10.0**-decimals
    )
