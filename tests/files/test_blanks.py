import pytest
from files.studies import labels, pairs, ratings

from emobias.core.errors import EmobiasError


@pytest.mark.parametrize("mark", ["NA", "n/a", "nan", "NULL", "<NA>"])
@pytest.mark.parametrize(
    ("content", "options"),
    [
        (
            "text,label,area,guess\na,joy,?,joy\nb,?,work,joy\nNA,joy,work,?\n",
            {"topic": "area", "predicted": ("guess",)},
        ),
        ("text,label\na,joy;fear\nb,joy;?\nc,?\nd,fear\ne,fear\nf,joy;fear\ng,joy;?\n", {}),
        ("text,joy,fear\na,1,?\nb,0,1\nc,?,?\n", {"labels": ("label=joy,fear",)}),
        ("reader,text,joy,label\nr1,a,1,?\n?,a,2,?\n?,b,3,?\n", {}),
        ("reader,text_id,text,joy\nr1,1,a,1\nr2,?,b,2\nr2,?,c,3\n", {"text_id": "text_id"}),
        ("reader,text,dimension,value\nr1,a,joy,1\nr2,a,joy,2\nr2,a,?,?\n", {}),
        ("WorkerId,AssignmentStatus,Reject,text,joy\nW1,Approved,?,a,1\nW2,Approved,?,a,2\n", {}),
    ],
)
def test_a_tool_s_mark_reads_as_a_blank(load, content, options, mark):
    marked, blank = (load(content.replace("?", gap), **options) for gap in (mark, ""))
    assert (marked.schema, marked.origin) == (blank.schema, blank.origin)
    for table in ("texts", "readers", "answers", "predictions"):
        assert getattr(marked, table).equals(getattr(blank, table))


def test_a_class_or_topic_may_be_called_so(load):
    corpus = load("text,label,area\na,joy,EU\nb,N/A,NA\n", topic="area", literal=("n/a", "NA"))
    assert (corpus.schema.layers[0].classes, corpus.texts["topic"].to_list()) == (("N/A", "joy"), ["EU", "NA"])


def test_null_as_common_as_a_class_is_asked_about(load):
    content = "text,label\na,joy\nb,null\nc,fear\n"
    with pytest.raises(EmobiasError, match=r"row 3.*--literal null.*--missing null"):
        load(content)
    assert labels(load(content, literal=("null",)))[1] == ("b", ["null"])
    assert load(content, missing=("null",)).texts_in() == ["a", "c"]


def test_na_among_initials_is_a_reader_unless_the_file_marks_blanks_so(load):
    content = "reader,text,joy\nJK,a,1\nNA,a,2\nMW,a,3\n"
    assert ratings(load(content))["NA", "a"] == [2]
    assert pairs(load(content + "MW,b,NA\n"))["reader_id"].null_count() == 1
    assert ratings(load(content + "MW,b,NA\n", literal=("NA",)))["NA", "a"] == [2]
