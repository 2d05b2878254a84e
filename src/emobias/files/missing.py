"""Which of the user's codes for no rating hold on which dimension."""

import math
from collections.abc import Sequence
from dataclasses import replace

from emobias.core.errors import EmobiasError
from emobias.corpus.faults import describe_rows
from emobias.files import cells, names
from emobias.files.scales import SLIDER_TOP, Rated
from emobias.files.sheet import Sheet


def without_codes(sheet: Sheet, rated: Sequence[Rated], missing: Sequence[str]) -> list[Rated]:
    """Each dimension with the codes that hold on it, and with no rating in their place."""
    if not (missing and rated):
        return list(rated)
    given = [_parse(sheet, code, rated) for code in missing]
    numbers = cells.RatingParser({}, [code for _, code in given]).codes
    scales = {item.name: _scale(item, numbers) for item in rated}
    settled = []
    for item in rated:
        own = [code for name, code in given if name == item.name]
        shared = [code for name, code in given if not name and code not in own and _holds(sheet, code, item, scales)]
        gone = item.values.is_in(cells.RatingParser({}, shared + own).codes)
        settled.append(replace(item, values=item.values.set(gone, None), missing=(*shared, *own)))
    return settled


def _parse(sheet: Sheet, given: str, rated: Sequence[Rated]) -> tuple[str | None, str]:
    """The dimension, if one is named, and the code. A worded code may itself hold an equals sign."""
    wanted, equals, code = given.rpartition("=")
    if not equals or cells.code_number(code) is None:
        return None, given
    for item in rated:
        if names.fold(item.name) == names.fold(wanted) or item.name == sheet.find(wanted):
            return item.name, code
    listed = ", ".join(f"'{item.name}'" for item in rated)
    raise EmobiasError(f"--missing {given}: there is no dimension '{wanted}'. The dimensions are {listed}.")


def _scale(item: Rated, codes: list[float]) -> tuple[float, float]:
    if item.bounds:
        return item.bounds
    seen = item.values.filter(~item.values.is_in(codes)).fill_nan(None).drop_nulls().to_numpy()
    low, high = seen.min(initial=math.inf), seen.max(initial=-math.inf)
    # A slider's last points may all be unused.
    return low, SLIDER_TOP if SLIDER_TOP / 2 < high < SLIDER_TOP else high


def _holds(sheet: Sheet, code: str, item: Rated, scales: dict[str, tuple[float, float]]) -> bool:
    """Whether a code that names no dimension holds on this one. On a slider from 0 to 100, 99 is a rating."""
    number = cells.code_number(code)
    on = {name for name, (low, high) in scales.items() if number is not None and low <= number <= high}
    meant_for_others = len(on) < len(scales)
    if item.name not in on or not (item.bounds or meant_for_others):
        return True
    found = item.rows.filter(item.values == number)
    if len(found) and not (item.bounds and meant_for_others):
        otherwise = "leave the code out" if item.bounds else f"pass --rating '{item.name}=LOW:HIGH'"
        rows = describe_rows(found, f"{code} (--missing), which is on its scale")
        raise EmobiasError(
            f"{sheet.name}, column '{item.name}': {rows}. "
            f"If that stands for no rating here, pass --missing '{item.name}={code}'; if it is a rating, {otherwise}."
        )
    return False
