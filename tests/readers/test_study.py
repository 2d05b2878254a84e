from dataclasses import replace
from importlib import import_module

import numpy as np
import polars as pl
import pytest
from support import rated_corpus, rated_table

from benchmarks.designs import design_study, inputs_of, profile_outputs
from emobias.curation.demographics import one_hot_demographics
from emobias.encoders.defaults import sentence_spec
from emobias.encoders.runtime import Runtime
from emobias.readers.joined import join_studies
from emobias.readers.models import scenarios, sizes, unknown_history
from emobias.readers.networks.training import fit
from emobias.readers.peb import past_statistics
from emobias.readers.profile.evaluation import Evaluation, FittedFold
from emobias.readers.scores import score

pytestmark = pytest.mark.slow


def everything(design, vectors, demographics):
    """Every scenario's predictions, and the networks' trainings."""
    trainings = []

    def recording(work, tasks, description):
        trainings.extend(tasks)
        return map(work, tasks)

    inputs = inputs_of(design, vectors, demographics, lengths=[2], min_steps=20, epochs=1)
    predictions = scenarios.predict(replace(inputs, runtime=Runtime(map_small=recording)))
    for model in (sizes, unknown_history):
        predictions["regression"] |= model.predict(inputs)["regression"]
    predictions["regression"] |= profile_outputs(design, vectors, lengths=[2])
    return predictions, trainings


def reversed_ratings(design, rows):
    values = design.ratings.values.copy()
    values[rows] = 2 * design.lows + design.spans - values[rows]
    return replace(design, ratings=replace(design.ratings, values=values))


def r2_of(design, predictions, *names):
    scores = score(design, "regression", {"regression": predictions}, names=names)
    return [scores[name].overall.value for name in names]


@pytest.fixture(scope="module")
def first_fold(design):
    """The fold, and the ratings by its test readers."""
    return design.folds_of(0)[0], design.splits[0].reader_folds[design.ratings.readers] == 0


@pytest.fixture(scope="module")
def before(design, vectors, corpus):
    return everything(design, vectors, one_hot_demographics(corpus))


def test_test_readers_other_ratings_change_no_prediction(design, vectors, corpus, first_fold, before):
    fold, theirs = first_fold
    after, _ = everything(reversed_ratings(design, theirs & ~fold.past), vectors, one_hot_demographics(corpus))
    own = (design.held_out["fold"] == 0).to_numpy()
    assert not np.array_equal(after["regression"]["TXT"][~own], before[0]["regression"]["TXT"][~own])
    for task, named in after.items():
        for name, predicted in named.items():
            np.testing.assert_array_equal(predicted[own], before[0][task][name][own], name)


def test_test_readers_past_changes_no_statistic_or_weight(design, vectors, corpus, first_fold, before):
    fold, theirs = first_fold
    changed = reversed_ratings(design, theirs & fold.past)
    after, trainings = everything(changed, vectors, one_hot_demographics(corpus))
    tested = ((design.held_out["fold"] == 0) & design.held_out["is_test"]).to_numpy()
    for name in ("TXT+PEB", "PROFILE"):
        assert not np.allclose(after["regression"][name][tested], before[0]["regression"][name][tested])
    np.testing.assert_equal(*(vars(past_statistics(one.ratings, fold)) for one in (design, changed)))
    for old, new in zip(before[1], trainings, strict=True):
        for weight, again in zip(fit(old)[0].parameters(), fit(new)[0].parameters(), strict=True):
            assert weight[0].equal(again[0])
    old, new = (FittedFold(Evaluation.of(inputs_of(one, vectors), fold)).fit for one in (design, changed))
    for part in ("text_model", "effects"):
        np.testing.assert_equal(vars(getattr(old.population, part)), vars(getattr(new.population, part)))
    np.testing.assert_equal(*([vars(head) for head in one.population.heads] for one in (old, new)))


@pytest.mark.parametrize("effect", [0, 1])
def test_a_planted_reader_effect_is_recovered_and_none_is_invented(encoder, effect):
    corpus = rated_corpus(rated_table(reader_effect=effect))
    design, vectors = design_study(corpus, folds=4), encoder(sentence_spec("en"), corpus.texts_in())
    predictions = scenarios.predict(inputs_of(design, vectors))["regression"]
    assert set(predictions) == {"AVG", "TXT", "PEB", "TXT+PEB"}
    predictions |= profile_outputs(design, vectors)
    average, text, peb, consensus, profile = r2_of(
        design, predictions, "AVG", "TXT", "TXT+PEB", "PROFILE, no history", "PROFILE"
    )
    assert text > average + 15
    assert min(peb - text, profile - consensus) > 5 if effect else max(peb - text, profile - consensus) < 3


def test_intervals_hold_four_ratings_in_five(design, before):
    truth, said = design.ratings.values[design.held_out["row"].to_numpy()], before[0]["regression"]
    assert 0.75 < ((said["low"] <= truth) & (truth <= said["high"])).mean() < 0.85


def test_the_comparisons_learn_the_readers(design, vectors):
    inputs, predictions = inputs_of(design, vectors, min_steps=150), {}
    for name in ("known_readers", "peb_components", "single_task"):
        predictions |= import_module(f"emobias.readers.models.{name}").predict(inputs)["regression"]
    scores = dict(zip(predictions, r2_of(design, predictions, *predictions), strict=True))
    assert len(scores) == 5
    assert min(scores.values()) > 15
    assert scores["TXT+PEB, one model for each dimension"] > scores["TXT+PEB of joy alone"]


def test_the_planted_divisive_topic_is_found(corpus, design, vectors):
    names, topics = np.unique(corpus.texts["topic"].to_numpy(), return_inverse=True)
    joined = join_studies(design, topics, inputs_of(design, vectors).bases[0])
    assert names[joined.divisive_topics.sort("value")["topic"][-1]] == "football"
    shares = dict(joined.variance.group_by("source").agg(pl.col("share").mean()).rows())
    assert sum(shares.values()) == pytest.approx(100, abs=1)
    assert min(shares.values()) > 3
    assert joined.new_topics.row(0, named=True)["low"] > 0
