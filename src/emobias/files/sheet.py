"""One table of a user's file, whatever its format, with the row numbers that the user sees."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from fnmatch import fnmatchcase
from functools import cached_property

import numpy as np
import polars as pl

from emobias.core.errors import EmobiasError
from emobias.core.settings import Settings
from emobias.corpus.faults import describe_rows
from emobias.files import names

FILE = "file name"
"""The column that tells the files of a folder apart."""


class Form(Settings):
    format: str
    encoding: str | None = None
    separator: str | None = None
    sheet: str | None = None
    header_row: int | None = None
    layout: str = "long"


@dataclass(frozen=True)
class Sheet:
    name: str
    columns: dict[str, pl.Series]
    places: pl.DataFrame
    """Each row's `row`; its `file`, in a folder; its `width`, if delimited; `of COL`, a melted cell's source; and
    `anonymous`, where the readers' ids are made up."""
    form: Form
    dropped: Counter[str] = field(default_factory=Counter)
    headers: dict[str, str] = field(default_factory=dict)
    """The file's own columns, each as it was written. A column's name is trimmed, and never blank or repeated."""
    aliases: dict[str, str] = field(default_factory=dict)
    """A second name for a column, such as the wording of a survey's question."""
    roles: dict[str, str] = field(default_factory=dict)
    """The columns whose roles the file's shape settles, by the keys of `Source`."""
    answers: Collection[str] | None = None
    """The columns that readers filled in, where the file's shape says so."""
    nameless: str | None = None
    """The only column of answers, where the file doesn't say what they are about."""
    bookkeeping: frozenset[str] = frozenset()
    """Columns that are used only when named."""
    private: Collection[str] = ()
    """Headers that may be texts, and so stay out of messages."""
    literal: Collection[str] = ()
    """Words such as NA that the user says are no blanks."""
    shaped: bool = False
    """It was saved after it had been reshaped."""

    def __getitem__(self, column: str) -> pl.Series:
        return self.columns[column]

    def __len__(self) -> int:
        return len(self.places)

    @property
    def rows(self) -> pl.Series:
        return self.places["row"]

    def take(self, at: pl.Series | np.ndarray) -> "Sheet":
        columns = {name: cells.gather(at) for name, cells in self.columns.items()}
        return replace(self, columns=columns, places=self.places[at])

    def without(self, unwanted: pl.Series, reason: str | None = None) -> "Sheet":
        if not (count := int(unwanted.sum())):
            return self
        kept = self.take((~unwanted.fill_null(False)).arg_true())
        return replace(kept, dropped=self.dropped + Counter({reason: count} if reason else {}))

    def with_columns(self, new: Mapping[str, pl.Series], instead_of: Collection[str] = ()) -> "Sheet":
        return replace(self, columns={name: self[name] for name in self.columns if name not in instead_of} | dict(new))

    def unused_name(self, wanted: str) -> str:
        return self.unused_name(f"{wanted}'") if self.find(wanted) else wanted

    def find(self, wanted: str | None) -> str | None:
        """The column that a name means: its exact spelling first, then any case and spacing, then an alias."""
        exact, *lenient = self._spellings
        for found in (exact.get(wanted.strip()), *(one.get(names.fold(wanted)) for one in lenient)) if wanted else ():
            if found and len(found) > 1:
                raise EmobiasError(f"{self.name}: {len(found)} columns are called '{wanted}'. Rename all but one.")
            if found:
                return found[0]
        return None

    @cached_property
    def _spellings(self) -> list[dict[str, list[str]]]:
        spellings: list[dict[str, list[str]]] = [{}, {}, {}]
        for name in self.columns:
            spelt = self.headers.get(name, name).strip(), names.fold(name), names.fold(self.aliases.get(name, name))
            for columns, key in zip(spellings, spelt, strict=True):
                columns.setdefault(key, []).append(name)
        return spellings

    def require(self, wanted: str, option: str) -> str:
        if found := self.find(wanted):
            return found
        guess = "".join(f" Did you mean {self.show(near)}?" for near in get_close_matches(wanted, self.columns, n=1))
        raise EmobiasError(
            f"{self.name} has no column '{wanted}' ({option}).{guess} Its columns are {self.listing(self.columns)}."
        )

    def matching(self, patterns: Iterable[str], option: str) -> list[str]:
        found = []
        for pattern in patterns:
            alike = [name for name in self.columns if "*" in pattern and fnmatchcase(name.lower(), pattern.lower())]
            found += alike or [self.require(pattern, option)]
        return list(dict.fromkeys(found))

    def called(self, known: Collection[str]) -> list[str]:
        """The columns that go by one of some well-known names."""
        spellings = {name: self.aliases.get(name, self.headers.get(name, name)) for name in self.open_columns()}
        return [name for name, spelt in spellings.items() if names.fold(name) in known or names.fold(spelt) in known]

    def open_columns(self) -> list[str]:
        return [name for name in self.columns if name not in self.bookkeeping]

    def show(self, column: str) -> str:
        # A header can itself be a text, in a survey or in a file that has no header.
        wordy = (len(column) > 30 or len(column.split()) > 4 or column[-1:] in ".!?") and names.is_prose(column)
        return (
            f"no. {self._numbers[column]}"
            if column in self.headers and (wordy or column in self.private)
            else f"'{column}'"
        )

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {name: number for number, name in enumerate(self.headers, 1)}

    def listing(self, columns: Iterable[str], most: int = 30) -> str:
        columns = list(columns)
        more = f" and {len(columns) - most:,} more" if len(columns) > most else ""
        return ", ".join(map(self.show, columns[:most])) + more if columns else "none"

    def refuse(self, faulty: pl.Series | np.ndarray, column: str | None, fault: str, remedy: str) -> None:
        """Raise if any row is faulty. Of several files or melted columns, the message is about the first."""
        if faulty.any():
            places = self.places.filter(pl.Series(faulty))
            first = {key: places[key][0] for key in ("file", f"of {column}") if key in places.columns}
            place = "/".join(filter(None, [self.name, first.get("file")]))
            place += f", column {first.get(f'of {column}') or self.show(column)}" if column else ""
            rows = places.filter(True, *(pl.col(key).eq_missing(one) for key, one in first.items()))["row"]
            raise EmobiasError(f"{place}: {describe_rows(rows, fault)}. {remedy}")

    def require_whole_rows(self, used: Iterable[str | None]) -> None:
        if "width" in self.places.columns:
            needed = max((self._numbers.get(name or "", 0) for name in used), default=0)
            remedy = "Look for a line break in an unquoted text, a note below the table, or a wrong --separator."
            self.refuse(self.places["width"] < needed, None, "fewer cells than the header", remedy)


def numbered(count: int, first: int = 1) -> pl.DataFrame:
    return pl.DataFrame({"row": np.arange(first, first + count, dtype=np.int32)})
