"""Rows for a saved model, from a file or a frame, read by the steps that read its training file."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
import polars as pl

from emobias.core.errors import EmobiasError
from emobias.corpus.columns import Columns
from emobias.corpus.ids import BLANK_MARKS, reader_keys
from emobias.corpus.rows import Rows
from emobias.corpus.schema import Dimension, Schema
from emobias.corpus.source import Source
from emobias.corpus.texts import clean_text
from emobias.files import blanks, cells, labels, misnamed, names, trained, votes
from emobias.files.questions import holding_names, unstack, value_columns
from emobias.files.reader_ids import ROUNDED_REMEDY, is_rounded, read_readers, refuse_rounded
from emobias.files.roles import Roles
from emobias.files.sheet import Form, Sheet, numbered
from emobias.files.trained import Trained

Role = Literal["rows", "history", "both"]
"""With "both", the rows that have an answer are history."""
NO_ANSWER = "row without an answer or a text"
_FRAME = Form(format="frame")


@dataclass(frozen=True)
class Request:
    table: pl.DataFrame
    """The user's own cells and headers, without a file's blank rows; in long form, if they weren't."""
    rows: Rows
    answer_columns: list[str]
    name: str
    dropped: dict[str, int]
    """Rows left out, by reason."""


def read_request(
    table: Path | pl.DataFrame, schema: Schema, role: Role = "rows", options: Source | None = None
) -> Request:
    """Of `options`, the dialect, `skip` and the texts file count. Messages count a frame's rows from 1."""
    model = Trained(schema, options or Source(), table.parent if isinstance(table, Path) else None)
    if isinstance(table, Path):
        sheet = model.reshaped(model.open(table, model.columns), role == "history")
    else:
        columns = {column.name: column.alias("") for column in table.get_columns()}
        name, headers = "the history" if role == "history" else "the request", dict(zip(columns, columns, strict=True))
        sheet = given = Sheet(
            name, columns, numbered(len(table)), _FRAME, headers=headers, literal=schema.training_file.literal
        )
        # A plain frame keeps its types, since turning them to text would cost more than predicting.
        if role != "both" and not model.is_plain(sheet):
            sheet = model.reshaped(cells.all_as_strings(sheet), role == "history")
    if isinstance(table, Path) or len(sheet) != len(given) or sheet.form.layout != "long":
        written = [sheet.headers.get(name, name) for name in sheet.columns]
        # A frame can't hold two columns of one name.
        shown = written if len(set(written)) == len(written) else sheet.columns
        table = pl.DataFrame(dict(zip(shown, sheet.columns.values(), strict=True)))
    rows, used = _read_rows(misnamed.merge_spellings(sheet, model.columns), model, role)
    answered, left_out = set(map(names.fold, used)), Counter({NO_ANSWER: len(sheet) - len(rows.texts)})
    answer_columns = [column for column in table.columns if names.fold(column) in answered]
    return Request(table, rows, answer_columns, sheet.name, dict(sheet.dropped + left_out))


def one_reader(reader: object) -> Rows:
    """An id that was given apart from any table, read as a cell is."""
    written = cells.as_strings(pl.Series([reader]))[0] or ""
    if is_rounded(written):
        raise EmobiasError(f"The reader's id is a long number that may have lost its last digits. {ROUNDED_REMEDY}")
    return Rows([""], [cells.identifier(written)], np.empty((1, 0)), numeric_ids=not isinstance(reader, str))


