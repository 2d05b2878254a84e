"""Personal Emotional Bias and controversy (section 4 of the paper)."""

from dataclasses import dataclass

import numpy as np

from emobias.core.grouping import group_totals, mean_of_given, ratio
from emobias.corpus.ratings import Ratings
from emobias.readers.folds import Design, Fold

# Equal ratings such as 0.1 can leave a deviation of one rounding error, which PEB would divide by.
NO_DEVIATION = 1e-9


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


def fold_peb(ratings: Ratings, fold: Fold) -> np.ndarray:
    return personal_emotional_bias(ratings[fold.past], past_statistics(ratings, fold))


def peb_by_fold(design: Design) -> np.ndarray:
    return np.stack([fold_peb(design.ratings, fold).astype(np.float32) for fold in design.folds()])
