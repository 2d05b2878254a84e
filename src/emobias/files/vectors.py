"""The user's own text vectors, from a table or from NumPy's files."""

import io
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from emobias.core.errors import EmobiasError
from emobias.corpus.schema import Schema
from emobias.corpus.source import Source
from emobias.corpus.texts import clean_text
from emobias.files import cells, limits, names

VECTOR = "vector"
WIDEST = 16_384


@dataclass(frozen=True)
class Vectors:
    name: str
    matrix: np.ndarray
    texts: Sequence[str | None] | None
    ids: Sequence[str | None] | None

    def of(self, texts: Sequence[str], ids: Sequence[str | None]) -> np.ndarray:
        """A row for each text. Vectors that name no text or id are in the order in which the texts first appear."""
        if self.texts is None and self.ids is None:
            distinct = list(dict.fromkeys(texts))
            if len(self.matrix) not in (len(texts), len(distinct)):
                raise EmobiasError(
                    f"{self.name} has {len(self.matrix):,} vectors for {len(distinct):,} texts. Give one for each, "
                    "in the order in which they first appear, or a table that has the texts or their ids beside them."
                )
            places = {text: place for place, text in enumerate(distinct)}
            return self.matrix if len(self.matrix) == len(texts) else self.matrix[[places[text] for text in texts]]
        by_text, by_id = (
            {key: place for place, key in enumerate(keys or ()) if key} for keys in (self.texts, self.ids)
        )
        found = np.array(
            [by_text.get(text, by_id.get(key or "", -1)) for text, key in zip(texts, ids, strict=True)], int
        )
        if lacking := len({text for text, place in zip(texts, found, strict=True) if place < 0}):
            raise EmobiasError(
                f"{self.name} has no vector for {lacking:,} of {len(set(texts)):,} texts. Add them, and write each "
                f"{'text' if self.texts else 'id'} alike in both places."
            )
        return self.matrix[found]


def read_vectors(given: Path | pl.DataFrame, schema: Schema) -> Vectors:
    name, table = (given.name, _table(given)) if isinstance(given, Path) else ("The table of vectors", given)
    training, spelt = schema.training_file, {names.fold(column): column for column in table.columns}

    def column(*wanted: str | None) -> str | None:
        return next((spelt[name] for name in map(names.fold, filter(None, wanted)) if name in spelt), None)

    parts = [column(part) for part in training.text_parts]
    text = [*filter(None, parts if parts and all(parts) else [column(schema.text_column, "text", "texts")])]
    ids = column(training.text_id, training.texts_file_id, "text_id", "id", "ids")
    matrix = _matrix(name, table.drop(*text, *filter(None, [ids])))
    cleaned = ([cell and clean_text(cell) for cell in cells.as_strings(table[part])] for part in text)
    texts = [" ".join(filter(None, own)) for own in zip(*cleaned, strict=True)] if text else None
    return Vectors(name, matrix, texts, cells.ids(cells.as_strings(table[ids])).to_list() if ids else None)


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
        return pl.DataFrame({VECTOR: arrays} if isinstance(arrays, np.ndarray) else dict(arrays))
    except (ValueError, EOFError, zipfile.BadZipFile, pl.exceptions.PolarsError):
        raise EmobiasError(
            f"{path.name} is damaged, or holds pickled objects or arrays of different lengths. Save it again, as "
            "np.savez(file, text=list(texts), vector=vectors) does."
        ) from None


def _matrix(name: str, table: pl.DataFrame) -> np.ndarray:
    """From one column of lists, or else from all the columns of numbers."""
    first = {one.name: str(one.drop_nulls().head(1).to_list()[0]) for one in table if one.count()}
    lists = [column for column, cell in first.items() if cell.startswith("[")]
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
            # pandas writes its index under a blank header.
            named = [one for one in first if one.strip() and not one.lower().startswith(("unnamed", "__index"))]
            numeric = [one for one in named if cells.code_number(first[one]) is not None]
            matrix = table.select(pl.col(one).cast(pl.Float32) for one in numeric).to_numpy()
    except (ValueError, pl.exceptions.PolarsError):
        raise EmobiasError(f"{name}: every vector must be as long as the others, and hold only numbers.") from None
    if len(lists) > 1 or not matrix.size:
        raise EmobiasError(f"{name} needs one column of lists of numbers, or a column for each number of a vector.")
    limits.refuse_above(WIDEST, matrix.shape[1], "numbers in a vector", name, "Check that a row is one text.")
    if faulty := int((~np.isfinite(matrix)).any(axis=1).sum()):
        raise EmobiasError(f"{name}: {faulty:,} vectors have a number that is missing or isn't finite.")
    return np.ascontiguousarray(matrix)
