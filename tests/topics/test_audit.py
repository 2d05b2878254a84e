from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from support import corpus_of

from emobias.core.errors import EmobiasError
from emobias.core.frames import estimate_in
from emobias.corpus.demo.phrases import FAVOURITE_EMOTION
from emobias.corpus.demo.simulation import simulate_texts
from emobias.encoders.runtime import Runtime
from emobias.inference.label_model import LabelModel
from emobias.reporting.audit import audit_section
from emobias.reporting.page import Report
from emobias.reporting.transfer import transfer_section
from emobias.settings import AuditSettings, StudySettings
from emobias.topics.association import npmi
from emobias.topics.audit import audit_layer
from emobias.topics.classifiers.probe import Probe
from emobias.topics.classifiers.ridge import fit_ridges
from emobias.topics.decision import fit_decision
from emobias.topics.discovery import discover_topics
from emobias.topics.fitting import fit_layer
from emobias.topics.mitigations import mitigation
from emobias.topics.outside import audit_predictions, predict_with_model
from emobias.topics.transfer import transfer

pytestmark = pytest.mark.slow
UNMITIGATED = AuditSettings(word_removal=(), gradient_reversal=(), reweighting=(), prior_correction=())
SENTIMENT = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"


def test_npmi_of_an_example_worked_out_in_full():
    topics, labels = np.eye(2)[[0, 0, 1, 1]], np.eye(2, dtype=bool)[[0, 0, 0, 1]]
    np.testing.assert_allclose(npmi(topics, labels), [[np.log2(4 / 3), -1], [np.log2(2 / 3) / 2, 0.5]])


def test_a_planted_shortcut_is_found_and_reduced(labelled, probe):
    data, topics = labelled(simulate_texts(1600, 0.55, 1))
    audit = audit_layer(data, topics, probe, AuditSettings(word_removal=(), gradient_reversal=()))
    tied = audit.associations.filter("significant", pl.col("npmi") > 0)
    assert {topics.names[topic]: label for topic, label in tied.select("topic", "class").rows()} == FAVOURITE_EMOTION
    assert audit.verdicts["biased"].item()
    for method in ("reweighting", "prior_correction"):
        assert estimate_in(audit.differences, method=method, measure="against_topic").low > 0
    assert "has a topic bias" in audit_section("emotion", audit, topics.names, Probe.description).findings[1]


def test_the_papers_scores_are_those_of_the_stored_predictions(planted, probe):
    audit = audit_layer(*planted, probe, UNMITIGATED.model_copy(update={"protocol": "paper"}))
    cells = (
        audit.predictions.filter(method="baseline")
        .group_by("held_out", "topic")
        .agg(f1=100 * (pl.col("truth") == pl.col("predicted")).mean())
    )
    for measure, rows in (
        ("cross_topic", pl.col("held_out") == pl.col("topic")),
        ("in_topic", pl.col("held_out") != pl.col("topic")),
    ):
        assert estimate_in(audit.scores, method="baseline", measure=measure).value == pytest.approx(
            cells.filter(rows)["f1"].mean()
        )


def test_false_alarms_are_rare_without_a_shortcut(labelled, probe):
    (data, topics), alarms, ties = labelled(simulate_texts(1280, 0, 0)), 0, 0
    for seed in range(30):
        audit = audit_layer(
            data[np.random.default_rng(seed).permutation(len(data))[:320]], topics, probe, UNMITIGATED, seed
        )
        alarms += audit.verdicts["biased"].item() is True
        ties += audit.associations["significant"].any()
    assert max(alarms, ties) <= 3


@pytest.mark.parametrize("multi_label", [False, True])
def test_a_held_out_topics_labels_change_nothing_of_its_model(planted, probe, multi_label):
    data, topics = planted
    data = replace(data, layer=data.layer.model_copy(update={"multi_label": multi_label}))
    changed = replace(data, targets=np.where(data.topics[:, None] == 0, np.roll(data.targets, 1, 1), data.targets))
    sweeps = AuditSettings(held_out=(1, 2), gradient_reversal=(0.1, 1), reweighting=(0.5, 1), prior_correction=(1, 2))
    before, after = (
        audit_layer(one, topics, probe, sweeps)
        .predictions.filter(~pl.col("method").str.ends_with("control"))
        .drop("truth")
        for one in (data, changed)
    )
    assert before.filter(held_out=0).equals(after.filter(held_out=0))
    assert not before.filter(held_out=1).equals(after.filter(held_out=1))


