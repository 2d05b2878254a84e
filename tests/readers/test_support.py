"""The study says only what its ratings can show."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from support import corpus_of, rated_table

from benchmarks.designs import design_study, inputs_of
from benchmarks.validity.coverage import coverage, simulated
from benchmarks.validity.promotion import noise_of_labels, noise_of_ratings
from emobias.core.estimates import PERCENT, Resampled
from emobias.core.frames import estimate_in, measured
from emobias.core.parallel import map_in_process
from emobias.encoders.defaults import sentence_spec
from emobias.readers.joined import variance_shares
from emobias.readers.models import profile, scenarios
from emobias.readers.scores import score
from emobias.readers.studied import why_no_study
from emobias.readers.summary import summarise
from emobias.reporting.reader_findings import reader_findings
from emobias.reporting.readers import readers_section

pytestmark = pytest.mark.slow
ROW = pl.int_range(pl.len())
TABLE = rated_table().select("reader", "text", "joy")
ONCE = TABLE.unique("text", maintain_order=True)


@pytest.fixture(scope="module")
def studied(encoder):
    def studied(table):
        corpus = corpus_of(table, reader="reader", ratings=tuple(f"{name}=0:4" for name in table.columns[2:]))
        design, vectors = design_study(corpus, folds=3, repeats=1), encoder(sentence_spec("en"), corpus.texts_in())
        inputs = inputs_of(design, vectors, None, map_in_process, [1, 2, 5, 10], min_steps=10, epochs=1)
        predictions = scenarios.predict(inputs)
        for task, named in profile.predict(inputs).items():
            predictions[task] = predictions.get(task, {}) | named
        return summarise(design, predictions, corpus.demographics)

    return studied


def claims(study):
    return [finding.partition(". ")[0] for finding in reader_findings(study)]


def test_with_one_rating_a_reader_no_history_is_judged(studied):
    study = studied(TABLE.with_columns(reader=ROW).head(900))
    assert claims(study)[1:] == [
        "Whether knowing the reader helps can't be measured",
        "The simpler Personal Emotional Bias can't be measured",
    ]
    assert "can't be measured" not in claims(study)[0]
    assert study.sizes["value"].is_null().all()
    assert any("There is no curve" in block for block in readers_section(study, {}).blocks if isinstance(block, str))


@pytest.mark.parametrize("table", [ONCE, ONCE.with_columns(reader=ROW // 25)], ids=["scattered", "in blocks"])
def test_with_one_reader_a_text_neither_agreement_nor_peb_is_judged(studied, table):
    study = studied(table)
    assert reader_findings(study)[0] == "How far readers agree can't be measured. No text has answers from two readers."
    assert claims(study)[1].startswith("Knowing the reader")
    assert "too few are shared" in reader_findings(study)[2]
    assert study.controversy.is_empty()
    assert study.scores.filter(pl.col("scenario").str.contains("PEB"))["value"].is_null().all()


def test_a_share_of_variance_needs_enough_ratings_with_that_in_common():
    one_twice = pl.concat([ONCE, ONCE.head(1).with_columns(reader=pl.lit("another"))])
    design = design_study(corpus_of(one_twice, ratings=("joy=0:4",)))
    shares = variance_shares(design.ratings, design.columns, np.arange(len(ONCE)) % 3)
    assert [source for source, share in shares.items() if np.isnan(share).all()] == ["text"]
    assert np.nansum(list(shares.values())) == pytest.approx(100)


@pytest.mark.parametrize("calm", [2, 2 + (ROW == 0)], ids=["always", "but once"])
def test_a_dimension_with_one_answer_changes_no_mean(studied, calm):
    plain, padded = studied(TABLE), studied(TABLE.with_columns(calm=calm))
    for table in ("scores", "agreement", "intervals", "controversy", "gains"):
        assert getattr(padded, table).equals(getattr(plain, table)), table
    assert reader_findings(padded) == [
        *reader_findings(plain),
        "The means leave out “calm”. Everybody gave the same answer there, to all the texts or all but one or two.",
    ]
    assert "same answer" in why_no_study(corpus_of(TABLE.with_columns(joy=2), ratings=("joy=0:4",)))


def test_a_dimension_that_the_test_ratings_cannot_score_is_in_no_mean():
    table = TABLE.with_columns(awe=ROW % 5, fear=pl.when(ROW % 300 == 0).then(ROW % 7 % 5))
    design = design_study(corpus_of(table, ratings=("joy=0:4", "awe=0:4", "fear=0:4")), folds=3, repeats=1)
    values = design.ratings.values.copy()
    values[design.held_out["row"].to_numpy(), 1] = 0
    design, zeros = replace(design, ratings=replace(design.ratings, values=values)), np.zeros((len(design.held_out), 3))
    for task in ("regression", "classification"):
        found = score(design, task, {"regression": {"": zeros}})[""]
        assert found.averaged.tolist() == [True, False, False]
        assert found.overall.value == found.pooled[0]


def test_the_history_curve_ends_where_the_histories_do(studied):
    study = studied(TABLE.filter(ROW.over("reader") < 12))
    assert 2 <= study.histories["past_ratings"].max() < 10
    assert measured(study.sizes)["length"].unique().sort().to_list()[:2] == [1, 2]
    assert measured(study.sizes)["length"].max() <= study.histories["past_ratings"].max()
    assert (
        "10 past answers"
        in estimate_in(study.sizes, scenario="PROFILE", rule="random", length=10, dimension=None).reason
    )


@pytest.mark.parametrize(("texts", "readers"), [(44, 40), (44, 6)])
def test_intervals_hold_with_six_or_seven_test_texts(texts, readers):
    found = coverage(simulated(0.5), texts, readers, studies=100)
    assert np.isnan(found[-1])  # Macro-F1 gets no interval from so few.
    found = found[:-1]
    assert found.mean() >= 95
    assert found.min() >= 90


def test_a_perfect_score_on_few_texts_is_not_certain():
    # 20 of 20 has the exact binomial limit 0.025 ** (1 / 20).
    estimate = Resampled(np.full(401, 100.0), 20, PERCENT).estimate()
    assert (estimate.low, estimate.high) == (pytest.approx(83.157, abs=1e-3), 100)


@pytest.mark.parametrize("validated", [noise_of_ratings, noise_of_labels])
@pytest.mark.parametrize("texts", [10, 40])
def test_a_model_of_noise_is_not_fit_for_promotion(encoder, validated, texts):
    assert all(validated(ONCE["text"].head(texts).to_list(), encoder, seed).shortfall for seed in range(5))
