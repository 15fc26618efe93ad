"""The `descentlab` command. Heavy imports wait until they are needed, so `--help` is instant."""

import argparse
import contextlib
import io
import json
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

from .checks import InputError

if TYPE_CHECKING:
    from .exercises.running import Limits

APP = Path(__file__).resolve().parent.parent / "app.py"
_READING = ("encoding", "separator", "decimal", "header", "sheet", "day_first")


def main(argv: Sequence[str] | None = None) -> int:
    # Output is UTF-8, which holds any name, whatever the locale. A closed stream is None.
    for name in ("stdout", "stderr"):
        if (stream := getattr(sys, name)) is None:
            setattr(sys, name, Path(os.devnull).open("w", encoding="utf-8"))  # noqa: SIM115
        elif isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    options = _parser().parse_args(argv)
    status = 0
    try:
        status = options.run(options) or 0
        sys.stdout.flush()
    except BrokenPipeError:  # The reader, such as `head`, has all that it wants.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except InputError as error:
        from .tables.wording import respelt

        flags = {name: "--" + name.replace("_", "-") for name in (*_READING, *vars(options))}
        return _fail(respelt(str(error), flags | {"day_first": "--day-first or --no-day-first"}))
    except OSError as error:
        return _fail(f"{error.filename or 'The output'}: {error.strerror}.")
    except MemoryError:
        return _fail("There is not enough memory. Use fewer rows or columns.")
    except KeyboardInterrupt:
        return 130
    return status


def _dashboard(options: argparse.Namespace) -> None:
    from streamlit.web.cli import main as streamlit

    # Streamlit reads the .streamlit/config.toml that lies beside the app.
    flags = {"address": "localhost", "port": options.port, "maxUploadSize": options.upload_limit}
    given = [f"--server.{name}={value}" for name, value in flags.items() if value is not None]
    streamlit(["run", str(APP), "--server.showEmailPrompt=false", *given], prog_name="streamlit")


def _fit(options: argparse.Namespace) -> None:
    script = options.script
    rows_file = script and script.with_name(script.stem + "_rows.parquet")
    outputs = (options.save, options.html, script, rows_file)
    _check_outputs(options.file, [path for path in outputs if path])
    with _progress_bar() as progress:
        from .tables.export import write_atomically
        from .tables.fitting import fit_file
        from .tables.script import script_rows, script_text
        from .tables.study import Choices

        choices = Choices(
            target=options.target,
            task=options.task,
            ignore=tuple(options.ignore),
            use=tuple(options.use),
            missing_codes=tuple(options.missing),
            keep=tuple(options.keep),
            group=options.group,
            time=options.time,
            stratify=options.stratify,
            folds=options.folds,
            l1_ratio=options.l1_ratio,
            rule=options.rule,
            seed=options.seed,
            straight=options.straight,
            exposure=options.exposure,
            weight=options.weight,
        )
        kinds = {name: kind for kind in ("number", "date", "text") for name in vars(options)[kind]}
        reading = {"kinds": kinds, **_reading(options)}
        report = fit_file(options.file, choices, progress=progress, **reading)
    files = {options.save: report.model.to_json().encode()} if options.save else {}
    if options.html:
        files[options.html] = report.html().encode()
    if script:
        files[rows_file] = script_rows(report)
        files[script] = script_text(report, rows_file.name).encode()
    write_atomically(files)
    if options.json:
        print(json.dumps(report.summary(), allow_nan=False))
        return
    print(report.text())
    if flags := " ".join(f"--missing {code:.0f}" for code in report.suspected_codes):
        print(f"\nTo declare the missing-value code, run again with {flags}")
    if flags := " ".join(f"--keep {code:.0f}" for code in report.assumed_codes):
        print(f"\nIf the code for missing is a true value, run again with {flags}")


def _predict(options: argparse.Namespace) -> None:
    with _progress_bar() as progress:
        from .tables.model import Model
        from .tables.predicting import predictions_csv

        model = Model.from_json(options.model.read_bytes())
        progress(0.2, "Predicting")
        pieces, notes, _ = predictions_csv(model, options.file, **_reading(options))
    with contextlib.suppress(OSError):  # Nobody may be listening to the notes.
        sys.stderr.writelines(f"note: {note}\n" for note in notes)
    sys.stdout.buffer.writelines(pieces)


def _exercises(options: argparse.Namespace) -> None:
    from .exercises.starters import write_starters
    from .exercises.tasks import chosen

    for path, written in write_starters(options.folder, chosen(options.only)).items():
        print(f"Wrote {path}" if written else f"Left {path} as it is: it may hold your work.")


