import io
import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from core import cli
from tests.tables.examples import graded, houses

ROOT = Path(__file__).parents[1]


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Run the command in a folder that holds houses.csv; return its status, output and errors."""
    monkeypatch.chdir(tmp_path)
    houses().to_csv("houses.csv", index=False)

    def run(line):
        try:
            status = cli.main(line.split())
        except SystemExit as exit:
            status = exit.code
        return status, *capsys.readouterr()

    return run


def imported_by(*arguments):
    command = [sys.executable, "-X", "importtime", "-m", "core.cli", *map(str, arguments)]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True)
    return done.stdout, {line.split("|")[-1].strip() for line in done.stderr.splitlines()}


def test_the_report_reads_as_text(run):
    status, out, err = run("fit houses.csv --target price")
    assert (status, err) == (0, "")
    assert all(words in out for words in ("R²", "95% interval", "Baseline", "region = north"))


@pytest.mark.parametrize(
    ("labels", "metrics"),
    [
        (None, {"r2", "rmse"}),
        ("ab", {"accuracy", "log_loss", "auc", "precision", "recall"}),
        ("abc", {"accuracy", "log_loss"}),
    ],
)
def test_json_is_strict_and_alone_on_standard_output(run, labels, metrics):
    table = graded(houses(), list(labels)) if labels else houses()
    table.to_csv("table.csv", index=False)
    status, out, _ = run(f"fit table.csv --target {table.columns[-1]} --json --save model.json")
    report = json.loads(out, parse_constant=pytest.fail)
    assert status == 0 and report["rows"] == 300
    assert {"task", "lam", "intercept", "weights", "warnings"} < set(report)
    assert set(report["test"]) == set(report["baseline"]) == metrics


def test_the_html_report_is_written_beside_the_json(run):
    status, out, _ = run("fit houses.csv --target price --html report.html --json")
    page = Path("report.html").read_text(encoding="utf-8")
    assert status == 0 and f"{json.loads(out)['test']['r2']:.3f}" in page and "<svg" in page
    assert "overwrite the table" in run("fit houses.csv --target price --html houses.csv")[2]
    assert "same file" in run("fit houses.csv --target price --html a --save a")[2]


def test_curves_are_the_default_and_straight_keeps_plain_weights(run):
    table = houses()
    table.assign(price=table["price"] + (table["age"] - 25) ** 2).to_csv("bent.csv", index=False)
    curved, straight = (
        json.loads(run(f"fit bent.csv --target price --json {flag}")[1])
        for flag in ("", "--straight")
    )
    assert "age" in straight["weights"] and "age" not in curved["weights"]
    assert curved["test"]["r2"] > 0.98 > 0.6 > straight["test"]["r2"]


def test_an_exposure_scales_the_predictions_and_a_weight_of_0_silences_a_row(run):
    rng = np.random.default_rng(0)
    x, years, trust = rng.uniform(-1, 1, 2000), rng.uniform(1, 9, 2000), rng.integers(0, 2, 2000)
    claims = rng.poisson(years * np.where(trust, 2.0**x, 9))
    table = pd.DataFrame({"x": x, "years": years, "trust": trust, "claims": claims})
    table.to_csv("claims.csv", index=False)
    assert run("fit claims.csv --target claims --exposure years --weight trust --save m")[0] == 0
    Path("new.csv").write_text("x,years\n0,4\n0,8\n")
    rows = pd.read_csv(io.StringIO(run("predict m new.csv")[1]))
    assert rows["prediction"].tolist() == pytest.approx([4, 8], rel=0.06)
    assert (rows["lower"] < rows["prediction"]).all() and (rows["prediction"] < rows["upper"]).all()


def test_options_reach_the_fit(run):
    table = houses().assign(site=[n % 15 for n in range(300)], wing=[n % 4 for n in range(300)])
    table.loc[::10, "age"] = -200
    table.to_csv("table.csv", index=False, sep="\t")
    assert "--keep -200" in run("fit table.csv --target price")[1]
    assert "age is missing" not in run("fit table.csv --target price --json --keep -200")[1]
    options = "--missing -200 --group site --ignore noise --text wing --separator tab --l1-ratio 0"
    report = json.loads(run(f"fit table.csv --target price --json {options}")[1])
    assert set(report["left_out"]) == {"site", "noise"}
    assert report["weights"]["age is missing"] and report["weights"]["wing = 1"]


def test_predictions_and_the_script_agree_in_another_process(run, tmp_path):
    run("fit houses.csv --target price --save model.json --script refit.py")
    Path("new.csv").write_text("=who,region,noise,age,area\n@me,north,0,10,100\nyou,east,,10,100\n")
    status, out, err = run("predict model.json new.csv")
    ours = pd.read_csv(io.StringIO(out))
    assert status == 0 and '"east"' in err
    assert ours["'=who"].tolist() == ["'@me", "you"]
    assert ours["prediction"][0] == pytest.approx(260, abs=3)
    command = [sys.executable, "-I", tmp_path / "refit.py", tmp_path / "new.csv"]
    theirs = pd.read_csv(io.BytesIO(subprocess.check_output(command, cwd="/")))
    assert theirs["prediction"].tolist() == pytest.approx(ours["prediction"].tolist())


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("fit houses.csv --target prize", 'Did you mean "price"?'),
        ("fit houses.csv --target price --text regoin", 'Did you mean "region"?'),
        ("fit absent.csv --target price", "No such file"),
        ("fit absent.csv --target price --save houses.csv", "No such file"),
        ("fit houses.csv", "--target"),
        ("fit houses.csv --target price --l1-ratio 2", "--l1-ratio must be"),
        ("fit houses.csv --target price --header 900", "Change --header."),
        ("fit houses.csv --target price --header x", "line number"),
        ("fit houses.csv --target price --save ./houses.csv", "overwrite the table"),
        ("fit houses.csv --target price --script link.csv", "overwrite the table"),
        ("fit houses.csv --target price --save a --script a", "same file"),
        ("fit houses.csv --target price --save no/model.json", "folder is missing"),
        ("fit houses.csv --target price --save .", "not an ordinary file"),
        ("predict houses.csv houses.csv", "damaged"),
        ("predict absent.json houses.csv", "absent.json: No such file"),
        ("train", "invalid choice"),
    ],
)
def test_errors_take_one_line_and_lose_nothing(run, line, message):
    Path("link.csv").symlink_to("houses.csv")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    status, out, err = run(line)
    assert status != 0 and out == ""
    assert message in err and err.count("\n") == 1
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_a_terminal_sees_a_progress_bar(run, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    _, out, err = run("fit houses.csv --target price --json")
    assert "Trying curves" in err and "%" in err and json.loads(out)


def test_names_cannot_drive_the_terminal(run):
    houses().rename(columns={"area": "\x1b[2Jarea"}).to_parquet("table.parquet")
    status, out, _ = run("fit table.parquet --target price")
    assert status == 0 and "[2Jarea" in out and "\x1b" not in out


def test_help_and_predict_import_no_more_than_they_need(tmp_path):
    out, modules = imported_by("--help")
    assert "predict" in out and not modules & {"pandas", "scipy", "streamlit", "numba", "sklearn"}
    (tmp_path / "new.csv").write_text("area,region\n100,north\n")
    out, modules = imported_by("predict", "docs/sample-model.json", tmp_path / "new.csv")
    assert out == "area,region,prediction\n100,north,290\n"
    assert "pandas" in modules and not modules & {"scipy", "streamlit", "numba", "sklearn"}


def test_help_and_predictions_need_no_particular_terminal(tmp_path):
    command, narrow = (
        [sys.executable, "-m", "core.cli"],
        os.environ | {"PYTHONIOENCODING": "cp1252"},
    )
    assert "λ" in subprocess.check_output([*command, "fit", "-h"], cwd=ROOT, env=narrow).decode()
    (tmp_path / "new.csv").write_text("area,region\n100,north\n")
    command += ["predict", "docs/sample-model.json", tmp_path / "new.csv"]
    expected = b"area,region,prediction\n100,north,290\n"
    assert subprocess.check_output(command, cwd=ROOT, preexec_fn=lambda: os.close(2)) == expected
    unread, errors = os.pipe()
    os.close(unread)
    assert subprocess.check_output(command, cwd=ROOT, stderr=errors) == expected
    os.close(errors)


def test_a_doubt_names_the_option_that_settles_it(run):
    houses().assign(day="01/02/2024").to_csv("table.csv", index=False)
    assert "Set --day-first or --no-day-first." in run("fit table.csv --target price")[2]


def test_no_arguments_open_the_dashboard_on_localhost(run, monkeypatch):
    started = []
    monkeypatch.setattr("streamlit.web.cli.main", lambda line, **_: started.extend(line))
    assert run("")[0] == 0
    assert started[:2] == ["run", str(ROOT / "app.py")] and "--server.address=localhost" in started
