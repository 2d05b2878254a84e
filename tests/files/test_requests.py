import numpy as np
import pandas as pd
import polars as pl
import pytest

from emobias.core.errors import EmobiasError
from emobias.corpus.schema import Dimension, Schema
from emobias.corpus.source import Source
from emobias.files.formats.frames import as_frame
from emobias.files.read import read_source
from emobias.files.requests import read_request

SCHEMA = Schema(
    reader_column="user_id",
    dimensions=(Dimension(name="joy", low=1, high=5, words={"Very much": 5}), Dimension(name="fear", low=0, high=4)),
)


def history(table, schema=SCHEMA):
    return read_request(table, schema, "history").rows


def test_a_file_comes_back_as_it_was_written(write):
    content = "Wave two;;;\r\nUser ID;Text ;JOY;note\r\n007;Très bien, merci;1,5;x\r\n;;;\r\n7;NA;very much\r\n"
    request = read_request(write(content.encode("cp1252")), SCHEMA, "history")
    table, rows = request.table, request.rows
    assert table.columns == ["User ID", "Text ", "JOY", "note"]
    assert table.rows() == [("007", "Très bien, merci", "1,5", "x"), ("7", "NA", "very much", None)]
    assert (rows.texts, rows.readers) == (["Très bien, merci", "NA"], ["007", "7"])
    np.testing.assert_equal(rows.values, [[1.5, np.nan], [5, np.nan]])


def test_a_bare_list_of_texts_is_never_split(write):
    rows = read_request(write('text\nWell, well\nYes, and no\n"So; then"\n'), SCHEMA).rows
    assert (rows.texts, rows.readers) == (["Well, well", "Yes, and no", "So; then"], [None] * 3)


def test_a_history_may_have_a_row_for_each_dimension(write):
    content = "user_id,text,dimension,value\na,t,Joy,2\nb,t,joy,3\na,t,fear,0\na,t,other,x\n"
    np.testing.assert_equal(history(write(content)).values, [[2, np.nan], [3, np.nan], [np.nan, 0]])


def test_a_header_alone_is_an_empty_history(write):
    assert history(write("user_id,text,joy\n")).values.shape == (0, 2)


@pytest.mark.parametrize(
    "readers", [[7, None], [7.0, float("nan")], ["7.0", " "], pl.Series(["7", None], dtype=pl.Categorical)]
)
@pytest.mark.parametrize("joy", [[2, None], [2.0, float("nan")], ["2", ""]])
def test_a_frame_may_have_any_types(readers, joy):
    table = pl.DataFrame({"user_id": readers, "text": ["a", "b"], "joy": joy, "fear": None})
    rows = read_request(table, SCHEMA, "both").rows
    assert rows.readers == ["7", None]
    np.testing.assert_equal(rows.values, [[2, np.nan], [np.nan, np.nan]])


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"sentence": ["a"], "joy": [1]}, "has no column 'text'"),
        ({"text": ["a", " ", None], "joy": 1}, r"2 rows with an empty text \(rows 2, 3\)"),
        ({"text": ["a"]}, "no rating column"),
        ({"text": ["a", "b"], "joy": [1, 99]}, r"outside its scale \(row 2\).*1 to 5"),
        ({"text": ["a"], "joy": [float("inf")]}, "outside its scale"),
        ({"text": ["a"], "joy": ["lots"]}, "Very much"),
        ({"text": ["a"], "joy": [[1, 2]]}, "isn't a number"),
        ({"text": ["a", "b"], "joy": 1, "user_id": ["u", None]}, r"no reader \(row 2\)"),
    ],
)
def test_a_faulty_request_is_refused(columns, message):
    with pytest.raises(EmobiasError, match=message):
        history(pl.DataFrame(columns))


@pytest.mark.parametrize("stored", [pl.Int64, pl.Float64])
@pytest.mark.parametrize("ending", ["csv", "parquet"])
def test_a_code_for_no_rating_holds_in_any_type_and_in_the_history(tmp_path, stored, ending):
    table = pl.DataFrame({"reader": ["a", "a", "b"], "text": ["One.", "Two.", "One."], "joy": [1, 99, 5]})
    getattr(table.cast({"joy": stored}), f"write_{ending}")(path := tmp_path / f"study.{ending}")
    corpus, _ = read_source(Source(file=str(path), ratings=("joy=1:5",), missing=("99",)))
    assert corpus.ratings.values.tolist() == [[1], [5]]
    np.testing.assert_equal(history(path, corpus.schema).values, [[1], [5]])


def test_readers_under_another_name_are_never_pooled():
    table = pl.DataFrame({"annotator": ["a", "b"], "text": "One.", "joy": [1, 5]})
    with pytest.raises(EmobiasError, match="'annotator', but this model knows readers by 'user_id'"):
        history(table)
    assert history(table, SCHEMA.model_copy(update={"reader_column": None})).readers == ["a", "b"]


@pytest.mark.parametrize("slip", ["jyo", "joyy", "jy", "faer", "feer", "Fea r s", "usre_id", "user_if"])
def test_a_misspelt_column_is_never_passed_over(slip):
    with pytest.raises(EmobiasError, match=f"the column '{slip}', where this model has"):
        history(pl.DataFrame({"text": ["One."], slip: [1]}))


def test_other_columns_are_no_slips():
    others = dict.fromkeys(["year", "fear_low", "fear2", "user"], 1)
    assert history(pl.DataFrame({"text": ["One."], "joy": 1, **others})).texts == ["One."]


def test_a_text_rated_in_two_ways_needs_its_readers():
    table = pl.DataFrame({"name": ["a", "a", "b"], "text": "One.", "joy": [1, None, 5], "fear": [None, 2, None]})
    with pytest.raises(EmobiasError, match=r"names no reader.*'user_id'"):
        history(table).refuse_pooled_readers("user_id")
    assert history(table.head(2)).refuse_pooled_readers("user_id") is None


def test_a_pandas_frame_keeps_its_index_and_odd_columns():
    table = pd.DataFrame({"user_id": ["a", "b"], "text": ["One.", "Two."], "joy": [1, "Very much"], "fear": [1, 2.5]})
    table["age"] = pd.cut([20, 40], [0, 30, 60])
    frame = as_frame(table.set_index("user_id"))
    assert frame["age"].to_list() == ["(0, 30]", "(30, 60]"]
    rows = history(frame)
    assert (rows.readers, rows.values.tolist()) == (["a", "b"], [[1, 1], [5, 2.5]])
    with pytest.raises(EmobiasError, match="this is a dict"):
        as_frame({"text": ["One."]})
