"""What cells mean as texts, ids, categories and numbers. A corpus and a request are read by the same rules."""

import ast
import json
import math
import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import chain
from typing import Any

import numpy as np
import polars as pl

from emobias.corpus.texts import clean_text
from emobias.files import limits, names
from emobias.files.sheet import Sheet

NOT_AVAILABLE = frozenset({"na", "n/a", "#n/a", "<na>", "nan", "null"})
MOST_WORDS = 11
"""On a worded scale."""
EXACT_BELOW = 2**53
"""From here on, a float stands for several whole numbers."""
NO_NUMBER = (
    "Correct them, or pass --word WORD=N for a word's rating, --missing WORD for none, or --label NAME for classes."
)
_WHOLE_WITH_POINT = re.compile(r"(-?(?:0|[1-9]\d*))[.,]0+")
_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?")
_ANCHORED = re.compile(r"([+-]?\d+)\s*[-–=:(]\s*[^\W\d]\D*")
"""A scale's point with its wording, such as "5 - Very much"."""
JSON = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda name: name.replace("NaN", ""))
"""Numbers stay as they were written, as in a delimited file, so that a long id loses no digit."""
_as_json = json.JSONEncoder(ensure_ascii=False, default=str).encode


def written(value: Any) -> str | None:
    """A typed value as a delimited file would hold it."""
    if value is None or isinstance(value, str):
        return value or None
    if isinstance(value, float):
        if abs(value) >= EXACT_BELOW:
            return as_rounded(value)
        return None if math.isnan(value) else str(int(value) if value.is_integer() else value)
    return _as_json(value) if isinstance(value, list | dict | bool) else str(value)


def parsed(cell: str | None) -> Any:
    """The reverse of `written` for a list or an object, as JSON or Python writes it. Any other cell stays as it is."""
    if cell and cell.lstrip().startswith(("[", "{")):
        # NumPy prints no commas, and Python would read 'a' 'b' as one word.
        for parse in (JSON.decode, lambda text: ast.literal_eval(re.sub(r"'\s+'", "', '", text.strip()))):
            with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                return value if isinstance(value := parse(cell), list | dict) else cell
    return cell


def pieces(cell: str) -> list[str]:
    """What a cell would hold if it were a list."""
    if isinstance(nested := parsed(cell), str):
        return [piece.strip() for piece in re.split("[,;|#]", cell)]
    items = nested.values() if isinstance(nested, dict) else nested
    return [piece for item in items for piece in pieces(written(item) or "")]


def column_of(values: Iterable[Any]) -> pl.Series:
    return pl.Series([value or None if type(value) is str else written(value) for value in values], dtype=pl.String)


def fields_of(records: Sequence[Mapping[str, Any]], name: str) -> dict[str, pl.Series]:
    limits.refuse_many_columns(name, len(keys := dict.fromkeys(chain.from_iterable(records))))
    return {str(key): column_of([record.get(key) for record in records]) for key in keys}


def as_rounded(number: float) -> str:
    """With an exponent, so that a number which may have lost digits can't pass for an exact id."""
    return np.format_float_scientific(number, trim="-")


def as_strings(cells: pl.Series) -> pl.Series:
    if cells.dtype.is_nested() or cells.dtype in (pl.Object, pl.Duration, pl.Binary):
        return column_of(cells.to_list())
    if cells.dtype.is_float():
        numbers, strings = cells.to_numpy(), cells.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
        rounded = np.flatnonzero(abs(numbers) >= 2.0 ** (np.finfo(numbers.dtype).nmant + 1))
        return strings.scatter(rounded, list(map(as_rounded, numbers[rounded]))) if len(rounded) else strings
    return cells.cast(pl.String)


def all_as_strings(sheet: Sheet, columns: Iterable[str] | None = None) -> Sheet:
    """A frame's columns keep their types until they are needed as text, since most are ratings."""
    return sheet.with_columns({name: as_strings(sheet[name]) for name in columns or sheet.columns})


def convert(cells: pl.Series, meaning: Callable[[str], Any], kind: Any = pl.String) -> pl.Series:
    """Cells repeat, so Python sees each distinct one once."""
    distinct = cells.drop_nulls().unique()
    meanings = pl.Series([meaning(cell) for cell in distinct.to_list()], dtype=kind)
    if distinct.is_empty():
        return meanings.extend_constant(None, len(cells))
    return cells.replace_strict(distinct, meanings, default=None, return_dtype=kind)


def identifier(cell: str) -> str | None:
    """Ids are text, so 007 isn't 7. But 7.0 is: tools write that for a whole number once a column has a gap."""
    whole = _WHOLE_WITH_POINT.fullmatch(cell.strip())
    return whole[1] if whole else clean_text(cell)


def category(cell: str) -> str:
    """What two spellings of one class, word or answer have in common. Signs count: 1 isn't -1, nor Su+ Su-."""
    plain = unicodedata.normalize("NFKC", cell).casefold().replace("−", "-")
    plain = " ".join(re.sub(r"_|(?<=[^\W\d])-(?=[^\W\d])", " ", plain).split())
    return identifier(plain.rstrip(".") or plain) or cell


