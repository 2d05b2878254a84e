"""A real corpus as it would have been with fewer readers, and what other tools make of its votes."""

import warnings
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import polars as pl

from benchmarks.common import corpus
from emobias.core.grouping import ratio
from emobias.curation.choices import choices_of
from emobias.curation.frames import gold_frame
from emobias.curation.text_prior import TextPrior
from emobias.curation.weighing import by_readers_alone, with_the_text
from emobias.encoders.encoder import CachedEncoder
from emobias.settings import ReaderSettings
from emobias.text_model.basis import Encoded

PAIR = ["text_id", "reader_id"]


@cache
def encoded(name):
    """The corpus, and its texts' features, in which no answer has a part."""
    read = corpus(name)
    return read, TextPrior.of(read, Encoded.for_readers(read, ReaderSettings(), CachedEncoder.on_disk()), 0)


class Replay:
    """Each text's readers arrive in a random order."""

    def __init__(self, whole, text, seed):
        self.whole, self.text = whole, text
        pairs = whole.answers.select(PAIR).unique().sort(PAIR)
        pairs = pairs.with_columns(turn=np.random.default_rng(seed).random(len(pairs)))
        turns = pairs.with_columns(pl.col("turn").rank("ordinal").over("text_id") - 1)
        self.turns = whole.answers.join(turns, PAIR, maintain_order="left")["turn"].to_numpy()
        self.readers = np.bincount(pairs["text_id"], minlength=len(whole.texts))

    def first(self, counts):
        """`counts` is a number, or one for each text."""
        wanted = np.broadcast_to(counts, len(self.readers))[self.whole.answers["text_id"].to_numpy()]
        return replace(self.whole, answers=self.whole.answers.filter(self.turns < wanted))

    def after(self, count):
        return replace(self.whole, answers=self.whole.answers.filter(self.turns >= count))

    def gold(self, counts, with_text=True):
        """By `text_id`."""
        part = self.first(counts)
        table = gold_frame(part, with_the_text(part, self.text) if with_text else by_readers_alone(part))
        return table[np.argsort(np.argsort(part.texts["row"].to_numpy(), kind="stable"))]


def plain_means(part):
    """Texts × the dimensions, or the classes of the only layer."""
    choices = (choice for question in part.schema.asked for choice in choices_of(part, question))
    return np.hstack([ratio(one.sums, one.counts[:, None]) for one in choices])


def columns_of(gold, schema, suffix="gold"):
    """As `plain_means`."""
    names = [f"{one.name}_{suffix}" for one in schema.dimensions]
    return gold.select(
        *names, *(f"{one.name}_probability_{name}" for one in schema.layers for name in one.classes)
    ).to_numpy()


def as_tasks(part):
    """crowd-kit's table, of a corpus with one question."""
    answers = part.answers.select(task="text_id", worker="reader_id", label=pl.col("value").cast(pl.Int64))
    return answers.to_pandas()


def crowd_kit(method, part):
    """Fitted, with the library's defaults."""
    from crowdkit import aggregation

    with warnings.catch_warnings(action="ignore"):
        return getattr(aggregation, method)().fit(as_tasks(part))


def crowdlab(part, probabilities):
    from cleanlab.multiannotator import get_label_quality_multiannotator

    votes = as_tasks(part).pivot(index="task", columns="worker", values="label")
    with warnings.catch_warnings(action="ignore"):
        found = get_label_quality_multiannotator(
            pd.DataFrame(votes),
            probabilities,
            return_detailed_quality=False,
            return_annotator_stats=False,
            verbose=False,
        )
    return found["label_quality"]["consensus_label"].to_numpy()