def _read_rows(sheet: Sheet, model: Trained, role: Role) -> tuple[Rows, list[str]]:
    """Also gives the columns that held answers."""
    schema, questions = model.schema, model.schema.of_readers
    values, answer_columns = np.full((len(sheet), len(Columns.of(schema))), np.nan), list[str]()
    if questions and role != "rows":
        answer_columns = _read_answers(sheet, schema, values, only_known=role == "both")
    rated = np.asarray(~np.isnan(values).all(axis=1))
    # As in training, a row of a history that has no answer is passed over, whatever else it lacks.
    kept = rated if role == "history" and answer_columns else np.ones(len(sheet), dtype=bool)
    text, written, last_parts = model.texts_of(sheet, pl.Series(kept))
    empty = kept & _is_none(texts := _listed(written, clean_text))
    if role != "history" or empty.sum() > cells.most_empty(len(sheet)):
        sheet.refuse(empty, text, "an empty text", "Fill them in or remove them.")

    reader = _reader_column(sheet, schema, role) if questions else None
    known = {text, reader, *answer_columns, *map(sheet.find, model.columns)}
    others = [column for column in sheet.open_columns() if column not in known]
    if questions:
        unknown = [column for column in others if not trained.was_unused(column, schema.training_file)]
        misnamed.refuse_misspelt(sheet, [schema.reader_column or "reader", *questions * (role != "rows")], unknown)
        if role == "both":
            misnamed.refuse_unknown_ratings(sheet, schema, unknown, ~rated)
    if role == "history" and not answer_columns:
        listed, kind = ", ".join(f"'{name}'" for name in questions), "rating" if schema.dimensions else "label"
        raise EmobiasError(f"{sheet.name} is a history, but has no {kind} column: its headers name none of {listed}.")
    sheet.require_whole_rows([text, reader])

    anonymous = "anonymous" in sheet.places.columns
    named = None if reader and anonymous and sheet[reader].n_unique() == 1 else reader
    readers = _readers(cells.all_as_strings(sheet, [named]), named, texts, rated) if named else [None] * len(sheet)
    if schema.training_file.label_separator == labels.ROWS:
        for own in (own for layer, own in Columns.of(schema).of_layers if layer.multi_label):
            values[:, own] = votes.joined_across_rows(values[:, own], [*zip(readers, texts, strict=True)])
    ids = sheet.find(schema.training_file.text_id)
    rows = Rows(
        texts=[one or "" for one in texts],
        readers=list(readers),
        values=values,
        last_parts=None if last_parts is None else [one or "" for one in _listed(last_parts, clean_text)],
        ids=sheet[ids] if ids else None,
        numeric_ids=reader is not None and sheet[reader].dtype.is_numeric(),
        anonymous=anonymous and bool(named),
        unused={column: sheet[column] for column in others} if None in readers else {},
    )
    return rows if (kept := kept & ~empty).all() else rows.where(kept), answer_columns


def _read_answers(sheet: Sheet, schema: Schema, values: np.ndarray, only_known: bool) -> list[str]:
    """Fills `values`. Unless `only_known`, a stacked table's rows may be of questions that the model doesn't have."""
    stacked, used = _stacked_columns(sheet, schema), []
    sheet = cells.all_as_strings(sheet, stacked) if stacked else sheet
    asked = unstack(sheet, *stacked) if stacked else {}
    spare = sheet.nameless if len(schema.of_readers) == 1 and trained.was_asked(sheet, schema.training_file) else None
    for place, dimension in enumerate(schema.dimensions):
        if (column := sheet.find(dimension.name) or spare) and column not in (stacked or ()):
            values[:, place] = _ratings(sheet, column, dimension)
            used.append(column)
        if part := asked.get(cells.category(dimension.name)):
            values[part.at, place] = _ratings(part.sheet, part.columns[0], dimension)
    training, blank_votes = schema.training_file, np.zeros(values.shape, dtype=bool)
    for layer, own in Columns.of(schema).of_layers:
        found, ticked = votes.vote_columns(sheet, layer, schema)
        if (found := found or list(filter(None, [spare]))) and found[0] not in (stacked or ()):
            values[:, own] = votes.read_votes(sheet, found, ticked, layer, training.label_separator)
            blank_votes[:, own] = layer.name in training.blank_is_no_class
            used += found
        if part := asked.get(cells.category(layer.name)):
            values[part.at, own] = votes.read_votes(part.sheet, part.columns, False, layer, training.label_separator)
            blank_votes[part.at, own] = layer.name in training.blank_is_no_class
    # Where rows to predict are among the history, only a row with another answer can vote by a blank.
    values[blank_votes & np.isnan(values) & ~(only_known & np.isnan(values).all(axis=1, keepdims=True))] = 0
    if stacked:
        known, named = set(map(cells.category, schema.of_readers)), blanks.answers(sheet, stacked[0])
        odd = [
            name
            for name in asked.keys() - known
            if only_known or any(misnamed.one_slip_apart(absent, name) for absent in known - asked.keys())
        ]
        faulty = cells.convert(named, cells.category).is_in(odd).fill_null(True) & trained.parser_of(schema).given_in(
            sheet[stacked[1]]
        )
        remedy = "Name one of " + ", ".join(f"'{name}'" for name in schema.of_readers) + "."
        sheet.refuse(faulty, stacked[0], "a rating of no known dimension", remedy)
    return [*used, *(stacked or ())]


