"""Generated tables whose true model is known."""

import io
import zipfile

import numpy as np
import pandas as pd


def houses(rows=300, seed=0):
    """price = 50 + 2·area − 3·age + 40 in the north, with noise of standard deviation 5."""
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "area": rng.uniform(30, 200, rows).round(1),
            "age": rng.uniform(0, 50, rows).round(1),
            "region": rng.choice(["south", "north", "west"], rows, p=[0.5, 0.3, 0.2]),
            "noise": rng.normal(size=rows).round(3),
        }
    )
    north = table["region"] == "north"
    price = 50 + 2 * table["area"] - 3 * table["age"] + 40 * north + rng.normal(0, 5, rows)
    return table.assign(price=price.round(2))


def messy_houses(rows=300, seed=0):
    """The same with an ID, a date and gaps."""
    rng = np.random.default_rng(seed + 1)
    table = houses(rows, seed)
    table.insert(0, "id", np.arange(1, rows + 1))
    table["sold"] = pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 700, rows), "D")
    table["price"] += 30 * (table["sold"].dt.month == 7)
    for column in ("age", "region", "sold"):
        table[column] = table[column].mask(rng.random(rows) < 0.08)
    return table


def ods_with_a_far_cell(rows, columns):
    """Two filled cells, with this many empty rows and columns between them."""
    cell = '<table:table-cell office:value-type="string"><text:p>x</text:p></table:table-cell>'
    gap = f'<table:table-cell table:number-columns-repeated="{columns}"/>'
    content = (
        '<office:document-content><office:body><office:spreadsheet><table:table table:name="S">'
        f"<table:table-row>{cell}</table:table-row>"
        f'<table:table-row table:number-rows-repeated="{rows}">{gap}</table:table-row>'
        f"<table:table-row>{gap}{cell}</table:table-row>"
        "</table:table></office:spreadsheet></office:body></office:document-content>"
    )
    with zipfile.ZipFile(file := io.BytesIO(), "w") as packed:
        packed.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        packed.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        packed.writestr("content.xml", content)
    return file.getvalue()


def graded(table, labels, seed=0):
    """`table` with its price replaced by a noisy grade, one of `labels`."""
    noisy = table["price"] + np.random.default_rng(seed).normal(0, 50, len(table))
    grade = np.asarray(labels)[pd.qcut(noisy, len(labels), labels=False)]
    return table.drop(columns="price").assign(grade=grade)
