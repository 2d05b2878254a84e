"""Which answers train, validate and test: by Figure 3 of the paper, or by the user's own split."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from emobias.core.errors import EmobiasError
from emobias.core.stored import Array
from emobias.corpus.ratings import Ratings
from emobias.corpus.tables import Corpus
from emobias.readers.studied import MIN_TEXTS, studied

PAST, PRESENT, DEV, TEST, LEFT_OUT = range(5)
SHARES = (0.15, 0.55, 0.15, 0.15)
REPEATED_BELOW_TEXTS = 2000


@dataclass(frozen=True)
class Fold:
    """Masks over the rows of the answers."""

    repeat: int
    index: int
    by_train_reader: np.ndarray
    past: np.ndarray
    """The histories."""
    train: np.ndarray
    dev: np.ndarray
    test: np.ndarray
    stopping: np.ndarray
    """What stops a network's training."""

    @property
    def held_out(self) -> np.ndarray:
        return self.dev | self.test

    @property
    def learned(self) -> np.ndarray:
        """Train readers' histories are training data too, except for the paper's networks."""
        return self.train | (self.past & self.by_train_reader)


@dataclass(frozen=True)
class Split:
    """Test readers are new, and known only by their answers about past texts."""

    text_parts: Array
    reader_folds: Array

    def folds(self, answers: Ratings, repeat: int) -> list[Fold]:
        parts, reader_folds = self.text_parts[answers.texts], self.reader_folds[answers.readers]
        past, count, folds = parts == PAST, int(self.reader_folds.max()) + 1, []
        for index in range(count):
            tested, validating = reader_folds == index, reader_folds == (index + 1) % count
            training, dev = ~(tested | validating), validating & (parts == DEV)
            folds.append(
                Fold(repeat, index, training, past, training & (parts == PRESENT), dev, tested & (parts == TEST), dev)
            )
        return folds

    def training_texts(self, answers: Ratings) -> np.ndarray:
        texts = np.unique(answers.texts)
        return texts[self.text_parts[texts] <= PRESENT]


@dataclass(frozen=True)
class OwnSplit:
    """Every reader's history is their answers in train."""

    parts: Array
    """For each answer: PRESENT for train, DEV, TEST or LEFT_OUT."""
    tested: str
    """The user's name for the part that is tested."""
    dev_is_from_train: bool

    def folds(self, answers: Ratings, repeat: int) -> list[Fold]:
        train, dev, test = (self.parts == part for part in (PRESENT, DEV, TEST))
        everyone, nothing = np.ones_like(train), np.zeros_like(train)
        if not self.dev_is_from_train:
            return [Fold(0, 0, everyone, train, train, dev, test, dev)]
        # The second fold gives back to training what the first borrows to validate on.
        return [
            Fold(0, 0, everyone, train, train, dev, nothing, dev),
            Fold(0, 1, everyone, train | dev, train, nothing, test, dev),
        ]

    def knows_its_readers(self, answers: Ratings) -> bool:
        """Whether most test answers are by readers who are in train."""
        return bool(np.isin(answers.readers[self.parts == TEST], answers.readers[self.parts == PRESENT]).mean() > 0.5)

    def training_texts(self, answers: Ratings) -> np.ndarray:
        return np.unique(answers.texts[(self.parts == PRESENT) | ((self.parts == DEV) & self.dev_is_from_train)])


def split_corpus(corpus: Corpus, seed: int, folds: int, repeats: int | None) -> list[Split | OwnSplit]:
    answers = studied(corpus).answers
    if not corpus.split.is_empty():
        return [_own_split(corpus, answers, np.random.default_rng(seed))]
    groups, readers = np.unique(corpus.related[answers.texts]), np.unique(answers.readers)
    bounds = np.round(np.cumsum(SHARES) * len(groups))
    splits: list[Split | OwnSplit] = []
    for repeat in range(repeats or (3 if len(np.unique(answers.texts)) < REPEATED_BELOW_TEXTS else 1)):
        random = np.random.default_rng([seed, repeat])
        parts = np.full(len(corpus.texts), PRESENT)
        parts[groups] = np.searchsorted(bounds, random.permutation(len(groups)), side="right")
        reader_folds = np.zeros(len(corpus.readers), dtype=int)
        reader_folds[readers] = random.permutation(len(readers)) % folds
        splits.append(Split(parts[corpus.related], reader_folds))
    return splits


def _own_split(corpus: Corpus, answers: Ratings, random: np.random.Generator) -> OwnSplit:
    pairs = pl.DataFrame({"reader_id": answers.readers, "text_id": answers.texts}).cast(pl.Int32)
    named = pairs.join(corpus.split, pairs.columns, "left", maintain_order="left")["part"]
    tested = "test" if "test" in named else "dev"
    parts = (
        named.replace_strict({"train": PRESENT, "dev": DEV} | {tested: TEST}, return_dtype=pl.Int8).to_numpy().copy()
    )
    if TEST not in parts:
        raise EmobiasError("--split: no answer of the reader study is in dev or test.")
    groups = corpus.related[answers.texts]
    if not corpus.groups.is_empty():  # The test rows stay as they are, so that scores compare with others'.
        for later in (TEST, DEV):
            parts[(parts < later) & np.isin(groups, groups[parts == later])] = LEFT_OUT
    if (count := len(np.unique(groups[parts == PRESENT]))) < MIN_TEXTS:
        cause = " that --group doesn't tie to dev or test" * (not corpus.groups.is_empty())
        raise EmobiasError(f"--split: train needs at least {MIN_TEXTS} texts{cause}, and has {count}.")
    if DEV in parts:
        return OwnSplit(parts, tested, False)
    # Validation is made like the test: of texts that others answered about in train, or else of new texts.
    of_known_texts = np.isin(groups[parts == TEST], groups[parts == PRESENT]).mean() > 0.5
    units = (np.arange(len(parts)) if of_known_texts else groups)[parts == PRESENT]
    distinct = random.permutation(np.unique(units))
    parts[parts == PRESENT] = np.where(np.isin(units, distinct[: round(SHARES[DEV] * len(distinct))]), DEV, PRESENT)
    return OwnSplit(parts, tested, True)
