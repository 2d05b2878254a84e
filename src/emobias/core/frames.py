"""Results as a dataclass of tidy tables, which is written as one Parquet file for each."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Any, Self

import numpy as np
import polars as pl

from emobias.core.estimates import Estimate


@dataclass(frozen=True)
class Tables:
    def write(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        for field in fields(self):
            getattr(self, field.name).write_parquet(folder / f"{field.name}.parquet")

    @classmethod
    def read(cls, folder: Path) -> Self:
        return cls(*(pl.read_parquet(folder / f"{field.name}.parquet") for field in fields(cls)))

    @classmethod
    def joined(cls, parts: Mapping[str, Self], column: str) -> Self:
        """One set of tables, with each part's name in `column`."""
        return cls(
            *(
                stacked(
                    getattr(part, field.name).select(pl.lit(name).alias(column), pl.all())
                    for name, part in parts.items()
                    if getattr(part, field.name).width
                )
                for field in fields(cls)
            )
        )

    def part(self, column: str, name: str) -> Self:
        """The reverse of `joined`."""
        return type(self)(
            *(
                table.filter(pl.col(column) == name).drop(column) if table.width else table
                for table in vars(self).values()
            )
        )


def stacked(tables: Iterable[pl.DataFrame]) -> pl.DataFrame:
    return pl.concat([pl.DataFrame(), *tables], how="diagonal_relaxed")


def from_rows(rows: Iterable[Mapping[str, Any]]) -> pl.DataFrame:
    return pl.DataFrame(list(rows), infer_schema_length=None)


def estimated(draws: np.ndarray) -> dict[str, float]:
    """The columns value, low and high."""
    return asdict(Estimate.of(draws))


def where(table: pl.DataFrame, **wanted: Any) -> pl.DataFrame:
    """None matches null, and a table without columns has no rows to match."""
    return (
        table.filter(True, *(pl.col(column).eq_missing(value) for column, value in wanted.items()))
        if table.width
        else table
    )


def estimate_in(table: pl.DataFrame, **wanted: Any) -> Estimate:
    """Undefined where no row matches."""
    rows = where(table, **wanted)
    return Estimate(*rows.select("value", "low", "high").row(0)) if len(rows) else Estimate(np.nan, np.nan, np.nan)