def _stacked_columns(sheet: Sheet, schema: Schema) -> tuple[str, str] | None:
    """The training file's, or else the column that holds the dimensions' names and the one with their ratings."""
    training, roles, wanted = schema.training_file, Roles(), schema.of_readers
    for pair in ((training.dimension, training.value), (sheet.roles.get("dimension"), sheet.roles.get("value"))):
        if (column := sheet.find(pair[0])) and (value := sheet.find(pair[1])):
            return column, value
    taken = schema.text_column, schema.reader_column, training.text_id, *sheet.roles.values()
    for name in (*filter(None, map(sheet.find, taken)), *sheet.called(names.TEXT_ID | names.LIKELY_TEXT_ID)):
        roles.give(sheet, name, "text")
    if len(roles.free(sheet)) < 2 or any(map(sheet.find, wanted)):
        return None
    holding = holding_names(sheet := cells.all_as_strings(sheet), roles.free(sheet), wanted)
    # A column of labels holds the same words, and nothing says that the numbers beside it are ratings.
    if len(holding) != 1 or holding[0] in (sheet.find(layer.name) for layer in schema.layers):
        return None
    roles.give(sheet, holding[0], "dimension")
    if len(found := value_columns(sheet, roles, trained.parser_of(schema))) > 1:
        raise EmobiasError(
            f"{sheet.name}: the ratings may be in {sheet.listing(found)}. Call only their column 'value'."
        )
    return (holding[0], found[0]) if found else None


def _ratings(sheet: Sheet, column: str, dimension: Dimension) -> np.ndarray:
    words = f" or one of the words {', '.join(dimension.words)}" if dimension.words else ""
    remedy = f"For '{dimension.name}', give a number from {dimension.low:g} to {dimension.high:g}{words}, or no rating."
    parser = cells.RatingParser(dimension.words, dimension.missing)
    values = parser.numbers(sheet, column, remedy).to_numpy()
    values = np.where(np.isin(values, parser.codes), np.nan, values) if parser.codes else values
    sheet.refuse((values < dimension.low) | (values > dimension.high), column, "a rating outside its scale", remedy)
    return values


def _reader_column(sheet: Sheet, schema: Schema, role: Role) -> str | None:
    settled = (
        None if sheet.form.layout == "wide" and "anonymous" not in sheet.places.columns else sheet.roles.get("reader")
    )
    found = sheet.find(schema.reader_column) or settled
    if found is None and (likely := sheet.called(names.READER) or list(filter(None, [sheet.roles.get("reader")]))):
        if not schema.reader_column:
            return likely[0]
        if role == "history" and (sheet[likely[0]].n_unique() > 1 or sheet.form.layout == "wide"):
            raise misnamed.other_reader_column(sheet.name, likely[0], schema.reader_column)
    return found


def _readers(sheet: Sheet, column: str, texts: list[str | None], rated: np.ndarray) -> list[str | None]:
    refuse_rounded(sheet, column)
    readers = _listed(sheet[column], cells.identifier)
    distinct = set(readers)
    # Most requests have neither a blank nor two spellings of an id, and checking for those costs milliseconds.
    plain = distinct.isdisjoint([None, *BLANK_MARKS]) and len(set(reader_keys(distinct))) == len(distinct)
    if rated.any() and any(readers) and not plain:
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
