"""Reading a verdict's numbers back, and drawing settings to sweep a view with."""

import random
import re

from .experiments import MIXES, as_number, is_rounding

NUMBER = r"(−?[\d,]*\d(?:\.\d+)?(?:×10)?[⁻⁰¹²³⁴-⁹]*)"


def mixes(**choices):
    """Every setting at its first value, every one at its last, then seeded random mixes."""
    rng = random.Random(0)
    ends = [{key: values[end] for key, values in choices.items()} for end in (0, -1)]
    return ends + [{k: rng.choice(v) for k, v in choices.items()} for _ in range(MIXES // 2)]


def says(sentence, words, *values):
    """Assert that the sentence has these words, with each # one of `values`, rounded."""
    found = re.search(NUMBER.join(map(re.escape, words.split("#"))), sentence.replace("*", ""))
    assert found, (words, sentence)
    for shown, value in zip(found.groups(), values, strict=True):
        shown = shown.replace("−", "-")
        if shown == "0" and "%" not in words:  # Rounding error, not anything below a half.
            assert abs(value) < 1e-5, (words, value, sentence)
        else:  # Two ways to work out an ill-conditioned fit agree to three digits.
            close = abs(as_number(shown) - value) <= 1e-3 * abs(value)
            assert close or is_rounding(shown, value), (words, value, sentence)
