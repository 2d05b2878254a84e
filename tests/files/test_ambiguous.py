"""Numbers that may be no ratings, and questions that may be no texts."""

import numpy as np
import polars as pl
import pytest
from files.studies import dimensions

from emobias.core.errors import EmobiasError

TEXTS = [f"The parcel number {index} came early." for index in range(12)]


def drawn(low, high, count=96, seed=0):
    return np.random.default_rng(seed).integers(low, high + 1, count)


def long(**columns):
    return pl.DataFrame({"reader": np.repeat(list("abcdefgh"), 12), "text": TEXTS * 8, **columns}).write_csv()


@pytest.mark.parametrize("name", ["label", "Emotion", "emotion_code"])
def test_numbers_called_a_label_are_asked_about(load, name):
    content = long(**{name: drawn(0, 5)})
    with pytest.raises(EmobiasError, match=f"'{name}'.*--rating COL or --label COL"):
        load(content)
    assert dimensions(load(content, ratings=(name,))) == [name]
    assert load(content, labels=(name,)).schema.layers[0].name == name


@pytest.mark.parametrize(("name", "values"), [("dwell", drawn(500, 9000)), ("key_resp.keys", drawn(1, 5, seed=1))])
def test_a_timing_or_key_press_beside_ratings_is_asked_about(load, name, values):
    content = long(joy=drawn(1, 5), **{name: values})
    with pytest.raises(EmobiasError, match=f"'{name}'.*--ignore"):
        load(content)
    assert dimensions(load(content, ignore=(name,))) == ["joy"]
    assert dimensions(load(content, ratings=(name, "joy"))) == [name, "joy"]
    assert dimensions(load(long(**{name: values}))) == [name]


def test_ordinary_scales_are_inferred_side_by_side(load):
    scales = {"emotion": drawn(0, 100), "joy": drawn(1, 5), "sentiment": drawn(-2, 2), "valence": drawn(-99, 99) / 100}
    assert dimensions(load(long(**scales, elapsed=drawn(500, 9000)))) == list(scales)


def survey(others, low=1, high=5):
    return pl.DataFrame({text: drawn(low, high, 20, seed) for seed, text in enumerate(TEXTS)} | others).write_csv()


@pytest.mark.parametrize("declared", [(), ("joy=1:5",)])
@pytest.mark.parametrize("values", [drawn(18, 60, 20), drawn(4, 9, 20)])
def test_a_question_on_another_scale_is_no_text(load, values, declared):
    content = survey({"For how many years have you spoken English?": values})
    with pytest.raises(EmobiasError, match=r"no texts: no. 13\. Pass --ignore"):
        load(content, ratings=declared)
    assert len(load(content, ratings=declared, ignore=("For how*",)).texts) == 12
    assert len(load(content, ratings=("joy=0:100",)).texts) == 13


def test_a_year_beside_sliders_is_no_text(load):
    with pytest.raises(EmobiasError, match=r"no texts: no. 13"):
        load(survey({"When were you born?": drawn(1950, 2005, 20)}, 0, 100))


def test_age_and_consent_are_known_by_their_wording(load):
    corpus = load(survey({"Please enter your age": drawn(18, 60, 20), "I agree to take part in this study": [1] * 20}))
    assert (corpus.texts_in(), corpus.schema.dimensions[0].high) == (sorted(TEXTS), 5)
    assert set(corpus.demographics["field"]) == {"Please enter your age"}


def test_a_text_may_be_rated_unanimously_or_far_from_the_rest(load):
    assert len(load(survey({"I agree, act your age.": [3] * 20, "It was vile.": drawn(4, 7, 20)}, 1, 2)).texts) == 14


@pytest.mark.parametrize("numbered", [False, True], ids=["as exported", "through pandas"])
def test_questions_that_repeat_for_each_text_are_refused(load, numbered):
    endings = [f".{index}" if numbered and index else "" for index in range(12)]
    header = [f"How {feeling} does this make you?{ending}" for ending in endings for feeling in ("happy", "afraid")]
    rows = [map(str, drawn(1, 5, 24, seed)) for seed in range(20)]
    with pytest.raises(EmobiasError, match=r"22 columns .* repeat an earlier header.*--texts-file"):
        load("\n".join(map(",".join, [header, *rows])))


def test_a_text_may_be_asked_again_or_once_in_each_branch(load):
    one, two, three = TEXTS[:3]
    assert len(load(f"{one},{two},{three},{one}\n1,2,3,4\n2,3,4,5\n").ratings) == 6
    assert len(load(f"{one},{two},{one},{two}\n1,2,,\n,,4,5\n").ratings) == 4
    assert len(load(f"{one},{two},{one},{two}\n1,2,2,2\n3,4,4,5\n", ignore=("* #3", "* #4")).ratings) == 4
