"""Layers of labels: one class in a cell, several in a cell, or a column for each class."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from emobias.core.errors import EmobiasError
from emobias.corpus.columns import indicators
from emobias.corpus.schema import Layer
from emobias.corpus.source import Source
from emobias.files import blanks, cells, limits
from emobias.files.questions import Question
from emobias.files.roles import Roles
from emobias.files.sheet import Sheet

Spellings = dict[str, tuple[str, ...]]
"""Of each class that a file spells in several ways."""
CLASSES = pl.List(pl.String)
RARELY = 0.05
ROWS = "rows"
TICKS = dict.fromkeys(["1", "true", "yes", "y", "x", "✓"], True) | dict.fromkeys(["0", "false", "no", "n"], False)


class ReadLayer(NamedTuple):
    layer: Layer
    said: pl.Series
    """Each row's classes, or null."""
    blank_is_no_class: bool
    """It is so on a multi-label layer, as a rule."""
    spellings: Spellings


def named_layers(sheets: Sequence[Sheet], labels: Sequence[str], roles: Roles) -> tuple[list[Question], list[str]]:
    """Also gives the entries that name no column."""
    layers, absent = [], []
    for given in labels:
        name, _, listed = given.partition("=")
        if any(sheet.find(given) for sheet in sheets):
            sheet, column = roles.claim(sheets, given, "label")
            layers.append(Question(column, sheet, [column]))
        elif patterns := listed and listed.split(","):
            sheet = next((sheet for sheet in sheets if sheet.find(patterns[0])), sheets[0])
            columns = [roles.give(sheet, column, "label") for column in sheet.matching(patterns, "--label")]
            layers.append(Question(name.strip(), sheet, columns, ticked=True))
        else:
            absent.append(given)
    return layers, absent


def from_columns(sheet: Sheet, columns: Sequence[str]) -> tuple[pl.Series, bool]:
    """Also says whether rows have their own way to say no, as with 0 beside 1."""
    ticks = []
    for column in columns:
        marks = cells.convert(blanks.answers(sheet, column), cells.category)
        # Survey tools tick a box by repeating its name.
        ticks.append(cells.convert(marks, (TICKS | {cells.category(column): True}).get, pl.Boolean))
        remedy = "A column for one class holds 1 or 0, true or false, yes or no, or x or nothing."
        sheet.refuse(ticks[-1].is_null() & marks.is_not_null(), column, "neither a yes nor a no", remedy)
    table = pl.DataFrame({str(place): ticked for place, ticked in enumerate(ticks)})
    chosen = pl.concat_list(pl.when(str(place)).then(pl.lit(column)) for place, column in enumerate(columns))
    classes = table.select(
        pl.when(pl.any_horizontal(pl.all().is_not_null())).then(chosen.list.drop_nulls().list.sort())
    )
    return classes.to_series(), not all(ticked.all() for ticked in ticks)


def _from_cells(sheet: Sheet, column: str, source: Source, known: Sequence[str] = ()) -> tuple[pl.Series, Spellings]:
    """`known` classes lend their spelling."""
    separator = source.label_separator
    counts = [(cell, count) for cell, count in cells.counted(sheet[column]) if not blanks.is_blank(sheet, cell)]
    marks = _separators(sheet, column, [cell for cell, _ in counts]) if separator is None else [separator]
    marks = [] if separator in ("none", ROWS) else marks
    parts = {cell: [part for part in _split(cell, marks) if not blanks.is_blank(sheet, part)] for cell, _ in counts}
    usual = cells.usual_spellings((part, count) for cell, count in counts for part in parts[cell])
    remedy = "Check that --label names a column of labels, or merge rare classes."
    limits.refuse_above(limits.CLASSES, len(usual), f"classes in {sheet.show(column)}", sheet.name, remedy)
    twice = sheet[column].is_in([cell for cell in parts if len(set(parts[cell])) < len(parts[cell])])
    if separator is None and 4 * twice.sum() > len(sheet):
        remedy = (
            "If those are readers' votes, list the readers in a column `annotators`; if not, pass --label-separator ,"
        )
        sheet.refuse(twice, column, "one class several times", remedy)
    usual |= {cells.category(name): name for name in known}
    named = {part: usual[cells.category(part)] for own in parts.values() for part in own}
    said = cells.convert(
        sheet[column], {cell: sorted({*map(named.__getitem__, parts[cell])}) for cell in parts}.get, CLASSES
    )
    spelt = {name: tuple(sorted(part for part in named if named[part] == name)) for name in sorted({*named.values()})}
    return said, {name: spellings for name, spellings in spelt.items() if len(spellings) > 1}


def _across_rows(question: Question, votes: pl.DataFrame, separator: str | None) -> pl.Series:
    """A reader's rows on one text may each hold one of its classes, or the later may correct the earlier."""
    named = pl.col("reader").is_not_null() & pl.col("classes").is_not_null()
    if separator == ROWS:
        joined = votes.group_by("reader", "key").agg(all=pl.col("classes").explode().drop_nulls().unique().sort())
        votes = votes.join(joined, ["reader", "key"], how="left", nulls_equal=True, maintain_order="left")
        return votes.select(pl.when(pl.col("classes").is_not_null()).then("all")).to_series()
    if separator is None and votes["reader"].count():
        again = votes.select(named & pl.struct("reader", "key", named=named).is_duplicated()).to_series()
        differing = (
            votes.filter(again).with_columns(pl.col("classes").list.join("\t")).unique(["reader", "key", "classes"])
        )
        # People who label a text twice mostly agree with themselves, and a list of classes never repeats one.
        if again.sum() > max(4, len(votes) / 10) and len(differing) == again.sum():
            remedy = (
                "Pass --label-separator rows if each row holds one of several classes, or --label-separator none to "
                "keep each reader's last."
            )
            question.sheet.refuse(again, question.columns[0], "another class from one reader for one text", remedy)
    return votes["classes"]


