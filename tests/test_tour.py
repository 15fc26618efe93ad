"""The tour notebook, and a view's script pasted after it, in a real Jupyter kernel."""

from pathlib import Path

import nbformat
from nbclient import NotebookClient

from tests.pages.driving import view_of
from tests.pages.experiments import script_and_sentence, settings_at

ROOT = Path(__file__).parent.parent


def test_every_cell_draws_its_picture(monkeypatch):
    monkeypatch.chdir(ROOT)
    tour, view = nbformat.read(ROOT / "docs/tour.ipynb", 4), view_of("sparsity", "Along λ")
    script, _ = script_and_sentence(view, settings_at(view, {}))
    tour.cells.append(nbformat.v4.new_code_cell(script))
    for cell in tour.cells:
        cell.source = cell.source.replace("from descentlab.", "from ")  # A checkout's names.
    NotebookClient(tour, timeout=600).execute()

    outputs = [cell.outputs for cell in tour.cells if cell.cell_type == "code"]
    assert not [each for cell in outputs for each in cell if each.get("name") == "stderr"]
    *charts, homework, pasted = (cell[-1].data["text/html"] for cell in outputs)
    titles = ["Path", "Paths", "Coefficient paths", "Cross-validation", "Test rows", "Weights"]
    for html, title in zip([*charts, pasted], titles, strict=True):
        assert f'"text": "{title}"' in html
    assert "state is forgotten" in homework
    assert "<img" in homework
