"""Rows for a saved model, from a file or a frame, read by the rules that read its training file."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

import numpy as np
import polars as pl

from emobias.core.errors import EmobiasError
from emobias.corpus.rows import Rows
from emobias.corpus.schema import Schema
from emobias.corpus.source import Source
from emobias.corpus.texts import clean_text
from emobias.files import cells, misnamed, names, trained
from emobias.files.reader_ids import ROUNDED_REMEDY, is_rounded, read_readers, refuse_rounded
from emobias.files.request_ratings import read_wide, row_ratings
from emobias.files.request_texts import TextsFile, row_texts
from emobias.files.sheet import Form, Sheet

Role = Literal["rows", "history", "both"]
"""With "both", the rows that have a rating are history."""
_FRAME = Form(format="frame")


@dataclass(frozen=True)
class Request:
    table: pl.DataFrame
    """The user's own cells and headers, without a file's blank rows."""
    rows: Rows
    rating_columns: list[str]


def read_request(
    table: Path | pl.DataFrame, schema: Schema, role: Role = "rows", options: Source | None = None
) -> Request:
    """Of `options`, the dialect and the texts file count. Messages count a frame's rows from 1."""
    options, training = options or Source(), schema.training_file
    if isinstance(table, Path):
        sheet = trained.open_as_trained(table, _known_columns(schema), training, options)
        folder, table = table.parent, _as_written(sheet)
    else:
        folder, sheet = None, replace(_as_sheet(table, role), literal=training.literal)
    sheet = misnamed.merge_spellings(sheet, _known_columns(schema))
    texts = TextsFile(schema, options, folder)
    if role == "history" and (survey := read_wide(sheet, schema, texts)):
        return Request(table, survey, [])
    rows, rated = _read_rows(sheet, schema, role, texts)
    folded = set(map(names.fold, rated))
    return Request(table, rows, [column for column in table.columns if names.fold(column) in folded])


def one_reader(reader: object) -> Rows:
    """An id that was given apart from any table, read as a cell is."""
    written = cells.as_strings(pl.Series([reader]))[0] or ""
    if is_rounded(written):
        raise EmobiasError(f"The reader's id is a long number that may have lost its last digits. {ROUNDED_REMEDY}")
    return Rows([""], [cells.identifier(written)], np.empty((1, 0)), numeric_ids=not isinstance(reader, str))


def _known_columns(schema: Schema) -> list[str]:
    training = schema.training_file
    named = schema.text_column, schema.reader_column, training.text_id, training.dimension, training.value
    return list(dict.fromkeys(filter(None, [*named, *schema.questions])))


def _as_written(sheet: Sheet) -> pl.DataFrame:
    headers = [sheet.headers[name] for name in sheet.columns]
    # A frame can't hold two columns of one name.
    headers = headers if len(set(headers)) == len(headers) else list(sheet.columns)
    return pl.DataFrame(dict(zip(headers, sheet.columns.values(), strict=True)))


def _as_sheet(table: pl.DataFrame, role: Role) -> Sheet:
    name = "the history" if role == "history" else "the request"
    columns = {column.name: column.alias("") for column in table.get_columns()}
    sheet = Sheet(name, columns, pl.Series(np.arange(1, len(table) + 1)), _FRAME, headers={key: key for key in columns})
    if role == "history" and (sheet.find("ResponseId") or sheet.find("AssignmentStatus")):
        from emobias.files.formats import as_export

        return as_export(cells.all_as_strings(sheet))
    return sheet


def _read_rows(sheet: Sheet, schema: Schema, role: Role, texts_file: TextsFile) -> tuple[Rows, list[str]]:
    """Of a table whose rows each have one text. Also gives the columns that held ratings."""
    dimensions = [dimension.name for dimension in schema.dimensions]
    values, rating_columns = np.full((len(sheet), len(dimensions)), np.nan), list[str]()
    if dimensions and role != "rows":
        values, rating_columns = row_ratings(sheet, schema, only_known=role == "both")
    rated = np.asarray(~np.isnan(values).all(axis=1))
    # As in training, a row of a history that has no rating is passed over, whatever else it lacks.
    kept = rated if role == "history" and rating_columns else np.ones(len(sheet), dtype=bool)
    text, written = row_texts(sheet, schema, texts_file, pl.Series(kept))
    texts = _listed(written, clean_text)
    sheet.refuse(kept & _is_none(texts), text, "an empty text", "Fill them in or remove them.")

    reader = _reader_column(sheet, schema, role)
    known = {text, reader, *rating_columns, *map(sheet.find, _known_columns(schema))}
    others = [column for column in sheet.open_columns() if column not in known]
    if dimensions:
        unknown = [column for column in others if not trained.was_unused(column, schema.training_file)]
        misnamed.refuse_misspelt(sheet, [schema.reader_column or "reader", *dimensions * (role != "rows")], unknown)
        if role == "both":
            misnamed.refuse_unknown_ratings(sheet, schema, unknown, ~rated)
    if role == "history" and not rating_columns:
        listed = ", ".join(f"'{name}'" for name in dimensions)
        raise EmobiasError(
            f"{sheet.name} is a history, but has no rating column. Give it a column for at least one of {listed}."
        )
    sheet.require_whole_rows([text, reader or ""])

    readers = _readers(cells.all_as_strings(sheet, [reader]), reader, texts, rated) if reader else [None] * len(sheet)
    rows = Rows(
        texts=[one or "" for one in texts],
        readers=list(readers),
        values=values,
        numeric_ids=reader is not None and sheet[reader].dtype.is_numeric(),
        unused={column: sheet[column] for column in others} if None in readers else {},
    )
    return rows if kept.all() else rows.where(kept), rating_columns


def _reader_column(sheet: Sheet, schema: Schema, role: Role) -> str | None:
    if not schema.dimensions:
        return None
    found = sheet.find(schema.reader_column) if schema.reader_column else None
    if found is None and (likely := sheet.called(names.READER)):
        if not schema.reader_column:
            return likely[0]
        if role == "history" and sheet[likely[0]].n_unique() > 1:
            raise misnamed.other_reader_column(sheet.name, likely[0], schema.reader_column)
    return found


def _readers(sheet: Sheet, column: str, texts: list[str | None], rated: np.ndarray) -> list[str | None]:
    refuse_rounded(sheet, column)
    readers = _listed(sheet[column], cells.identifier)
    if rated.any() and any(readers):
        history = sheet.without(pl.Series(~rated), "no rating")
        blank = read_readers(history, column, pl.Series(texts, dtype=pl.String).filter(rated)).is_null().to_numpy()
        # Otherwise strangers' ratings would pool into one history. A lone NA pools nobody, and may be someone's id.
        history.refuse(_is_none(readers)[rated] if blank.all() else blank, column, *misnamed.NO_READER)
    return readers


def _listed(column: pl.Series, meaning: Callable[[str], str | None]) -> list[str | None]:
    # The result is a list anyway, and on a small request each polars call costs more than all of this.
    written = column.to_list()
    meanings = {cell: None if cell is None else meaning(cell) for cell in set(written)}
    return [meanings[cell] for cell in written]


def _is_none(items: list[str | None]) -> np.ndarray:
    return np.array([item is None for item in items], dtype=bool)
