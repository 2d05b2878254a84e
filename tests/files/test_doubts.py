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


@pytest.mark.parametrize(("name", "values"), [("dwell", drawn(500, 9000)), ("key_resp.keys", drawn(1, 3))])
def test_a_column_on_a_scale_of_its_own_is_asked_about(load, name, values):
    content = long(joy=drawn(1, 5), **{name: values})
    with pytest.raises(EmobiasError, match=f"'{name}'.*--ignore"):
        load(content)
    assert dimensions(load(content, ignore=(name,))) == ["joy"]
    assert dimensions(load(content, ratings=(name, "joy"))) == [name, "joy"]
    assert dimensions(load(long(**{name: values}))) == [name]


def test_ordinary_scales_are_inferred_side_by_side(load):
    scales = {"emotion": drawn(0, 100), "joy": drawn(1, 5), "sentiment": drawn(-2, 2), "valence": drawn(-99, 99) / 100}
    assert dimensions(load(long(**scales, elapsed=drawn(500, 9000)))) == list(scales)
