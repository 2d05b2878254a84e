"""One table of a user's file, whatever its format, with the row numbers that the user sees."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from fnmatch import fnmatchcase

import numpy as np
import polars as pl

from emobias.core.errors import EmobiasError
from emobias.core.settings import Settings
from emobias.corpus.faults import describe_rows
from emobias.files import names


class Form(Settings):
    format: str
    encoding: str | None = None
    separator: str | None = None
    sheet: str | None = None
    header_row: int | None = None


@dataclass(frozen=True)
class Sheet:
    name: str
    columns: dict[str, pl.Series]
    rows: pl.Series
    form: Form
    dropped: dict[str, int] = field(default_factory=dict)
    headers: dict[str, str] = field(default_factory=dict)
    """Each column's header exactly as it was written. A column's name is trimmed, and is never blank or repeated."""
    widths: pl.Series | None = None
    """How many cells each row of a delimited file has."""
    aliases: dict[str, str] = field(default_factory=dict)
    """An export's second name for a column, such as the wording of a survey's question."""
    answers: frozenset[str] | None = None
    """In an export, the columns that readers filled in."""
    bookkeeping: frozenset[str] = frozenset()
    """An export's own columns, which are used only when named."""
    reader: str | None = None
    """An export's reader column."""
    private: Collection[str] = ()
    """Headers that are known to be texts, and so stay out of messages."""
    literal: Collection[str] = ()
    """Words such as NA that the user says are no blanks."""

    def __getitem__(self, column: str) -> pl.Series:
        return self.columns[column]

    def __len__(self) -> int:
        return len(self.rows)

    def without(self, unwanted: pl.Series, reason: str) -> "Sheet":
        count = int(unwanted.sum())
        if not count:
            return self
        keep = ~unwanted.fill_null(False)
        return replace(
            self,
            columns={name: cells.filter(keep) for name, cells in self.columns.items()},
            rows=self.rows.filter(keep),
            widths=None if self.widths is None else self.widths.filter(keep),
            dropped={**self.dropped, reason: self.dropped.get(reason, 0) + count},
        )

    def find(self, wanted: str) -> str | None:
        """The column that a name means: its exact spelling first, then any case and spacing, then an alias."""
        wanted = wanted.strip()
        for spellings, fold in (
            ({name: self.headers.get(name, name).strip() for name in self.columns}, str),
            ({name: name for name in self.columns}, names.fold),
            (self.aliases, names.fold),
        ):
            found = [name for name, spelt in spellings.items() if fold(spelt) == fold(wanted) and name in self.columns]
            if len(found) > 1:
                raise EmobiasError(f"{self.name}: {len(found)} columns are called '{wanted}'. Rename all but one.")
            if found:
                return found[0]
        return None

    def require(self, wanted: str, option: str) -> str:
        found = self.find(wanted)
        if found is not None:
            return found
        nearest = get_close_matches(wanted, self.columns, n=1)
        guess = f" Did you mean {self.show(nearest[0])}?" if nearest else ""
        raise EmobiasError(
            f"{self.name} has no column '{wanted}' ({option}).{guess} Its columns are {self.listing(self.columns)}."
        )

    def matching(self, pattern: str, option: str) -> list[str]:
        found = [name for name in self.columns if "*" in pattern and fnmatchcase(name.lower(), pattern.strip().lower())]
        return found or [self.require(pattern, option)]

    def called(self, known: Collection[str]) -> list[str]:
        """The columns that go by one of some well-known names."""
        spellings = {name: self.aliases.get(name, self.headers.get(name, name)) for name in self.open_columns()}
        return [name for name, spelt in spellings.items() if names.fold(name) in known or names.fold(spelt) in known]

    def open_columns(self) -> list[str]:
        return [name for name in self.columns if name not in self.bookkeeping]

    def show(self, column: str) -> str:
        # A header can itself be a text, in a survey or in a file that has no header.
        wordy = len(column) > 30 or len(column.split()) > 4 or column[-1:] in ".!?"
        if column in self.private or (wordy and names.is_prose(column)):
            return f"no. {list(self.headers or self.columns).index(column) + 1}"
        return f"'{column}'"

    def listing(self, columns: Iterable[str], most: int = 30) -> str:
        columns = list(columns)
        more = f" and {len(columns) - most:,} more" if len(columns) > most else ""
        return ", ".join(map(self.show, columns[:most])) + more if columns else "none"

    def refuse(self, faulty: pl.Series | np.ndarray, column: str | None, fault: str, remedy: str) -> None:
        """Raise if any row is faulty."""
        if faulty.any():
            place = self.name if column is None else f"{self.name}, column {self.show(column)}"
            raise EmobiasError(f"{place}: {describe_rows(self.rows.filter(pl.Series(faulty)), fault)}. {remedy}")

    def require_whole_rows(self, used: Collection[str]) -> None:
        if self.widths is not None:
            needed = max((place for place, name in enumerate(self.headers, 1) if name in used), default=0)
            remedy = "Look for a line break in an unquoted text, a note below the table, or a wrong --separator."
            self.refuse(self.widths < needed, None, "fewer cells than the header", remedy)
