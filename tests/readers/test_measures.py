import json
from dataclasses import replace
from itertools import permutations

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import f1_score, r2_score
from support import corpus_of, rated_table

from benchmarks.designs import design_study
from emobias.corpus.catalog.load import load
from emobias.corpus.columns import Columns
from emobias.corpus.ratings import Ratings
from emobias.corpus.schema import Dimension
from emobias.curation.agreement import alpha
from emobias.curation.demographics import one_hot_demographics
from emobias.readers.groups import group_biases
from emobias.readers.peb import personal_emotional_bias, text_statistics
from emobias.readers.profile.bins import fit_bins
from emobias.readers.scores import score
from emobias.readers.significance import pairwise_tests
from emobias.readers.splits import DEV, PAST, PRESENT, TEST


def ratings(*rows):
    readers, texts, values = np.array(rows, dtype=float).T
    return Ratings(readers.astype(int), texts.astype(int), values[:, None], 5, 5)


def test_peb_of_an_example_worked_out_in_full():
    # Text 0 has μ 2 and σ 1, text 1 has μ 2 and σ 2, text 2 has σ 0, and no train reader rated text 3.
    train = ratings((0, 0, 1), (1, 0, 3), (0, 1, 0), (1, 1, 4), (0, 2, 0.1), (1, 2, 0.1), (4, 2, 0.1))
    history = ratings((2, 0, 4), (2, 1, 1), (2, 2, 4), (2, 3, 4), (3, 2, 0))
    peb = personal_emotional_bias(history, text_statistics(train))
    assert peb[2:4, 0].tolist() == [(2 - 0.5) / 2, 0]


@given(st.integers(0, 999))
def test_alpha_equals_its_definition_over_pairs(seed):
    random = np.random.default_rng(seed)
    rows = [(reader, text, random.integers(9)) for reader in range(5) for text in range(5) if random.random() < 0.7]
    units = [unit for text in range(5) if len(unit := [value for _, own, value in rows if own == text]) > 1]
    pooled = [value for unit in units for value in unit]
    within = sum((a - b) ** 2 / (len(unit) - 1) for unit in units for a, b in permutations(unit, 2))
    overall = sum((a - b) ** 2 for a, b in permutations(pooled, 2)) / (len(pooled) - 1)
    assert alpha(ratings(*rows), Columns((Dimension(name="joy", low=0, high=8),)))[0] == pytest.approx(
        1 - within / overall
    )


def test_cawi2_sample_matches_its_reference(mirror):
    reference = json.loads((mirror / "cawi2-sample.reference.json").read_bytes())
    corpus = load("cawi2-sample", mirror / "cawi2-sample")
    found, names = corpus.ratings, [dimension.name for dimension in corpus.schema.dimensions]
    assert [len(found), found.reader_count, found.text_count] == [reference[k] for k in ("ratings", "readers", "texts")]
    assert dict(zip(names, alpha(found, Columns.of(corpus.schema)), strict=True)) == pytest.approx(
        reference["interval_alpha"], abs=1e-6
    )
    ids, keys = corpus.readers["reader"].cast(pl.Int64).to_numpy(), corpus.texts["key"].to_list()
    statistics = text_statistics(found[ids[found.readers] % 5 != 0])
    for key, controversy in reference["controversy"].items():
        assert statistics.controversy[keys.index(key)] == pytest.approx(controversy, abs=1e-6)
    peb = personal_emotional_bias(found, statistics)
    for reader, expected in reference["peb"].items():
        assert dict(zip(names, peb[ids == int(reader)][0], strict=True)) == pytest.approx(expected, abs=1e-6)


