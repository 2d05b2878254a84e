"""Users' texts as a spreadsheet may be given them."""

import polars as pl

# A cell that would call a function or a program. One that only starts with a mention or a dash is left as it is.
_FORMULA = r"(?s)^\s*(=|[-+@].*(\w\(|\|.*!))"


def for_spreadsheets(table: pl.DataFrame) -> pl.DataFrame:
    """With an apostrophe before each such cell and header."""

    def as_text(cells: pl.Series) -> pl.Series:
        return cells.str.replace(_FORMULA, "'$0") if cells.dtype == pl.String else cells

    return pl.DataFrame(
        [as_text(one).alias(name) for one, name in zip(table, as_text(pl.Series(table.columns)), strict=True)]
    )
