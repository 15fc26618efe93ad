"""Reading a verdict's numbers back, and drawing settings to sweep a view with."""

import os
import random
import re

DRAWS = int(os.environ.get("DESCENTLAB_SWEEP", "6"))
"""Set the variable to some hundreds to search for false sentences."""
NUMBER = r"(−?(?:[\d,]*\d(?:\.\d+)?(?:×10[⁻⁰¹²³⁴⁵⁶⁷⁸⁹]+|[⁻⁰¹²³⁴⁵⁶⁷⁸⁹]*)))"
PLAIN = str.maketrans("−⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "--0123456789", ",")


def mixes(**choices):
    """Every control at its first value, every one at its last, then seeded random mixes."""
    rng = random.Random(0)
    ends = [{key: values[end] for key, values in choices.items()} for end in (0, -1)]
    return ends + [{k: rng.choice(v) for k, v in choices.items()} for _ in range(DRAWS)]


def says(sentence, words, *values):
    """Assert that the sentence has these words, with each # one of `values`, rounded."""
    pattern = NUMBER.join(map(re.escape, words.split("#")))
    found = re.search(pattern, sentence.replace("*", ""))
    assert found, (words, sentence)
    for text, value in zip(found.groups(), values, strict=True):
        digits, power = re.fullmatch(r"(.*?)(?:×?10([⁻⁰¹²³⁴⁵⁶⁷⁸⁹]+))?", text).groups("⁰")
        digits, scale = digits.translate(PLAIN) or "1", 10.0 ** int(power.translate(PLAIN))
        unit = scale * 10.0 ** -len(digits.partition(".")[2])
        # A bare 0 stands for rounding error, not for anything below a half.
        room = 1e-5 if digits == "0" and "%" not in words else 0.51 * unit + 1e-3 * abs(value)
        assert abs(float(digits) * scale - value) <= room, (words, value, sentence)
