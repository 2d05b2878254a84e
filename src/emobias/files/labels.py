"""Layers of labels: one class in a cell, several in a cell, or a column for each class."""

import ast
import json
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import polars as pl

from emobias.core.errors import EmobiasError
from emobias.corpus.schema import Layer
from emobias.corpus.source import Source
from emobias.files import blanks, cells, limits
from emobias.files.roles import Roles
from emobias.files.sheet import Sheet

CLASSES = pl.List(pl.String)
RARELY = 0.05
TICKS = dict.fromkeys(["1", "true", "yes", "y", "x", "✓"], True) | dict.fromkeys(["0", "false", "no", "n"], False)


@dataclass(frozen=True)
class Labelling:
    """What each row of a sheet says on one layer; null where it says nothing."""

    name: str
    sheet: Sheet
    classes: pl.Series
    multi_label: bool
    blank_may_be_none: bool = True
    """False where rows have their own way to say no, as with 0 beside 1."""


def claim_layer(sheets: Sequence[Sheet], given: str, roles: Roles) -> tuple[Sheet, str, list[str]]:
    """The sheet, the layer's name, and the classes' columns where each class has one."""
    name, equals, listed = given.partition("=")
    if not equals or any(sheet.find(given) for sheet in sheets):
        return *roles.claim(sheets, given, "label"), []
    patterns = listed.split(",")
    sheet = next((sheet for sheet in sheets if sheet.find(patterns[0])), sheets[0])
    columns = dict.fromkeys(column for pattern in patterns for column in sheet.matching(pattern, "--label"))
    return sheet, name.strip(), [roles.give(sheet, column, "label") for column in columns]


def from_columns(sheet: Sheet, name: str, columns: Sequence[str]) -> Labelling:
    _refuse_many_classes(sheet, name, len(columns))
    ticks = []
    for column in columns:
        marks = cells.convert(blanks.answers(sheet, column), cells.category)
        # Survey tools tick a box by repeating its name.
        meanings = TICKS | {cells.category(column): True}
        ticks.append(cells.convert(marks, meanings.get, pl.Boolean))
        remedy = "A column for one class holds 1 or 0, true or false, yes or no, or x or nothing."
        sheet.refuse(ticks[-1].is_null() & marks.is_not_null(), column, "neither a yes nor a no", remedy)
    table = pl.DataFrame({str(place): ticked for place, ticked in enumerate(ticks)})
    chosen = pl.concat_list(pl.when(str(place)).then(pl.lit(column)) for place, column in enumerate(columns))
    answered = pl.any_horizontal(pl.all().is_not_null())
    classes = table.select(pl.when(answered).then(chosen.list.drop_nulls().list.sort())).to_series()
    return Labelling(
        name, sheet, classes, _not_one(classes).any(), blank_may_be_none=all(ticked.all() for ticked in ticks)
    )


def from_cells(sheet: Sheet, column: str, separator: str | None, known: Sequence[str] = ()) -> Labelling:
    """`known` classes lend their spelling."""
    counts = [(cell, count) for cell, count in cells.counted(sheet[column]) if not blanks.is_blank(sheet, cell)]
    marks = _separators(sheet, column, [cell for cell, _ in counts]) if separator is None else [separator]
    marks = [] if separator == "none" else marks
    parts = {cell: [part for part in _split(cell, marks) if not blanks.is_blank(sheet, part)] for cell, _ in counts}
    usual = cells.usual_spellings((part, count) for cell, count in counts for part in parts[cell])
    _refuse_many_classes(sheet, column, len(usual))
    usual |= {cells.category(name): name for name in known}
    said = {cell: sorted({usual[cells.category(part)] for part in parts[cell]}) for cell in parts}
    classes = cells.convert(sheet[column], said.get, CLASSES)
    return Labelling(column, sheet, classes, _not_one(classes).any())


def _not_one(classes: pl.Series) -> pl.Series:
    return (classes.list.len() != 1).fill_null(False)


