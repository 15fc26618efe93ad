"""Each view's script prints the numbers of the sentence on screen.

tests/browser/test_install.py runs the scripts on an installed wheel too, with their drawing.
"""

import re

import pytest

from .driving import all_views, verdict, view_of, visit
from .experiments import (
    NAMES,
    in_checkout,
    missing,
    own_table,
    script_and_sentence,
    settings_at,
    usual_settings,
)


def test_a_number_counts_only_if_it_is_a_rounding_of_one_printed():
    sentence = "L1 reads **1,234** rows, 25% of them, to 1.2×10⁻⁷ or 10⁻⁹ at λ = 0.05."
    assert not missing(sentence, "a: 1234\nb: 0.2512\nc: [1.23e-07, 1e-09]\nd: 0.05")
    wrong = "a: 1235\nb: 0.26\nc: [1.3e-07, 1e-08]\nd: 0.5"
    assert missing(sentence, wrong) == ["1,234", "25%", "1.2×10⁻⁷", "10⁻⁹", "0.05"]


def output_of(script, capsys):
    assert not re.search(r"^(from|import) (core|pages|streamlit)", script, re.M)
    capsys.readouterr()
    exec(in_checkout(script), {})
    return capsys.readouterr().out


@pytest.mark.parametrize(("page", "label"), all_views())
def test_the_script_prints_the_numbers_of_the_sentence(page, label, capsys):
    view = view_of(page, label)
    for name, settings in usual_settings(view).items():
        script, sentence = script_and_sentence(view, settings)
        output = output_of(script, capsys)
        assert output, name
        assert "show(plot(" in script, name
        assert not missing(sentence, output), (name, sentence, output)
        assert "ran" not in output.splitlines(), name


def test_the_page_shows_that_script_with_the_visitor_s_table_in_it(capsys):
    table = own_table()
    app = visit("sparsity", {"_code": True, "_table": table}, data="Your table", at="0.01")
    script, source = (code.value for code in app.code)
    assert "def fit_all" in source
    assert not missing(verdict(app), output_of(script, capsys))

    view = view_of("sparsity", "Along λ")
    script, _ = script_and_sentence(view, settings_at(view, {"data": "Your table"}, table))
    names = {}
    exec(in_checkout(script).replace("\nmain(", "\ncopy = ("), names)
    assert names["copy"].features == NAMES
    assert (names["copy"].X == table.X).all()
    assert (names["copy"].y == table.y).all()
