"""Files that resemble a shape without having it, and variants of the tools' exports."""

import json

import pandas as pd
import polars as pl
import pyreadstat
import pytest
from files.test_shapes import TEXTS, table

import emobias
from emobias.core.errors import EmobiasError

ONE, OTHER, CLASSES = [1, 2, 3, 4, 5], [2, 2, 5], ["joy", "fear", "awe"]


def by_readers(column="rater", **columns):
    return pl.concat(
        table(**{column: [reader]}, **{name: cells[turn:] + cells[:turn] for name, cells in columns.items()})
        for turn, reader in enumerate("ab")
    )


def lines(write, records):
    return write("\n".join(map(json.dumps, records)), "study.jsonl")


@pytest.mark.parametrize(
    "frame",
    [
        by_readers("VP", Valenz1=ONE, Valenz2=OTHER),
        table(reader_valence=ONE, reader_arousal=OTHER),
        table(joy_t1=ONE, joy_t2=OTHER),
        table(emotion1=CLASSES, intensity1=ONE, emotion2=["fear", "awe", "joy"], intensity2=OTHER),
        pl.concat(table(emotion=[name], Anna=ONE, Ben=OTHER) for name in CLASSES),
    ],
)
def test_columns_are_not_taken_for_readers_nor_passed_over(frame):
    with pytest.raises(EmobiasError, match=r"--reader COL.*--reader-columns"):
        emobias.inspect(frame)


def test_a_summary_of_the_readers_is_none_of_them():
    found = emobias.inspect(table(rater1=ONE, rater2=OTHER, rater_mean=[1.5, 2]))
    assert (found["readers"], found["read_as"]["unused"]) == (2, ["rater_mean"])


def test_named_columns_may_be_a_grid_of_readers_and_dimensions():
    frame = table(awe_ann=ONE, woe_ann=OTHER, awe_bob=OTHER, woe_bob=ONE)
    with pytest.raises(EmobiasError, match="which is the reader"):
        emobias.read(frame, reader_columns="*_*")
    corpus = emobias.read(frame, reader_columns="*_*", ratings=["awe", "woe"])
    assert (corpus.readers["reader"].to_list(), corpus.schema.questions) == (["ann", "bob"], ["awe", "woe"])


def test_a_row_may_hold_several_texts():
    whole = by_readers(joy=ONE)
    halves = (whole.gather_every(2, place).rename({"text": f"text{place}", "joy": f"joy{place}"}) for place in (0, 1))
    wide = next(halves).hstack(next(halves).drop("rater"))
    assert emobias.read(wide).answers.drop("row").equals(emobias.read(whole).answers.drop("row"))


@pytest.mark.parametrize("files", [["joy", "fear"], ["rater1", "gold"], ["ann_session1", "ann_session2"]])
def test_files_that_may_be_no_readers_are_asked_about(tmp_path, files):
    for name, cells in zip(files, (ONE, OTHER), strict=True):
        table(score=cells).write_csv(tmp_path / f"{name}.csv")
    with pytest.raises(EmobiasError, match="--reader 'file name'"):
        emobias.inspect(tmp_path)


def test_a_file_for_each_dimension_loses_no_rating(tmp_path):
    for name, cells in (("joy", ONE), ("fear", OTHER)):
        by_readers(rating=cells).write_csv(tmp_path / f"{name}.csv")
    with pytest.raises(EmobiasError, match="--dimension COL; the candidates are 'file name'"):
        emobias.inspect(tmp_path)
    assert list(emobias.inspect(tmp_path, dimension="file name")["means"]) == ["fear", "joy"]


@pytest.mark.parametrize(
    "header", ["{text} ({one})", '{number}. "{text}" How much {one}?', "Is there {one} in {text} for you?"]
)
def test_a_forms_headers_are_cut_into_texts_and_questions(header):
    texts = ["We won.", "It rained all day.", "The lift stopped.", "She came home at last."]
    asked = [(text, one) for text in texts for one in ("joy", "fear")]
    headers = [header.format(number=number, text=text, one=one) for number, (text, one) in enumerate(asked, 1)]
    corpus = emobias.read(pl.DataFrame(dict.fromkeys(headers, ONE)))
    assert (corpus.texts_in(), len(corpus.schema.dimensions)) == (sorted(texts), 2)


