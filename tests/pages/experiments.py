"""A view's runs without its page, which is much quicker than AppTest."""

import os
import random
import re
from unittest import mock

import numpy as np
import streamlit as st

from core.datasets import Dataset
from pages._ui import address, controls
from pages._ui.scripts import view_script

MIXES = int(os.environ.get("DESCENTLAB_MIXES", 12))
"""Raise it for a wide search for false sentences."""
PLAIN = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789")
SHOWN = re.compile(r"(?<![\w.^])(\d+(?:,\d{3})*(?:\.\d+)?(?:×10)?[⁻⁰¹²³⁴-⁹]*)(%?)")
NAMES = (
    '=HYPERLINK("a", "b")',
    '""" + print("ran") + """\n\\',
    "How satisfied were you with the food?",
    "How satisfied were you with the room?",
)


def own_table(classes=0):
    """An upload whose names would do harm as code or as a formula, and start alike."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(60, len(NAMES))) * [1, 1e3, 1e-3, 1]
    y = X[:, 0] - X[:, 3] + rng.normal(size=len(X))
    y = y.argsort().argsort() * classes // len(y) if classes else y
    return Dataset(controls.YOUR_TABLE, X, y, NAMES, NAMES[:classes])


def settings_at(view, link, table=None):
    """What the view's controls make of a link, for a visitor who has uploaded `table`."""
    state = {"_address": address.Address("", {}), "_table": table}
    with mock.patch.object(st, "session_state", state):
        return controls.settings_of(view.ask, link)


def usual_settings(view):
    """By name: the defaults, each preset, and each kind of own table that the view takes."""
    cases = {name: settings_at(view, link) for name, link in {"": {}, **view.presets}.items()}
    link = dict.fromkeys(("data", "problem"), controls.YOUR_TABLE)
    for classes in (0, 2, 3):
        if "your_table" in repr(settings := settings_at(view, link, own_table(classes))):
            cases[f"own table of {classes} classes"] = settings
    return cases


def sentence_on_screen(view, result):
    sentences = view.verdict(result)
    return sentences if isinstance(sentences, str) else sentences[view.picture(result).clock.rest]


def script_and_sentence(view, settings):
    result = view.compute(settings)
    return view_script(view, settings, result), sentence_on_screen(view, result)


def in_checkout(script):
    """`script` under a checkout's names for the packages, and without its slow drawing."""
    return re.sub(r"show\(plot\(.*", "", script.replace("from descentlab.", "from "))


def mixes(view, choices):
    """Links: the defaults, the presets, every control at either end, and seeded random mixes."""
    rng = random.Random(0)
    ends = [{key: values[end] for key, values in choices.items()} for end in (0, -1)]
    drawn = [{key: rng.choice(values) for key, values in choices.items()} for _ in range(MIXES)]
    return [{}, *view.presets.values(), *ends, *drawn]


def _digits_and_unit(shown):
    digits, power = re.fullmatch(r"(.*?)(?:×?10([⁻⁰¹²³⁴-⁹]+))?", shown).groups("")
    return digits.replace(",", "") or "1.0", 10.0 ** int(power.translate(PLAIN) or 0)


def as_number(shown):
    digits, unit = _digits_and_unit(shown)
    return float(digits) * unit


def is_rounding(shown, value):
    """Whether a number as a page writes it is `value`, to the last digit that it shows."""
    digits, unit = _digits_and_unit(shown)
    return abs(value / unit - float(digits)) <= 0.5001 * 10.0 ** -len(digits.partition(".")[2])


def missing(sentence, output):
    """The numbers of `sentence` that are not a rounding of any that `output` holds."""
    printed = [float(word) for word in re.findall(r"\d+\.?\d*(?:e[-+]?\d+)?", output)]
    return [
        shown + percent
        for shown, percent in SHOWN.findall(re.sub(r"under 1%|over 99%|\\", "", sentence))
        if shown + percent != "0"  # "Exactly 0" is no reading.
        and not any(is_rounding(shown, value) for value in printed)
        and not (percent and any(is_rounding(shown, 100 * value) for value in printed))
    ]