def _check(options: argparse.Namespace) -> int:
    from .exercises import Verdict
    from .exercises.marking import MOST_NOTES, check_file, one_line

    findings = check_file(options.file, *_marking(options))
    results = findings.results
    if not options.only:  # A homework may hold only some of the exercises.
        results = [result for result in results if result.verdict > Verdict.ABSENT] or results
    for result in results:
        print(one_line(repr(result)))
        if result.runs:
            from .charts.plot_altair import png

            picture = options.file.with_name(f"{options.file.name}.{result.name}.png")
            with contextlib.suppress(OSError):  # The folder may be read-only.
                picture.write_bytes(png(result.chart()))
                print(f"    Both runs are drawn in {picture}")
    for note in findings.notes[:MOST_NOTES]:
        if not any(note in result.message for result in results):
            print(f"note: {one_line(note)}")
    passed = sum(result.passed for result in results)
    print(f"{passed} of {len(results)} passed, with --seed {results[0].seed}.")
    return int(passed < len(results))


def _mark(options: argparse.Namespace) -> None:
    from .exercises.marking import mark_class
    from .exercises.submissions import submissions
    from .tables.export import csv_text, write_atomically
    from .tables.wording import named

    settings = _marking(options)
    places, paperwork = submissions(options.folder)
    if options.output and options.output.suffix.lower() != ".csv":
        raise InputError(f"--output must name a .csv file, but it is {options.output}.")
    _check_outputs(options.folder, [options.output] if options.output else [])
    if paperwork:
        print(f"note: Not marked: {named(each.name for each in paperwork)}.", file=sys.stderr)
    with _progress_bar() as progress:
        marks = csv_text(mark_class(places, *settings, progress))
    if options.output:  # Without the byte-order mark, Excel garbles names with accents.
        write_atomically({options.output: marks.encode("utf-8-sig")})
    else:
        sys.stdout.buffer.write(marks.encode())


def _marking(options: argparse.Namespace) -> tuple[list[str], int, "Limits"]:
    from .exercises.checking import seed_or_fresh
    from .exercises.running import Limits
    from .exercises.tasks import chosen

    names = [exercise.name for exercise in chosen(options.only)]
    return names, seed_or_fresh(options.seed), Limits(options.seconds, options.megabytes)


def _reading(options: argparse.Namespace) -> dict[str, Any]:
    return {name: value for name, value in vars(options).items() if name in _READING}


def _check_outputs(table: Path, outputs: list[Path]) -> None:
    """Refuse before the work is done, not after."""
    if len({path.resolve() for path in outputs}) < len(outputs):
        raise InputError(
            "Two of --save, --html and --script name the same file. Give each its own."
        )
    for path in outputs:
        if path.exists() and path.samefile(table):
            raise InputError(f"Writing {path} would overwrite the table. Choose another name.")
        if path.exists() and not path.is_file():
            raise InputError(f"{path} is not an ordinary file. Give a file name, like model.json.")
        if path.exists() and not os.access(path, os.W_OK):
            raise InputError(f"{path} is read-only. Choose another name.")
        if not (path.parent.is_dir() and os.access(path.parent, os.W_OK)):
            raise InputError(f"Cannot write {path}: its folder is missing or read-only.")


@contextlib.contextmanager
def _progress_bar() -> Iterator[Callable[[float, str], None]]:
    """A bar on standard error, if that is a terminal."""
    from tqdm import tqdm

    form = "{desc:<26} {percentage:3.0f}% |{bar:30}| {elapsed}"
    with tqdm(desc="Reading", total=1.0, bar_format=form, leave=False, disable=None) as bar:

        def progress(share: float, stage: str) -> None:
            bar.n = share
            bar.set_description_str(stage)

        yield progress


def _fail(message: str) -> int:
    print(f"descentlab: error: {' '.join(message.splitlines())}", file=sys.stderr)
    return 1


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        _fail(f"{message}. See `{self.prog} --help`.")
        raise SystemExit(2)


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="descentlab",
        description="With no command, open the Descent Lab dashboard on localhost.",
    )
    parser.set_defaults(run=_dashboard)
    parser.add_argument("--port", type=int, help="the dashboard's port (default: 8501)")
    parser.add_argument("--upload-limit", type=int, metavar="MB", help="the largest upload")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")

    about = "fit a readable, cross-validated model to a table, and report on it"
    fit = commands.add_parser("fit", help=about, description=about.capitalize() + ".")
    fit.set_defaults(run=_fit)
    _add_fit_options(fit)
    reading = _add_reading_options(fit)
    for kind, what in (("number", "numbers"), ("date", "dates"), ("text", "categories")):
        reading.add_argument(f"--{kind}", **_COLUMNS, help=f"read this column as {what}")

    about = "print a table as CSV, with a saved model's prediction for each row"
    predict = commands.add_parser("predict", help=about, description=f"P{about[1:]}.")
    predict.set_defaults(run=_predict)
    predict.add_argument("model", type=Path, metavar="MODEL", help="a file from `fit --save`")
    _add_reading_options(predict)

    about = "write the homework's starter files, as a notebook and as plain Python"
    exercises = commands.add_parser("exercises", help=about, description=f"W{about[1:]}.")
    exercises.set_defaults(run=_exercises)
    exercises.add_argument("folder", type=Path, metavar="FOLDER", help="no file in it is replaced")
    exercises.add_argument("--only", **_EXERCISES)

    about = "run a student's answers on fresh problems, and say what is wrong"
    check = commands.add_parser("check", help=about, description=f"R{about[1:]}.")
    check.set_defaults(run=_check)
    check.add_argument("file", type=Path, metavar="FILE", help="a .py or .ipynb file")
    _add_marking_options(check)

    about = "print a class's marks as CSV"
    caution = "This runs the students' code on this machine, with your rights."
    mark = commands.add_parser("mark", help=about, description=f"P{about[1:]}. {caution}")
    mark.set_defaults(run=_mark)
    mark.add_argument("folder", type=Path, metavar="FOLDER", help="the submissions, or their zip")
    mark.add_argument("--output", type=Path, metavar="MARKS.csv", help="write a file for Excel")
    _add_marking_options(mark)
    return parser


