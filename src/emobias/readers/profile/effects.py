"""A reader's offset and slope on the consensus, for every dimension, as one Gaussian. A history is one linear solve."""

from dataclasses import dataclass

import numpy as np

from emobias.core.grouping import group_sums, ratio
from emobias.core.stored import Array
from emobias.readers.profile.consensus import MIN_VARIANCE, Texts

EM_STEPS = 8
# With few readers, covariances across dimensions are pulled towards none, as if by this many more readers.
PRIOR_READERS = 10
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

    def doubt(self, readers: np.ndarray, texts: Texts) -> np.ndarray:
        """The variance of that shift."""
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
        pull = np.zeros((histories.count, size))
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
            pulls = loadings * np.einsum("nde,ne->nd", inverse, residuals)[:, None]
            pull[present] += group_sums(readers, pulls, len(present)).reshape(-1, size)
        covariance = np.linalg.inv(precision)
        return Profiles(np.einsum("rij,rj->ri", covariance, pull), covariance)

    def _inverse_correlations(self, given: np.ndarray) -> np.ndarray:
        """For each row, the inverse over the dimensions that it has, and 0 elsewhere."""
        packed = np.ascontiguousarray(np.packbits(given, axis=1))
        _, first, pattern = np.unique(packed.view(f"V{packed.shape[1]}")[:, 0], return_index=True, return_inverse=True)
        both = given[first, :, None] & given[first, None, :]
        return (np.linalg.inv(np.where(both, self.noise_correlation, np.eye(given.shape[1]))) * both)[pattern]


def fit_effects(histories: Histories) -> ReaderEffects:
    """EM, from a start that the moments give, since EM alone crawls when most readers rated one text."""
    given = (~np.isnan(histories.values)).astype(float)
    residuals = np.nan_to_num(histories.values - histories.texts.consensus)
    sums, counts = (group_sums(histories.readers, table, histories.count) for table in (residuals, given))
    together = given.T @ given
    offsets = _positive(ratio(sums.T @ sums - residuals.T @ residuals, counts.T @ counts - together, empty=0), 0.02)
    covariance = np.kron(np.diag([1.0, 0.0]), offsets) + np.kron(np.diag([0.0, 0.1]), np.eye(len(offsets)))
    scatter = ratio(residuals.T @ residuals, together, empty=0) - offsets
    text_doubt = ratio((given * histories.texts.variance).sum(axis=0), given.sum(axis=0), empty=0)

    def effects() -> ReaderEffects:
        whole = _positive(scatter, 0.05)
        spread = np.sqrt(np.diag(whole))
        noise = np.maximum(np.diag(whole) - text_doubt, np.diag(whole) / 4)
        return ReaderEffects(_positive(covariance, MIN_VARIANCE), noise, whole / np.outer(spread, spread))

    loadings = np.hstack([given, given * histories.texts.consensus])
    for _ in range(EM_STEPS):
        profiles = effects().condition(histories)
        second_moment = profiles.mean.T @ profiles.mean + profiles.covariance.sum(axis=0)
        prior = PRIOR_READERS * np.diag(np.diag(covariance))
        covariance = (second_moment + prior) / (histories.count + PRIOR_READERS)
        left = given * (residuals - profiles.shift(histories.readers, histories.texts))
        doubt = np.einsum("nij,ni,nj->ij", profiles.covariance[histories.readers], loadings, loadings)
        scatter = ratio(left.T @ left + doubt.reshape(2, len(offsets), 2, -1).sum(axis=(0, 2)), together, empty=0)
    return effects()


def _positive(matrix: np.ndarray, floor: float) -> np.ndarray:
    values, vectors = np.linalg.eigh(matrix)
    return (vectors * np.maximum(values, floor)) @ vectors.T
