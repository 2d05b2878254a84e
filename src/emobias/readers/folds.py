"""The split of texts and readers (Figure 3 of the paper)."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from typing import Literal

import numpy as np
import polars as pl

from emobias.core.estimates import MIN_SAMPLE
from emobias.core.grouping import first_of_identical
from emobias.core.stored import Array
from emobias.corpus.ratings import Ratings
from emobias.corpus.schema import Dimension
from emobias.corpus.tables import Corpus
from emobias.readers.scales import has_classes

PAST, PRESENT, DEV, TEST = range(4)
SHARES = (0.15, 0.55, 0.15, 0.15)
REPEATED_BELOW_TEXTS = 2000
MIN_TEXTS, MIN_READERS = 10, 3
Part = Literal["test", "dev"]


def why_no_study(corpus: Corpus) -> str | None:
    if not len(ratings := corpus.ratings):
        return "The corpus has no ratings."
    texts, readers = corpus.texts["text"].gather(np.unique(ratings.texts)).n_unique(), len(np.unique(ratings.readers))
    if texts < MIN_TEXTS or readers < MIN_READERS:
        return (
            f"The reader study needs at least {MIN_TEXTS} rated texts and {MIN_READERS} readers, "
            f"and the corpus has {texts} and {readers}."
        )
    if not varying(corpus).any():
        return "All the texts, or all but one or two, got the same rating from everybody."
    return None


def varying(corpus: Corpus) -> np.ndarray:
    """For each dimension, whether enough texts have a rating other than the median."""
    texts, enough = corpus.ratings.texts, []
    for column in corpus.ratings.values.T:
        given = ~np.isnan(column)
        unusual = given & (column != np.median(column[given])) if given.any() else given
        enough.append(np.count_nonzero(np.bincount(texts[unusual])) >= MIN_SAMPLE)
    return np.array(enough)


def why_skipped(corpus: Corpus) -> dict[str, str]:
    """The scenarios and tasks that a corpus has no data for."""
    skipped = (
        dict.fromkeys(("TXT+DEM", "ALL"), "The corpus has no demographics.") if corpus.demographics.is_empty() else {}
    )
    if continuous := [one.name for one in compress(corpus.schema.dimensions, varying(corpus)) if not has_classes(one)]:
        skipped["classification"] = f"A continuous scale has no classes: {', '.join(continuous)}."
    return skipped


@dataclass(frozen=True)
class Split:
    text_parts: Array
    reader_folds: Array

    @property
    def fold_count(self) -> int:
        return int(self.reader_folds.max()) + 1


def split_corpus(corpus: Corpus, seed: int, folds: int = 10, repeats: int | None = None) -> list[Split]:
    originals = first_of_identical(corpus.texts_in())
    rated = np.unique(originals[corpus.ratings.texts])
    raters = np.unique(corpus.ratings.readers)
    bounds = np.round(np.cumsum(SHARES) * len(rated))
    splits = []
    for repeat in range(repeats or (3 if len(rated) < REPEATED_BELOW_TEXTS else 1)):
        random = np.random.default_rng([seed, repeat])
        parts = np.full(len(originals), PRESENT)
        parts[rated] = np.searchsorted(bounds, random.permutation(len(rated)), side="right")
        reader_folds = np.zeros(len(corpus.readers), dtype=int)
        reader_folds[raters] = random.permutation(len(raters)) % folds
        splits.append(Split(parts[originals], reader_folds))
    return splits


@dataclass(frozen=True)
class Fold:
    """Masks over the rows of the ratings."""

    repeat: int
    index: int
    by_train_reader: np.ndarray
    past: np.ndarray
    train: np.ndarray
    dev: np.ndarray
    test: np.ndarray

    @property
    def held_out(self) -> np.ndarray:
        return self.dev | self.test


@dataclass(frozen=True)
class Design:
    """Ratings with their splits. Every scenario predicts the same rows, `held_out`, in the same order."""

    ratings: Ratings
    dimensions: tuple[Dimension, ...]
    splits: Sequence[Split]
    seed: int
    originals: np.ndarray
    """Each text's first copy."""
    constant: tuple[str, ...] = ()
    """The dimensions on which nearly everybody gave one answer. Any guess scores well there, so they take no part."""

    @classmethod
    def of(cls, corpus: Corpus, splits: Sequence[Split], seed: int) -> "Design":
        ratings, kept, dimensions = corpus.ratings, varying(corpus), corpus.schema.dimensions
        return cls(
            ratings if kept.all() else replace(ratings, values=ratings.values[:, kept]),
            tuple(compress(dimensions, kept)),
            splits,
            seed,
            first_of_identical(corpus.texts_in()),
            tuple(dimension.name for dimension in compress(dimensions, ~kept)),
        )

    def folds_of(self, repeat: int) -> list[Fold]:
        split = self.splits[repeat]
        parts, reader_folds = split.text_parts[self.ratings.texts], split.reader_folds[self.ratings.readers]
        past, folds = parts == PAST, []
        for index in range(split.fold_count):
            tested, validating = reader_folds == index, reader_folds == (index + 1) % split.fold_count
            training = ~(tested | validating)
            sides = training & (parts == PRESENT), validating & (parts == DEV), tested & (parts == TEST)
            folds.append(Fold(repeat, index, training, past, *sides))
        return folds

    def folds(self) -> Iterator[Fold]:
        for repeat in range(len(self.splits)):
            yield from self.folds_of(repeat)

    @cached_property
    def held_out(self) -> pl.DataFrame:
        """The dev and test rows of each fold in turn."""
        return pl.concat(
            pl.DataFrame({"row": np.flatnonzero(fold.held_out), "is_test": fold.test[fold.held_out]}).with_columns(
                repeat=pl.lit(fold.repeat, pl.Int16), fold=pl.lit(fold.index, pl.Int16)
            )
            for fold in self.folds()
        )

    def places(self, repeat: int, part: Part) -> np.ndarray:
        """Rows of `held_out`."""
        return np.flatnonzero((self.held_out["repeat"] == repeat) & (self.held_out["is_test"] == (part == "test")))

    @property
    def lows(self) -> np.ndarray:
        return np.array([dimension.low for dimension in self.dimensions])

    @property
    def spans(self) -> np.ndarray:
        return np.array([dimension.high - dimension.low or 1 for dimension in self.dimensions])
