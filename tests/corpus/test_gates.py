from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from support import rated_corpus, rated_table

from benchmarks.designs import design_study
from emobias.corpus.gates.ingested import corpus_rules
from emobias.corpus.gates.rules import GateError, check_quickly, finite_rules
from emobias.corpus.gates.suites import run_gate
from emobias.encoders.defaults import sentence_spec
from emobias.readers.features import Features
from emobias.readers.gates import feature_rules


@pytest.fixture(scope="module")
def corpus():
    return rated_corpus(rated_table())


def features_of(corpus, folds=10):
    splits = design_study(corpus, folds=folds, repeats=1).splits
    return Features(sentence_spec("en"), np.ones((200, 2)), splits, 0, np.ones((1, 40, 3)), np.ones((40, 1)))


def test_a_sound_corpus_passes(corpus):
    assert len(run_gate([*corpus_rules(corpus), *feature_rules(corpus, features_of(corpus))])) == 13


@pytest.mark.parametrize("gate", [run_gate, check_quickly])
def test_every_failure_names_its_file_column_count_and_rows(corpus, gate):
    row = pl.col("row")
    broken = replace(
        corpus,
        answers=corpus.answers.with_columns(
            value=pl.when(row.is_in([3, 8]), question="joy").then(99).otherwise("value"),
            text_id=pl.when(row != 5).then("text_id"),
        ),
        texts=corpus.texts.with_columns(text=pl.when(row != 1).then("text").otherwise(pl.lit(" "))),
        translations=corpus.texts.filter(row != 2).select("text_id", "text", language=pl.lit("de")),
    )
    with pytest.raises(GateError) as failure:
        gate(corpus_rules(broken))
    assert [line.partition("). ")[0] for line in str(failure.value).splitlines()] == [
        "corpus.parquet, column 'text': 1 row with an empty text (row 1",
        "corpus.parquet, column 'text': 1 row with no text to join to (row 5",
        "corpus.parquet, column 'joy': 2 rows with a rating outside 0 to 4 (rows 3, 8",
        "corpus.parquet, column 'translation into de': 1 row with no translation (row 2",
    ]


def test_a_text_on_two_sides_stops_the_run(corpus):
    copies = replace(corpus, texts=corpus.texts.with_columns(text=pl.lit("Same.")))
    with pytest.raises(GateError, match=r"\d+ rows with a text on two sides"):
        run_gate(feature_rules(copies, features_of(corpus)))


def test_a_reader_on_two_sides_stops_the_run(corpus):
    with pytest.raises(GateError, match="a reader on two sides"):
        run_gate(feature_rules(corpus, features_of(corpus, folds=1)))


def test_infinite_features_and_wrong_types_stop_the_run():
    with pytest.raises(GateError, match=r"(?s)t has the columns.*1 row with a value that isn't finite \(row 2\)"):
        run_gate(
            finite_rules({"PEB": np.array([[0, 1], [np.inf, 0]])}),
            {"t": (pl.Schema({"a": pl.String}), pl.Schema({"a": pl.Int32}))},
        )