@given(seed=st.integers(0, 999), folds=st.integers(3, 10))
def test_no_text_or_reader_is_on_two_sides(corpus, seed, folds):
    twins = replace(corpus, texts=corpus.texts.with_columns(text=(pl.col("text_id") // 2).cast(pl.String)))
    design = design_study(twins, seed, folds)
    assert len(design.splits) == 3
    for split in design.splits:
        assert (split.text_parts[::2] == split.text_parts[1::2]).all()
        assert np.bincount(split.text_parts)[[PAST, PRESENT, DEV, TEST]].tolist() == [30, 110, 30, 30]
    for fold in design.folds():
        for ids in (design.ratings.readers, design.ratings.texts):
            sides = [set(ids[rows]) for rows in (fold.train, fold.dev, fold.test)]
            assert sum(map(len, sides)) == len(set.union(*sides))


def test_scores_equal_scikit_learns(design):
    truth = design.ratings.values[design.held_out["row"].to_numpy()]
    tested, noise = design.held_out["is_test"].to_numpy(), np.random.default_rng(0).integers(-1, 2, truth.shape)
    classes = np.clip(truth - design.lows + noise, 0, design.spans)
    r2 = score(design, "regression", {"regression": {"": truth + noise}})[""].pooled
    f1 = score(design, "classification", {"regression": {"": truth}, "classification": {"": classes}})[""].pooled
    assert r2 == pytest.approx(100 * r2_score(truth[tested], (truth + noise)[tested], multioutput="raw_values"))
    for place, (true, said) in enumerate(zip((truth - design.lows)[tested].T, classes[tested].T, strict=True)):
        assert f1[place] == pytest.approx(100 * f1_score(true, said, average="macro"))


def test_the_test_follows_normality_and_corrects_for_pairs():
    normal = np.array([[-1.5, -1, -0.6, -0.3, -0.1, 0.1, 0.3, 0.6, 1, 1.5]])
    tests = pairwise_tests({"a": normal, "b": normal + 5, "skewed": np.c_[normal[:, :-1] / 9, 40]})
    assert tests.select("test", "significant").rows() == [
        ("t-test", True),
        ("Mann-Whitney U", False),
        ("Mann-Whitney U", True),
    ]
    assert tests["p"][0] == pytest.approx(3 * pairwise_tests({"a": normal, "b": normal + 5})["p"][0], rel=1e-6, abs=0)


def test_more_splits_of_the_same_ratings_are_no_more_evidence():
    folds = np.random.default_rng(0).normal(size=(1, 10))
    once, thrice = (pairwise_tests({"a": one, "b": one + 0.7}) for one in (folds, np.tile(folds, (3, 1))))
    assert thrice.equals(once)


def test_age_is_binned_and_missing_is_a_value():
    table = rated_table().with_columns(gender=pl.when(pl.col("reader") != "simulated-0000").then("gender"))
    features = one_hot_demographics(corpus_of(table, ratings=("joy",)))
    assert features.shape == (40, 5 + 3)
    assert (features.sum(axis=1) == 2).all()


@pytest.mark.parametrize(("sizes", "shown"), [((20, 20), "ab"), ((25, 12, 3), "a"), ((16, 12, 6, 6), "ab")])
def test_small_groups_are_hidden_and_cannot_be_worked_out(design, sizes, shown):
    answers = np.repeat(list("abcd")[: len(sizes)], sizes)
    demographics = pl.DataFrame({"reader_id": range(40), "field": "home", "value": answers})
    assert group_biases(design, demographics)["group"].to_list() == list(shown)


def test_among_many_groups_drawn_by_chance_one_seldom_stands_out(design):
    def stands_out(seed):
        fields = np.random.default_rng(seed).permuted(np.tile(list("ab"), (15, 20)), axis=1)
        answers = {
            "reader_id": np.tile(range(40), 15),
            "field": np.repeat(list("ABCDEFGHIJKLMNO"), 40),
            "value": fields.ravel(),
        }
        return group_biases(design, pl.DataFrame(answers)).select((pl.col("low") * pl.col("high") > 0).any()).item()

    assert sum(map(stands_out, range(40))) <= 2


def test_the_ranges_of_a_small_study_are_no_list_of_its_ratings():
    ratings = np.random.default_rng(0).uniform(0, 100, 30)
    bins = fit_bins(Dimension(name="joy", low=0, high=100, step=None), ratings)
    assert np.bincount(bins.index(ratings)).tolist() == [5] * 6
