"""A report as one HTML file, which runs no script and fetches nothing."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from xml.etree.ElementTree import Element, tostring

from ...charts import Chart, still
from ...charts.still import add
from ..report import Report
from ..wording import printable
from . import fit_charts, sections, sentences, text
from .sections import Section

MOST_EFFECTS = 24
_POLICY = "default-src 'none'; style-src 'unsafe-inline'"
_STYLE = """
:root { color-scheme: light dark; font: 15px/1.5 system-ui, sans-serif; }
body { max-width: 1100px; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere; }
h2 { margin: 2.5rem 0 0.5rem; break-after: avoid; }
p, li { max-width: 52rem; }
.answer { font-size: 1.1rem; border-left: 3px solid #2b7bd6; padding-left: 0.8rem; }
.warnings { background: #e69f0026; border-radius: 0.5rem; padding: 0.7rem 1rem 0.7rem 2rem; }
.charts { display: grid; gap: 1.2rem 2rem; margin: 1.2rem 0;
  grid-template-columns: repeat(auto-fit, minmax(min(320px, 100%), 1fr)); }
table { border-collapse: collapse; margin: 1rem 0; font-size: 0.93rem; }
td, th { border-bottom: 1px solid #8a93a355; padding: 0.2rem 0.6rem; text-align: right;
  overflow-wrap: normal; }
tr > :first-child { text-align: left; padding-left: 0; overflow-wrap: anywhere; }
"""


def as_html(report: Report) -> str:
    root, title = Element("html", lang="en"), sentences.subject(report)
    head, body = add(root, "head"), add(root, "body")
    add(head, "meta", charset="utf-8")
    add(head, "meta", http_equiv="Content-Security-Policy", content=_POLICY)
    add(head, "meta", name="viewport", content="width=device-width, initial-scale=1")
    add(head, "title", title)
    add(head, "style", _STYLE + still.STYLE)

    add(body, "h1", title)
    add(body, "p", report.verdict(), class_="answer")
    _table(body, sentences.score_rows(report))
    _list(body, report.warnings, class_="warnings")

    add(body, "h2", "From the baseline to the model")
    add(body, "p", sentences.steps_sentence(report), class_="answer")
    importances = [fit_charts.importances(report.terms)] if report.terms else []
    _charts(body, [fit_charts.steps(report), *importances])
    _table(body, text.step_rows(report))
    if report.terms:
        _effects(body, sections.effects(report, most=MOST_EFFECTS))
        _table(body, text.term_rows(report))
        _table(body, text.weight_rows(report))
        add(body, "p", text.weights_key(report))
    _section(body, "The test", sections.test(report))
    _table(body, text.threshold_rows(report))
    path = sections.regularization(report)  # At rest, its effects are those shown above.
    _section(body, "Regularization", replace(path, picture=replace(path.picture, side=())))
    _section(body, "One prediction", sections.one_row(report, int(report.study.rows[0])))
    add(body, "h2", "Notes")
    _list(body, [*report.notes, *report.table.attrs.get("notes", [])])
    add(add(body, "p"), "small", "Made with Descent Lab. The charts show rows of the table.")
    return f"<!doctype html>\n{tostring(root, 'unicode', method='html')}\n"


def _effects(body: Element, section: Section) -> None:
    add(body, "h2", "What each column does")
    add(body, "p", section.answers[0], class_="answer")
    add(body, "p", section.notes[0])
    charts = section.picture.charts
    for figure, chart in zip(_charts(body, charts), charts, strict=True):
        add(figure, "small", chart.alt)


def _section(body: Element, title: str, section: Section) -> None:
    add(body, "h2", title)
    add(body, "p", section.answers[section.frame], class_="answer")
    _charts(body, section.picture.charts, section.frame)
    _list(body, section.notes)


def _charts(body: Element, charts: Sequence[Chart], frame: int = 0) -> Element:
    grid = add(body, "div", class_="charts")
    height = {1: 400, 2: 280}.get(len(charts), 220)
    grid.extend([still.figure(chart, frame, height) for chart in charts])
    return grid


def _table(body: Element, rows: text.Table) -> None:
    if rows:
        table = add(body, "table")
        for i, cells in enumerate(rows):
            line = add(table, "tr")
            for cell in cells:
                add(line, "td" if i else "th", cell)


def _list(body: Element, items: Iterable[str], **attributes: str) -> None:
    if items := [item for item in items if item]:
        bullets = add(body, "ul", **attributes)
        for item in items:
            add(bullets, "li", printable(item, 2000))
