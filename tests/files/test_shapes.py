"""What the round trip doesn't reach: options, look-alikes, and the count of every row and column."""

import json
import re

import polars as pl
import pytest
from files.studies import dimensions, ratings
from files.test_cases import FOLDER
from support import cli

import emobias
from emobias.core.errors import EmobiasError
from emobias.files.requests import read_request

TEXTS = [f"The parcel came on day number {number}." for number in range(40)]


def table(**columns):
    """Shorter columns repeat."""
    cells = {name: (values * len(TEXTS))[: len(TEXTS)] for name, values in columns.items()}
    return pl.DataFrame({"text": TEXTS, **cells})


def test_a_text_in_parts_is_joined_in_training_and_in_a_request(write, load):
    content = "reader,said,reply,joy\na,It rained.,Oh no.,1\nb,It rained.,Oh no.,2\na,We won.,,5\n"
    corpus = load(content, text=("reply", "said"), ratings=("joy",))
    assert corpus.texts_in() == ["Oh no. It rained.", "We won."]
    assert read_request(write("said,reply\nHello.,Bye.\n"), corpus.schema).rows.texts == ["Bye. Hello."]


def test_a_few_empty_texts_are_counted_and_many_are_refused():
    def with_empty(count):
        return table(label=["joy", "fear"]).with_columns(text=pl.Series([" "] * count + TEXTS[count:]))

    found = emobias.inspect(with_empty(2))
    assert (found["texts"], found["dropped"]) == (38, {"empty text": 2})
    with pytest.raises(EmobiasError, match="5 rows with an empty text"):
        emobias.inspect(with_empty(5))


def test_readers_columns_can_be_named_where_their_names_say_nothing(load):
    content = table(Ann=[1, 2, 3], Bob=[2, 3, 3, 5]).write_csv()
    with pytest.raises(EmobiasError, match="--reader-columns"):
        load(content)
    corpus = load(content, reader_columns=("Ann", "Bob"), ratings=("joy=1:5",))
    assert (dimensions(corpus), ratings(corpus)["Bob", TEXTS[3]], len(corpus.ratings)) == (["joy"], [5], 80)


def test_a_first_and_a_second_class_are_not_two_readers():
    found = emobias.inspect(table(emotion1=["joy", "fear", "awe"], emotion2=["fear", "awe", "joy"]), labels="emotion1")
    assert found["readers"] == 0
    with pytest.raises(EmobiasError, match="--label"):
        emobias.inspect(table(emotion1=["joy", "fear", "awe"], emotion2=["fear", "awe", "joy"]))


def test_annotators_who_share_few_texts_are_readers_and_authors_are_not():
    once = table(label=["joy", "fear"], annotator=["a", "b", "c"])
    twice = pl.concat([once, once.head(4).with_columns(annotator=pl.lit("d"))])
    assert emobias.read(twice).counts == {"texts": 40, "readers": 4, "ratings": 0, "votes": 44}
    assert emobias.read(twice.rename({"annotator": "user"})).counts["readers"] == 0


def test_a_row_for_each_class_is_asked_about():
    rows = pl.concat(table(reader=[reader], label=[label]) for reader, label in ("aj", "af", "bj"))
    with pytest.raises(EmobiasError, match=r"--label-separator rows .* --label-separator none"):
        emobias.inspect(rows)
    joined, last = (emobias.inspect(rows, label_separator=mark) for mark in ("rows", "none"))
    assert (joined["vote_counts"], joined["dropped"]) == ({"label": {"f": 40, "j": 80}}, {})
    assert (last["vote_counts"], sum(last["dropped"].values())) == ({"label": {"f": 40, "j": 40}}, 40)


def test_skipped_rows_are_counted():
    found = emobias.inspect(
        table(label=["joy", "fear"], part=["Practice 1", "main", "main", "main"]), skip="part=practice*"
    )
    assert (found["texts"], found["dropped"]) == (30, {"left out with --skip": 10})


def test_the_advice_on_a_code_keeps_the_other_scale_whole():
    path = FOLDER / "code-and-rating.csv"
    with pytest.raises(EmobiasError) as error:
        emobias.inspect(path)
    found, given = emobias.inspect(path, missing=re.findall("--missing '(.*?)'", str(error.value))), pl.read_csv(path)
    right = {
        "valence": given["valence"].mean(),
        "familiarity": given.filter(pl.col("familiarity") < 9)["familiarity"].mean(),
    }
    assert given["valence"].max() == 9
    assert found["means"] == pytest.approx(right)


@pytest.mark.parametrize("name", ["goemotions-raw.csv", "expert-number.tsv", "doccano-multi-label.csv", "toloka.tsv"])
def test_each_column_has_a_role_or_is_named_as_unused(name):
    reading = emobias.inspect(FOLDER / name)["read_as"]
    headers = pl.read_csv(FOLDER / name, separator=reading["separator"]).columns
    assert sorted([*reading["roles"], *reading["unused"]]) == sorted(
        re.sub("^(IN|OUT)PUT:", "", one) for one in headers
    )


def test_a_folder_may_hold_its_texts_file_and_a_workspace(tmp_path):
    table(id=list(range(40))).write_csv(tmp_path / "texts.csv")
    for reader, values in (("ann", [1, 2]), ("bob", [2, 3, 4])):
        table(id=list(range(40)), joy=values).drop("text").write_csv(tmp_path / f"{reader}.csv")
    (tmp_path / "out/.emobias").mkdir(parents=True)
    (tmp_path / "out/scores.csv").write_text("r2\n1\n")
    corpus = emobias.read(tmp_path, texts_file=tmp_path / "texts.csv")
    assert (corpus.readers["reader"].to_list(), len(corpus.ratings)) == (["ann", "bob"], 80)


@pytest.mark.parametrize("options", [["--json"], [], ["--rating", "absent"]])
def test_colour_codes_stay_text_in_a_terminal(tmp_path, options):
    header = "\x1b[31mjoy\x9b0m"
    pl.concat(
        table(reader=[reader], **{header: values}) for reader, values in (("a", [1, 2]), ("b", [2, 3]))
    ).write_csv(tmp_path / "study.csv")
    done = cli(
        "emobias", "inspect", tmp_path / "study.csv", "--encoding", "utf-8", *options, fails="--rating" in options
    )
    assert "[31mjoy" in done.stdout + done.stderr
    assert not {"\x1b", "\x9b"} & set(done.stdout + done.stderr)
    if options == ["--json"]:
        assert list(json.loads(done.stdout)["means"]) == [header]
