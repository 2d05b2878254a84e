"""A training file is its own model's history, whatever options it was read with. The `read` fixture checks that."""

import polars as pl
import pytest
import xlsxwriter
from files.studies import answers, assert_is_its_own_history

from emobias.core.errors import EmobiasError
from emobias.corpus.schema import TrainingFile
from emobias.corpus.source import Source
from emobias.files.read import read_source
from emobias.files.requests import read_request

RAIN, CUP = "It rained all day.", "We won the cup."
EXPECTED = {("ann", RAIN, 0): 1, ("ann", CUP, 0): 5, ("bob", RAIN, 0): 2}
TEXTS = f"code,text\nt1,{RAIN}\nt2,{CUP}\n"
STACKED = (
    f"reader,text,asked,said,page\nann,{RAIN},Joy,1,1\nann,{CUP},joy,5,2\nbob,{RAIN},joy,2,1\nbob,{CUP},why,No idea,2\n"
)
WIDE = f"reader,{RAIN},{CUP},Please choose three here\nann,1,5,3\nbob,2,99,3\n"
FILES = {
    "stacked": (STACKED, {"dimension": "asked", "value": "said"}),
    "wide": (WIDE, {"ignore": ("Please*",), "missing": ("99",)}),
    "wide with a question": (f"reader,How glad? - {RAIN},How glad? - {CUP}\nann,1,5\nbob,2,\n", {}),
    "wide in words": (
        f"reader,{RAIN},{CUP}\nann,No,Very\nbob,Hardly,Skip\n",
        {"words": {"No": 1, "Hardly": 2, "Very": 5}, "missing": ("Skip",)},
    ),
    "wide with ids": ("reader,t1_joy,t2_joy\nann,1,5\nbob,2,\n", {"texts_file": "texts.csv"}),
    "ids": (
        "reader,shown,joy\nann,t1,1\nann,t2,5\nbob,t1,2\nbob,t9,\n",
        {"texts_file": "texts.csv", "text_id": "shown"},
    ),
    "a text once for its id": (f"reader,text_id,text,joy\nann,1,{RAIN},1\nann,2,{CUP},5\nbob,1,,2\n,,,\n", {}),
    "a column like a dimension": (
        f"reader,text,joy,joys\nann,{RAIN},1,\nann,{CUP},5,\nbob,{RAIN},2,\nbob,{CUP},,3\n",
        {},
    ),
}


@pytest.mark.parametrize("case", FILES)
def test_each_layout_gives_the_ratings_of_the_long_form(write, load, case):
    content, options = FILES[case]
    texts = write(TEXTS, "texts.csv")
    schema = load(content, **{"ratings": ("joy=1:5",)} | options).schema
    assert answers(read_request(write(content), schema, "history").rows) == EXPECTED
    frame = pl.read_csv(content.encode())
    assert answers(read_request(frame, schema, "history", Source(texts_file=str(texts))).rows) == EXPECTED
    assert not [word for word in ("ann", "bob", "rained", "cup", "Please") if word in schema.model_dump_json()]


def test_a_model_of_format_one_finds_the_stacked_columns_itself(write, load):
    content = STACKED.replace("No idea", "")
    schema = load(content, ratings=("joy=1:5",), value="said").schema.model_copy(
        update={"training_file": TrainingFile()}
    )
    assert answers(read_request(pl.read_csv(content.encode()).drop("page"), schema, "history").rows) == EXPECTED
    with pytest.raises(EmobiasError, match="may be in 'said', 'page'"):
        read_request(write(content), schema, "history")


def test_ids_under_the_name_of_the_text_column_are_not_taken_for_texts(write, load):
    write(TEXTS.replace("text", "item"), "texts.csv")
    content = "reader,item,joy\nann,t1,1\nann,t2,5\nbob,t1,2\n"
    schema = load(content, texts_file="texts.csv").schema
    assert answers(read_request(write(content), schema, "history").rows) == EXPECTED
    assert read_request(write("item\nWow!\n"), schema).rows.texts == ["Wow!"]


def test_ids_need_their_texts(write, load):
    texts, (content, options) = write(TEXTS, "texts.csv"), FILES["ids"]
    schema = load(content, **options).schema
    assert read_request(write("shown\nt2\n"), schema).rows.texts == [CUP]
    assert read_request(write(f"text\n{CUP}\n"), schema).rows.texts == [CUP]
    with pytest.raises(EmobiasError, match=r"an id that has no text in texts.csv \(row 3\)"):
        read_request(write("shown\nt2\nt3\n"), schema)
    texts.unlink()
    with pytest.raises(EmobiasError, match=r"--texts-file.*put texts.csv beside it"):
        read_request(write(content), schema, "history")


def test_the_dialect_holds_for_the_training_file_and_not_for_others(write, load):
    content = 'reader\ttext\tjoy\nann\t"Żal" she said\t1\nann\tIt was a "joy\t5\nbob\t"Żal" she said\t2\n'
    schema = load(content.encode("iso-8859-2"), encoding="iso-8859-2", quotes=False).schema
    assert read_request(write(content), schema, "history").rows.texts[0] == '"Żal" she said'
    assert read_request(write('text,note\n"Żal, she said",x\n'), schema).rows.texts == ["Żal, she said"]


def test_a_workbook_is_read_from_the_sheet_that_training_used(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "study.xlsx") as book:
        for name, ratings in (("Pilot", [3, 3, 4]), ("Main", [1, 5, 2])):
            table = pl.DataFrame({"reader": ["ann", "ann", "bob"], "text": [RAIN, CUP, RAIN], "joy": ratings})
            table.write_excel(book, name)
    schema = read_source(Source(file=str(path), sheet="Main"))[0].schema
    assert answers(read_request(path, schema, "history").rows) == EXPECTED


@pytest.mark.parametrize("sample", ["qualtrics.csv", "mturk.csv", "label_studio.json"])
def test_an_export_is_a_history_without_its_rejected_rows(request, sample):
    path = request.path.parent / "samples" / sample
    corpus = read_source(Source(file=str(path)))[0]
    assert_is_its_own_history(path, corpus)
    if path.suffix == ".csv":
        assert_is_its_own_history(pl.read_csv(path), corpus)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (f"reader,{RAIN} [fear],{CUP} [fear]\nann,1,5\n", "headers name none of 'joy'"),
        (f"reader,{RAIN},{CUP}\nann,1,5\nbob,2,5\ncy,2,6\n", r"outside its scale \(row 4\)"),
        (f"reader,{RAIN},{CUP}\nann,1,5\n,2,5\n", r"no reader \(row 3\)"),
        (f"annotator,{RAIN},{CUP}\nann,1,5\n", "knows readers by 'reader'"),
        (f"reader,text,asked,said\nann,{RAIN},jyo,1\n", r"no known dimension \(row 2\)"),
        (f"reader,text,asked,said\nann,{RAIN},,1\n", r"no known dimension \(row 2\)"),
        (f"text,joy,reader\n{RAIN},1,ann\nIt broke\nin two.,1,ann\n", "fewer cells"),
    ],
)
def test_a_faulty_history_is_refused_in_any_layout(write, load, content, message):
    schema = load(STACKED, ratings=("joy=1:5",), dimension="asked", value="said").schema
    with pytest.raises(EmobiasError, match=message):
        read_request(write(content), schema, "history")
