"""A corpus's answers, cut into what one answer decides: a rating, one class among several, or yes or no."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from emobias.core.grouping import group_sums
from emobias.corpus.columns import Columns, class_probabilities
from emobias.corpus.ratings import Ratings
from emobias.corpus.schema import Dimension, Layer
from emobias.corpus.tables import Corpus

# A finer scale is cut into this many equal ranges, where its ratings are taken as outcomes.
MOST_OUTCOMES = 11
# Fewer texts than this may all be unanimous by chance.
MIN_UNANIMOUS = 10


@dataclass(frozen=True)
class Choice:
    question: Dimension | Layer
    answers: Ratings
    """A rating has one column. A vote has one for each class, or on a multi-label layer for no and yes."""

    @property
    def is_rating(self) -> bool:
        return isinstance(self.question, Dimension)

    @cached_property
    def counts(self) -> np.ndarray:
        """Each text's readers."""
        return np.bincount(self.answers.texts, minlength=self.answers.text_count)

    @property
    def sums(self) -> np.ndarray:
        """Texts × columns."""
        return group_sums(self.answers.texts, self.answers.values, self.answers.text_count)

    @property
    def outcome_count(self) -> int:
        if isinstance(scale := self.question, Layer):
            return self.answers.values.shape[1]
        return min(round((scale.high - scale.low) / scale.step) + 1, MOST_OUTCOMES) if scale.step else MOST_OUTCOMES

    @property
    def outcomes(self) -> np.ndarray:
        """Each answer's class, or its place on the scale."""
        if isinstance(scale := self.question, Layer):
            return np.asarray(self.answers.values.argmax(axis=1))
        places = (self.answers.values[:, 0] - scale.low) / (scale.high - scale.low or 1) * self.outcome_count
        return np.clip(places.astype(int), 0, self.outcome_count - 1)

    @property
    def is_shared(self) -> bool:
        """Whether any text has two readers."""
        return bool(self.counts.max(initial=0) > 1)

    @property
    def varies(self) -> bool:
        return bool(len(self.answers) and np.ptp(self.answers.values, axis=0).any())

    def only(self, rows: np.ndarray) -> "Choice":
        return Choice(self.question, self.answers[rows])


def choices_of(corpus: Corpus, question: Dimension | Layer) -> Iterator[Choice]:
    """A vote without a reader is taken as the only vote of a reader, numbered after the corpus's own."""
    if isinstance(question, Dimension):
        yield Choice(question, corpus.numbers(Columns((question,))))
        return
    given, named = corpus.answers.filter(question=question.name), len(corpus.readers)
    unnamed = pl.struct("text_id", "row").rank("dense").over(pl.col("reader_id").is_null()) + (named - 1)
    given = given.with_columns(pl.col("reader_id").fill_null(unnamed.cast(pl.Int32))).sort("reader_id", "text_id")
    votes = replace(corpus, answers=given).numbers(Columns((), (question,)))
    votes = replace(votes, reader_count=max(named, int(votes.readers.max(initial=-1)) + 1))
    if question.multi_label:
        for ticks in votes.values.T:
            yield Choice(question, replace(votes, values=np.column_stack([1 - ticks, ticks])))
    else:
        yield Choice(question, replace(votes, values=class_probabilities(question, votes.values)))


def is_the_texts_own(corpus: Corpus, layer: Layer) -> bool:
    """Whether the layer holds each text's own label, given once without a reader or repeated on all of its rows."""
    given = corpus.answers.filter(question=layer.name)
    readers = given.select("text_id", "reader_id", "row").unique().group_by("text_id").len("readers")
    chosen = given.group_by("text_id", "value").len().join(readers, "text_id")
    repeated = (readers["readers"] > 1).sum() >= min(MIN_UNANIMOUS, len(readers) / 2)
    return bool((chosen["len"] == chosen["readers"]).all() and (repeated or not given["reader_id"].count()))
