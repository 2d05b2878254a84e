"""Binary, single-label and multi-label layers in the reader study. The votes are simulated, unless a test says so."""

from itertools import permutations

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics
from support import MINILM, corpus_of, voted_table

import emobias
from benchmarks.designs import design_study
from emobias.core.frames import estimate_in, where
from emobias.curation.agreement import alpha
from emobias.readers.metrics import reader_metrics
from emobias.readers.scores import score
from emobias.readers.soft_labels import soft_label_scores
from emobias.readers.studied import studied, why_no_study

pytestmark = pytest.mark.slow
LAYERS = ("upset", "mood", "felt")
ROW = pl.int_range(pl.len())
SMALL = {"readers.encoder": MINILM, "readers.folds": 3, "readers.repeats": 1, "readers.history_lengths": [2]}


def study_of(table, settings=None, **columns):
    corpus = emobias.read(table, reader="reader", topic="planted_topic", **columns)
    return emobias.study_readers(corpus, "quick", settings=SMALL | (settings or {}))


@pytest.fixture(scope="module")
def mixed():
    settings = {"readers.grid": True, "networks.min_steps": 100, "readers.studies": ["single_task", "known_readers"]}
    return study_of(voted_table(), settings, ratings="joy=0:4", labels=(*LAYERS, "emotion"))


def test_every_kind_of_layer_gets_the_whole_study_beside_ratings(mixed):
    for name in ("joy", *LAYERS):
        r2 = dict(where(mixed.scores, task="regression", dimension=name).select("scenario", "value").rows())
        assert r2["PROFILE"] > r2["PROFILE, no history"] + 3 > r2["AVG"] + 15
        assert min(r2["TXT+PEB"], r2["HuBi-Medium"], r2["TXT+PEB, one model for each dimension"]) > r2["AVG"] + 10
        assert mixed.alpha[name].low > 0
        assert where(mixed.sizes, dimension=name, scenario="PROFILE", rule="ask")["value"].item() > r2["AVG"]
        assert name in mixed.joined.variance["dimension"]
    assert mixed.log_loss["PROFILE"].value < mixed.log_loss["READER"].value < mixed.log_loss["AVG"].value
    assert mixed.joined.new_topics["low"][0] > 0
    assert "mood: dark" in mixed.groups["dimension"]
    assert "text's own label" in mixed.skipped["the layer emotion"]
    assert set(reader_metrics(mixed, {})["soft_labels"]) == {"manhattan", "cross_entropy", "wasserstein"}


def test_probabilities_of_votes_are_calibrated():
    gaps = (
        study_of(voted_table(texts=800, each=200), labels=LAYERS)
        .calibration.group_by("dimension")
        .agg((pl.col("predicted") - pl.col("observed")).abs().dot("votes") / pl.col("votes").sum())
    )
    assert len(gaps) == 3
    assert gaps["predicted"].max() < 0.04


def test_every_scenario_gives_probabilities_that_sum_to_one(mixed):
    mood = mixed.predictions.filter(pl.col("dimension").str.starts_with("mood"), task="regression")
    sums = mood.group_by("scenario", "fold", "reader_id", "text_id").agg(pl.col("predicted").sum()).collect()
    assert sums["scenario"].n_unique() > 12
    np.testing.assert_allclose(sums["predicted"], 1, atol=1e-3)


def test_the_report_speaks_of_what_was_asked(mixed, tmp_path):
    page = emobias.report(emobias.ReaderStudy.load(mixed.save(tmp_path / "study"))).html
    for words in ("past answers", "Brier", "Soft labels", "expected calibration error", "strongest baseline"):
        assert words in page


def test_readers_who_differ_only_by_chance_gain_nothing(mirror):
    """hs-brexit's real votes, and then the same votes dealt out among each text's readers."""
    votes = (corpus := emobias.read("hs-brexit")).votes.join(corpus.texts, "text_id").filter(pl.col("text_id") % 2 == 0)
    part = pl.when(pl.col("text_id") % 6 == 0).then(pl.lit("test")).otherwise(pl.lit("train"))
    table = votes.select("text", reader="reader_id", hate=pl.col("classes").list.first(), planted_topic=0, part=part)
    dealt = table.with_columns(ROW.shuffle(0).alias("turn")).with_columns(pl.col("hate").sort_by("turn").over("text"))
    real, null = (study_of(one, labels="hate", split="part") for one in (table, dealt))
    assert real.gain.low > 0
    assert null.gain.low < 0.5 and null.gain.value < 1
    assert null.lead.low <= 0


