"""A file without one of its readers, in every shape that is read."""

import json

import polars as pl
import pytest
from files.test_cases import CASES, FOLDER, options_of
from polars.testing import assert_frame_equal
from support import ROOT, legible, rated_table

import emobias
from emobias.corpus.removal import without_readers
from emobias.files.loading import Input
from emobias.files.reader_tables import AnswerTable, ReaderTable, runs_of_words

TABLE = rated_table(texts=12, readers=4, each=10).select("reader", "text", "joy")
GONE = TABLE["reader"][0]


def rewritten(path, reader, folder, **options):
    table = AnswerTable.of(Input.of(path, options).source)
    found = table.without(lambda one: one.casefold() == table.identities.get(reader, reader).casefold())
    (folder / found.name).write_bytes(found.content)
    return folder / found.name, options | found.options


def by_name(corpus):
    named = corpus.answers.join(corpus.texts, "text_id").join(corpus.readers, "reader_id", "left")
    return named.select("reader", "text", pl.col("question").cast(pl.String)).sort(pl.all())


def with_readers(case):
    return "or_refusal_naming" not in case and case["right"].get("readers", 0) > 1


@pytest.mark.parametrize("case", [*filter(with_readers, CASES)], ids=lambda case: case["path"])
def test_the_others_are_read_as_before(case, tmp_path):
    before = emobias.read(path := FOLDER / case["path"], **options_of(case))
    reader = before.readers["reader"][1]
    file, options = rewritten(path, reader, tmp_path, **options_of(case))
    after, expected = emobias.read(file, **options), without_readers(before, [1])
    assert_frame_equal(by_name(after), by_name(expected))
    assert_frame_equal(after.demographics, expected.demographics)
    assert after.answers.filter(after.is_rating)["value"].sum() == pytest.approx(
        expected.answers.filter(expected.is_rating)["value"].sum()
    )
    assert [(one.low, one.high) for one in after.schema.dimensions] == [
        (one.low, one.high) for one in before.schema.dimensions
    ]
    assert after.schema.training_file.melted == before.schema.training_file.melted
    if len(reader) > 3:
        assert reader.encode() not in legible(file)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_every_other_line_of_a_delimited_file_stays_as_it_was(tmp_path, encoding):
    table = TABLE.with_columns(pl.col("text") + '\nZażółć, "gęślą"', note=pl.lit("kept"))
    (tmp_path / "out").mkdir()

    def saved(rows):
        return ("My study\r\n\r\n" + rows.write_csv(separator=";", line_terminator="\r\n")).encode(encoding)

    (file := tmp_path / "study.csv").write_bytes(saved(table))
    assert rewritten(file, GONE.upper(), tmp_path / "out")[0].read_bytes() == saved(
        table.filter(pl.col("reader") != GONE)
    )


def test_rows_that_were_skipped_go_too_and_so_does_the_option(tmp_path):
    TABLE.write_csv(file := tmp_path / "in.csv")
    (tmp_path / "out").mkdir()
    kept, options = rewritten(file, GONE, tmp_path / "out", skip=[f"reader={GONE}", "joy=7"])
    assert (GONE in kept.read_text(), options) == (False, {"skip": ["joy=7"]})


def test_a_column_goes_and_a_dimension_of_the_same_name_stays(tmp_path):
    texts = TABLE["text"].unique().sort()
    columns = {
        f"{name}_{who}": pl.int_range(len(texts), eager=True) % (3 + at)
        for at, who in enumerate(("ann", "bob", "cy"))
        for name in ("joy", "fear")
    }
    pl.DataFrame({"text": texts} | columns).write_csv(file := tmp_path / "wide.csv")
    kept, options = rewritten(file, "bob", tmp_path, reader_columns=list(columns))
    assert b"bob" not in legible(kept) + json.dumps(options).encode()
    assert emobias.inspect(kept, **options)["means"].keys() == {"joy", "fear"}
    TABLE.with_columns(pl.col("reader").replace(GONE, "Joy")).write_parquet(file := tmp_path / "long.parquet")
    assert emobias.inspect(rewritten(file, "joy", tmp_path)[0])["ratings"] == 30


@pytest.mark.parametrize(("gone", "stays"), [("Ann", "Mary Ann"), ("Mary Ann", "Ann")])
def test_one_id_inside_another_is_someone_else(tmp_path, gone, stays):
    columns = {who: pl.int_range(12, eager=True) % 3 for who in ("Ann", "Mary Ann", "Bob")}
    pl.DataFrame({"text": TABLE["text"].unique().sort()} | columns).write_csv(file := tmp_path / "wide.csv")
    kept, options = rewritten(file, gone, tmp_path, reader_columns=list(columns))
    assert options["reader_columns"] == [stays, "Bob"]
    assert set(emobias.read(kept, **options).readers["reader"]) == {stays, "Bob"}


def test_a_workbook_keeps_what_the_options_leave_out(tmp_path):
    table = TABLE.with_columns(fear=pl.col("joy").reverse(), wave=pl.int_range(40) % 4)
    table.write_excel(file := tmp_path / "study.xlsx")
    kept, _ = rewritten(file, GONE, tmp_path, skip=["wave=0"], ignore=["fear"], ratings=["joy"])
    found = emobias.inspect(kept, ratings=["joy", "fear"])
    assert (found["ratings"], found["readers"]) == (30, 3)


def test_a_text_that_only_their_row_gave_stays_for_the_others(tmp_path):
    table = TABLE.with_columns(text_id=pl.col("text").rank("dense"))
    table.with_columns(text=pl.when(pl.col("text_id").is_first_distinct()).then("text")).write_csv(
        file := tmp_path / "a.csv"
    )
    kept, _ = rewritten(file, GONE, tmp_path)
    assert set(emobias.read(kept).texts["text"]) == set(table.filter(pl.col("reader") != GONE)["text"])


def test_a_readers_file_loses_one_who_never_answered(tmp_path):
    people = pl.DataFrame({"participant": [*TABLE["reader"].unique().sort(), "latecomer"], "age": range(5)})
    people.write_excel(file := tmp_path / "people.xlsx")
    corpus, source = emobias.read(TABLE), Input.of(TABLE, {}).source
    assert ReaderTable.beside(file, corpus, source).without("nobody".__eq__) is None
    found = ReaderTable.beside(file, corpus, source).without("latecomer".__eq__)
    (tmp_path / found.name).write_bytes(found.content)
    assert b"latecomer" not in legible(tmp_path / found.name)
    assert_frame_equal(*(emobias.read(TABLE, readers_file=one).demographics for one in (file, tmp_path / found.name)))


def test_an_id_is_found_among_words_and_not_inside_one():
    assert ["a-7" in runs_of_words(one) for one in ("joy_a-7", "reader=a-7", "a-77", "ba-7")] == [1, 1, 0, 0]


def test_a_copy_that_format_3_made_is_still_read():
    found = emobias.inspect(ROOT / "tests/fixtures/format-3/annotator-columns.csv.parquet")
    assert (found["readers"], found["read_as"]["layout"]) == (4, "reader columns")
