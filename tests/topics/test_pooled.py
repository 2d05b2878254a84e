from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import corpus_of

import emobias
from benchmarks.validity.verdicts import BY_BASE_RATES, UNMITIGATED
from emobias.core.errors import EmobiasError
from emobias.core.frames import estimate_in
from emobias.corpus.demo.simulation import simulate_texts
from emobias.inference.words import without_words
from emobias.settings import AuditSettings, TopicSettings
from emobias.topics.association import associations
from emobias.topics.audit import audit_layer, protocol_for
from emobias.topics.controls import LABEL_CONTROL, Control
from emobias.topics.discovery import discover_topics
from emobias.topics.labelled import labelled_texts
from emobias.topics.pooled import PooledBootstrap, fold_partitions, whole_groups

pytestmark = pytest.mark.slow
RIGHT = 100 * (pl.col("truth") == pl.col("predicted")).mean()


def test_every_text_is_scored_once_in_each_draw_and_the_headline_pools_them(encoder, probe):
    corpus = corpus_of(simulate_texts(400, 0.55, 1).select("text", "emotion"), labels=("emotion",))
    topics = discover_topics(corpus, encoder, TopicSettings(method="kmeans", draws=4))
    topics = replace(topics, of_text=np.where(np.arange(400) % 3, topics.of_text, -1))
    audit = audit_layer(labelled_texts(corpus, corpus.schema.layers[0], topics, 0), topics, probe, BY_BASE_RATES)
    new = audit.predictions.filter(method="baseline", tested_on="new topic")
    assert len(new) == new.n_unique(["draw", "text_id"]) == 4 * 400
    assert audit.associations["texts"].sum() == 400
    for measure, kind in (("cross_topic", "new topic"), ("in_topic", "known topic")):
        stored = audit.predictions.filter(method="reweighting", tested_on=kind).select(RIGHT).item()
        assert estimate_in(audit.scores, method="reweighting", measure=measure).value == pytest.approx(stored)
    assert audit.matrices["method"].unique().to_list() == ["baseline"]


def test_draws_that_differ_widen_the_interval(planted):
    data = planted[0]
    turns = np.random.default_rng(0).random(len(data))[:, None]
    alike, apart = (
        np.stack([np.where(turns < share, data.targets, np.roll(data.targets, 1, 1)) for share in shares])
        for shares in ([0.7] * 3, [0.5, 0.7, 0.9])
    )
    narrow, wide = (
        PooledBootstrap.of(data, 3, 0).on_new_topics(one, np.ones(len(data), bool)).estimate() for one in (alike, apart)
    )
    assert wide.high - wide.low > 4 * (narrow.high - narrow.low)


@given(seed=st.integers(0, 999), copies=st.integers(1, 3))
def test_no_fold_trains_on_its_texts_and_the_controls_folds_have_the_topics_labels(planted, seed, copies):
    data = planted[0][np.repeat(np.arange(len(planted[0])), copies)]
    data = replace(data, copies=np.where(data.copies % 50 == seed % 50, 0, data.copies))
    topics = whole_groups(data, data.topics)
    folds = Control(LABEL_CONTROL, seed).folds(data, topics)
    assert (folds != topics).mean() > 0.4
    np.testing.assert_equal(*(np.eye(8)[one].T @ data.targets for one in (topics, folds)))
    for partition in fold_partitions(data, np.stack([topics, folds])):
        tested = np.setdiff1d(partition.scored, partition.validation)
        assert not set(data.copies[tested]) & set(data.copies[np.r_[partition.train, partition.validation]])


def in_groups(data, each, random):
    """Of uneven size, inside each topic."""
    places = np.array([random.choice(each, p=odds) for odds in random.dirichlet([3] * each, 8)[data.topics]])
    return replace(data, copies=data.topics * each + places)


def test_groups_hide_no_bias(labelled, probe):
    data, topics = labelled(simulate_texts(1600, 0.3, 1))
    audit = audit_layer(in_groups(data, 20, np.random.default_rng(0)), topics, probe, UNMITIGATED)
    assert audit.verdicts["biased"].item()
    assert audit.associations["significant"].sum() > 10


