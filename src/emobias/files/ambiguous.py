"""Columns of numbers that inference would take for ratings, but that may be something else."""

from collections.abc import Sequence

import numpy as np

from emobias.core.errors import EmobiasError
from emobias.files import names
from emobias.files.scales import CODES, SLIDER_TOP, Rated
from emobias.files.sheet import Sheet

HIGHEST_CLASS_CODE = 50


def refuse_ambiguous_ratings(sheet: Sheet, rated: Sequence[Rated]) -> None:
    points = {item.name: item.values.unique().fill_nan(None).drop_nulls().sort().to_numpy() for item in rated}
    points = {column: seen for column, seen in points.items() if len(seen)}
    if coded := [column for column, seen in points.items() if _may_be_classes(sheet, column, seen)]:
        raise EmobiasError(
            f"{sheet.name}: it isn't clear whether the numbers in {sheet.listing(coded)} are ratings or codes of "
            "classes. Name each column to study with --rating COL or --label COL."
        )
    odd = [column for column, seen in points.items() if _is_large(seen) or _is_keypress(column)]
    if 0 < len(odd) < len(points):
        raise EmobiasError(
            f"{sheet.name}: it isn't clear whether the numbers in {sheet.listing(odd)} are ratings, since they are "
            "unlike the other columns. Leave them out with --ignore COL, or name each rating with --rating COL."
        )


def _may_be_classes(sheet: Sheet, column: str, seen: np.ndarray) -> bool:
    words = set(names.words(sheet.aliases.get(column, column))) - {"code", "num"}
    called = column in sheet.called(names.LABEL) or (len(words) == 1 and words <= names.LABEL)
    # Beyond negative, neutral and positive, a sentiment is a scale.
    ordered = words == {"sentiment"} and len(seen) > 3
    return called and not ordered and bool(np.all(seen % 1 == 0) and seen[-1] <= HIGHEST_CLASS_CODE)


def _is_large(seen: np.ndarray) -> bool:
    """A few large values are more likely slips, which the scale reports with their rows."""
    large = np.setdiff1d(seen[np.abs(seen) > SLIDER_TOP], list(CODES))
    return len(large) > max(3, len(seen) / 10)


def _is_keypress(column: str) -> bool:
    """PsychoPy logs which key was pressed, and whether it was the correct one."""
    return names.words(column)[-1:] in (["keys"], ["corr"])