@pytest.fixture(scope="module")
def guessed():
    """A design, its test votes, and random probabilities for them."""
    design = design_study(corpus_of(voted_table(), labels=LAYERS), folds=3, repeats=1)
    said = (
        np.random.default_rng(0).random((len(design.held_out), len(design.columns)))
        + design.rows_at(slice(None)).values
    )
    own = {layer.name: at for layer, at in design.columns.of_layers}
    said = said / 2
    said[:, own["mood"]] /= said[:, own["mood"]].sum(axis=1, keepdims=True)
    said[::3] = said[::3][::-1]
    places = design.places(0, "test")
    return design, own, {"regression": {"": said}}, design.rows_at(places), said[places]


def test_scores_of_votes_equal_scikit_learns(guessed):
    design, own, predictions, rows, said = guessed
    weights = 1 / np.bincount(rows.texts)[rows.texts]
    for name, at in own.items():
        truth, probabilities = rows.values[:, at].astype(int), said[:, at]
        if name == "mood":
            true, chosen = truth.argmax(axis=1), probabilities.argmax(axis=1)
            loss = metrics.log_loss(true, probabilities)
        else:
            true, chosen = truth.squeeze(), (probabilities > 0.5).squeeze()
            loss = metrics.log_loss(truth.ravel(), probabilities.ravel())
        expected = {
            "regression": 100 * metrics.r2_score(truth, probabilities, multioutput="variance_weighted"),
            "classification": 100 * metrics.f1_score(true, chosen, average="macro"),
            "error": metrics.hamming_loss(true, chosen, sample_weight=weights),
            "log_loss": loss,
        }
        place = design.columns.questions.index(name)
        assert {task: score(design, task, predictions)[""].pooled[place] for task in expected} == pytest.approx(
            expected
        )


def test_soft_label_scores_equal_their_definitions(guessed):
    design, own, predictions, rows, said = guessed
    found = soft_label_scores(design, predictions, [""])
    for name in ("upset", "mood"):
        sides = [
            np.array([one[rows.texts == text, own[name]].mean(axis=0) for text in set(rows.texts)])
            for one in (rows.values, said)
        ]
        truth, ours = (np.hstack([1 - side, side]) if name == "upset" else side for side in sides)
        expected = {"Manhattan distance": abs(truth - ours), "cross-entropy": -truth * np.log(ours)}
        for measure, terms in expected.items():
            assert estimate_in(found, measure=measure, dimension=name).value == pytest.approx(terms.sum(axis=1).mean())


@given(st.integers(0, 999), st.sampled_from(["ab", "abcd"]))
def test_alpha_of_a_layer_is_nominal_alpha(seed, classes):
    random = np.random.default_rng(seed)
    rows = [
        (f"r{r}", f"Text number {t}.", random.choice([*classes]))
        for r in range(5)
        for t in range(9)
        if random.random() < 0.7
    ]
    own = studied(corpus_of(pl.DataFrame(rows, ["reader", "text", "label"], orient="row")))
    units = [unit for text in {row[1] for row in rows} if len(unit := [row[2] for row in rows if row[1] == text]) > 1]
    pooled = [value for unit in units for value in unit]
    within = sum((a != b) / (len(unit) - 1) for unit in units for a, b in permutations(unit, 2))
    overall = sum(a != b for a, b in permutations(pooled, 2)) / (len(pooled) - 1)
    assert alpha(own.answers, own.columns)[0] == pytest.approx(1 - within / overall)


def test_a_layer_of_one_class_or_too_many_is_passed_over_with_the_reason():
    table = voted_table().with_columns(same=pl.lit("fine"), many=pl.format("class {}", ROW % 61))
    assert "one class, 'fine'" in why_no_study(corpus_of(table, labels=("same",)))
    own = studied(corpus_of(table, labels=("same", "many", "upset")))
    assert own.columns.questions == ["upset"]
    assert "61 classes" in own.passed_over["many"]


@pytest.mark.parametrize("row", [0, 7, 1234])
def test_a_reader_with_one_vote_and_a_class_seen_once_get_a_result(row):
    once = pl.when(row == ROW)
    table = voted_table(texts=60, readers=24).with_columns(
        mood=once.then(pl.lit("odd")).otherwise("mood"), reader=once.then(pl.lit("passer-by")).otherwise("reader")
    )
    study = study_of(table, {"readers.grid": True, "networks.min_steps": 5, "networks.epochs": 1}, labels="mood")
    assert np.isfinite(where(study.scores, dimension=None)["value"].to_numpy()).all()
    said = study.model.predict(table.select("text", reader=pl.lit("passer-by")).unique(), table)
    assert (said["history_texts"] == 1).all()
    assert 0 < said["mood_probability_odd"].median() < 0.3
    assert said["mood_probability_odd"].max() < 0.95
