"""Typed formulas, against Python's own arithmetic and numerical derivatives."""

import math
import pickle

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.optimize import minimize as scipy_minimize

from core import SURFACES, Adam, Formula, InputError, minimize
from core.objectives.expression import FUNCTIONS
from core.objectives.parsing import MAX_DEPTH, MAX_LENGTH

from .derivatives import numerical_derivative

x, y, z = POINT = np.array([0.7, -1.3, 2.1])


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("x^2 + y**2", x**2 + y**2),
        ("2x + xy - 3xyz", 2 * x + x * y - 3 * x * y * z),
        ("(x-1)(y+1)", (x - 1) * (y + 1)),
        ("x² + y³ + z⁻¹ + x¹⁰", x**2 + y**3 + 1 / z + x**10),
        ("x²y", x**2 * y),
        ("x^2y", x**2 * y),
        ("|x| + 2|y|", x - 2 * y),
        ("|x||y|", -x * y),
        ("||y| - 2|", 2 + y),
        ("ln(z) + ln|y|", math.log(z) + math.log(-y)),
        ("e^x pi", math.exp(x) * math.pi),
        ("xe^-x^2", x * math.exp(-(x**2))),
        ("2e + 2e-1 + 1E2x + .5", 2 * math.e + 0.2 + 100 * x + 0.5),
        ("SIN(X) + Cos(2πY)", math.sin(x) + math.cos(2 * math.pi * y)),
        ("xexp(y)", x * math.exp(y)),
        ("x − y – 2×z ÷ 4·x", x - y - z / 2 * x),
        ("f(x,y) = x + y", x + y),
        ("z = x*y", x * y),
        ("-x^2", -(x**2)),
        ("-2^2", -4),
        ("2^3^2", 512),
        ("x - -y", x + y),
        ("x/y/z - x - y", x / y / z - x - y),
        ("max(x, y, z) + min(x, y)", z + y),
        ("√(z) + arctan[x] + e^{2x}", math.sqrt(z) + math.atan(x) + math.exp(2 * x)),
        ("\u00a0 3 ", 3),
    ],
)
def test_as_students_type_it(text, value):
    assert Formula(text).value(POINT) == pytest.approx(value)


@pytest.mark.parametrize(
    ("text", "place"),
    [
        ("", 0), ("x +", 3), ("(x", 2), ("x)", 1), ("x + w", 4), ("sinh(x)", 0), ("x2", 1),
        ("log10(x)", 3), ("sin x", 4), ("sin^2(x)", 3), ("sin(x, y)", 5), ("max(x)", 5),
        ("0,5x", 1), ("1.2.3", 3), ("1e999", 0), ("x // 2", 3), ("x % 2", 2), ("x = 1 = y", 6),
        ("__import__('os')", 2), ("x.real", 2), ("x if y else z", 2), ("x₁", 1), ("x²^2", 2),
    ],
)  # fmt: skip
def test_a_fault_is_pointed_at(text, place):
    with pytest.raises(InputError, match=f"character {place + 1}:") as caught:
        Formula(text)
    assert str(caught.value).endswith(f"\n{text}\n{' ' * place}^")


def test_the_limits():
    with pytest.raises(InputError, match=f"limit is {MAX_LENGTH}"):
        Formula("x" + " " * MAX_LENGTH)
    for text in [
        "(" * 149 + "x" + ")" * 149,
        "x^" * 149 + "x",
        "x" * 300,
        "|" * 300,
        "2^-" * 99 + "x",
    ]:
        with pytest.raises(InputError, match=f"more than {MAX_DEPTH}"):
            Formula(text)


@pytest.mark.parametrize(
    "text",
    ["x^" * 39 + "y", "xyz" * 13, "sin(" * 39 + "xy" + ")" * 39, "(x/" * 39 + "y" + ")" * 39],
)
def test_the_deepest_formulas_still_have_derivatives(text):
    formula, w = Formula(text), np.array([0.9, 1.1, 1.0])
    assert_allclose(
        formula.hessian(w), numerical_derivative(formula.gradient, w), rtol=1e-5, atol=1e-6
    )
    assert len(formula.latex("x")) < 100_000


@pytest.mark.parametrize(
    "text", ["9^9^9", "1/0", "sqrt(y)^2", "exp(log(y))", "y^0.5", "0 * log(y)"]
)
def test_no_finite_value_outside_the_domain(text):
    assert not np.isfinite(Formula(text).value(POINT))


def formulas():
    """Pairs of a text and its value, worked out apart from the parser."""
    leaves = st.sampled_from(
        [
            ("x", x),
            ("y", y),
            ("z", z),
            ("pi", np.pi),
            ("2", 2.0),
            ("0.5", 0.5),
            ("1", 1.0),
            ("0", 0.0),
        ]
    )
    operators = {
        "+": np.add,
        "-": np.subtract,
        "*": np.multiply,
        "": np.multiply,
        "/": np.divide,
        "^": np.power,
    }
    unary = sorted(set(FUNCTIONS) - {"min", "max"})

    def call(name, a):
        return f"{name}({a[0]})", getattr(np, name)(a[1])

    def join(op, a, b):
        if op in operators:
            return f"({a[0]}){op}({b[0]})", operators[op](a[1], b[1])
        return f"{op}({a[0]}, {b[0]})", getattr(np, f"{op}imum")(a[1], b[1])

    def grow(parts):
        calls = st.builds(np.errstate(all="ignore")(call), st.sampled_from(unary), parts)
        ops = st.sampled_from([*operators, "min", "max"])
        return (calls | st.builds(np.errstate(all="ignore")(join), ops, parts, parts)).filter(
            lambda f: 1e-3 < abs(f[1]) < 1e3
        )

    return st.recursive(leaves, grow, max_leaves=8)


