"""How a message names the rows that are at fault."""

import polars as pl

SHOWN = 5


def describe_rows(rows: pl.Series, fault: str) -> str:
    """`fault` completes "3 rows with …"."""
    rows = rows.drop_nulls().unique().sort()
    first = ", ".join(map(str, rows.head(SHOWN))) + (", …" if len(rows) > SHOWN else "")
    noun = "row" if len(rows) == 1 else "rows"
    return f"{len(rows):,} {noun} with {fault} ({noun} {first})"
