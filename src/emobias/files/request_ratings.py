"""A request's ratings, in any of the layouts that a training file can have."""

from dataclasses import replace

import numpy as np
import polars as pl

from emobias.core.errors import EmobiasError
from emobias.corpus.rows import Rows
from emobias.corpus.schema import Dimension, Schema
from emobias.corpus.source import Source
from emobias.files import blanks, cells, misnamed, names, trained, wide
from emobias.files.reader_ids import read_readers
from emobias.files.request_texts import TextsFile
from emobias.files.roles import Roles
from emobias.files.scales import Declared
from emobias.files.sheet import Sheet
from emobias.files.stacked import value_columns
from emobias.files.texts import for_each_text


def row_ratings(sheet: Sheet, schema: Schema, only_known: bool) -> tuple[np.ndarray, list[str]]:
    """Rows × dimensions, of a long or a stacked table; and the columns that they came from.

    Unless `only_known`, the rows of a stacked table may be of dimensions that the model doesn't have.
    """
    values, used = np.full((len(sheet), len(schema.dimensions)), np.nan), []
    stacked = _stacked_columns(sheet, schema) or ()
    for place, dimension in enumerate(schema.dimensions):
        if (column := sheet.find(dimension.name)) and column not in stacked:
            values[:, place] = _ratings(sheet, column, dimension)
            used.append(column)
    if stacked:
        sheet = cells.all_as_strings(sheet, stacked)
        column, value = stacked
        named = cells.convert(blanks.answers(sheet, column), cells.category)
        for place, dimension in enumerate(schema.dimensions):
            own = named.eq_missing(cells.category(dimension.name))
            values[own.to_numpy(), place] = _ratings(sheet.without(~own, "other dimension"), value, dimension)
        _refuse_other_dimensions(sheet, schema, named, stacked, only_known)
    return values, [*used, *stacked]


def _stacked_columns(sheet: Sheet, schema: Schema) -> tuple[str, str] | None:
    """The training file's, or else the column that holds the dimensions' names and the one with their ratings."""
    training = schema.training_file
    column, value = (name and sheet.find(name) for name in (training.dimension, training.value))
    if column and value:
        return column, value
    taken = [sheet.find(name) for name in (schema.text_column, schema.reader_column, training.text_id) if name]
    taken += sheet.called(names.TEXT_ID | names.LIKELY_TEXT_ID)
    free = [name for name in sheet.open_columns() if name not in taken]
    if len(free) < 2 or any(sheet.find(dimension.name) for dimension in schema.dimensions):
        return None
    sheet, roles, wanted = cells.all_as_strings(sheet), Roles(), {cells.category(one.name) for one in schema.dimensions}
    for name in filter(None, taken):
        roles.give(sheet, name, "text")
    holding = [name for name in free if wanted & set(map(cells.category, sheet[name].drop_nulls().unique()))]
    holding = [name for name in holding if name in sheet.called(names.DIMENSION)] or holding
    holding = [name for name in holding if name in sheet.called({"dimension"})] or holding
    # A column of labels holds the same words, and nothing says that the numbers beside it are ratings.
    if len(holding) != 1 or holding[0] in (sheet.find(layer.name) for layer in schema.layers):
        return None
    roles.give(sheet, holding[0], "dimension")
    values = value_columns(sheet, roles, _parser(schema))
    if len(values) > 1:
        raise EmobiasError(
            f"{sheet.name}: the ratings may be in {sheet.listing(values)}. Call only their column 'value'."
        )
    return (holding[0], values[0]) if values else None


def _refuse_other_dimensions(
    sheet: Sheet, schema: Schema, named: pl.Series, stacked: tuple[str, str], only_known: bool
) -> None:
    column, value = stacked
    known, present = {cells.category(one.name) for one in schema.dimensions}, set(named.drop_nulls())
    ambiguous = [
        name
        for name in present - known
        if only_known or any(misnamed.one_slip_apart(absent, name) for absent in known - present)
    ]
    parser = _parser(schema)
    numbers = cells.convert(sheet[value], parser.number, pl.Float64).fill_nan(None)
    rated = numbers.is_not_null() & ~numbers.is_in(parser.codes).fill_null(False)
    remedy = "Name one of " + ", ".join(f"'{dimension.name}'" for dimension in schema.dimensions) + "."
    sheet.refuse(rated & named.is_in(ambiguous).fill_null(True), column, "a rating of no known dimension", remedy)


