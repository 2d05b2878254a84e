import io
import json
from pathlib import Path

import polars as pl
import pytest
import xlsxwriter
from files.studies import CLEAN, RATINGS, dimensions, labels, pairs, ratings

from emobias.core.errors import EmobiasError
from emobias.corpus.assemble import EMPTY_ROW
from emobias.corpus.source import Source
from emobias.files import limits
from emobias.files.read import read_source

SAMPLES = Path(__file__).parent / "samples"
TABLE = pl.read_csv(CLEAN.encode(), schema_overrides={"reader": pl.String})
PARCEL, LIFT = "The parcel came a day early.", "The lift stopped, and the light went out."
EUROPEAN = (
    "Study of spring 2024;;;\r\n;;;\r\n Reader ;TEXT;Joy;Gender\r\n007;The café was closed, again.;1,5;Woman\r\n;;;\r\n"
    "007;Zoë’s dog came home after a week.;5;woman \r\n7;The café was closed, again.;2;Man\r\n7;NA;3;Man\r\n"
)


def workbook(**sheets):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for index, row in enumerate(rows):
                sheet.write_row(index, 0, row)
    return content.getvalue()


def parquet(table):
    table.write_parquet(content := io.BytesIO())
    return content.getvalue()


FILES = {
    "plain.csv": CLEAN,
    "tabs.tsv": TABLE.write_csv(separator="\t"),
    "bars.txt": TABLE.write_csv(separator="|"),
    "marked.csv": CLEAN.encode("utf-8-sig"),
    "unicode.txt": TABLE.write_csv(separator="\t").encode("utf-16"),
    "old-mac.CSV": CLEAN.replace("\n", "\r"),
    "hinted.csv": "sep=;\n" + TABLE.write_csv(separator=";"),
    "european.csv": EUROPEAN.encode("cp1252"),
    "invisible.csv": CLEAN.replace("was closed", "was\xa0closed", 1).replace("é", "e\u0301", 1).replace("k.", "k.\0"),
    "lines.jsonl": TABLE.write_ndjson(),
    "array.json": TABLE.write_json(),
    "typed.parquet": parquet(TABLE),
    "book.xlsx": workbook(Notes=[["Collected in spring"]], Data=[TABLE.columns, *TABLE.rows()]),
}


@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_the_same_ratings(load, name):
    corpus = load(FILES[name], name)
    assert ratings(corpus) == RATINGS
    assert corpus.demographics["value"].to_list() == ["Woman", "Man"]
    assert corpus.origin.files["ratings"] == name


def test_a_european_sheet_keeps_its_spelling_and_row_numbers(read):
    corpus, reading = read(EUROPEAN.encode("cp1252"), text="text", reader="reader", ratings=("joy=1:5",))
    assert (reading.encoding, reading.separator, reading.header_row) == ("windows-1252", ";", 3)
    assert (corpus.schema.text_column, corpus.schema.reader_column, dimensions(corpus)) == ("TEXT", "Reader", ["Joy"])
    assert sorted(pairs(corpus)["row"]) == [4, 6, 7, 8]
    assert corpus.origin.dropped == {EMPTY_ROW: 1}


def test_commas_in_long_headers_and_in_numbers_do_not_pass_for_the_separator(load):
    texts = [f"Text {index}{', and so on' * 100}." for index in range(30)]
    corpus = load("\n".join([";".join(texts), "1,5;" * 29 + "2", "3;" * 29 + "2,5"]))
    assert (len(corpus.texts), len(corpus.ratings)) == (30, 60)


def test_a_workbook_counts_rows_from_its_first_even_when_that_is_blank(load):
    corpus = load(workbook(Data=[[], [], ["A title"], TABLE.columns, *TABLE.rows()]), "book.xlsx")
    assert sorted(pairs(corpus)["row"]) == [5, 6, 7, 8]


