"""Rows for a saved model, from a file or a frame, read by the rules that read its training file."""

from collections.abc import Callable, Hashable, Sequence
from difflib import SequenceMatcher
from pathlib import Path

import numpy as np
import polars as pl

from emobias.core.errors import EmobiasError
from emobias.corpus.files import cells, names
from emobias.corpus.files.sheet import Form, Sheet
from emobias.corpus.rows import Rows
from emobias.corpus.schema import Dimension, Schema
from emobias.corpus.source import Source

_FRAME = Form(format="frame")


def read_request(
    path: Path, schema: Schema, *, history: bool = False, dialect: Source | None = None
) -> tuple[pl.DataFrame, Rows]:
    """The file's own cells and headers, without its blank rows, and what they say."""
    from emobias.corpus.files.formats import open_sheet

    expected = [schema.text_column, schema.reader_column or "", *(dimension.name for dimension in schema.dimensions)]
    sheet = open_sheet(path, list(filter(None, expected)), dialect or Source())
    rows = _parse(sheet, schema, history)
    headers = [sheet.headers[name] for name in sheet.columns]
    # A frame can't hold two columns of one name.
    headers = headers if len(set(headers)) == len(headers) else list(sheet.columns)
    return pl.DataFrame(dict(zip(headers, sheet.columns.values(), strict=True))), rows


def parse_request(table: pl.DataFrame, schema: Schema, *, history: bool = False, name: str = "the request") -> Rows:
    """Messages count the frame's rows from 1."""
    columns = {column.name: column.alias("") for column in table.get_columns()}
    return _parse(Sheet(name, columns, pl.Series(np.arange(1, len(table) + 1)), _FRAME), schema, history)


def _parse(sheet: Sheet, schema: Schema, history: bool) -> Rows:
    text = sheet.require(schema.text_column, "the model's text column")
    sheet.columns[text] = cells.as_strings(sheet[text])
    cells.refuse_long_texts(sheet, text)
    texts = _listed(sheet[text], cells.text)
    if None in texts:
        sheet.refuse(_is_none(texts), text, "an empty text", "Fill them in or remove them.")

    rated = [sheet.find(dimension.name) for dimension in schema.dimensions]
    stacked = _stacked_columns(sheet, schema) if history and not any(rated) else None
    _refuse_misspelt_columns(sheet, schema, history)
    if history and not (any(rated) or stacked):
        listed = ", ".join(f"'{dimension.name}'" for dimension in schema.dimensions)
        remedy = f"Give it a column for at least one of {listed}." if listed else "A model of labels takes no history."
        raise EmobiasError(f"{sheet.name} is a history, but has no rating column. {remedy}")
    values = np.full((len(sheet), len(rated)), np.nan)
    for place, (dimension, column) in enumerate(zip(schema.dimensions, rated, strict=True)):
        if column is not None:
            values[:, place] = _ratings(sheet, column, dimension)

    reader = sheet.find(schema.reader_column) if schema.reader_column else None
    if reader is None and (likely := sheet.called(names.READER)):
        # Its readers would otherwise share one profile.
        if not schema.reader_column:
            reader = likely[0]
        elif history and sheet[likely[0]].n_unique() > 1:
            raise EmobiasError(
                f"{sheet.name} has the column '{likely[0]}', but this model "
                f"knows readers by '{schema.reader_column}'. Rename it."
            )
    readers: list[str | None] = [None] * len(sheet)
    if reader is not None:
        readers = _listed(cells.as_strings(sheet[reader]), cells.identifier)
    if stacked:
        _gather_stacked(sheet, *stacked, schema, list(zip(readers, texts, strict=True)), values)
    if None in readers and any(readers):
        # Otherwise strangers' ratings would pool into the history of every row without a reader.
        unowned = _is_none(readers) & ~np.isnan(values).all(axis=1)
        sheet.refuse(unowned, reader, "a rating but no reader", "Say whose ratings they are, or remove them.")
    return Rows(texts=list(filter(None, texts)), readers=readers, values=values)


def _refuse_misspelt_columns(sheet: Sheet, schema: Schema, history: bool) -> None:
    """Every column but the text's may be left out, so a misspelt one would be passed over in silence."""
    reader, rated = list(filter(None, [schema.reader_column])), [dimension.name for dimension in schema.dimensions]
    labelled, optional = (layer.name for layer in schema.layers), reader + rated * history if rated else []
    found = {name: sheet.find(name) for name in (schema.text_column, *reader, *rated, *labelled)}
    others = {names.fold(column): column for column in sheet.columns if column not in found.values()}
    for name in (name for name in optional if found[name] is None):
        for folded, column in others.items():
            if _one_slip_apart(names.fold(name), folded):
                raise EmobiasError(
                    f"{sheet.name} has the column {sheet.show(column)}, where this model has '{name}'. "
                    "Spell it so, or give it a name that is less alike."
                )


def _one_slip_apart(name: str, other: str) -> bool:
    """Two letters swapped, or one added or lost; in a longer name, one changed. 'year' is no slip for 'fear'."""
    if len(name) < 3 or [*filter(str.isdigit, name)] != [*filter(str.isdigit, other)]:
        return False
    shared = sum(block.size for block in SequenceMatcher(None, name, other).get_matching_blocks())
    slips = len(name) + len(other) - 2 * shared
    return slips == 1 or (slips == 2 and len(name) == len(other) and (len(name) > 4 or sorted(name) == sorted(other)))


def _stacked_columns(sheet: Sheet, schema: Schema) -> tuple[pl.Series, str] | None:
    """In a history with a row for each dimension: the place of each row's dimension, and the column of ratings."""
    places = {cells.category(dimension.name): place for place, dimension in enumerate(schema.dimensions)}
    value = sheet.called(names.VALUE)
    for column in sheet.called(names.DIMENSION) if len(value) == 1 else ():
        found = cells.convert(cells.as_strings(sheet[column]), lambda cell: places.get(cells.category(cell)), pl.Int32)
        if found.null_count() < len(found):
            return found, value[0]
    return None


def _gather_stacked(
    sheet: Sheet, places: pl.Series, column: str, schema: Schema, pairs: Sequence[Hashable], values: np.ndarray
) -> None:
    """All of a pair's ratings go to its last row, so that it counts once."""
    last = {pair: index for index, pair in enumerate(pairs)}
    targets = np.array([last[pair] for pair in pairs])
    for place, dimension in enumerate(schema.dimensions):
        others = places.ne_missing(place)
        given = _ratings(sheet.without(others, "another dimension"), column, dimension)
        rated = ~np.isnan(given)
        values[targets[~others.to_numpy()][rated], place] = given[rated]


def _ratings(sheet: Sheet, column: str, dimension: Dimension) -> np.ndarray:
    scale = f"{dimension.low:g} to {dimension.high:g}"
    words = f" or one of the words {', '.join(dimension.words)}" if dimension.words else ""
    remedy = f"Give a number from {scale}{words}, or leave the cell empty."
    values = cells.RatingParser(dimension.words, dimension.missing).read(sheet, column, remedy).to_numpy()
    sheet.refuse((values < dimension.low) | (values > dimension.high), column, "a rating outside its scale", remedy)
    return values


def _listed(column: pl.Series, meaning: Callable[[str], str | None]) -> list[str | None]:
    # The result is a list anyway, and on a small request each polars call costs more than all of this.
    written = column.to_list()
    meanings = {cell: None if cell is None else meaning(cell) for cell in set(written)}
    return [meanings[cell] for cell in written]


def _is_none(items: list[str | None]) -> np.ndarray:
    return np.array([item is None for item in items])
