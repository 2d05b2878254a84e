"""The user's own text vectors, from a table or from NumPy's files."""

import io
import re
import zipfile
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from string import digits
from typing import Any

import numpy as np
import polars as pl

from emobias.core.errors import EmobiasError
from emobias.corpus.schema import Schema
from emobias.corpus.source import Source
from emobias.corpus.texts import clean_text
from emobias.files import cells, limits, names
from emobias.files.formats.frames import as_frame

VECTOR = "vector"
WIDEST = 16_384
_LIST = re.compile(r"""\[\s*["']?(-?[\d.]|-?inf|nan|None)""")


@dataclass(frozen=True)
class Vectors:
    name: str
    matrix: np.ndarray
    keys: Sequence[Sequence[str | None]]
    """The columns that may hold the texts or their ids. Without any, the texts' order tells whose each vector is."""

    def of(self, texts: Sequence[str], ids: Sequence[str | None]) -> np.ndarray:
        """A row for each text."""
        if not self.keys:
            places = {text: place for place, text in enumerate(dict.fromkeys(texts))}
            if len(self.matrix) not in (len(texts), len(places)):
                raise EmobiasError(
                    f"{self.name} has {len(self.matrix):,} vectors for {len(places):,} texts. Give one for each, in "
                    "the order in which they first appear, or a table that has the texts or their ids beside them."
                )
            return self.matrix if len(self.matrix) == len(texts) else self.matrix[[places[text] for text in texts]]
        pairings = ((column, wanted) for wanted in (texts, ids) for column in self.keys)
        column, wanted = max(pairings, key=lambda pair: len(set(filter(None, pair[0])) & set(pair[1])))
        rows = {key: place for place, key in enumerate(column) if key}
        if lacking := len({text for text, key in zip(texts, wanted, strict=True) if key not in rows}):
            raise EmobiasError(
                f"{self.name} has no vector for {lacking:,} of {len(set(texts)):,} texts. Add them, and write each "
                "text or id alike in both places."
            )
        last = [rows.get(key or "", place) for place, key in enumerate(column)]
        if len(rows) < len(column) and not np.allclose(self.matrix, self.matrix[last], atol=self.matrix.std() / 100):
            raise EmobiasError(f"{self.name} has different vectors for one text. Keep one, and only its own numbers.")
        return self.matrix[[rows[key or ""] for key in wanted]]


def as_table(given: Any) -> pl.DataFrame:
    """Of an array or a frame. A pandas index may hold the texts, though it has no name."""
    if isinstance(given, np.ndarray):
        return pl.DataFrame({VECTOR: given})
    return as_frame(given.reset_index() if hasattr(given, "reset_index") else given)


def read_vectors(given: Path | pl.DataFrame, schema: Schema) -> Vectors:
    name, table = (given.name, _table(given)) if isinstance(given, Path) else ("The table of vectors", given)
    training, spelt = schema.training_file, {names.fold(column): column for column in table.columns}
    first = {one.name: str(one.drop_nulls().head(1).to_list()[0]) for one in table if one.count()}

    def called(*wanted: str | None) -> list[str]:
        return [spelt[name] for name in map(names.fold, filter(None, wanted)) if name in spelt]

    ids = called(training.text_id, training.texts_file_id, *names.TEXT_ID, "id", "ids")
    texts, parts = called(schema.text_column, "text"), called(*training.text_parts)
    others = {*ids, *texts, *parts, *called(schema.reader_column, *schema.questions, "index")}
    lists = [column for column in first if column not in others and _LIST.match(first[column])]
    numbers = [column for column in first if cells.code_number(first[column]) is not None]
    matrix = _matrix(name, table, lists, [column for column in numbers if column not in others])
    words = [column for column in first if column not in (*lists, *numbers)]
    keys = [cells.ids(cells.as_strings(table[column])).to_list() for column in dict.fromkeys([*texts, *ids, *words])]
    if len(parts) > 1:
        cleaned = ([cell and clean_text(cell) for cell in cells.as_strings(table[part])] for part in parts)
        keys.append([" ".join(filter(None, own)) for own in zip(*cleaned, strict=True)])
    return Vectors(name, matrix, keys)


def _table(path: Path) -> pl.DataFrame:
    from emobias.files.formats import members, opening

    if not path.is_file():
        raise EmobiasError(f"--vectors: {path} is no file.")
    limits.refuse_above(limits.FILE_BYTES, path.stat().st_size, "bytes", path.name, "Save the vectors as float32.")
    if (suffix := path.suffix.lower()) not in (".npy", ".npz", *members.PARQUET):
        return pl.DataFrame(opening.open_sheet(path, ["text", "id"], Source()).columns)
    try:
        if suffix in members.PARQUET:
            return pl.read_parquet(io.BytesIO(path.read_bytes()))
        arrays = np.load(path, allow_pickle=False)
        return pl.DataFrame(
            {VECTOR: arrays}
            if isinstance(arrays, np.ndarray)
            else {key: one for key, one in arrays.items() if one.ndim}
        )
    except (ValueError, TypeError, EOFError, zipfile.BadZipFile, pl.exceptions.PolarsError):
        raise EmobiasError(
            f"{path.name} is damaged, or holds pickled objects or arrays of different lengths. Save it again, as "
            "np.savez(file, text=list(texts), vector=vectors) does."
        ) from None


def _matrix(name: str, table: pl.DataFrame, lists: Sequence[str], numbers: Sequence[str]) -> np.ndarray:
    """From one column of lists, or else from the columns of numbers."""
    try:
        if len(lists) == 1:
            column = table[lists[0]]
            if column.dtype == pl.String:
                column = column.str.extract_all(r"[^\s,\[\]\"]+")
            if column.has_nulls():
                raise ValueError
            column = column.list.to_array(len(column[0])) if column.dtype == pl.List else column
            matrix = column.cast(pl.Array(pl.Float32, len(column[0]))).to_numpy()
        else:
            matrix = table.select(pl.col(one).cast(pl.Float32) for one in _coordinates(numbers)).to_numpy()
    except (ValueError, pl.exceptions.PolarsError):
        raise EmobiasError(f"{name}: every vector must be as long as the others, and hold only numbers.") from None
    if len(lists) > 1 or not matrix.size:
        raise EmobiasError(f"{name} needs one column of lists of numbers, or a column for each number of a vector.")
    limits.refuse_above(WIDEST, matrix.shape[1], "numbers in a vector", name, "Check that a row is one text.")
    if faulty := int((~np.isfinite(matrix)).any(axis=1).sum()):
        raise EmobiasError(f"{name}: {faulty:,} vectors have a number that is missing or isn't finite.")
    return np.ascontiguousarray(matrix)


def _coordinates(numbers: Sequence[str]) -> list[str]:
    """Where most are numbered alike, as e0, e1 and e2 are, the others are something else."""
    # pandas writes its index under a blank header.
    stems = {
        one: one.rstrip(digits) for one in numbers if one.strip() and not one.lower().startswith(("unnamed", "__index"))
    }
    usual, count = next(iter(Counter(stems.values()).most_common(1)), ("", 0))
    return [one for one in stems if stems[one] == usual or 2 * count <= len(stems)]