def test_two_sheets_of_data_need_a_choice(load):
    book = workbook(Pilot=[TABLE.columns, *TABLE.rows()[:2]], Main=[TABLE.columns, *TABLE.rows()])
    with pytest.raises(EmobiasError, match=r"'Pilot', 'Main'.*--sheet"):
        load(book, "book.xlsx")
    assert ratings(load(book, "book.xlsx", sheet="main")) == RATINGS


def test_an_accent_far_down_the_file_sets_the_encoding(load):
    content = "text,label\n" + "A plain sentence of some length.,joy\n" * 8_000 + "Zażółć gęślą jaźń.,fear\n"
    assert "Zażółć gęślą jaźń." in load(content).texts_in()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('text,label\nfine,joy\n"never closed,joy\nlost,fear\n', "row 3 has an unbalanced quote"),
        ('text,label\nfine,joy\n"opens,joy\nlost,fear\ncloses",joy\n', r"swallows the next rows \(row 3\)"),
        ('id,label,text\n1,joy,fine\n2,joy,"opens\n3,fear,closes"\n', r"swallows the next rows \(row 3\)"),
        ("text,label\nfine,joy\none, two,joy\nmore,fear\n", r"more cells than the header.*\(row 3\)"),
        ("label|text|\njoy|fine|\njoy|one|two|\nfear|more|\n", r"more cells than the header.*\(row 3\)"),
        ("text,label\nfine,joy\nbroken\nline,fear\n", r"fewer cells than the header \(row 3\)"),
        ("It was a fine day.,joy\nThe lift went dark.,fear\nWe won the cup.,joy\n", "no header"),
        ("text,label,label\na,joy,fear\n", "2 columns are called"),
        ("text,label\n", "no rows"),
        ("", "is empty"),
        ("\n \n", "is empty"),
        (bytes(range(256)) * 4, "isn't a text file"),
    ],
)
def test_a_broken_file_is_refused_with_its_cause(load, content, message):
    with pytest.raises(EmobiasError, match=message):
        load(content, labels=("label",))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", '{"text": "a"}\n{"text": \n', "line 2"),
        ("a.json", "[1, 2]", "isn't a JSON object"),
        ("a.json", "[]", "is empty"),
        ("a.xlsx", "text", "no workbook"),
        ("a.parquet", "text", "isn't Parquet"),
        ("a.zip", "text", "not packed as its name says"),
        ("a.csv.gz", "text", "not packed as its name says"),
        ("a.sav", "text", "no SPSS file"),
        ("a.dta", "text", "no Stata file"),
        ("a.rar", "text", "Unpack"),
    ],
)
def test_a_file_that_is_not_its_format_is_refused(load, name, content, message):
    with pytest.raises(EmobiasError, match=message):
        load(content, name)


def test_line_breaks_and_quotes_inside_texts_survive(load):
    corpus = load('text,label\n"Dear Ann,\r\nwell, ""no""",joy\nA 5" nail,fear\n')
    assert corpus.texts_in() == ['A 5" nail', 'Dear Ann,\nwell, "no"']


def test_a_file_that_quotes_nothing(load):
    corpus = load('text\tlabel\n"Run," she said.\tfear\n"Never closed\tjoy\n', quotes=False)
    assert corpus.texts_in() == ['"Never closed', '"Run," she said.']


def test_a_header_repeated_by_pasting_is_no_class(load):
    corpus = load("text,label\na,joy\ntext,label\nb,fear\n")
    assert (corpus.schema.layers[0].classes, corpus.origin.dropped) == (("fear", "joy"), {"repeated header": 1})


@pytest.mark.parametrize("limit", ["FILE_BYTES", "COLUMNS", "TEXT_CHARACTERS", "DIMENSIONS", "CLASSES"])
def test_input_past_a_limit_is_refused(load, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 1)
    with pytest.raises(EmobiasError, match="above the limit"):
        load("reader,text,joy,fear,label\n1,aa,1,2,x\n1,bb,2,1,y\n", reader="reader")