def test_a_question_about_the_reader_is_not_taken_for_a_text():
    form = pl.DataFrame(dict.fromkeys([*TEXTS[:6], "How well do you speak English?"], ONE))
    with pytest.raises(EmobiasError, match=r"whether these columns are texts: no\. 7"):
        emobias.inspect(form)
    assert emobias.inspect(form, ignore="How*")["texts"] == 6
    assert emobias.inspect(form, text_columns="*")["texts"] == 7


@pytest.mark.parametrize(("write", "name"), [(pyreadstat.write_sav, "a.sav"), (pyreadstat.write_dta, "a.dta")])
def test_value_labels_tell_scales_classes_and_codes_apart(tmp_path, write, name):
    frame = by_readers(valence=[1, 2, 3, 4], label=[1, 2, 2])
    labels = {"valence": {1: "low", 2: "flat", 3: "elated", 4: "Don't know"}, "label": {1: "for", 2: "against"}}
    write(pd.DataFrame(frame.to_dict(as_series=False)), tmp_path / name, variable_value_labels=labels)
    found = emobias.inspect(tmp_path / name)
    assert (found["means"], list(found["vote_counts"]["label"])) == ({"valence": 2}, ["against", "for"])


@pytest.mark.parametrize("mark", ["+", "/", " & ", " "])
def test_other_marks_part_classes_only_where_each_piece_is_one(mark):
    several = emobias.read(table(label=["joy", "awe", f"joy{mark}awe"])).schema.layers[0]
    whole = emobias.read(table(label=["joy", "awe", f"no{mark}joy"])).schema.layers[0]
    assert (several.classes, several.multi_label, len(whole.classes), whole.multi_label) == (
        ("awe", "joy"),
        True,
        3,
        False,
    )


def test_a_first_row_of_data_is_no_header_even_if_its_class_is_unique(write):
    with pytest.raises(EmobiasError, match="no header"):
        emobias.inspect(write("Wow,surprise\n" + table(label=["joy", "fear"]).write_csv(include_header=False)))


def test_potatos_ratings_in_one_object_are_no_ticks(write):
    rows = by_readers(joy=ONE, fear=OTHER)
    records = [
        {"text": text, "user_id": who, "label_annotations": {"felt": {"joy": str(joy), "fear": str(fear)}}}
        for text, who, joy, fear in rows.rows()
    ]
    assert emobias.inspect(lines(write, records))["means"] == {"felt.fear": rows["fear"].mean(), "felt.joy": 3}


def test_prodigys_numbered_options_get_their_names(write):
    options = [{"id": number, "text": name} for number, name in enumerate(CLASSES)]
    task = {"_task_hash": 1, "answer": "accept", "options": options}
    records = [
        task | {"text": text, "_session_id": who, "accept": [at]} for text, who, at in by_readers(at=[0, 2]).rows()
    ]
    assert emobias.inspect(lines(write, records))["vote_counts"] == {"accept": {"awe": 40, "joy": 40}}


def test_a_list_may_hold_a_readers_texts_or_a_texts_readers_with_drafts(write):
    trials = [{"participant": who, "trials": table(joy=cells).to_dicts()} for who, cells in (("a", ONE), ("b", OTHER))]
    assert emobias.inspect(lines(write, trials))["ratings"] == 80
    answers = [("a", "submitted"), ("b", "submitted"), ("c", "discarded")]
    records = [
        {
            "text": text,
            "felt": [
                {"user_id": who, "value": CLASSES[(number * at) % 3], "status": status}
                for at, (who, status) in enumerate(answers)
            ],
        }
        for number, text in enumerate(TEXTS)
    ]
    found = emobias.inspect(lines(write, records))
    assert (found["votes"], found["dropped"]) == (80, {"unfinished annotation": 40})
