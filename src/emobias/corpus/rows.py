"""Rows that a saved model is asked about, and whose they are."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import compress

import numpy as np
import polars as pl

from emobias.core.errors import EmobiasError
from emobias.core.grouping import first_of_identical
from emobias.core.progress import warn
from emobias.corpus.ids import reader_keys, same_numbers


@dataclass(frozen=True)
class Rows:
    texts: list[str]
    readers: list[str | None]
    """None is the one unnamed reader of a file that has no reader column."""
    values: np.ndarray
    """Rows × the schema's `Columns`, on the file's scales, with NaN where there is no answer."""
    last_parts: list[str] | None = None
    """Of texts that came in several parts."""
    ids: pl.Series | None = None
    numeric_ids: bool = False
    """The ids came as numbers, which have no leading zeros."""
    anonymous: bool = False
    """The ids are made up, for a survey that has a row for each reader and doesn't name them."""
    unused: Mapping[str, pl.Series] = field(default_factory=dict)
    """The columns that the model doesn't know, where some row names no reader."""

    @property
    def rated(self) -> np.ndarray:
        return np.asarray(~np.isnan(self.values).all(axis=1))

    def where(self, kept: np.ndarray) -> "Rows":
        return replace(
            self,
            texts=list(compress(self.texts, kept)),
            readers=list(compress(self.readers, kept)),
            values=self.values[kept],
            last_parts=self.last_parts and list(compress(self.last_parts, kept)),
            ids=None if self.ids is None else self.ids.filter(kept),
            unused={name: cells.filter(kept) for name, cells in self.unused.items()},
        )

    def refuse_pooled_readers(self, reader_column: str | None) -> None:
        """Where no reader is named, all ratings are one reader's. A text that is rated in two ways says otherwise."""
        if any(self.readers):
            return
        rated = self.where(self.rated)
        if (abs(rated.values - rated.values[first_of_identical(rated.texts)]) > 0).any():
            raise EmobiasError(
                "The history rates a text in two ways, but names no reader. "
                f"Say whose ratings they are in a column '{reader_column or 'reader'}', or remove the repeats."
            )


def match_readers(rows: Rows, history: Rows) -> tuple[np.ndarray, np.ndarray]:
    """Each row's reader, numbered from 0, and the same for the history, with -1 for a reader who has no row."""
    asked, told = _name_the_reader(reader_keys(rows.readers), reader_keys(history.readers))
    named, known = (set(filter(None, readers)) for readers in (asked, told))
    if history.anonymous and asked:
        raise EmobiasError("The history has a row for each reader, but doesn't name them. Add the reader column.")
    # Where one table has both 007 and 7 as text, they are two readers. Otherwise a tool may have dropped the zeros.
    if same_numbers(named if rows.numeric_ids else named - known, known if rows.numeric_ids else known - named) or (
        history.numeric_ids and same_numbers(known, named)
    ):
        raise EmobiasError(
            "An id in the history and another in the rows are the same number, as 007 and 7 are, so it isn't clear "
            "whether they are one reader. Write a reader's id alike in both places, as text."
        )
    if named and known and named.isdisjoint(known):
        warn("The history has none of these readers, so they count as new.")
    numbers = {reader: number for number, reader in enumerate(dict.fromkeys(asked))}
    ours, theirs = (np.array([numbers.get(reader, -1) for reader in side], dtype=int) for side in (asked, told))
    return ours, theirs


def _name_the_reader(asked: list[str | None], told: list[str | None]) -> tuple[list[str | None], list[str | None]]:
    """One of the two files may leave its reader unnamed, if the other names only one."""
    if not told or not asked or any(asked) == any(told):
        return asked, told
    named, unnamed = (set(asked), "history") if any(asked) else (set(told), "rows to predict")
    if len(named) > 1:
        raise EmobiasError(
            f"There are {len(named)} readers, but none is named in the {unnamed}. Add the reader column."
        )
    return [*named] * len(asked), [*named] * len(told)
