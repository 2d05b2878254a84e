"""When two ids name one reader. Training, side files and every way to predict use this one rule."""

import re
from collections.abc import Collection, Iterable
from decimal import Decimal

BLANK_MARKS = ["NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null"]
"""Only as tools spell them, since Na and Nan are names."""
_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?")


def reader_key(reader: str) -> str:
    """An id is text, in any capitals: ANN is Ann, and 007 isn't 7. A tool's nan is never the reader Nan."""
    return f"\0{reader}" if reader in BLANK_MARKS else reader.casefold()


def reader_keys(readers: Collection[str | None]) -> list[str | None]:
    keys = {reader: reader and reader_key(reader) for reader in set(readers)}
    return [keys[reader] for reader in readers]


def same_numbers(ours: Iterable[str], theirs: Iterable[str]) -> bool:
    """Whether an id of ours, such as 7, may be another of theirs, such as 007, that a tool has read as a number."""
    spellings: dict[Decimal, set[str]] = {}
    for reader in filter(_NUMBER.fullmatch, theirs):
        spellings.setdefault(Decimal(reader), set()).add(reader)
    return any(spellings.get(Decimal(reader), set()) - {reader} for reader in filter(_NUMBER.fullmatch, ours))