def _not_one(classes: pl.Series) -> pl.Series:
    return (classes.list.len() != 1).fill_null(False)


def read_layer(question: Question, places: pl.DataFrame, source: Source, parts: pl.Series | None) -> ReadLayer:
    spellings: Spellings = {}
    sheet, name, column = question.sheet, question.name, question.columns[0]
    if question.ticked:
        said, can_say_no = from_columns(sheet, question.columns)
    else:
        blanks.refuse_null_class(sheet, column, source.missing)
        (said, spellings), can_say_no = _from_cells(sheet, column, source), False
        said = _across_rows(question, places.with_columns(classes=said), source.label_separator)
    several, labelled, classes = _not_one(said), said.count(), said.explode().drop_nulls().unique().sort()
    if classes.is_empty():
        raise EmobiasError(
            f"{sheet.name}: '{name}' gives no text a label: its cells are blank. Leave it out of --label."
        )
    if blank_is_no_class := several.any() and not can_say_no and source.blank_labels != "unlabelled":
        rare = labelled >= 10 and several.sum() <= max(1, labelled * RARELY)
        if rare and said.has_nulls() and not (source.blank_labels or source.label_separator):
            remedy = (
                f"They alone make '{name}' multi-label, where its {said.null_count():,} blank rows would be texts of "
                "no class. Correct them, or pass --blank-labels no-class or --blank-labels unlabelled."
            )
            sheet.refuse(several, None if question.ticked else column, "other than one class", remedy)
        said = _blanks_as_no_class(said, parts)
    return ReadLayer(
        Layer(name=name, classes=tuple(classes), multi_label=several.any()), said, blank_is_no_class, spellings
    )


def _blanks_as_no_class(said: pl.Series, parts: pl.Series | None) -> pl.Series:
    """But for a part of the user's split that is blank throughout, as a blind test set is."""
    table, cell = pl.DataFrame({"said": said, "part": parts}), pl.col("said")
    return table.select(
        pl.when(cell.is_not_null().any().over("part")).then(cell.fill_null(pl.lit([], CLASSES)))
    ).to_series()


def read_predictions(sheet: Sheet, column: str, layer: Layer, source: Source, parts: pl.Series | None) -> pl.Series:
    said, _ = _from_cells(sheet, column, source, layer.classes)
    if not said.explode().is_in(layer.classes).any():
        raise EmobiasError(
            f"{sheet.name}, column {sheet.show(column)} (--predicted) holds none of the classes of '{layer.name}'. "
            "Write its predictions with the same class names."
        )
    if layer.multi_label:
        return _blanks_as_no_class(said, parts)
    sheet.refuse(said.list.len() > 1, column, "several classes", f"'{layer.name}' has one for each text, so give one.")
    return said


def as_indicators(said: pl.Series, layer: Layer) -> np.ndarray:
    """Rows × the layer's columns, with NaN where `said` is null."""
    return np.column_stack([said.list.contains(pl.lit(name)).cast(pl.Float64).to_numpy() for name in indicators(layer)])


def as_list(cell: str) -> list[str] | None:
    if isinstance(listed := cells.parsed(cell := cell.strip()), list):
        return [cells.written(item) or "" for item in listed]
    return cell[1:-1].split(",") if cell.startswith("[") and cell.endswith("]") else None


def _split(cell: str, marks: Sequence[str]) -> list[str]:
    parts = as_list(cell)
    if parts is None:
        whole = cells.identifier(cell) or ""
        parts = re.split("|".join(map(re.escape, marks)), whole) if any(marks) else [whole]
    return [part.strip() for part in parts if part.strip()]


def _separators(sheet: Sheet, column: str, distinct: list[str]) -> list[str]:
    """A comma or # parts classes only if the pieces turn up elsewhere too: "Yes, a little" is one class."""
    marks, plain = [";", "|"], [cell for cell in distinct if as_list(cell) is None]
    for mark in ",#":
        pieces = {frozenset(map(cells.category, _split(cell, [*marks, mark]))) for cell in plain}
        joined = [cell for cell in plain if len(_split(cell, [mark])) > 1]
        inside = {cells.category(part) for cell in joined for part in _split(cell, [*marks, mark])}
        uses = Counter(piece for group in pieces for piece in group)
        if 2 * (recurring := sum(uses[piece] > 1 for piece in inside)) > len(inside):
            marks.append(mark)
        elif recurring:
            remedy = f"Pass --label-separator '{mark}' if it parts classes, or --label-separator none if it doesn't."
            sheet.refuse(sheet[column].is_in(joined), column, f"a '{mark}' that may part two classes", remedy)
    # These also stand inside names, as in "very happy", so each piece must be a class of its own elsewhere.
    for mark in "+/& ":
        alone = {cells.category(part) for cell in plain for part in _split(cell, marks)}
        several = [parts for one in alone if len(parts := _split(one, [mark])) > 1]
        known = alone.union(*(parts for parts in several if parts[::-1] in several))
        if several and all(map(known.issuperset, several)):
            marks.append(mark)
    return marks


def last_votes(votes: pl.DataFrame) -> pl.DataFrame:
    unnamed = pl.col("reader").is_null() | pl.col("key").is_null()
    return votes.drop_nulls("classes").filter(pl.struct("reader", "key").is_last_distinct() | unnamed)
