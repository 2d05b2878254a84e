"""Whom the model serves, and the baselines that it is held against. The answers are simulated."""

import numpy as np
import polars as pl
import pytest
from scipy.stats import wasserstein_distance
from support import corpus_of, rated_table

from benchmarks.designs import design_study, inputs_of, model_of
from emobias.core.frames import estimate_in, measured, where
from emobias.core.parallel import map_in_process
from emobias.inference.predictor import Predictor
from emobias.readers.models import average, profile, reader_alone
from emobias.readers.scores import score
from emobias.readers.soft_labels import soft_label_scores
from emobias.readers.summary import BASELINES, summarise
from emobias.reporting.fairness import losing_groups

ROW, NUMBER = pl.int_range(pl.len()), pl.col("text").rank("dense")
TESTED = NUMBER % 3 == 0
TABLE = rated_table(each=150).select(
    "reader",
    "text",
    "joy",
    part=pl.when(TESTED).then(pl.lit("test")).otherwise(pl.lit("train")),
    home=pl.when(pl.col("reader").rank("dense") <= 10).then(pl.lit("coast")).otherwise(pl.lit("inland")),
)


def studied(table, vectors):
    corpus = corpus_of(table, ratings=("joy=0:4",), split="part", demographics=("home",))
    inputs, predictions = inputs_of(design := design_study(corpus), vectors, map_tasks=map_in_process), {}
    for model in (average, profile, reader_alone):
        for task, named in model.predict(inputs).items():
            predictions.setdefault(task, {}).update(named)
    return design, predictions, summarise(design, predictions, corpus.demographics)


@pytest.fixture(scope="module")
def plain(vectors):
    return studied(TABLE, vectors)


def test_a_loss_for_a_minority_shows_beside_a_gain_on_average(plain, vectors):
    # In train alone, the coast's readers answer higher, so that their histories mislead.
    higher = pl.when(pl.col("home") == "coast", ~TESTED).then(pl.col("joy") + 1 + ROW % 2).otherwise("joy")
    table = TABLE.with_columns(joy=higher.clip(0, 4))
    study = studied(table, vectors)[2]
    assert estimate_in(study.group_scores, group="coast", figure="gain").high < 0
    assert estimate_in(study.group_scores, group="inland", figure="gain").low > 0
    assert "For “home: coast”" in losing_groups(study.group_scores)
    assert losing_groups(plain[2].group_scores).startswith("No group of readers clearly loses")
    hurt = measured(where(study.reader_scores, figure="gain")).filter(pl.col("high") < 0)["reader_id"]
    assert (hurt < 10).sum() >= 5 > (hurt >= 10).sum()


def test_the_readers_and_the_groups_scores_add_up_to_the_whole(plain):
    study = plain[2]
    for figure, whole in {"r2": study.r2["PROFILE"], "gain": study.gain, "lead": study.lead}.items():
        own = where(study.reader_scores, figure=figure)
        assert np.average(own["value"], weights=own["texts"]) == pytest.approx(whole.value, abs=1e-3)
        coast = own.filter(pl.col("reader_id") < 10)
        assert estimate_in(study.group_scores, group="coast", figure=figure).value == pytest.approx(
            np.average(coast["value"], weights=coast["texts"]), abs=1e-3
        )


def test_the_lead_is_over_the_strongest_baseline_of_each_measure(plain):
    study = plain[2]
    for task, best in {"regression": pl.col("value").max(), "error": pl.col("value").min()}.items():
        overall = where(study.scores, task=task, dimension=None)
        expected = (
            where(overall, scenario="PROFILE")["value"].item()
            - overall.filter(pl.col("scenario").is_in(BASELINES)).select(best).item()
        )
        assert estimate_in(study.leads, task=task).value == pytest.approx(expected)


def test_reader_bets_on_each_readers_most_frequent_answer_and_lewidis_error_scores_it(plain):
    design, predictions, _ = plain
    counts = (
        TABLE.filter(part="train").with_columns(usual=pl.len().over("joy")).group_by("reader", "joy", "usual").len()
    )
    modes = counts.sort("len", "usual").group_by("reader").agg(mode=pl.col("joy").last())
    errors = (
        TABLE.filter(part="test")
        .join(modes, "reader")
        .group_by("text")
        .agg((pl.col("joy") - pl.col("mode")).abs().mean() / 5)
    )
    assert score(design, "error", predictions)["READER"].overall.value == pytest.approx(errors["joy"].mean())


def test_wasserstein_distance_equals_scipys(plain):
    design, predictions, _ = plain
    rows, sums = design.rows_at(design.places(0, "test")), predictions["distributions"]["PROFILE"][0]
    each = [
        wasserstein_distance(rows.values[rows.texts == text, 0], range(5), None, sums[text]) for text in set(rows.texts)
    ]
    assert estimate_in(soft_label_scores(design, predictions, ["PROFILE"]), dimension="joy").value == pytest.approx(
        np.mean(each), abs=1e-5
    )


@pytest.mark.parametrize("strength", [0, 1])
def test_a_taste_is_learned_from_other_readers_and_none_is_invented(corpus, vectors, encoder, strength):
    random, texts = np.random.default_rng(0), corpus.texts_in()
    liking = (
        2 + strength * random.normal(size=(160, 1)) * random.normal(size=200) + 0.7 * random.normal(size=(160, 200))
    )
    table = pl.DataFrame(
        {"reader": np.repeat(np.arange(160), 200), "text": texts * 160, "joy": liking.round().clip(0, 4).ravel()}
    )
    training, new = table.filter(pl.col("reader") < 120), table.filter(pl.col("reader") >= 120)
    model = Predictor(model_of(corpus_of(training, reader="reader", ratings=("joy=0:4",)), vectors), encoder=encoder)
    asked = new.filter(ROW % 5 > 0)
    said = model.predict(asked.drop("joy"), new.filter(ROW % 5 == 0))["joy_predicted"]
    r2 = 1 - ((said - asked["joy"]) ** 2).mean() / asked["joy"].var()
    assert r2 > 0.4 if strength else r2 > -0.015
