"""A rule is a column of numbers that must lie in a range. No text or id goes in, so no result can quote one."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from emobias.core.errors import EmobiasError
from emobias.corpus.faults import describe_rows

REBUILD = "Run `dvc repro --force`."


class GateError(EmobiasError):
    """The data is wrong, so trying again won't help."""


@dataclass(frozen=True)
class Rule:
    file: str
    column: str
    values: pl.Series
    low: float
    high: float
    fault: str
    """What a row that breaks the rule has."""
    remedy: str
    rows: pl.Series | None

    @property
    def numbers(self) -> pl.Series:
        return self.values.cast(pl.Float64).fill_nan(None)

    def complaint(self, broken: list[int]) -> str:
        """`broken` holds positions in `values`."""
        rows = pl.Series(broken) + 1 if self.rows is None else self.rows.gather(broken)
        return f"{self.file}, column '{self.column}': {describe_rows(rows, self.fault)}. {self.remedy}"


@dataclass(frozen=True)
class Place:
    """What some rules are about."""

    file: str
    rows: pl.Series | None = None
    """The numbers that the user sees; by default, positions from 1."""

    def within(self, column: str, values: Any, bounds: tuple[float, float], fault: str, remedy: str = REBUILD) -> Rule:
        return Rule(self.file, column, pl.Series(values), *bounds, fault, remedy, self.rows)

    def holds(self, column: str, truths: Any, fault: str, remedy: str = REBUILD) -> Rule:
        return self.within(column, truths, (1, 1), fault, remedy)


def stop_on(complaints: Sequence[str]) -> None:
    if complaints:
        raise GateError("\n".join(complaints))


def check_quickly(rules: Iterable[Rule]) -> None:
    """The gate's verdict without the seconds that Great Expectations takes to import."""
    broken = ((rule, (~rule.numbers.is_between(rule.low, rule.high)).fill_null(True)) for rule in rules)
    stop_on([rule.complaint(rows.arg_true().to_list()) for rule, rows in broken if rows.any()])


def finite_rules(arrays: Mapping[str, np.ndarray]) -> Iterator[Rule]:
    for name, array in arrays.items():
        finite = np.isfinite(np.atleast_1d(array)).all(axis=tuple(range(1, array.ndim)))
        yield Place(name).holds("all", finite, "a value that isn't finite")