_EXERCISES: dict[str, Any] = {
    "action": "extend",
    "nargs": "+",
    "default": [],
    "metavar": "NAME",
    "help": "these exercises (default: all)",
}


def _add_marking_options(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("--only", **_EXERCISES)
    add("--seed", type=int, metavar="N", help="seed of the problems (default: a new one)")
    add("--seconds", type=float, default=5, metavar="S", help="for each exercise (default: 5)")
    add("--megabytes", type=float, default=1000, metavar="MB", help="of memory (default: 1000)")


_COLUMNS: dict[str, Any] = {"action": "append", "default": [], "metavar": "COL"}


def _add_fit_options(fit: argparse.ArgumentParser) -> None:
    add = fit.add_argument
    add("--target", required=True, metavar="COL", help="the column to predict")
    add("--json", action="store_true", help="print the report as one JSON object")
    add("--save", type=Path, metavar="MODEL.json", help="save the model, for `predict`")
    add("--html", type=Path, metavar="REPORT.html", help="write the report with its charts")
    add("--script", type=Path, metavar="NAME.py", help="write a scikit-learn script and its rows")

    add = fit.add_argument_group("columns (repeat an option for several)").add_argument
    add("--ignore", **_COLUMNS, help="leave this column out")
    add("--use", **_COLUMNS, help="use this column, though it looks like an ID or free text")
    add("--missing", action="append", default=[], type=float, metavar="NUMBER",
        help="a number that stands for missing, such as -200")  # fmt: skip
    add("--keep", action="append", default=[], type=float, metavar="NUMBER",
        help="a number that only looks like a code for missing")  # fmt: skip

    add = fit.add_argument_group("splitting").add_argument
    add("--group", metavar="COL", help="keep rows that share this column's value together")
    add("--time", metavar="COL", help="learn from earlier rows, and test on later ones")
    add("--stratify", action="store_true", help="spread a numeric target evenly, as classes are")
    add("--folds", type=int, default=5, metavar="K", help="cross-validation folds (default: 5)")
    add("--seed", type=int, default=0, metavar="N", help="seed of the shuffle (default: 0)")

    add = fit.add_argument_group("model").add_argument
    add("--straight", action="store_true", help="straight lines only, with no curves or pairs")
    add("--exposure", metavar="COL", help="what a count grows in proportion to, such as years")
    add("--weight", metavar="COL", help="how much each row counts")
    add("--task", choices=["regression", "classification"], help="(default: from the target)")
    add("--l1-ratio", type=float, default=1.0, metavar="R", help="1 is lasso (default), 0 ridge")
    add("--rule", choices=["min", "1se"], default="min",
        help="the best λ (default), or the largest within a standard error of it")  # fmt: skip


def _add_reading_options(command: argparse.ArgumentParser) -> argparse._ArgumentGroup:
    command.add_argument("file", type=Path, metavar="FILE", help="CSV, TSV, Excel or Parquet")
    group = command.add_argument_group(
        "reading (default: found from the file)", argument_default=argparse.SUPPRESS
    )
    add = group.add_argument
    add("--encoding", metavar="NAME", help="such as utf-8 or cp1251")
    add("--separator", type=_separator, metavar="CHAR", help="a character, 'tab' or 'space'")
    add("--decimal", choices=[".", ","], metavar="CHAR", help="the decimal mark, '.' or ','")
    add("--header", type=_line, metavar="LINE", help="the line with the names, or 'none'")
    add("--sheet", metavar="NAME", help="a workbook's sheet")
    add("--day-first", action=argparse.BooleanOptionalAction, help="01/02 is 1 February")
    return group


def _separator(text: str) -> str:
    return {"tab": "\t", "\\t": "\t", "space": " "}.get(text, text)


def _line(text: str) -> int | None:
    if text != "none" and not text.isdecimal():
        raise argparse.ArgumentTypeError(f"give a line number or 'none', not {text!r}")
    return None if text == "none" else int(text)


if __name__ == "__main__":
    sys.exit(main())
