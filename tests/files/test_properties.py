"""However the same study is laid out, saved or ordered, it loads to the same tables, and is the same history."""

import csv
import json
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from files.studies import assert_is_its_own_history, ratings
from hypothesis import given, settings
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

from emobias.corpus.source import Source
from emobias.files.read import read_source

DIMENSIONS = ["fear", "joy"]
WORDS = ["we", "ran", "home,", "café", '"no"', "so;", "NA", "it's", "a|b", "-", "3,5", "żal", "then\nwe"]
sentences = st.lists(st.sampled_from(WORDS), min_size=2, max_size=5).map(lambda words: f"I saw {' '.join(words)}.")
savings = st.fixed_dictionaries(
    {
        "separator": st.sampled_from([",", ";", "\t", "|", "json"]),
        "encoding": st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
        "line_end": st.sampled_from(["\n", "\r\n"]),
        "title": st.booleans(),
        "order": st.randoms(use_true_random=True),
    }
)


@st.composite
def studies(draw):
    texts = draw(st.lists(sentences, min_size=2, max_size=4, unique=True))
    readers = draw(st.lists(st.sampled_from(["007", "7", "Nan", "ann", "1e3"]), min_size=2, max_size=4, unique=True))
    rating = st.sampled_from([1, 2, 2.5, 4, 5])
    study = {(reader, text): [draw(rating), draw(rating | st.none())] for reader in readers for text in texts}
    study[readers[0], texts[0]] = [1, 5]
    del study[readers[-1], texts[-1]]
    return study


def save(path, header, rows, separator, encoding, line_end, title, order):
    rows = order.sample(rows, len(rows))
    if separator == "json":
        path = path.with_suffix(".jsonl")
        path.write_text("".join(json.dumps(dict(zip(header, row, strict=True))) + line_end for row in rows), encoding)
        return path.name
    if separator == ";":
        rows = [[str(cell).replace(".", ",") if isinstance(cell, float) else cell for cell in row] for row in rows]
    above = [["My study", *[""] * (len(header) - 1)], []] if title else []
    with path.open("w", encoding=encoding, newline="") as file:
        csv.writer(file, delimiter=separator, lineterminator=line_end).writerows([*above, header, *rows])
    return path.name


def long(study, name):
    return ["reader", name.column, *DIMENSIONS], [[who, name(text), *values] for (who, text), values in study.items()]


def stacked(study, name):
    rows = [[who, name(text), DIMENSIONS[at], values[at]] for (who, text), values in study.items() for at in (0, 1)]
    return ["reader", name.column, "dimension", "value"], rows


def wide(study, name):
    columns = [(text, at) for text in sorted({text for _, text in study}) for at in (0, 1)]
    form = "{} [{}]" if name.column == "text" else "{}_{}"
    readers = sorted({who for who, _ in study})
    rows = [[who, *(study.get((who, text), [None, None])[at] for text, at in columns)] for who in readers]
    return ["reader", *(form.format(name(text), DIMENSIONS[at]) for text, at in columns)], rows


class Naming:
    def __init__(self, study, by_id):
        self.column = "text_id" if by_id else "text"
        self.ids = {text: f"t{index}" for index, text in enumerate(sorted({text for _, text in study}))}

    def __call__(self, text):
        return text if self.column == "text" else self.ids[text]


@pytest.mark.parametrize("by_id", [False, True], ids=["one file", "two files"])
@pytest.mark.parametrize("layout", [long, stacked, wide])
@settings(max_examples=12)
@given(study=studies(), saving=savings)
def test_any_layout_of_the_same_ratings(layout, by_id, study, saving):
    name = Naming(study, by_id)
    with TemporaryDirectory() as temporary:
        folder = Path(temporary)
        file = save(folder / "ratings.csv", *layout(study, name), **saving)
        listed = [[key, text] for text, key in name.ids.items()]
        texts_file = save(folder / "texts.csv", ["text_id", "text"], listed, **saving) if by_id else None
        source = Source(file=file, texts_file=texts_file, ratings=("fear=1:5", "joy=1:5"))
        corpus, reading = read_source(source, folder)
        assert_is_its_own_history(folder / file, corpus)
    assert reading.layout == layout.__name__
    # Ids count in sorted order, so equal content in equal order means equal tables.
    assert list(ratings(corpus).items()) == sorted(study.items())
    assert corpus.texts_in() == sorted(name.ids)


classes = st.sampled_from(["joy", "Joy", "fear", "fear;joy"])


@settings(max_examples=15)
@given(st.lists(st.tuples(st.sampled_from("ab"), classes, classes), min_size=2, max_size=8), savings, savings)
def test_labels_do_not_depend_on_the_order_of_rows(rows, one, other):
    with TemporaryDirectory() as temporary:
        files = [
            save(Path(temporary) / f"{index}.csv", ["text", "label", "guess"], [("c", "joy;fear", "joy"), *rows], **way)
            for index, way in enumerate((one, other))
        ]
        first, second = (read_source(Source(file=file, predicted=("guess",)), Path(temporary))[0] for file in files)
    assert first.schema == second.schema
    assert len(first.texts) == len(rows) + 1
    for table in ("texts", "answers", "predictions"):
        assert_frame_equal(*(getattr(corpus, table).drop("row", strict=False) for corpus in (first, second)))
