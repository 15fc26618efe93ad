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


def waves_mean(table):
    return 2 * table["line"] + np.sin(3 * table["wave"]) + table["a"] * table["b"]


def waves(rows=1500, seed=0):
    """A line, a curve and an interaction, with noise of standard deviation 0.3."""
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.uniform(-1.5, 1.5, (rows, 4)), columns=["line", "wave", "a", "b"])
    return table.assign(y=waves_mean(table) + rng.normal(0, 0.3, rows))


def policies(rows=2000):
    """Claims come at the rate e^(0.5·risk − 1) a year."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"risk": rng.normal(size=rows), "years": rng.uniform(0.1, 3, rows)})
    return table.assign(claims=rng.poisson(table["years"] * np.exp(0.5 * table["risk"] - 1)))


def reviews(rows=400):
    """y = x + 3 if the text has the word "superb", with noise."""
    rng = np.random.default_rng(0)
    x, praised = rng.normal(size=rows), rng.random(rows) < 0.3
    words = [" ".join(f"word{k}" for k in rng.integers(0, 150, 8)) for _ in range(rows)]
    text = [text + " Superb." * bool(good) for text, good in zip(words, praised, strict=True)]
    return pd.DataFrame({"x": x, "text": text, "y": x + 3 * praised + rng.normal(0, 0.5, rows)})
