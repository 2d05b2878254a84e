"""A reader's offset and slope on the consensus, for every dimension, as one Gaussian. A history is one linear solve."""

from dataclasses import dataclass

import numpy as np

from emobias.core.grouping import group_sums
from emobias.core.stored import Array
from emobias.inference.profile.texts import Texts

CELLS_AT_ONCE = 4_000_000


@dataclass(frozen=True)
class Histories:
    """Standardised ratings by `count` readers, numbered from 0."""

    readers: np.ndarray
    texts: Texts
    values: np.ndarray
    count: int

    def __getitem__(self, rows: np.ndarray | slice) -> "Histories":
        return Histories(self.readers[rows], self.texts[rows], self.values[rows], self.count)


@dataclass(frozen=True)
class Profiles:
    """Each reader's posterior over the offsets, then the slopes."""

    mean: np.ndarray
    covariance: np.ndarray

    def shift(self, readers: np.ndarray, texts: Texts) -> np.ndarray:
        """How far each reader is expected to lie from each text's consensus."""
        offsets, slopes = np.split(self.mean[readers], 2, axis=1)
        return offsets + slopes * texts.consensus

    def shift_variance(self, readers: np.ndarray, texts: Texts) -> np.ndarray:
        return along_consensus(self.covariance, readers, texts)


def along_consensus(matrices: np.ndarray, readers: np.ndarray, texts: Texts) -> np.ndarray:
    """zᵀ M z for each row and dimension, where z is 1 at the dimension's offset and the consensus at its slope."""
    offsets, slopes = np.split(np.diagonal(matrices, 0, 1, 2)[readers], 2, axis=1)
    across = np.diagonal(matrices, offsets.shape[1], 1, 2)[readers]
    return offsets + texts.consensus * (2 * across + texts.consensus * slopes)


@dataclass(frozen=True)
class ReaderEffects:
    covariance: Array
    noise: Array
    noise_correlation: Array
    """One mood moves all the dimensions of a rating, so ten of them say less than ten independent ones would."""

    def condition(self, histories: Histories) -> Profiles:
        size = len(self.covariance)
        precision = np.tile(np.linalg.inv(self.covariance), (histories.count, 1, 1))
        information = np.zeros((histories.count, size))
        step = CELLS_AT_ONCE // size**2 + 1
        for start in range(0, len(histories.readers), step):
            rows = histories[start : start + step]
            given, spread = ~np.isnan(rows.values), np.sqrt(self.noise + rows.texts.variance)
            inverse = self._inverse_correlations(given)
            loadings = np.stack([1 / spread, rows.texts.consensus / spread], axis=1)
            residuals = np.where(given, rows.values - rows.texts.consensus, 0) / spread
            present, readers = np.unique(rows.readers, return_inverse=True)
            terms = inverse[:, None, :, None] * loadings[..., None, None] * loadings[:, None, None]
            precision[present] += group_sums(readers, terms, len(present)).reshape(-1, size, size)
            contributions = loadings * np.einsum("nde,ne->nd", inverse, residuals)[:, None]
            information[present] += group_sums(readers, contributions, len(present)).reshape(-1, size)
        covariance = np.linalg.inv(precision)
        return Profiles(np.einsum("rij,rj->ri", covariance, information), covariance)

    def _inverse_correlations(self, given: np.ndarray) -> np.ndarray:
        """For each row, the inverse over the dimensions that it has, and 0 elsewhere."""
        packed = np.ascontiguousarray(np.packbits(given, axis=1))
        _, first, pattern = np.unique(packed.view(f"V{packed.shape[1]}")[:, 0], return_index=True, return_inverse=True)
        both = given[first, :, None] & given[first, None, :]
        return (np.linalg.inv(np.where(both, self.noise_correlation, np.eye(given.shape[1]))) * both)[pattern]
