"""A chart's CSV is made only when its button is pressed, so no other page test runs that code."""

import io

import pandas as pd
import pytest
import streamlit as st

from .driving import all_views, charts, visit


@pytest.mark.parametrize(("page", "label"), all_views())
def test_every_chart_downloads_its_numbers(page, label, monkeypatch):
    files = {}
    monkeypatch.setattr(
        st, "download_button", lambda _, make, name, *args, **options: files.update({name: make})
    )
    app = visit(page, view=label)
    assert len(files) == len(charts(app)) > 0
    for name, make in files.items():
        numbers = pd.read_csv(io.StringIO(make())).select_dtypes("number")
        assert numbers.notna().any(axis=None), name
