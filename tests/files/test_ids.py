"""One rule says whether two ids are one reader, in every file and frame."""

import json

import pandas as pd
import polars as pl
import pytest
import xlsxwriter
from files.studies import pairs, ratings
from hypothesis import given
from hypothesis import strategies as st

from emobias.core.errors import EmobiasError
from emobias.corpus.rows import match_readers
from emobias.corpus.schema import Dimension, Schema
from emobias.corpus.source import Source
from emobias.files.formats.frames import as_frame
from emobias.files.read import read_source
from emobias.files.requests import one_reader, read_request

SCHEMA = Schema(reader_column="reader", dimensions=(Dimension(name="joy", low=1, high=5),))
BIG = 2**53


def table(readers):
    return pd.DataFrame({"reader": readers, "text": [f"Text {n}." for n in range(len(readers))], "joy": 1})


def matched(asked, told):
    """For each row, the places of its reader's rows in the history."""
    rows, history = (
        read_request(as_frame(table(ids)), SCHEMA, role).rows for ids, role in ((asked, "rows"), (told, "history"))
    )
    ours, theirs = match_readers(rows, history)
    return [(theirs == reader).nonzero()[0].tolist() for reader in ours]


@pytest.mark.parametrize(
    ("asked", "told", "expected"),
    [
        (["Ann"], ["ANN", "bob", " ann"], [[0, 2]]),
        (["Ann", "ANN"], ["ANN"], [[0], [0]]),
        (["7", "007"], ["007", "7"], [[1], [0]]),
        (["7", "007"], ["007"], [[], [0]]),
        ([7, 8.0, None], ["8", "7.0"], [[1], [0], []]),
        ([BIG + 1], [BIG, BIG + 1], [[1]]),
        ([str(2**64 + 1)], [2**64, 2**64 + 1], [[1]]),
        (["nan", "NAN"], ["Nan"], [[], [0]]),
        (["NA"], ["AB", "NA", "CD"], [[1]]),
    ],
)
def test_a_row_gets_its_own_readers_history(asked, told, expected):
    assert matched(asked, told) == expected


@pytest.mark.parametrize(
    ("asked", "told", "message"),
    [
        (["7"], ["007"], "the same number"),
        (["007", "8"], ["7", "8"], "the same number"),
        (["1.10"], [1.1], "the same number"),
        ([7, 7], ["007", "7"], "the same number"),
        (["007", "7"], [7, 7], "the same number"),
        ([BIG + 1, None], [BIG], "lost its last digits"),
        (["a"], ["a", float(BIG)], "lost its last digits"),
        (pd.Series([2**24 + 1], dtype="float32"), [2**24], "lost its last digits"),
        (["a"], ["1.23457E+17"], "lost its last digits"),
        (["NA"], ["ann", "NA", "NA"], "a rating but no reader"),
    ],
)
def test_an_id_that_may_be_anothers_is_refused(asked, told, message):
    with pytest.raises(EmobiasError, match=message):
        matched(asked, told)


def test_an_id_given_alone_is_read_as_a_cell_is():
    assert [one_reader(given).readers for given in (7.0, " 007", BIG + 1)] == [["7"], ["007"], [str(BIG + 1)]]
    with pytest.raises(EmobiasError, match="lost its last digits"):
        one_reader(float(BIG + 1))


@given(
    st.lists(st.sampled_from(["007", "7", "Ann", "ANN", " ann", "7.0", "Żal", "żAL", "1e3", str(BIG + 1)]), min_size=2)
)
def test_training_and_predicting_tell_the_same_readers_apart(tmp_path_factory, ids):
    table(ids).to_csv(path := tmp_path_factory.mktemp("ids") / "study.csv", index=False)
    corpus = read_source(Source(file=str(path), reader="reader", ratings=("joy=1:5",)))[0]
    trained = pairs(corpus).sort("row")["reader_id"].to_numpy()
    assert matched(ids, ids) == [(trained == reader).nonzero()[0].tolist() for reader in trained]


def test_two_spellings_that_rate_one_text_may_be_two_readers(write, load):
    content = "reader,text,joy\naB,One.,1\nAb,Two.,5\ncd,One.,2\n"
    assert ratings(load(content)) == {("Ab", "One."): [1], ("Ab", "Two."): [5], ("cd", "One."): [2]}
    content += "Ab,One.,4\n"
    for reading in (load, lambda content: read_request(write(content), SCHEMA, "history")):
        with pytest.raises(EmobiasError, match=r"differ only in capitals.*\(rows 2, 5\)"):
            reading(content)


@pytest.mark.parametrize("ending", ["xlsx", "parquet", "csv", "jsonl"])
@pytest.mark.parametrize("stored", [str, float])
def test_a_long_id_is_exact_or_refused_in_any_format(tmp_path, ending, stored):
    path, ids = tmp_path / f"study.{ending}", [str(BIG), str(BIG + 1)]
    frame = pl.DataFrame({"reader": list(map(stored, ids)), "text": "One.", "joy": [1, 5]})
    if ending == "xlsx":
        with xlsxwriter.Workbook(path) as book:
            frame.write_excel(book)
    elif ending == "jsonl":
        path.write_text("\n".join(map(json.dumps, frame.to_dicts())))
    else:
        getattr(frame, f"write_{ending}")(path)
    for reading in (
        lambda: read_source(Source(file=str(path)))[0].readers["reader"].to_list(),
        lambda: read_request(path, SCHEMA, "history").rows.readers,
    ):
        if stored is str:
            assert reading() == ids
        else:
            with pytest.raises(EmobiasError, match=r"2 rows with an id that .* lost its last digits"):
                reading()


def test_a_readers_file_joins_by_the_same_rule(write, load):
    content = "reader,text,joy\nAnn,One.,1\n007,One.,5\n"
    write("reader,age\nANN,30\n007,40\n7,50\n", "people.csv")
    corpus = load(content, readers_file="people.csv")
    assert corpus.demographics.join(corpus.readers, on="reader_id").select("reader", "value").sort("reader").rows() == [
        ("007", "40"),
        ("Ann", "30"),
    ]
    write("reader,age\nAnn,30\n7,40\n", "people.csv")
    with pytest.raises(EmobiasError, match="the same number"):
        load(content, readers_file="people.csv")


def test_a_header_that_fits_two_text_ids_is_refused(write, load):
    write("id,text\naB,It rained all day.\nAb,We won the cup.\n", "texts.csv")
    with pytest.raises(EmobiasError, match="fit several ids"):
        load("reader,aB,Ab\nann,1,5\nbob,2,4\n", texts_file="texts.csv")