def read_layer(sheet: Sheet, name: str, columns: Sequence[str], source: Source) -> Labelling:
    """On a multi-label layer a blank is no class, unless a slip in a few cells may be all that makes it one."""
    if not columns:
        blanks.refuse_null_class(sheet, name, source.missing)
    said = from_columns(sheet, name, columns) if columns else from_cells(sheet, name, source.label_separator)
    if not (said.multi_label and said.blank_may_be_none) or source.blank_labels == "unlabelled":
        return said
    several, labelled = _not_one(said.classes), said.classes.count()
    rare = labelled >= 10 and several.sum() <= max(1, labelled * RARELY)
    if rare and said.classes.has_nulls() and not (source.blank_labels or source.label_separator):
        remedy = (
            f"They alone make '{name}' multi-label, where its {said.classes.null_count():,} blank rows would be texts "
            "of no class. Correct them, or pass --blank-labels no-class or --blank-labels unlabelled."
        )
        sheet.refuse(several, None if columns else name, "other than one class", remedy)
    return replace(said, classes=said.classes.fill_null(pl.lit([], CLASSES)))


def _refuse_many_classes(sheet: Sheet, name: str, count: int) -> None:
    if count > limits.CLASSES:
        raise EmobiasError(
            f"{sheet.name}: '{name}' has {count:,} classes, above the limit of {limits.CLASSES:,}. "
            "Check that --label names a column of labels, or merge rare classes."
        )


def _as_list(cell: str) -> list[str] | None:
    """A list as JSON or Python writes it."""
    cell = cell.strip()
    if not (cell.startswith("[") and cell.endswith("]")):
        return None
    for parse in (json.loads, ast.literal_eval):
        # NumPy prints no commas, and Python would read 'a' 'b' as one word.
        with suppress(ValueError, SyntaxError, TypeError, RecursionError):
            return [cells.written(item) or "" for item in parse(re.sub(r"'\s+'", "', '", cell))]
    return cell[1:-1].split(",")


def _split(cell: str, marks: Sequence[str]) -> list[str]:
    parts = _as_list(cell)
    if parts is None:
        whole = cells.identifier(cell) or ""
        parts = re.split("|".join(map(re.escape, marks)), whole) if any(marks) else [whole]
    return [part.strip() for part in parts if part.strip()]


def _separators(sheet: Sheet, column: str, distinct: list[str]) -> list[str]:
    """A comma parts classes only if the pieces turn up elsewhere too: "Yes, a little" is one class."""
    marks = [";", "|"]
    plain = [cell for cell in distinct if _as_list(cell) is None]
    pieces = {frozenset(map(cells.category, _split(cell, [*marks, ","]))) for cell in plain}
    joined = [cell for cell in plain if len(_split(cell, [","])) > 1]
    inside = {cells.category(part) for cell in joined for part in _split(cell, [*marks, ","])}
    uses = Counter(piece for group in pieces for piece in group)
    recurring = sum(uses[piece] > 1 for piece in inside)
    if 2 * recurring > len(inside):
        return [*marks, ","]
    if recurring:
        remedy = "Pass --label-separator , if it parts classes, or --label-separator none if it doesn't."
        sheet.refuse(sheet[column].is_in(joined), column, "a comma that may part two classes", remedy)
    return marks


def votes_of(labelling: Labelling, keys: pl.Series, readers: pl.Series | None) -> tuple[pl.DataFrame, int, int]:
    """Each reader's last vote on each text; how many texts have none; and how many votes were repeated."""
    rows = pl.DataFrame({"key": keys, "classes": labelling.classes, "row": labelling.sheet.rows})
    said = rows.with_columns(reader=pl.lit(None, pl.String) if readers is None else readers).drop_nulls("classes")
    unnamed = pl.col("reader").is_null() | pl.col("key").is_null()
    last = said.filter(pl.struct("reader", "key").is_last_distinct() | unnamed)
    unlabelled = keys.drop_nulls().n_unique() - last["key"].drop_nulls().n_unique()
    return last.with_columns(layer=pl.lit(labelling.name)), unlabelled, len(said) - len(last)


def layer_of(labelling: Labelling, table: pl.DataFrame) -> Layer:
    classes = table["classes"].explode().drop_nulls().unique().sort()
    if classes.is_empty():
        raise EmobiasError(
            f"{labelling.sheet.name}: '{labelling.name}' gives no text a label: its cells are blank. "
            "Leave it out of --label."
        )
    return Layer(name=labelling.name, classes=tuple(classes), multi_label=labelling.multi_label)
