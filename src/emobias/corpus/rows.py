"""Rows that a saved model is asked about."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import compress

import numpy as np

from emobias.core.errors import EmobiasError
from emobias.core.grouping import first_of_identical
from emobias.core.progress import note


@dataclass(frozen=True)
class Rows:
    texts: list[str]
    readers: list[str | None]
    """None is the one unnamed reader of a file that has no reader column."""
    values: np.ndarray
    """Rows × the schema's dimensions, on the file's scales, with NaN where there is no rating."""

    def where(self, kept: np.ndarray) -> "Rows":
        return Rows(list(compress(self.texts, kept)), list(compress(self.readers, kept)), self.values[kept])

    def refuse_pooled_readers(self, reader_column: str | None) -> None:
        """Where no reader is named, all ratings are one reader's. A text that is rated in two ways says otherwise."""
        if any(self.readers):
            return
        rated = self.where(~np.isnan(self.values).all(axis=1))
        if (abs(rated.values - rated.values[first_of_identical(rated.texts)]) > 0).any():
            raise EmobiasError(
                "The history rates a text in two ways, but names no reader. "
                f"Say whose ratings they are in a column '{reader_column or 'reader'}', or remove the repeats."
            )


def check_readers_meet(asked: Iterable[str | None], told: Iterable[str | None]) -> None:
    """A new reader has no history, and that is no fault. But one who is only spelt otherwise would lose theirs."""
    named, known = (set(filter(None, readers)) for readers in (asked, told))
    if {name.casefold() for name in named - known} & {name.casefold() for name in known - named}:
        raise EmobiasError("A reader's id has other capitals in the history. Write it alike in both places.")
    if named and known and named.isdisjoint(known):
        note("The history has none of these readers, so they count as new.")
