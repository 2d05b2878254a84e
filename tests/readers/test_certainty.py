"""What a prediction rests on, and what that does to its interval."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from polars.testing import assert_frame_equal
from support import corpus_of, rated_table

from benchmarks.designs import design_study, model_of, profile_outputs
from emobias.corpus.catalog.fetch import fetch
from emobias.corpus.catalog.load import load
from emobias.corpus.demo.simulation import simulate_texts
from emobias.encoders.defaults import sentence_spec
from emobias.encoders.familiarity import fit_familiarity
from emobias.inference.predictor import Predictor

FOREIGN = [
    "SELECT id, name FROM users WHERE age > 30 ORDER BY name;",
    "for (int i = 0; i < n; ++i) { sum += a[i]; }",
    "qwkj zzxv plorf mnbv aslkdj",
    "Wczoraj wieczorem spóźnił się ostatni pociąg do Krakowa.",
]


def widths(table, name="joy"):
    return (table[f"{name}_high"] - table[f"{name}_low"]).to_numpy()


@pytest.fixture(scope="module")
def new_texts(corpus):
    return sorted(set(simulate_texts(150, 0.85, seed=5)["text"]) - set(corpus.texts_in()))


def test_a_row_says_what_it_rests_on(predictor, corpus, new_texts):
    known = corpus.texts_in()[0]
    told = pl.DataFrame({"reader": ["ann"] * 4 + ["bob"], "text": [*"aabc", "a"], "joy": [1, 2, 3, None, 4]})
    asked = pl.DataFrame({"reader": ["ANN", "bob", "cy"], "text": [known, new_texts[0], FOREIGN[0]]})
    table = predictor.predict(asked, told).select("history_texts", "text_known", "text_unfamiliar")
    assert table.rows() == [(2, True, False), (1, False, False), (0, False, True)]
    assert_frame_equal(predictor.audience(asked)[:, -2:], table[:, -2:])


def test_intervals_are_wider_where_the_model_knows_less(predictor, new_texts):
    told = rated_table().select("reader", "text", "joy", "fear", "valence")
    asked = told.select("reader").unique().join(pl.DataFrame({"text": [*new_texts, *FOREIGN]}), how="cross")
    table, foreign = predictor.predict(asked, told), asked["text"].is_in(FOREIGN).to_numpy()
    assert table["text_unfamiliar"].filter(foreign).all()
    assert table["text_unfamiliar"].filter(~foreign).mean() < 0.08
    assert widths(table)[~foreign].mean() < widths(predictor.predict(asked))[~foreign].mean()
    assert widths(table)[~foreign].mean() + 0.5 < widths(table)[foreign].mean()
    assert widths(table)[foreign].mean() < widths(predictor.predict(asked))[foreign].mean()


@pytest.mark.parametrize("scale", ["joy=0:4", "joy=0:100"])
def test_an_unfamiliar_text_never_gets_a_single_point(vectors, encoder, scale):
    table = rated_table().with_columns(joy=(pl.col("joy") == 4) * pl.int_range(pl.len()).mod(5))
    model = model_of(corpus_of(table, ratings=(scale,)), vectors)
    before = Predictor(replace(model, population=replace(model.population, unfamiliar=None)), encoder=encoder)
    asked, told = pl.DataFrame({"text": FOREIGN}), table.select("text", joy=0).head(50)
    assert not widths(before.predict(asked, told)).any()
    for answer in (Predictor(model, encoder=encoder).predict, Predictor(model, encoder=encoder).audience):
        assert widths(answer(asked, told)).all()


def test_the_folds_score_what_is_served(corpus, vectors):
    design = design_study(corpus, folds=4, repeats=1)
    odd = np.flatnonzero(design.splits[0].text_parts == 3)[:5]
    moved = vectors.copy()
    moved[odd] = np.random.default_rng(0).standard_normal((len(odd), vectors.shape[1])) * vectors.std()
    said = profile_outputs(design, moved)
    rows, spans = np.isin(design.ratings.texts[design.held_out["row"].to_numpy()], odd), said["high"] - said["low"]
    assert spans[rows].min() > 0
    assert spans[rows].mean() > spans[~rows].mean() + 0.5


@given(seed=st.integers(0, 999), count=st.sampled_from([40, 400]))
def test_few_new_texts_of_the_same_kind_are_flagged(seed, count):
    random = np.random.default_rng(seed)
    spread = 1 / np.arange(1, 201) ** 0.7
    flagged = []
    for _ in range(8 if count == 40 else 1):
        training, new = np.split(1 + spread * random.standard_normal((count + 500, 200)), [count])
        familiarity = fit_familiarity(training, None)
        flagged.append(familiarity.unfamiliar(new).mean())
    assert np.mean(flagged) < 0.07
    assert familiarity.unfamiliar(1 + 2 * spread[::-1] * random.standard_normal((50, 200))).all()


def test_a_real_corpus_of_forty_texts_knows_its_own_kind(mirror, tmp_path, encoder):
    vectors = encoder(sentence_spec("en"), load("emobank-pilot", fetch("emobank-pilot", tmp_path)).texts_in())
    left_out = [fit_familiarity(np.delete(vectors, row, 0), None).unfamiliar(vectors[[row]]) for row in range(40)]
    assert np.sum(left_out) <= 3
    assert fit_familiarity(vectors, None).unfamiliar(encoder(sentence_spec("en"), FOREIGN[:2])).all()
