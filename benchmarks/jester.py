"""Goldberg et al.'s jokes. EMOBIAS_MIRROR must hold jester/jester-data-1.zip and jester/joke_texts.zip."""

import html
import os
import re
from pathlib import Path
from zipfile import ZipFile

import polars as pl


def jester_table():
    folder = Path(os.environ["EMOBIAS_MIRROR"], "jester")
    with ZipFile(folder / "jester-data-1.zip") as ratings, ZipFile(folder / "joke_texts.zip") as jokes:
        wide = pl.read_csv(ratings.read("jester-data-1.csv"), has_header=False, infer_schema=False)[:, 1:]
        pages = [jokes.read(f"jokes/init{number}.html").decode("latin-1") for number in range(1, 101)]
    bodies = (re.search(r"(?s)begin of joke\s*-->(.*?)<!--", page)[1] for page in pages)
    texts = dict(
        zip(wide.columns, (" ".join(html.unescape(re.sub("<.*?>", " ", body)).split()) for body in bodies), strict=True)
    )
    table = wide.with_row_index("reader").unpivot(index="reader")
    table = table.select("reader", text=pl.col("variable").replace(texts), funny=pl.col("value").cast(pl.Float64))
    return table.filter(pl.col("funny") != 99)
