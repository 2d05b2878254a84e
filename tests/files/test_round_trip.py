"""A random table of answers, under random names, comes back from every layout in every format."""

import csv
import gzip
import io
import json
import math
import os
import re
import shutil
from random import Random

import polars as pl
import pytest
import xlsxwriter
from files.layouts import LAYOUTS, listed, simulate
from files.studies import assert_is_its_own_history

import emobias


def columns_of(records, random):
    """In a random order, with lists and objects as a delimited file has them."""
    columns = list({key: None for record in records for key in record})
    if "StartDate" not in columns:
        random.shuffle(columns)
    nested = random.choice([json.dumps, repr])

    def cell(value):
        return nested(value) if isinstance(value, list | dict) else value if value is None else str(value)

    return {column: [cell(record.get(column)) for record in records] for column in columns}


def as_csv(records, random):
    columns, stream = columns_of(records, random), io.StringIO()
    writer = csv.writer(stream, delimiter=random.choice(",;\t"), quoting=random.choice([0, 1]))
    writer.writerows([columns, *zip(*columns.values(), strict=True)])
    return stream.getvalue().encode(random.choice(["utf-8", "utf-8-sig", "utf-16"]))


def as_workbook(records, random):
    with xlsxwriter.Workbook(stream := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        for place, (name, cells) in enumerate(columns_of(records, random).items()):
            sheet.write_column(0, place, [name, *cells])
    return stream.getvalue()


def as_parquet(records, random):
    pl.DataFrame(columns_of(records, random)).write_parquet(stream := io.BytesIO())
    return stream.getvalue()


FORMATS = {
    ".csv": as_csv,
    ".csv.gz": lambda *given: gzip.compress(as_csv(*given)),
    ".xlsx": as_workbook,
    ".parquet": as_parquet,
    ".json": lambda records, _: json.dumps(records).encode(),
    ".jsonl": lambda records, _: "\n".join(map(json.dumps, records)).encode(),
}


def save(tables, folder, random):
    suffix = random.choice(list(FORMATS))
    for name, records in (tables if isinstance(tables, dict) else {"study": tables}).items():
        (path := folder / f"{name}{suffix}").parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(FORMATS[suffix](records, random))
    if random.random() < 0.2:
        return folder.with_name(shutil.make_archive(folder, "zip", folder).rpartition("/")[2])
    return folder if isinstance(tables, dict) else path


def answers_of(corpus):
    readers = [re.sub(r"^(Annotator-|rater_|coder )", "", reader) for reader in corpus.readers["reader"]]
    texts, ratings, found = corpus.texts_in(), corpus.ratings, {}
    for reader, text, values in zip(ratings.readers, ratings.texts, ratings.values, strict=True):
        for dimension, value in zip(corpus.schema.dimensions, values, strict=True):
            found |= {} if math.isnan(value) else {(readers[reader], texts[text], dimension.name): [value]}
    for text, reader, layer, _, classes in corpus.votes.rows():
        found[readers[reader], texts[text], layer] = sorted(classes)
    return found


@pytest.mark.parametrize("kind", ["ratings", "votes", "sets"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_answers_come_back(layout, kind, tmp_path):
    for seed in range(int(os.environ.get("ROUND_TRIPS", "2"))):
        random = Random(f"{layout} {kind} {seed}")
        study = simulate(random, kind)
        path = save(LAYOUTS[layout](study), tmp_path / str(seed), random)
        corpus = emobias.read(path)
        given = {(*pair, one): sorted(listed(own[one])) for pair, own in study.answers.items() for one in own}
        assert answers_of(corpus) == given, path
        assert corpus.origin.dropped == {}
        if kind == "ratings":
            assert_is_its_own_history(path, corpus)
