"""The verdict where the right answer is "no", and where it is "yes"."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import corpus_of

from benchmarks.validity.planting import one_layer, planted_shortcut, topics_from_labels
from benchmarks.validity.verdicts import BY_BASE_RATES, UNMITIGATED, audited
from emobias.core.frames import estimate_in
from emobias.corpus.catalog.load import load
from emobias.corpus.demo.simulation import simulate_texts
from emobias.corpus.schema import Layer
from emobias.encoders.spec import EncoderSpec
from emobias.reporting.audit import audit_section
from emobias.reporting.audit_findings import audit_findings
from emobias.reporting.outside import outside_sections
from emobias.topics.association import against_topic, clear_ties
from emobias.topics.audit import audit_layer
from emobias.topics.classifiers.probe import Probe
from emobias.topics.controls import LABEL_CONTROL, Control
from emobias.topics.discovery import discover_topics
from emobias.topics.mitigation import BASELINE
from emobias.topics.outside import OutsideAudit, audit_predictions
from emobias.topics.paper import choosing_and_reporting, held_out_partitions

pytestmark = pytest.mark.slow
NAMES = list("abcdefgh")
BY_THE_PAPER = BY_BASE_RATES.model_copy(update={"protocol": "paper"})
BOTH = pytest.mark.parametrize(
    "settings",
    [UNMITIGATED.model_copy(update={"protocol": one}) for one in ("pooled", "paper")],
    ids=["pooled", "paper"],
)


@pytest.fixture(scope="module")
def enisear(mirror):
    return load("enisear", mirror / "enisear")


@pytest.fixture(scope="module")
def simulated():
    return corpus_of(simulate_texts(400, shortcut=0, seed=3).select("text", "emotion"), labels=("emotion",))


def with_labels(data, targets, multi_label=False):
    layer = data.layer.model_copy(update={"classes": tuple(NAMES[: targets.shape[1]]), "multi_label": multi_label})
    return replace(data, layer=layer, targets=targets)


def balanced(data):
    """Every topic has each of three labels equally often, to within one text."""
    order = np.argsort(np.argsort(data.topics, kind="stable"))
    return with_labels(data, np.eye(3, dtype=bool)[order % 3])


@pytest.mark.parametrize("layer", ["emotion", "appraisal"])
@BOTH
def test_topics_drawn_from_the_labels_of_real_texts_are_no_bias(enisear, probe, layer, settings):
    real = one_layer(enisear, layer)
    audits = [audited(topics_from_labels(real, 600, probe.encoder, seed), probe, seed, settings) for seed in range(6)]
    assert all(audit.associations["significant"].any() for audit in audits)
    assert np.mean([estimate_in(audit.gap_parts, part="label_mix").value for audit in audits]) > 1
    assert [audit.verdicts["biased"].item() for audit in audits] == [False] * 6


@pytest.mark.parametrize("layer", ["emotion", "appraisal"])
@BOTH
def test_a_shortcut_planted_in_real_texts_is_a_bias(enisear, probe, layer, settings):
    made = [planted_shortcut(one_layer(enisear, layer), 750, probe.encoder, seed, share=0.4) for seed in range(3)]
    assert [audited(one, probe, 0, settings).verdicts["biased"].item() for one in made] == [True] * 3


@BOTH
def test_a_gap_that_is_only_the_mix_of_labels_is_shown_as_that(simulated, probe, settings):
    settings, gaps, mixes = BY_BASE_RATES.model_copy(update={"protocol": settings.protocol}), [], []
    for seed in range(8):
        audit = audited(topics_from_labels(simulated, 400, probe.encoder, seed), probe, seed, settings)
        gaps.append(estimate_in(audit.scores, method="baseline", measure="gap"))
        mixes.append(estimate_in(audit.gap_parts, part="label_mix").value)
        assert audit.gap_parts["value"].sum() == pytest.approx(gaps[-1].value)
        _, verdict, mitigation = audit_findings("emotion", audit, NAMES)
        assert "shows no clear topic bias" in verdict
        assert "helps" not in mitigation
    assert any(gap.low > 0 for gap in gaps)
    assert sum(mixes) > sum(gap.value for gap in gaps) / 2


@given(seed=st.integers(0, 999), multi_label=st.booleans(), copies=st.integers(1, 3))
def test_the_label_control_loses_the_same_labels_and_as_many_different_texts(planted, seed, multi_label, copies):
    data = planted[0]
    if multi_label:
        data = with_labels(data, np.random.default_rng(seed).random((len(data), 3)) < 0.4, multi_label)
    data = data[np.repeat(np.arange(len(data)), copies)]
    controls = held_out_partitions(data, [0, 1], 2, Control(LABEL_CONTROL, seed))
    for topic, usual, control in zip([0, 1] * 2, held_out_partitions(data, [0, 1], 2), controls, strict=True):
        ours, theirs = data[usual.train], data[control.train]
        np.testing.assert_equal(*(np.unique(one.targets, axis=0, return_counts=True) for one in (ours, theirs)))
        assert len(set(ours.texts)) == len(set(theirs.texts))
        assert topic in theirs.topics
        assert not set(theirs.texts) & set(data.texts[control.scored])


def test_a_label_that_is_independent_of_its_topic_takes_no_side(planted):
    data = balanced(planted[0])
    assert not clear_ties(data).any()
    assert not against_topic(data).any()
    assert against_topic(planted[0]).mean() > 0.15


def test_prior_correction_changes_nothing_but_the_correction(planted, probe):
    """With labels of very different shares, and no tie to correct."""
    data, topics = planted
    data = with_labels(data, np.column_stack([data.targets[:, 0], ~data.targets[:, 0]]))
    dealt = np.argsort(np.lexsort((data.parts, data.targets[:, 0]))) % data.topic_count
    data = replace(data, topics=dealt, topics_by_rule=dealt)
    audit = audit_layer(data, topics, probe, UNMITIGATED.model_copy(update={"prior_correction": (1,)}))
    baseline, corrected = (
        audit.predictions.filter(method=name)["predicted"] for name in ("baseline", "prior_correction")
    )
    assert corrected.equals(baseline)
    assert "clearly rare" in estimate_in(audit.scores, method="baseline", measure="against_topic").reason


@pytest.mark.parametrize("rotations", range(1, 6))
def test_no_text_both_chooses_a_mitigation_and_reports_its_gain(planted, rotations):
    choosing, reporting = choosing_and_reporting(data := planted[0], rotations)
    partitions = held_out_partitions(data, range(data.topic_count), rotations)
    assert not (choosing & reporting).any()
    assert set() < set(np.flatnonzero(choosing)) <= {row for partition in partitions for row in partition.validation}
    assert set() < set(data.parts[reporting]) <= set(range(rotations))


def test_a_mitigations_gain_is_that_of_the_reporting_texts(planted, probe):
    data, topics = planted
    audit = audit_layer(data, topics, probe, BY_THE_PAPER)
    rows = audit.predictions.filter(
        pl.col("text_id").is_in(data.text_ids[choosing_and_reporting(data, 5)[1]].tolist()),
        pl.col("topic") == pl.col("held_out"),
    )
    cells = rows.group_by("method", "topic").agg(f1=100 * (pl.col("truth") == pl.col("predicted")).mean())
    chosen, baseline = (cells.filter(method=one.name)["f1"].mean() for one in (audit.chosen, BASELINE))
    assert audit.chosen != BASELINE
    found = estimate_in(audit.differences, method=audit.chosen.name, measure="cross_topic")
    assert found.value == pytest.approx(chosen - baseline)


@pytest.mark.parametrize("seed", range(3))
def test_a_layer_of_98_to_2_that_cannot_be_learned_gets_no_verdict_and_no_mitigation(planted, probe, seed):
    data, topics = planted
    rare = np.random.default_rng(seed).random(len(data)) < np.where(data.topics == 0, 0.1, 0.008)
    audit = audit_layer(with_labels(data, np.column_stack([~rare, rare])), topics, probe, BY_BASE_RATES)
    assert (audit.verdicts["biased"].item(), audit.chosen) == (None, BASELINE)
    _, verdict, mitigation = audit_findings("rare", audit, NAMES)
    assert "gets no verdict on topics" in verdict
    assert "helps" not in mitigation


def test_a_classifier_that_never_leaves_the_commonest_class_is_called_that(planted, probe):
    data, topics = planted
    blind = replace(probe, encoder=lambda spec, texts: np.ones((len(texts), 4), np.float32))
    audit = audit_layer(
        with_labels(data, np.eye(2, dtype=bool)[(np.arange(len(data)) % 7 == 0) * 1]), topics, blind, UNMITIGATED
    )
    assert "no verdict on topics. It never leaves the commonest answer." in audit_findings("x", audit, NAMES)[1]


def reading(data, features):
    """A probe whose vectors are these features, and noise."""
    noisy = np.hstack([features, np.zeros((len(data), 8))]) + np.random.default_rng(0).normal(
        0, 0.3, (len(data), features.shape[1] + 8)
    )
    return Probe(EncoderSpec(model="simulated"), lambda spec, texts: noisy.astype(np.float32))


def test_where_the_label_is_the_topic_there_is_no_all_clear(planted):
    data, topics = planted
    audit = audit_layer(with_labels(data, data.membership > 0), topics, reading(data, data.membership), UNMITIGATED)
    assert "all but coincide" in estimate_in(audit.verdicts).reason


@pytest.mark.parametrize("visible", [True, False])
@BOTH
def test_the_verdict_is_right_where_nearly_every_set_of_labels_is_unique(planted, visible, settings):
    """Each topic makes some of 14 labels likely. The classifier sees the topic, or else only the labels."""
    (data, topics), random = planted, np.random.default_rng(0)
    targets = random.random((len(data), 14)) < random.choice([0.25, 0.65], (data.topic_count, 14))[data.topics]
    data = replace(data, targets=targets, layer=Layer(name="x", classes=tuple(map(str, range(14))), multi_label=True))
    audit = audit_layer(data, topics, reading(data, data.membership if visible else 0.3 * targets), settings)
    assert len(np.unique(targets, axis=0)) > 0.8 * len(data)
    assert audit.verdicts["biased"].item() is visible


def test_noise_gets_no_verdict_where_one_large_topic_sets_the_majority(planted):
    data, topics = planted
    data = replace(data, topics=np.where(np.arange(len(data)) < 340, 0, data.topics))
    usual = (np.random.default_rng(0).random(len(data)) < 0.9) == (data.topics == 0)
    data = with_labels(data, np.column_stack([usual, ~usual]))
    assert (
        audit_layer(data, topics, reading(data, np.zeros((len(data), 1))), UNMITIGATED).verdicts["biased"].item()
        is None
    )


def test_a_topic_with_a_few_labelled_texts_takes_no_part(planted, probe):
    data, topics = planted
    few, none = (data[(data.topics != 0) | (np.cumsum(data.topics == 0) <= count)] for count in (2, 0))
    audit = audit_layer(few, topics, probe, BY_THE_PAPER)
    assert audit.scores.equals(audit_layer(none, topics, probe, BY_THE_PAPER).scores)
    assert 0 not in audit_layer(few, topics, probe, UNMITIGATED).predictions["topic"]
    assert (
        "“a” has fewer than 10 labelled texts or groups of them, so its ties aren't tested."
        in audit_section("x", audit, NAMES, Probe.description).blocks
    )


def test_a_new_topics_texts_are_corrected_as_the_known_topic_that_they_resemble(planted, probe):
    audit = audit_layer(*planted, probe, BY_THE_PAPER.model_copy(update={"reweighting": ()}))
    data = replace(planted[0], next_by_rule=(planted[0].topics + 1) % 8)
    misled = audit_layer(data, planted[1], probe, BY_THE_PAPER.model_copy(update={"reweighting": ()}))
    before, after = (
        one.predictions.filter(pl.col("topic") == pl.col("held_out"), method="prior_correction")
        for one in (audit, misled)
    )
    assert not before.equals(after)


def outside_finding(data, predicted):
    audits = OutsideAudit.stacked({"theirs": audit_predictions(data, predicted)}, "classifier")
    return outside_sections(audits, NAMES)[0].findings[0]


def test_an_outside_classifier_is_compared_on_the_same_labels(planted):
    """It is blind to topics, but misses a label that is rare in most of them."""
    data, random = planted[0], np.random.default_rng(0)
    hard = random.random(len(data)) < np.where(data.topics < 2, 0.9, 0.1) * np.where(data.topics == 2, 3, 1)
    data = with_labels(data, np.column_stack([~hard, hard]))
    predicted = data.targets ^ (random.random(len(data)) < np.where(hard, 0.8, 0.05))[:, None]
    scores = audit_predictions(data, predicted).scores
    assert estimate_in(scores, measure="against_topic").high < estimate_in(scores, measure="on_topic").low
    assert "neither clearly better nor worse" in outside_finding(data, predicted)
    assert "no verdict" in outside_finding(data, np.tile([True, False], (len(data), 1)))


def test_a_correction_is_not_told_topics_that_the_rule_only_remembers(simulated, encoder):
    drawn = np.random.default_rng(0).integers(4, size=len(simulated.texts))
    topics = discover_topics(replace(simulated, texts=simulated.texts.with_columns(topic=drawn.astype(str))), encoder)
    assert (topics.rule(simulated.texts_in(), encoder) == topics.of_text).mean() > 0.5
    assert (topics.by_rule == topics.of_text).mean() == pytest.approx(0.25, abs=0.07)
