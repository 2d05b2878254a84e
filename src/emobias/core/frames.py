"""Results as a dataclass of tidy tables."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, fields, replace
from typing import Any, Self

import polars as pl

from emobias.core.estimates import Estimate, Resampled, Unmeasured
from emobias.core.saved import Saved

ESTIMATE_COLUMNS = pl.Schema({"value": pl.Float64, "low": pl.Float64, "high": pl.Float64, "reason": pl.String})


@dataclass(frozen=True, eq=False, repr=False)
class Tables(Saved):
    @classmethod
    def stacked(cls, parts: Mapping[str, Self], column: str) -> Self:
        """One set of tables, with each part's name in `column`."""
        return cls(
            **{
                field.name: stacked(
                    getattr(part, field.name).select(pl.lit(name).alias(column), pl.all())
                    for name, part in parts.items()
                    if getattr(part, field.name).width
                )
                for field in fields(cls)
            }
        )

    def part(self, column: str, name: str) -> Self:
        """The reverse of `stacked`."""
        tables = {key: table for key, table in vars(self).items() if isinstance(table, pl.DataFrame) and table.width}
        return replace(
            self, **{key: table.filter(pl.col(column) == name).drop(column) for key, table in tables.items()}
        )


def stacked(tables: Iterable[pl.DataFrame]) -> pl.DataFrame:
    return pl.concat([pl.DataFrame(), *tables], how="diagonal_relaxed")


def from_rows(rows: Iterable[Mapping[str, Any]]) -> pl.DataFrame:
    table = pl.DataFrame(list(rows), infer_schema_length=None)
    return table.cast({name: kind for name, kind in ESTIMATE_COLUMNS.items() if name in table.columns})


def estimated(figure: Resampled | Estimate | Unmeasured) -> dict[str, Any]:
    """ESTIMATE_COLUMNS. A row has an interval or a reason."""
    found = figure.estimate() if isinstance(figure, Resampled) else figure
    if isinstance(found, Estimate):
        return asdict(found) | {"reason": None}
    return {"value": found.computed, "low": None, "high": None, "reason": found.reason}


def rounded(value: float | None, decimals: int = 4) -> float | None:
    return None if value is None else round(value, decimals)


def measured(table: pl.DataFrame) -> pl.DataFrame:
    """The rows that have an interval."""
    return where(table, reason=None)


def where(table: pl.DataFrame, **wanted: Any) -> pl.DataFrame:
    """None matches null, and a table without columns has no rows to match."""
    return (
        table.filter(True, *(pl.col(column).eq_missing(value) for column, value in wanted.items()))
        if table.width
        else table
    )


def estimate_in(table: pl.DataFrame, **wanted: Any) -> Estimate | Unmeasured:
    """Exactly one row must match."""
    ((value, low, high, reason),) = where(table, **wanted).select(ESTIMATE_COLUMNS.names()).rows()
    return Unmeasured(reason, value) if reason else Estimate(value, low, high)
