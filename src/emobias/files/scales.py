"""A dimension's scale, as declared or as the ratings show it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from emobias.core.errors import EmobiasError
from emobias.corpus.faults import describe_rows
from emobias.corpus.schema import Dimension
from emobias.files import limits

CODES = {-9999, -999, -99, -98, -88, -77, -9, -8, 9, 77, 88, 97, 98, 99, 999, 9999}
"""What survey tools and codebooks write for "no answer"."""
SLIDER_TOP = 100
MOST_POINTS = {1.0: 1001, 0.5: 41, 0.25: 41, 0.2: 21, 0.1: 21}
"""By step. A finer grid than this is a slider's rounding, and not a scale's points."""


@dataclass(frozen=True)
class Declared:
    name: str
    bounds: tuple[float, float] | None = None

    @classmethod
    def parse(cls, given: str) -> "Declared":
        name, equals, scale = given.rpartition("=")
        if not equals:
            return cls(given.strip())
        try:
            low, high = (float(bound.replace(",", ".").replace("−", "-")) for bound in scale.split(":"))
        except ValueError:
            low = high = math.nan
        if not -math.inf < low < high < math.inf:
            raise EmobiasError(f"--rating {given}: write COL or COL=LOW:HIGH, with LOW below HIGH, such as joy=1:5.")
        return cls(name.strip(), (low, high))


@dataclass(frozen=True)
class Rated:
    """One dimension's ratings, for each row of a table with a row for each reader and text."""

    name: str
    bounds: tuple[float, float] | None
    values: pl.Series
    rows: pl.Series
    missing: tuple[str, ...] = ()
    """The codes for no rating that hold on it."""


def refuse_many_dimensions(file: str, dimensions: Sequence[object]) -> None:
    if len(dimensions) > limits.DIMENSIONS:
        raise EmobiasError(
            f"{file} has {len(dimensions):,} dimensions, above the limit of {limits.DIMENSIONS}. "
            "Name those to study with --rating."
        )


def find_scale(file: str, rated: Rated, words: dict[str, float]) -> Dimension:
    seen = rated.values.fill_nan(None).drop_nulls().alias("point").value_counts().sort("point")
    points, counts = seen["point"].to_numpy(), seen["count"].to_numpy()
    place, declare = f"{file}, column '{rated.name}'", f"--rating '{rated.name}=LOW:HIGH'"
    if not len(points):
        raise EmobiasError(f"{place} holds no rating. Leave it out of --rating.")
    if rated.bounds is None:
        if len(points) == 1:
            raise EmobiasError(f"{place}: all ratings are the same, so they show no scale. Pass {declare}.")
        if strays := _strays(points, counts):
            rest = np.setdiff1d(points, strays)
            fault = f"{' or '.join(f'{code:g}' for code in strays)}, apart from the rest at {rest[0]:g} to {rest[-1]:g}"
            raise EmobiasError(
                f"{place}: {describe_rows(rated.rows.filter(rated.values.is_in(strays)), fault)}. "
                f"If that stands for no rating, pass --missing={strays[0]:g}; if it is on the scale, pass {declare}."
            )
    low, high = rated.bounds or (points[0], points[-1])
    step = _step(points, low, high)
    return Dimension(name=rated.name, low=low, high=high, step=step, words=words, missing=rated.missing)


def _step(points: np.ndarray, low: float, high: float) -> float | None:
    offsets = np.append(points[(points >= low) & (points <= high)], high) - low
    for step, most in MOST_POINTS.items():
        if (high - low) / step < most and np.allclose(offsets / step, np.round(offsets / step), rtol=0, atol=1e-6):
            return step
    return None


def _strays(points: np.ndarray, counts: np.ndarray) -> list[float]:
    """Up to three values at each end, as in 97, 98 and 99, that stand apart from the others."""
    ends = [(low, high) for low in range(4) for high in range(4) if 0 < low + high < len(points)]
    for low, high in sorted(ends, key=sum):
        rest = points[low : len(points) - high]
        sides = [(points[low - 1], counts[:low])] * bool(low) + [(points[-high], counts[-high:])] * bool(high)
        if len(rest) >= low + high and all(_apart(point, side.sum() / counts.sum(), rest) for point, side in sides):
            further = _strays(rest, counts[low : len(points) - high])
            return [*points[:low].tolist(), *further, *points[len(points) - high :].tolist()]
    return []


def _apart(point: float, share: float, rest: np.ndarray) -> bool:
    gap, span = max(rest[0] - point, point - rest[-1]), max(rest[-1] - rest[0], 1)
    if point == -1 and rest[0] >= 0 and rest[-1] >= 4 and np.all(rest % 1 == 0):
        return True  # No scale runs from -1 to 4 or more.
    if gap <= max(np.diff(rest).max(initial=0), 1):
        return False
    if point in CODES:
        return gap >= span / 4
    # A few ratings leave gaps by chance. Many ratings on a short scale don't.
    return gap > span * (1 if len(rest) >= 4 else 4) or (5 <= len(rest) <= 11 and share < 0.005)
