import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

import core
from core import L1, L2, Adam, CrossEntropy, ElasticNet, Hinge, Huber, Logistic, Loss, Squared
from core.compiling import kernel


@kernel
def derivatives(loss, score, y):
    return loss.value(score, y), loss.slope(score, y), loss.curvature(score, y)


@kernel
def penalty(regularizer, w):
    return regularizer.l2, regularizer.prox(w, 0.5), regularizer.value(w), regularizer.gradient(w)


@kernel
def proximal_step(optimizer, w, g, regularizer):
    move, state = optimizer.update(g, (0.1, 0.2), 3.0, optimizer.lr)
    return optimizer.proximal_step(w - move, state, 3.0, optimizer.lr, regularizer)[0]


@pytest.mark.parametrize("loss", [Squared(), Huber(2), Huber(0.5), Logistic(), Hinge()], ids=str)
def test_losses_equal_numpys(loss):
    for score in -1000.0, -0.3, 0.0, 1.0, 1000.0:
        assert_allclose(derivatives(loss, score, -1.0), derivatives.py_func(loss, score, -1.0))


def test_cross_entropy_equals_numpys():
    rows = CrossEntropy(), np.array([[1000.0, 1], [999, 2], [-1000, 0]]), np.eye(3)[:, 1:]
    assert_allclose(
        np.vstack(derivatives(*rows)), np.vstack(derivatives.py_func(*rows)), atol=1e-300
    )


def test_classes_with_the_same_fields_are_told_apart():
    for regularizer in L1(2), L2(2), L1(2, proximal=False), ElasticNet(np.float32(2), 0.25):
        assert penalty(regularizer, -3.0) == penalty.py_func(regularizer, -3.0)


def test_inherited_methods_call_overridden_ones():
    step = Adam(1, beta1=0.5), 5.0, 0.3, L1(0.1)
    assert proximal_step(*step) == pytest.approx(proximal_step.py_func(*step))


def test_a_class_redefined_under_one_name_gets_new_code():
    def power_loss(power):
        @dataclass(frozen=True)
        class Power(Loss):
            def value(self, score, y):
                return (score - y) ** power

            slope = curvature = value

        return Power()

    assert [derivatives(power_loss(power), 3.0, 1.0)[0] for power in (2, 4)] == [4, 16]


PROBE = """
from ..losses import Logistic
from ..compiling import kernel
from .probe_parts import GAIN, same

@kernel
def probe(loss):
    return GAIN * same(loss.slope(0.0, -1.0))

print(probe(Logistic()), sum(probe.stats.cache_hits.values()))
"""
PARTS = "from ..compiling import kernel\nGAIN = 2\n@kernel\ndef same(x):\n    return x\n"


@pytest.fixture
def copy(tmp_path):
    """A copy of `core` that can be imported under both of its names, with one more kernel."""
    package = tmp_path / "descentlab" / "core"
    shutil.copytree(Path(core.__file__).parent, package, ignore=lambda *_: ["__pycache__"])
    (package / "solvers" / "probe.py").write_text(PROBE)
    (package / "solvers" / "probe_parts.py").write_text(PARTS)
    return package


def run_probe(folder, name="core", **env):
    """The probe's answer in a new process, and how many times the cache served it."""
    command = [sys.executable, "-B", "-c", f"import {name}.solvers.probe"]
    env = os.environ | {"PYTHONPATH": str(folder), "NUMBA_CACHE_DIR": ""} | env
    return subprocess.check_output(command, cwd=folder, env=env, text=True).split()


def test_the_cache_serves_only_unchanged_code(copy):
    assert run_probe(copy.parent) == ["1.0", "0"]
    assert run_probe(copy.parent.parent, "descentlab.core") == ["1.0", "0"]
    assert run_probe(copy.parent) == ["1.0", "1"]
    for file, old, new, answer in [
        ("losses.py", "return 1 / (1 + exp", "return 3 / (1 + exp", "3.0"),
        ("solvers/probe_parts.py", "GAIN = 2", "GAIN = 4", "6.0"),
        ("solvers/probe_parts.py", "return x", "return -x", "-6.0"),
    ]:
        (copy / file).write_text((copy / file).read_text("utf-8").replace(old, new), "utf-8")
        assert run_probe(copy.parent) == [answer, "0"]


def test_a_damaged_cache_file_is_compiled_again(copy):
    run_probe(copy.parent)
    (file,) = (copy / "solvers" / "__pycache__").glob("*probe.probe-*")
    sound = file.read_bytes()
    middle = len(sound) // 2
    for damaged in b"", sound[:middle], sound[:middle] + b"damage" + sound[middle + 6 :]:
        file.write_bytes(damaged)
        assert run_probe(copy.parent) == ["1.0", "0"]
    assert run_probe(copy.parent) == ["1.0", "1"]


def test_kernels_run_with_nowhere_to_write(copy):
    blocked = copy / "solvers" / "__pycache__"
    blocked.touch()  # A file in the folder's place stops even root.
    home = str(blocked)
    assert run_probe(copy.parent, HOME=home, XDG_CACHE_HOME=home) == ["1.0", "0"]
