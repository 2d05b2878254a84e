"""Personal Emotional Bias and controversy (section 4 of the paper)."""

from dataclasses import dataclass

import numpy as np

from emobias.core.grouping import group_totals, mean_of_given, ratio
from emobias.corpus.ratings import Ratings
from emobias.readers.design import Design
from emobias.readers.splits import Fold

# Equal ratings such as 0.1 can leave a deviation of one rounding error, which PEB would divide by.
NO_DEVIATION = 1e-9
HISTORY_PARTS = 5


@dataclass(frozen=True)
class TextStatistics:
    """μ and σ, texts × dimensions, with NaN where nobody rated. σ divides by n, as the paper's equation does."""

    mean: np.ndarray
    deviation: np.ndarray

    @property
    def controversy(self) -> np.ndarray:
        return mean_of_given(self.deviation, axis=1)

    def z_scores(self, ratings: Ratings) -> np.ndarray:
        """NaN where the text's readers all agreed, or there were none."""
        return ratio(ratings.values - self.mean[ratings.texts], self.deviation[ratings.texts])


def text_statistics(ratings: Ratings) -> TextStatistics:
    mean = ratio(*group_totals(ratings.texts, ratings.values, ratings.text_count))
    squares = (ratings.values - mean[ratings.texts]) ** 2
    deviation = np.sqrt(ratio(*group_totals(ratings.texts, squares, ratings.text_count)))
    return TextStatistics(mean, np.where(deviation < NO_DEVIATION, 0, deviation))


def personal_emotional_bias(history: Ratings, statistics: TextStatistics) -> np.ndarray:
    """Readers × dimensions: the mean z-score of each reader's history, or 0 without a usable text."""
    return ratio(*group_totals(history.readers, statistics.z_scores(history), history.reader_count), empty=0)


def past_statistics(ratings: Ratings, fold: Fold) -> TextStatistics:
    return text_statistics(ratings[fold.past & fold.by_train_reader])


def peb_rows(design: Design) -> np.ndarray:
    """For each answer, the row of `fold_peb` that goes with it. In the paper's split, that is its reader.

    In a user's own split, the answers that a network trains on are the histories too. Each then gets a PEB that leaves
    out its own fifth of the texts, or the network would learn to rely on a PEB that holds the answer.
    """
    if design.own_split is None:
        return design.ratings.readers
    return np.asarray(design.ratings.readers + design.ratings.reader_count * _history_parts(design))


def _history_parts(design: Design) -> np.ndarray:
    """From 1 for an answer that is in a history, and 0 for any other."""
    return np.asarray((1 + design.groups[design.ratings.texts] % HISTORY_PARTS) * design.folds_of(0)[-1].past)


def fold_peb(
    design: Design, fold: Fold, kept: np.ndarray | bool = True, statistics: TextStatistics | None = None
) -> np.ndarray:
    """From the past answers that `kept` marks."""
    past, statistics = design.ratings[fold.past], statistics or past_statistics(design.ratings, fold)
    parts = _history_parts(design)[fold.past] if design.own_split else np.ones(len(past))
    left_out = range(1 + HISTORY_PARTS * bool(design.own_split))
    return np.vstack(
        [personal_emotional_bias(past[kept & (parts != part)], statistics) for part in left_out], dtype="f"
    )


def peb_by_fold(design: Design) -> np.ndarray:
    return np.stack([fold_peb(design, fold) for fold in design.folds()])
