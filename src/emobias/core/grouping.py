"""Sums and means over groups of rows, where NaN is a value that wasn't given."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse


def group_sums(groups: np.ndarray, values: np.ndarray, count: int) -> np.ndarray:
    """Sums the rows of `values`, of any shape, within each of `count` groups."""
    rows = len(groups)
    membership = sparse.csc_array((np.ones(rows), groups, np.arange(rows + 1)), shape=(count, rows))
    return (membership @ values.reshape(rows, np.prod(values.shape[1:], dtype=int))).reshape(count, *values.shape[1:])


def sums_in_cells(rows: np.ndarray, columns: np.ndarray, values: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    """A table of sums. Each row of `values` goes to one of its rows, and each value to its own column."""
    cells = rows[:, None] * shape[1] + columns
    return np.bincount(cells.ravel(), values.ravel(), shape[0] * shape[1]).reshape(shape)


def group_totals(groups: np.ndarray, values: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Each group's sum of the values that aren't NaN, and their number."""
    given = ~np.isnan(values)
    return group_sums(groups, np.where(given, values, 0), count), group_sums(groups, given, count)


def ratio(sums: np.ndarray, counts: np.ndarray, empty: float = np.nan) -> np.ndarray:
    sums, counts = np.broadcast_arrays(sums, counts)
    return np.divide(sums, counts, out=np.full(sums.shape, empty, dtype=float), where=counts > 0)


def mean_of_given(values: np.ndarray, axis: int = 0, empty: float = np.nan) -> np.ndarray:
    """`nanmean`, with a stated value and no warning where nothing is given."""
    return ratio(np.nansum(values, axis), (~np.isnan(values)).sum(axis), empty)


def rank_within(groups: np.ndarray, priority: np.ndarray) -> np.ndarray:
    """Each row's place in its group, from 0, by rising priority."""
    order = np.lexsort((priority, groups))
    ranks = np.empty(len(groups), dtype=int)
    ranks[order] = np.arange(len(groups)) - np.searchsorted(groups[order], groups[order])
    return ranks


def first_of_identical(texts: Sequence[str]) -> np.ndarray:
    """For each text, the position of its first copy."""
    first: dict[str, int] = {}
    return np.array([first.setdefault(text, index) for index, text in enumerate(texts)], dtype=np.int64)