@pytest.mark.parametrize("alike", [0.3, 1])
def test_labels_that_go_with_groups_are_no_tie_to_topics(planted, alike):
    alarms = 0
    for random in map(np.random.default_rng, range(100)):
        data, classes = in_groups(planted[0], 10, random), planted[0].targets.shape[1]
        own, shared = random.integers(classes, size=len(data)), random.integers(classes, size=80)[data.copies]
        targets = np.eye(classes, dtype=bool)[np.where(random.random(len(data)) < np.sqrt(alike), shared, own)]
        alarms += associations(replace(data, targets=targets))["significant"].any()
    assert alarms <= 5


def test_a_word_goes_without_cutting_another():
    assert without_words(["气，今天天气很好。So MAD, madam."], ["气", "mad"]) == ["，今天天气很好。So , madam."]


def test_a_feature_that_only_one_topic_has_breaks_no_fit(labelled, probe):
    data, topics = labelled(simulate_texts(1600, 0.3, 1))
    noise = np.random.default_rng(0).random((len(data), 16), np.float32)
    sparse = replace(probe, encoder=lambda *_: np.hstack([data.membership * noise[:, :8], noise + data.targets[:, :1]]))
    assert (
        estimate_in(audit_layer(data, topics, sparse, UNMITIGATED).scores, method="baseline", measure="in_topic").low
        > 20
    )


def test_a_held_out_topics_labels_change_nothing_of_its_model(planted, probe):
    data, topics = planted
    changed = replace(data, targets=np.where(data.topics[:, None] == 0, np.roll(data.targets, 1, 1), data.targets))
    sweeps = AuditSettings(word_removal=(), reweighting=(0.5, 1), prior_correction=(1, 2))
    before, after = (
        audit_layer(one, topics, probe, sweeps)
        .predictions.filter(pl.col("method") != "label_control", tested_on="new topic")
        .drop("truth")
        for one in (data, changed)
    )
    assert before.filter(held_out=0).equals(after.filter(held_out=0))
    assert not before.filter(held_out=1).equals(after.filter(held_out=1))


def test_the_papers_protocol_is_taken_where_the_pooled_one_cant_serve(planted):
    data = planted[0]
    assert protocol_for(data, AuditSettings()) == "pooled"
    assert protocol_for(replace(data, copies=np.arange(len(data)) % 40), AuditSettings()) == "paper"
    assert (
        protocol_for(data, AuditSettings(classifier="finetune"))
        == protocol_for(data, AuditSettings(held_out=(1,)))
        == "paper"
    )
    with pytest.raises(EmobiasError, match="for the paper's protocol"):
        protocol_for(data, AuditSettings(protocol="pooled", held_out=(1,)))


def test_two_audits_are_compared_under_one_protocol_only():
    corpus = emobias.read(simulate_texts(240, 0.55, 1), labels="emotion", topic="planted_topic")
    pooled, paper = (
        emobias.audit_topics(corpus, "quick", settings={"audit.protocol": one}) for one in ("pooled", "paper")
    )
    for audit in (pooled, paper):
        row = emobias.compare(audit, audit).filter(scenario="baseline", measure="cross_topic").row(0, named=True)
        assert (row["first"], row["value"]) == (
            pytest.approx(estimate_in(audit.scores, method="baseline", measure="cross_topic").value),
            0,
        )
    with pytest.raises(EmobiasError, match="protocol"):
        emobias.compare(pooled, paper)


def test_other_seeds_give_nearly_the_same_score_on_real_texts(mirror, encoder, probe):
    corpus, scores = emobias.read("enisear"), []
    for seed in range(3):
        topics = discover_topics(corpus, encoder, seed=seed)
        audit = audit_layer(
            labelled_texts(corpus, corpus.schema.layers[0], topics, seed), topics, probe, UNMITIGATED, seed
        )
        assert audit.verdicts["biased"].item()
        scores.append(estimate_in(audit.scores, method="baseline", measure="cross_topic").value)
    assert np.ptp(scores) < 2