@settings(max_examples=300)
@given(formulas())
def test_any_formula_has_the_right_value_and_derivatives(pair):
    text, value = pair
    formula = Formula(text)
    assert formula.value(POINT) == pytest.approx(value)
    with np.errstate(all="ignore"):
        slopes = numerical_derivative(formula.value, POINT)
        assume(np.isfinite(slopes).all() and abs(slopes).max() < 1e3)
        assert_allclose(formula.gradient(POINT), slopes, rtol=1e-4, atol=1e-5)
        assert_allclose(
            formula.hessian(POINT),
            numerical_derivative(formula.gradient, POINT),
            rtol=1e-3,
            atol=1e-4,
        )


@settings(max_examples=500)
@given(
    st.text(max_size=12)
    | st.lists(st.sampled_from([*"xye2.+-*/^()|,=²⁻ ", "sin", "max"]), max_size=12).map("".join)
)
def test_any_text_is_a_formula_or_an_input_error(text):
    try:
        formula = Formula(text)
    except InputError as error:
        assert "At character" in str(error)
    else:
        shown = formula.latex() + formula.latex("x")
        assert shown.count("{") == shown.count("}")


@pytest.mark.parametrize(
    ("text", "by", "latex"),
    [
        ("x - (y - 1)", "", r"x - \left(y - 1\right)"),
        ("(-x)^2 * -2", "", r"\left(-x\right)^{2} \left(-2\right)"),
        ("2*3x/y", "", r"\frac{2 \cdot 3 x}{y}"),
        ("2*(1/2)", "", r"2 \cdot \frac{1}{2}"),
        ("(x^2)^3", "", r"\left(x^{2}\right)^{3}"),
        ("x^3 - 2xy", "x", "3 x^{2} - 2 y"),
        ("ln(x) + 1e-7y", "y", r"1 \cdot 10^{-7}"),
    ],
)
def test_latex(text, by, latex):
    assert Formula(text).latex(by) == latex


def test_a_formula_can_be_sent_to_another_process():
    formula = Formula("x^2")
    assert formula.value(POINT) == pickle.loads(pickle.dumps(formula)).value(POINT)


@pytest.mark.parametrize("surface", SURFACES.values(), ids=list(SURFACES))
def test_a_surfaces_minima_are_its_lowest_points(surface):
    value, start = surface.formula.value, np.array(surface.start)
    assert_allclose(surface.formula.gradient(start), numerical_derivative(value, start), atol=1e-5)
    for minimum in np.array(surface.minima, dtype=float):
        nearby = scipy_minimize(value, minimum, method="Nelder-Mead", tol=1e-12)
        assert value(minimum) == pytest.approx(nearby.fun, abs=1e-8)
        assert value(minimum) <= value(surface.grid(201)).min() + 1e-8
        assert (abs(minimum - surface.centre) <= surface.radius).all()


@pytest.mark.parametrize(
    ("text", "at", "derivatives"),
    [
        ("1/(1+exp(-100x)) + x^2", -8, (64, -16, 2)),
        ("log(1+exp(100x))", 8, (800, 100, 0)),
        ("log(1+e^x)", 1e5, (1e5, 1, 0)),
        ("exp(x)/(1+exp(x))", 400, (1, 0, 0)),
        ("exp(x)/(1+exp(x))", 4000, (1, 0, 0)),
        ("(e^x - e^-x)/(e^x + e^-x)", -900, (-1, 0, 0)),
        ("log(exp(x) + 3exp(x))", -900, (math.log(4) - 900, 1, 0)),
        ("log(max(exp(x), exp(2x)))", 900, (1800, 2, 0)),
        ("log(sqrt(1 + exp(x)))", 900, (450, 0.5, 0)),
        ("x tanh(log(1 + exp(x)))", 900, (900, 1, 0)),
        ("cbrt(x)", -8, (-2, 1 / 12, 1 / 144)),
    ],
)
def test_a_huge_step_on_the_way_costs_nothing(text, at, derivatives):
    f = Formula(text)
    for w in np.array([at], dtype=float), np.array([[at, 1.0]]):
        found = [np.ravel(method(w))[0] for method in (f.value, f.gradient, f.hessian)]
        assert_allclose(found, derivatives, rtol=1e-9, atol=1e-7)


def test_tanh_keeps_its_slope_in_the_tails():
    assert_allclose(Formula("tanh(x)").gradient(np.array([30.0])), 4 * math.exp(-60))


def test_a_cube_root_by_a_power_is_pointed_to_cbrt():
    with pytest.raises(InputError, match="cbrt"):
        minimize(Formula("x^(1/3)"), [-8], Adam(0.1))
