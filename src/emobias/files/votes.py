"""A history's votes, in the classes that a model knows."""

import re
from collections.abc import Sequence

import numpy as np
import polars as pl

from emobias.corpus.schema import Layer, Schema
from emobias.files import blanks, cells, labels
from emobias.files.sheet import Sheet

MARKS = (";|", ";|,#", ";|,#+/&", ";|,#+/& ")


def vote_columns(sheet: Sheet, layer: Layer, schema: Schema) -> tuple[list[str], bool]:
    """The layer's own column or those of its classes, and whether they are the latter."""
    own, ticked = list(filter(None, [sheet.find(layer.name)])), layer.name in schema.training_file.ticked
    rated = {sheet.find(dimension.name) for dimension in schema.dimensions}
    boxes = [column for column in map(sheet.find, layer.classes) if column and (ticked or column not in rated)]
    return (boxes, True) if len(boxes) == len(layer.classes) and (ticked or not own) else (own, False)


def read_votes(sheet: Sheet, columns: Sequence[str], ticked: bool, layer: Layer, separator: str | None) -> np.ndarray:
    """Rows × the layer's columns, with NaN for a blank."""
    sheet = cells.all_as_strings(sheet, columns)
    if ticked:
        spelt = dict(zip(columns, layer.classes, strict=True))
        said = labels.from_columns(sheet, columns)[0].list.eval(pl.element().replace_strict(spelt))
    else:
        written = blanks.answers(sheet, columns[0])
        said = cells.convert(written, lambda cell: _classes(cell, layer, separator), labels.CLASSES)
        remedy = f"The classes of '{layer.name}' are {', '.join(layer.classes)}."
        sheet.refuse(said.is_null() & written.is_not_null(), columns[0], "a class that the model doesn't know", remedy)
    if not layer.multi_label:
        sheet.refuse(said.list.len() > 1, columns[0], "several classes", f"A vote on '{layer.name}' has one.")
        said = said.to_frame("said").select(pl.when(said.list.len() == 1).then("said")).to_series()
    return labels.as_indicators(said, layer)


def _classes(cell: str, layer: Layer, separator: str | None) -> list[str] | None:
    """A short history shows too little to infer a separator from, so any will do that leaves only known classes."""
    known = {cells.category(name): name for name in layer.classes}
    if all(name in labels.TICKS for name in known):  # JSON's true for a class that a CSV spelt 1.
        meanings = {labels.TICKS[name]: known[name] for name in known}
        known = {word: meanings[said] for word, said in labels.TICKS.items() if said in meanings} | known
    patterns = [re.escape(separator or ";"), *(f"[{re.escape(marks)}]" for marks in MARKS)]
    listed = labels.as_list(cell)
    for parts in ([cell], *([listed] if listed is not None else (re.split(pattern, cell) for pattern in patterns))):
        found = {known.get(cells.category(part)) for part in parts if part.strip()}
        if None not in found:
            return sorted(filter(None, found))
    return None


def joined_across_rows(values: np.ndarray, pairs: Sequence[object]) -> np.ndarray:
    """Where each row holds one of a vote's classes, all of a reader's rows on a text get them all."""
    numbers: dict[object, int] = {}
    pair = np.array([numbers.setdefault(one, len(numbers)) for one in pairs], dtype=int)
    joined = np.full((len(numbers), values.shape[1]), np.nan)
    np.fmax.at(joined, pair, values)
    return np.where(np.isnan(values), np.nan, joined[pair])
