"""The answers that a study scores, and the folds that they are held out from."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress
from typing import Literal

import numpy as np
import polars as pl

from emobias.core.estimates import DRAWS, bootstrap_weights
from emobias.core.grouping import first_of_identical
from emobias.corpus.columns import Columns
from emobias.corpus.ratings import Ratings
from emobias.corpus.schema import Dimension
from emobias.corpus.tables import Corpus
from emobias.readers.splits import Fold, OwnSplit, Split
from emobias.readers.studied import studied

Part = Literal["test", "dev"]


@dataclass(frozen=True)
class HeldOut(ABC):
    """All that scoring needs. Every scenario predicts the same rows, `held_out`, in the same order."""

    ratings: Ratings
    """Ratings and votes, in `columns`."""
    columns: Columns
    seed: int
    groups: np.ndarray
    """One number for all the copies of a text, and the texts that the user says are related."""
    known_readers: bool
    """Whether the test readers are training's own. Scores then speak of them, and not of readers like them."""
    unscored: Sequence[int] = field(default=(), kw_only=True)
    """Readers who get no weight in any draw."""

    @property
    @abstractmethod
    def held_out(self) -> pl.DataFrame:
        """`row` of the ratings, `is_test`, `repeat` and `fold`."""

    @property
    def repeats(self) -> range:
        return range(self.held_out["repeat"].to_numpy().max(initial=0) + 1)

    def places(self, repeat: int, part: Part) -> np.ndarray:
        """Rows of `held_out`."""
        return np.flatnonzero((self.held_out["repeat"] == repeat) & (self.held_out["is_test"] == (part == "test")))

    def rows_at(self, places: np.ndarray) -> Ratings:
        return self.ratings[self.held_out["row"].to_numpy()[places]]

    def bootstrap(self, over_readers: bool = False) -> tuple[np.ndarray, np.ndarray]:
        """The weights of readers, and of groups of texts, × draws. All scores share them, and so can be subtracted."""
        random, counts = np.random.default_rng([self.seed, DRAWS]), (self.ratings.reader_count, self.ratings.text_count)
        readers, texts = (bootstrap_weights(count, random).T.copy() for count in counts)
        if self.known_readers and not over_readers:
            readers[:] = 1
        readers[list(self.unscored)] = 0
        return readers, texts

    @property
    def dimensions(self) -> tuple[Dimension, ...]:
        """The scale of each column."""
        return self.columns.scales

    @property
    def lows(self) -> np.ndarray:
        return np.array([dimension.low for dimension in self.dimensions])

    @property
    def spans(self) -> np.ndarray:
        return np.array([dimension.high - dimension.low or 1 for dimension in self.dimensions])


@dataclass(frozen=True)
class Design(HeldOut):
    splits: Sequence[Split | OwnSplit]
    originals: np.ndarray
    """Each text's first copy."""
    constant: tuple[str, ...] = ()
    """The questions to which nearly everybody gave one answer. Any guess scores well there, so they take no part."""

    @classmethod
    def of(cls, corpus: Corpus, splits: Sequence[Split | OwnSplit], seed: int) -> "Design":
        own = studied(corpus)
        answers, kept, first = own.answers, own.varying, splits[0]
        return cls(
            answers if kept.all() else replace(answers, values=answers.values[:, np.repeat(kept, own.columns.widths)]),
            own.columns.only(kept),
            seed,
            corpus.related,
            isinstance(first, OwnSplit) and first.knows_its_readers(answers),
            splits,
            first_of_identical(corpus.texts_in()),
            tuple(compress(own.columns.questions, ~kept)),
        )

    @property
    def own_split(self) -> OwnSplit | None:
        return self.splits[0] if isinstance(self.splits[0], OwnSplit) else None

    @property
    def repeats(self) -> range:
        return range(len(self.splits))

    def folds_of(self, repeat: int) -> list[Fold]:
        return self.splits[repeat].folds(self.ratings, repeat)

    def folds(self) -> Iterator[Fold]:
        for repeat in self.repeats:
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