@pytest.mark.parametrize("name", ["baseline", "word_removal", "gradient_reversal", "reweighting", "prior_correction"])
def test_the_registered_classifier_is_calibrated_on_new_texts(planted, labelled, probe, encoder, name):
    data, topics = planted
    layer, validation = fit_layer(data, topics, probe, mitigation(name, 1))
    new = simulate_texts(300, 0.55, seed=2)
    said = LabelModel(None, (layer,), topics.rule).predict(new["text"].to_list(), encoder)
    accuracy = (said["emotion_predicted"] == new["emotion"]).mean()
    assert validation.score > validation.baseline_score + 20
    assert 100 * accuracy == pytest.approx(validation.score, abs=8)
    assert said.select(pl.max_horizontal("^emotion_probability.*$")).mean().item() == pytest.approx(accuracy, abs=0.08)
    assert (said["text_topic"] == new["planted_topic"]).mean() > 0.9


def test_an_outside_classifier_that_reads_only_the_topic_is_exposed(planted):
    data, topics = planted
    favourites = np.array([FAVOURITE_EMOTION[name] for name in topics.names])
    audit = audit_predictions(data, favourites[data.topics, None] == np.array(data.layer.classes))
    assert estimate_in(audit.scores, measure="against_topic").value == 0
    assert estimate_in(audit.scores, measure="shortcut").low > 75
    assert (audit.examples["truth"] != audit.examples["predicted"]).all()
    assert estimate_in(audit_predictions(data, data.targets).scores, measure="shortcut").value == 0


def test_a_hugging_face_classifier_is_judged_on_the_shared_classes(planted):
    data = planted[0][np.arange(0, 640, 2)]
    shared, predicted = predict_with_model(data, SENTIMENT, {"POSITIVE": "joy", "negative": "sadness"})
    assert set(shared.layer.classes) == {"joy", "sadness"}
    assert (predicted == shared.targets).mean() > 0.6
    with pytest.raises(EmobiasError, match=r"outside\.classes"):
        predict_with_model(data, SENTIMENT, {})


def test_removing_a_shortcut_helps_on_a_corpus_without_it(encoder):
    tables = simulate_texts(640, shortcut=0.55, seed=1), simulate_texts(960, 0, seed=0)
    corpora = (corpus_of(table, labels=("emotion",), topic="planted_topic") for table in tables)
    biased, other = ((corpus, discover_topics(corpus, encoder)) for corpus in corpora)
    settings = StudySettings.parse({"effort": "quick", "audit": {"prior_correction": []}})
    scores = transfer(biased, other, "emotion", settings, Runtime())
    assert estimate_in(scores, method="reweighting", measure="difference").low > 0
    assert "clearly improved by reweighting" in Report("", [transfer_section(scores, "a", "b")], True).html
    with pytest.raises(EmobiasError, match="nothing to test on"):
        transfer(biased, biased, "emotion", settings, Runtime())


@pytest.mark.parametrize("seed", range(8))
def test_a_rare_class_keeps_its_true_probability(seed):
    random = np.random.default_rng(seed)
    rare = random.random(200) < 0.15
    scores = np.column_stack([np.zeros(200), 3 * random.normal(3 * rare - 1.5)])
    decision = fit_decision(scores, np.column_stack([~rare, rare]), False)
    assert decision(scores, np.zeros(200, int))[0][:, 1].mean() == pytest.approx(rare.mean(), abs=0.03)


def test_noise_does_not_beat_the_majority_class_on_average(planted, probe):
    data, leads = planted[0][np.arange(150)], []
    for seed in range(12):
        targets = np.random.default_rng(seed).random(data.targets.shape) < 0.3
        noise = replace(data, targets=targets, layer=data.layer.model_copy(update={"multi_label": True}))
        _, validation = fit_layer(noise, planted[1], probe)
        leads.append(validation.score - validation.baseline_score)
    assert np.mean(leads) < 0


def test_a_rare_class_is_stretched_by_the_root_of_its_rarity():
    targets = np.arange(2) == (np.arange(1000) < 100)[:, None]
    vectors = np.random.default_rng(0).standard_normal((1000, 4), np.float32) + targets[:, :1]
    ((weights, _),) = fit_ridges(vectors, np.ones(4, np.float32), targets, None, [1])
    np.testing.assert_allclose(weights[:, 1] / weights[:, 0], -np.sqrt(0.91 / 0.11), rtol=1e-3)