def read_wide(sheet: Sheet, schema: Schema, file: TextsFile) -> Rows | None:
    """A row for each reader and text of a survey, or None if the table isn't one."""
    training, roles = schema.training_file, Roles()
    own = schema.text_column, training.text_id, *(dimension.name for dimension in schema.dimensions)
    if any(sheet.find(name) for name in own if name) or sheet.called(names.TEXT | names.TEXT_ID):
        return None
    reader = sheet.find(schema.reader_column or "reader")
    kept = [name for name in sheet.columns if name == reader or not trained.was_unused(name, training)]
    sheet = cells.all_as_strings(replace(sheet, columns={name: sheet[name] for name in kept}))
    if reader:
        roles.give(sheet, reader, "reader")
    elif likely := sheet.called(names.READER):
        raise misnamed.other_reader_column(sheet.name, likely[0], schema.reader_column or "reader")

    listed = file.read(sheet) if file.path or (training.texts_file and not training.text_id) else None
    asked = wide.questions_by_id(sheet, listed, roles) if listed else {}
    if not asked:
        declared = [Declared(dimension.name) for dimension in schema.dimensions]
        asked, listed = wide.questions_by_wording(sheet, roles, declared, _parser(schema)), None
        sheet = replace(sheet, private=asked.keys() - sheet.aliases.keys())
    if not asked:
        return None
    sheet.require_whole_rows([*asked, reader or ""])
    source = _declared(sheet, schema, {cells.category(name) for _, name in asked.values()})
    source = source.model_copy(update={"texts_file": listed and listed.sheet.name})
    readers = read_readers(sheet, reader, None) if reader else sheet.rows.cast(pl.String)
    pairs, listed = wide.read_wide(sheet, asked, source, readers), listed or wide.header_texts(sheet, asked)

    texts = dict(for_each_text(listed, listed.column, listed.content).select("key", "value").rows())
    values = np.full((len(pairs.keys), len(schema.dimensions)), np.nan)
    found = {cells.category(item.name): item for item in pairs.rated}
    for place, dimension in enumerate(schema.dimensions):
        if item := found.get(cells.category(dimension.name)):
            values[:, place] = _on_scale(replace(sheet, rows=item.rows), None, item.values.to_numpy(), dimension)
    places = replace(sheet, rows=pairs.rows)
    places.refuse(pairs.readers.is_null(), reader, *misnamed.NO_READER)
    content = [texts[key] for key in pairs.keys]
    places.refuse(pl.Series(content, dtype=pl.String).is_null(), None, "a rating of an empty text", "Fill it in.")
    named = pairs.readers.to_list() if reader or len(sheet) > 1 else [None] * len(values)
    return Rows(content, named, values, anonymous=not reader and len(sheet) > 1)


def _declared(sheet: Sheet, schema: Schema, questions: set[str]) -> Source:
    """The options that read those of the model's dimensions which the headers ask about."""
    present = [dimension for dimension in schema.dimensions if cells.category(dimension.name) in questions]
    if len(schema.dimensions) == len(questions) == 1 and trained.was_asked(min(questions), schema.training_file):
        present = list(schema.dimensions)
    if not present:
        listed = ", ".join(f"'{dimension.name}'" for dimension in schema.dimensions)
        raise EmobiasError(
            f"{sheet.name} has a column for each text, but its headers name none of {listed}. "
            f"Head each with its text and dimension, as in 'The text. [{schema.dimensions[0].name}]'."
        )
    return Source(
        ratings=tuple(f"{one.name}={one.low}:{one.high}" for one in present),
        words=present[0].words,
        missing=tuple(
            code if cells.code_number(code) is None else f"{one.name}={code}" for one in present for code in one.missing
        ),
    )


def _parser(schema: Schema) -> cells.RatingParser:
    words = {word: rating for dimension in schema.dimensions for word, rating in dimension.words.items()}
    return cells.RatingParser(words, [code for dimension in schema.dimensions for code in dimension.missing])


def _ratings(sheet: Sheet, column: str, dimension: Dimension) -> np.ndarray:
    values = cells.RatingParser(dimension.words, dimension.missing).read(sheet, column, _remedy(dimension))
    return _on_scale(sheet, column, values.to_numpy(), dimension)


def _on_scale(sheet: Sheet, column: str | None, values: np.ndarray, dimension: Dimension) -> np.ndarray:
    outside = (values < dimension.low) | (values > dimension.high)
    sheet.refuse(outside, column, "a rating outside its scale", _remedy(dimension))
    return values


def _remedy(dimension: Dimension) -> str:
    words = f" or one of the words {', '.join(dimension.words)}" if dimension.words else ""
    return f"For '{dimension.name}', give a number from {dimension.low:g} to {dimension.high:g}{words}, or no rating."
