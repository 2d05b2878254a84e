"""Which scales count as classes."""

from collections.abc import Sequence

import numpy as np

from emobias.corpus.schema import Dimension

# A 0..100 slider has whole numbers too, but its points aren't answers that a reader tells apart.
MAX_POINTS = 21


def has_classes(dimension: Dimension) -> bool:
    return dimension.step is not None and (dimension.high - dimension.low) / dimension.step < MAX_POINTS - 0.5


def class_counts(dimensions: Sequence[Dimension]) -> tuple[int, ...]:
    """A continuous dimension has one class, which no rating belongs to."""
    return tuple(len(dimension.points) if has_classes(dimension) else 1 for dimension in dimensions)


def class_steps(dimensions: Sequence[Dimension]) -> np.ndarray:
    return np.array([dimension.step if has_classes(dimension) else np.nan for dimension in dimensions])


def class_indices(values: np.ndarray, dimensions: Sequence[Dimension]) -> np.ndarray:
    """Each rating's place among its scale's points; NaN where there is no rating, or the scale is continuous."""
    return np.round((values - np.array([dimension.low for dimension in dimensions])) / class_steps(dimensions))


def any_classes(dimensions: Sequence[Dimension]) -> bool:
    return any(count > 1 for count in class_counts(dimensions))