@pytest.mark.parametrize("gap", ["", "\n"])
def test_qualtrics(read, gap):
    corpus, reading = read((SAMPLES / "qualtrics.csv").read_text().replace("\n", "\n" + gap, 2))
    rain = "Well - it rained, again."
    assert (reading.format, reading.layout, dimensions(corpus)) == ("Qualtrics", "wide", ["How happy?", "How sad?"])
    assert ratings(corpus) == {
        ("R_1", PARCEL): [5, 1],
        ("R_1", rain): [2, 4],
        ("R_2", PARCEL): [4, 2],
        ("R_2", rain): [1, 5],
        ("R_3", PARCEL): [3, 3],
    }
    assert corpus.demographics["value"].to_list() == ["34", "51"]
    assert corpus.origin.dropped == {"preview, test or spam response": 1} | ({"empty row": 2} if gap else {})


def test_a_qualtrics_workbook_has_no_import_ids(load):
    rows = pl.read_csv(SAMPLES / "qualtrics.csv", has_header=False, infer_schema=False).rows()
    assert ratings(load(workbook(Sheet0=rows[:2] + rows[3:]), "survey.xlsx"))["R_2", PARCEL] == [4, 2]


def test_qualtrics_columns_may_be_the_ids_of_a_texts_file(write):
    texts = write("id,text\nQ1_1,One\nQ1_2,Two\n", "texts.csv")
    source = Source(file="qualtrics.csv", texts_file=str(texts), ratings=("joy=1:5",), ignore=("Q2*",))
    corpus, _ = read_source(source, SAMPLES)
    assert (dimensions(corpus), ratings(corpus)["R_2", "Two"]) == (["joy"], [1])


def test_mturk():
    corpus, _ = read_source(Source(file="mturk.csv"), SAMPLES)
    assert dimensions(corpus) == ["Answer.fear", "Answer.joy"]
    expected = {("W1", PARCEL): [1, 5], ("W2", PARCEL): [2, 4], ("W1", LIFT): [5, 1], ("W2", LIFT): [None, 2]}
    assert ratings(corpus) == expected
    assert corpus.origin.dropped == {"rejected assignment": 2}


@pytest.mark.parametrize("name", ["rows.parquet", "rows.jsonl"])
@pytest.mark.parametrize("sample", ["mturk.csv", "qualtrics.csv"])
def test_an_export_reads_the_same_in_every_format(load, sample, name):
    table = pl.read_csv(SAMPLES / sample, infer_schema=False)
    table = pl.concat([table, pl.DataFrame([table.columns], table.columns, orient="row")])
    expected, corpus = (
        load(table.write_csv()),
        load(parquet(table) if "parquet" in name else table.write_ndjson(), name),
    )
    assert (ratings(corpus), corpus.origin.dropped) == (ratings(expected), expected.origin.dropped)
    assert pairs(corpus)["row"].equals(pairs(expected)["row"] - 1)


def test_mturk_forms_packed_in_one_cell(load):
    forms = [json.dumps([{"joy": {"1": low, "5": not low}}]) for low in (True, False)]
    table = {"WorkerId": ["W1", "W2"], "AssignmentStatus": "Approved", "Input.text": "a", "Answer.taskAnswers": forms}
    assert ratings(load(pl.DataFrame(table).write_csv(), ratings=("joy",))) == {("W1", "a"): [1], ("W2", "a"): [5]}


def test_label_studio():
    corpus, _ = read_source(Source(file="label_studio.json"), SAMPLES)
    assert ratings(corpus) == {("1", PARCEL): [5], ("2", PARCEL): [4], ("1", LIFT): [1], ("2", LIFT): [2]}
    assert labels(corpus) == [(LIFT, ["Fear"]), (PARCEL, ["Joy"])]
    assert corpus.origin.dropped == {"cancelled annotation": 1, "task without an annotation": 1}
