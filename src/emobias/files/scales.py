"""Each dimension's ratings and scale, and which of the user's codes for no rating hold on it."""

import math
from collections.abc import Sequence

import numpy as np
import polars as pl

from emobias.core.errors import EmobiasError
from emobias.corpus.schema import Dimension
from emobias.corpus.source import Source
from emobias.files import cells, limits, names
from emobias.files.questions import Question
from emobias.files.roles import CODES, SLIDER_TOP

MOST_POINTS = {1.0: 1001, 0.5: 41, 0.25: 41, 0.2: 21, 0.1: 21}
"""By step. A finer grid than this is a slider's rounding, and not a scale's points."""


def read_ratings(rated: Sequence[Question], source: Source) -> list[tuple[Dimension, pl.Series]]:
    """Of at least one question, with null for no rating."""
    limits.refuse_above(limits.DIMENSIONS, len(rated), "dimensions", rated[0].sheet.name, "Name some with --rating.")
    parser, given = cells.RatingParser(source.words, source.missing), [_parse(code, rated) for code in source.missing]
    numbers = {one.name: parser.numbers(one.sheet, one.columns[0]).fill_nan(None) for one in rated}
    codes = cells.RatingParser({}, [code for _, code in given]).codes
    off = {
        code: [one.name for one in rated if _is_off(code, one, numbers[one.name], codes)]
        for name, code in given
        if not name
    }
    found = []
    for one in rated:
        own, values = [code for name, code in given if name == one.name], numbers[one.name]
        missing = (*(code for code in off if code not in own and _holds(code, one, numbers, off[code], codes)), *own)
        values = values.set(values.is_in(cells.RatingParser({}, missing).codes), None) if missing else values
        low, high, step = _scale(one, values)
        found.append(
            (Dimension(name=one.name, low=low, high=high, step=step, words=source.words, missing=missing), values)
        )
    return found


def _parse(given: str, rated: Sequence[Question]) -> tuple[str | None, str]:
    """The dimension, if one is named, and the code. A worded code may itself hold an equals sign."""
    wanted, equals, code = given.rpartition("=")
    if not equals or cells.code_number(code) is None:
        return None, given
    for one in rated:
        if names.fold(one.name) == names.fold(wanted) or one.name == one.sheet.find(wanted):
            return one.name, code
    listed = ", ".join(f"'{one.name}'" for one in rated)
    raise EmobiasError(f"--missing {given}: there is no dimension '{wanted}'. The dimensions are {listed}.")


def _is_off(code: str, question: Question, values: pl.Series, codes: list[float], margin: float = 0) -> bool:
    seen, number = values.filter(~values.is_in(codes)).drop_nulls().to_numpy(), cells.code_number(code)
    low, high = seen.min(initial=math.inf) - margin, seen.max(initial=-math.inf) + margin
    # A slider's last points may all be unused.
    low, high = question.bounds or (low, SLIDER_TOP if SLIDER_TOP / 2 < high < SLIDER_TOP else high)
    return number is None or not low <= number <= high


def _holds(code: str, question: Question, numbers: dict[str, pl.Series], off: list[str], codes: list[float]) -> bool:
    """Whether a code that names no dimension holds on this one. It may be another's code, and this one's last point."""
    name, number, values = question.name, cells.code_number(code), numbers[question.name]
    others = [other for other in off if other != name]
    if _is_off(code, question, values, codes, margin=1):
        return True
    if name in off:  # It adjoins this scale, which is suspect if it lies further from another.
        others = [
            other
            for other in others
            if (numbers[other] == number).any() and _is_off(code, question, numbers[other], codes, 1)
        ]
    if not (question.bounds or others):
        return True
    if not (question.bounds and others):
        otherwise = (
            "leave the code out"
            if question.bounds
            else f"pass --rating '{name}=LOW:HIGH', or write --missing '{others[0]}={code}' in place of the bare code"
        )
        remedy = f"If that stands for no rating here, pass --missing '{name}={code}'; if it is a rating, {otherwise}."
        question.sheet.refuse(values == number, name, f"{code} (--missing), which may be on its scale", remedy)
    return False


def _scale(question: Question, values: pl.Series) -> tuple[float, float, float | None]:
    seen, name, sheet = values.drop_nulls().alias("point").value_counts().sort("point"), question.name, question.sheet
    points, declare = seen["point"].to_numpy(), f"--rating '{name}=LOW:HIGH'"
    if not len(points):
        raise EmobiasError(f"{sheet.name}, column '{name}' holds no rating. Leave it out of --rating.")
    if question.bounds is None and len(points) == 1:
        raise EmobiasError(
            f"{sheet.name}, column '{name}': all ratings are the same, so they show no scale. Pass {declare}."
        )
    if question.bounds is None and (strays := _strays(points, seen["count"].to_numpy())):
        rest, options = np.setdiff1d(points, strays), " ".join(f"--missing '{name}={code:g}'" for code in strays)
        fault = f"{' or '.join(f'{code:g}' for code in strays)}, apart from the rest at {rest[0]:g} to {rest[-1]:g}"
        remedy = f"If that stands for no rating, pass {options}; if it is on the scale, pass {declare}."
        sheet.refuse(values.is_in(strays), name, fault, remedy)
    low, high = question.bounds or (points[0], points[-1])
    if "file" in sheet.places.columns:  # The gate would give a row's number without its file.
        sheet.refuse(~values.is_between(low, high), name, f"a rating outside {low:g} to {high:g}", "Correct them.")
    offsets = np.append(points[(points >= low) & (points <= high)], high) - low
    for step, most in MOST_POINTS.items():
        if (high - low) / step < most and np.allclose(offsets / step, np.round(offsets / step), rtol=0, atol=1e-6):
            return low, high, step
    return low, high, None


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
