"""The package as users get it: installed outside the checkout, and opened by its command."""

import functools
import os
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from benchmarks.browser import ROOT, serve, settle
from tests.pages.driving import all_views, view_of
from tests.pages.experiments import missing, script_and_sentence, usual_settings

PIP = [sys.executable, "-m", "pip", "--quiet"]
OFFLINE = ["--no-deps", "--no-build-isolation", "--no-index"]


def wheel(folder):
    subprocess.run([*PIP, "wheel", *OFFLINE, "--wheel-dir", folder, ROOT], check=True)
    return next(folder.glob("*.whl"))


def git_url(_):
    if not (ROOT / ".git").exists():
        pytest.skip("not a git checkout")
    return f"git+{ROOT.as_uri()}"


def install(source, folder):
    """The folder of a read-only install, and the environment that finds it."""
    site = folder / "site"
    subprocess.run([*PIP, "install", *OFFLINE, "--target", site, source(folder)], check=True)
    # A file in the place of each cache folder makes the install read-only, even for root.
    for cache in list(site.rglob("__pycache__")):
        cache.rename(folder / f"moved{len(list(folder.iterdir()))}")
        cache.touch()
    return site, {"PYTHONPATH": str(site), "XDG_CACHE_HOME": str(folder / "cache")}


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """Each install is made once, and so compiles its solvers once."""
    return functools.cache(lambda source: install(source, tmp_path_factory.mktemp("install")))


def test_every_view_s_script_runs_outside_the_checkout(installed, tmp_path):
    sentences = {}
    for page, label in all_views():
        view = view_of(page, label)
        for name, settings in usual_settings(view).items():
            if name not in view.presets:  # Presets need no other imports than these do.
                file = tmp_path / f"script{len(sentences)}.py"
                script, sentences[file] = script_and_sentence(view, settings)
                file.write_text(script, encoding="utf-8")
    run_each = (
        "import contextlib, runpy, sys, descentlab.core\n"
        "descentlab.core.show = lambda chart: print('Drew', [*chart.to_dict(validate=False)])\n"
        "for file in sys.argv[1:]:\n"
        "    with open(file + '.txt', 'w', encoding='utf-8') as output:\n"
        "        with contextlib.redirect_stdout(output):\n"
        "            runpy.run_path(file, run_name='__main__')\n"
        "assert not {'core', 'pages'} & set(sys.modules)"
    )
    env = os.environ | installed(wheel)[1]
    command = [sys.executable, "-c", run_each, *sentences]
    done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    for file, sentence in sentences.items():
        output = file.with_suffix(".py.txt").read_text(encoding="utf-8")
        assert "'datasets'" in output.splitlines()[-1], file
        assert not missing(sentence, output), (file, sentence, output)


@pytest.mark.parametrize(("source", "name"), [(wheel, "sparsity"), (git_url, "race")])
def test_the_installed_command_opens_the_dashboard(browser, installed, tmp_path, source, name):
    site, env = installed(source)
    code = (
        "from descentlab.core import *; print(fit_path([[0], [1], [2]], [0, 2, 4],"
        " lams=[0]).weights[0, 0])"
    )
    library = subprocess.run(
        [sys.executable, "-c", code],
        cwd=tmp_path,
        env=os.environ | env,
        capture_output=True,
        check=True,
    )
    assert float(library.stdout) == pytest.approx(2)
    assert (site / "descentlab/core/py.typed").exists()

    with serve([site / "bin/descentlab"], tmp_path, env) as server, browser.new_page() as page:
        page.goto(f"{server.url}/{name}")
        settle(page)
        expect(page.locator(".stException")).to_have_count(0)
        expect(page.locator(".play")).to_have_css("background-color", "rgb(31, 102, 193)")
