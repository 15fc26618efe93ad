"""The package as users get it: installed outside the checkout, and opened by its command."""

import os
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from benchmarks.browser import ROOT, serve, settle

PIP = [sys.executable, "-m", "pip", "--quiet"]
OFFLINE = ["--no-deps", "--no-build-isolation", "--no-index"]


def wheel(folder):
    subprocess.run([*PIP, "wheel", *OFFLINE, "--wheel-dir", folder, ROOT], check=True)
    return next(folder.glob("*.whl"))


def git_url(_):
    if not (ROOT / ".git").exists():
        pytest.skip("not a git checkout")
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize(("source", "name"), [(wheel, "sparsity"), (git_url, "race")])
def test_the_installed_command_opens_the_dashboard(browser, tmp_path, source, name):
    site = tmp_path / "site"
    subprocess.run([*PIP, "install", *OFFLINE, "--target", site, source(tmp_path)], check=True)
    env = {"PYTHONPATH": str(site), "XDG_CACHE_HOME": str(tmp_path / "cache")}
    # A file in the place of each cache folder makes the install read-only, even for root.
    for cache in list(site.rglob("__pycache__")):
        cache.rename(tmp_path / f"moved{len(list(tmp_path.iterdir()))}")
        cache.touch()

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