def usual_spellings(counts: Iterable[tuple[str, int]]) -> dict[str, str]:
    """Each category's most frequent spelling; of equals, the first in sort order."""
    totals: dict[str, int] = {}
    for cell, count in counts:
        if spelt := identifier(cell):
            totals[spelt] = totals.get(spelt, 0) + count
    usual: dict[str, str] = {}
    for spelt in sorted(totals, key=lambda spelt: (-totals[spelt], spelt)):
        usual.setdefault(category(spelt), spelt)
    return usual


def counted(cells: pl.Series) -> list[tuple[Any, ...]]:
    return cells.drop_nulls().alias("cell").value_counts().rows()


def categories(cells: pl.Series) -> pl.Series:
    usual = usual_spellings(counted(cells))
    return convert(cells, lambda cell: usual.get(category(cell)))


def ids(cells: pl.Series) -> pl.Series:
    return convert(cells, identifier)


def texts(sheet: Sheet, *columns: str) -> pl.Series:
    """The parts of a text are joined by a space."""
    for column in columns:
        refuse_long_texts(sheet, column)
    parts = pl.DataFrame({column: convert(sheet[column], clean_text) for column in columns})
    joined = pl.concat_str(pl.all(), separator=" ", ignore_nulls=True).replace("", None)
    return (parts.select(joined) if len(columns) > 1 else parts).to_series().alias("")


def most_empty(rows: int) -> float:
    """How many rows may lack their text, and be dropped. In a small file, one text is a large share."""
    return max(rows / 20, min(rows / 10, 20))


def refuse_long_texts(sheet: Sheet, column: str) -> None:
    most = limits.TEXT_CHARACTERS
    lengths = sheet[column].str.len_chars().fill_null(0).to_numpy()
    sheet.refuse(lengths > most, column, f"a text above the limit of {most:,} characters", "Shorten or remove them.")


def code_number(code: str) -> float | None:
    plain = category(code)
    return float(plain.replace(",", ".")) if _NUMBER.fullmatch(plain) else None


class RatingParser:
    """Reads cells as ratings, given a worded scale and the codes for no rating."""

    def __init__(self, words: Mapping[str, float], missing: Collection[str] = ()) -> None:
        self.words = dict(words)
        self.given = {category(word): rating for word, rating in words.items()}
        self.given |= {category(code): math.nan for code in missing if code_number(code) is None}
        # As numbers, since 99 may have been stored as one, or written as 99.0.
        self.codes = [number for number in map(code_number, missing) if number is not None]

    def number(self, cell: str) -> float | None:
        """NaN is no rating, and None a cell that can't be read."""
        plain = category(cell)
        if plain in self.given:
            return self.given[plain]
        if not cell.strip() or plain in NOT_AVAILABLE:
            return math.nan
        if anchored := _ANCHORED.fullmatch(plain):
            return float(anchored[1])
        number = float(plain.replace(",", ".")) if _NUMBER.fullmatch(plain) else math.inf
        return number if math.isfinite(number) else None

    def fits(self, cells: pl.Series) -> bool:
        """Lenient, so that a typing slip or a word without a rating is reported and doesn't hide a whole column."""
        if cells.dtype.is_numeric():
            return True
        numbers = [(self.number(cell), count) for cell, count in counted(cells) if cell.strip()]
        numbers = [(number, count) for number, count in numbers if number not in self.codes]
        readable = [count for number, count in numbers if number is not None and not math.isnan(number)]
        unreadable = [count for number, count in numbers if number is None]
        return sum(readable) > sum(unreadable) or (len(readable) > 1 and len(unreadable) <= MOST_WORDS)

    def may_be_ratings(self, cells: pl.Series) -> bool:
        """A scale in words counts, so that its words are asked for."""
        return self.fits(cells) or names.is_worded_scale(cells.head(1_000).drop_nulls().unique())

    def given_in(self, cells: pl.Series) -> pl.Series:
        numbers = convert(cells, self.number, pl.Float64).fill_nan(None)
        return ~numbers.is_in(self.codes).fill_null(True)

    def numbers(self, sheet: Sheet, column: str, remedy: str = NO_NUMBER) -> pl.Series:
        """Floats, with null or NaN for no rating. The numeric codes are still in."""
        cells = sheet[column]
        if cells.dtype.is_numeric():
            return cells.cast(pl.Float64)
        cells = as_strings(cells)
        if not self.given:
            numbers = cells.cast(pl.Float64, strict=False)
            if numbers.null_count() == cells.null_count() and math.inf not in abs(numbers.to_numpy()):
                return numbers
        numbers = convert(cells, self.number, pl.Float64)
        sheet.refuse(numbers.is_null() & cells.is_not_null(), column, "a rating that isn't a number", remedy)
        if (numbers.filter(~numbers.is_in(self.codes)).fill_nan(None).abs() >= 100).any():
            thousands = cells.str.contains(r"^\s*-?[1-9]\d{0,2},\d{3}\s*$")
            fault = "a comma that may mark decimals or thousands"
            sheet.refuse(thousands, column, fault, "Write these numbers with a decimal point, or with no mark.")
        return numbers
