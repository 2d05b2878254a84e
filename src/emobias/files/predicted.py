"""Another model's predictions, in columns beside the answers."""

from collections.abc import Sequence
from itertools import compress

import numpy as np
import polars as pl

from emobias.core.errors import EmobiasError
from emobias.corpus.columns import Columns, indicators, likeliest_classes
from emobias.corpus.schema import Layer
from emobias.corpus.source import Source
from emobias.files import cells, labels, names
from emobias.files.answers import Rows
from emobias.files.questions import Question
from emobias.files.sheet import Sheet
from emobias.files.splits import parts_of

# Probabilities are often saved with two decimals.
ROUNDING = 0.05
BEFORE_A_CLASS = ("p", "prob", "proba", "probs", "probability", "class", "label", "score")


def predicted_columns(sheets: Sequence[Sheet], given: str) -> tuple[Sheet, list[str]]:
    wanted = given.rpartition("=")[2]
    patterns = [wanted] if any(sheet.find(wanted) for sheet in sheets) else wanted.split(",")
    sheet = next((sheet for sheet in sheets if sheet.find(patterns[0])), sheets[0])
    return sheet, sheet.matching(patterns, "--predicted")


def read_predictions(
    sheets: list[Sheet], rows: Rows, rated: Sequence[Question], layers: Sequence[tuple[Question, Layer]], source: Source
) -> tuple[pl.DataFrame | None, pl.DataFrame | None]:
    """As classes for the audit, and as numbers for the reader study."""
    classes, numbers, done = [], [], set[str]()
    by_name = {question.name: layer for question, layer in layers}
    for given in source.predicted:
        sheet, columns = predicted_columns(sheets, given)
        for question in _meant(given, rated, [question for question, _ in layers], done):
            own = sheet if question.at is None or sheet is not sheets[0] else sheet.take(question.at)
            places = rows.places(Question(question.name, own, columns, at=None if own is sheet else question.at))
            if layer := by_name.get(question.name):
                said, values = _of_layer(own, columns, layer, source, parts_of(own, source))
                classes.append(labels.last_votes(places.with_columns(classes=said)))
                named = [scale.name for scale in Columns((), (layer,)).scales]
            else:
                values, named = _numbers(own, columns[:1]), [question.name]
            numbers += [
                places.with_columns(column=pl.lit(name), value=one).filter(pl.col("value").is_not_nan())
                for name, one in zip(named, values.T, strict=True)
            ]
    return pl.concat(classes) if classes else None, pl.concat(numbers) if numbers else None


def _meant(given: str, rated: Sequence[Question], layers: Sequence[Question], done: set[str]) -> list[Question]:
    """Without a name, a column is about the only layer, the only dimension, or each row's own dimension."""
    name, everything = given.rpartition("=")[0], [*rated, *layers]
    meant = [one for one in everything if names.fold(one.name) == names.fold(name)] if name else [*(layers or rated)]
    if stacked := not name and all(one.at is not None for one in everything):
        meant = everything
    if not (len(meant) == 1 or stacked) or meant[0].name in done:
        listed = ", ".join(f"'{one.name}'" for one in everything)
        raise EmobiasError(f"--predicted {given}: write NAME=COL, once for each layer or dimension. They are {listed}.")
    done.update(one.name for one in meant)
    return meant


def _numbers(sheet: Sheet, columns: Sequence[str]) -> np.ndarray:
    parser, remedy = cells.RatingParser({}), "A prediction of a rating, or a probability, is a number."
    return np.column_stack([parser.numbers(sheet, column, remedy).to_numpy() for column in columns])


def _of_layer(
    sheet: Sheet, columns: Sequence[str], layer: Layer, source: Source, parts: pl.Series | None
) -> tuple[pl.Series, np.ndarray]:
    """Each row's classes, and the layer's columns: probabilities, or else 0 and 1."""
    if len(columns) == 1 and not _holds_probabilities(sheet[columns[0]]):
        said = labels.read_predictions(sheet, columns[0], layer, source, parts)
        unknown = said.list.set_difference(list(layer.classes)).list.len().fill_null(0).to_numpy() > 0
        return said, np.where(unknown[:, None], np.nan, labels.as_indicators(said, layer))
    wanted: tuple[str | None, ...] = layer.classes
    of_column = [_class_of(column, layer) for column in columns]
    if len(columns) == 1 and len(indicators(layer)) == 1:
        wanted = (of_column[0] or _yes_class(layer),)
        of_column = [*wanted]
    if None in wanted or sorted(of_column, key=str) != sorted(wanted, key=str):
        raise EmobiasError(
            f"--predicted: give a column of probabilities for each class of '{layer.name}', whose header ends in that "
            f"class's name, as in {layer.name}=p_{layer.classes[0]},… or {layer.name}='p_*'."
        )
    values = _numbers(sheet, [columns[of_column.index(name)] for name in wanted])
    faulty = np.asarray(((values < 0) | (values > 1)).any(axis=1))
    if len(wanted) > 1 and not layer.multi_label:
        faulty |= abs(values.sum(axis=1) - 1) > ROUNDING
        values = values / np.maximum(values.sum(axis=1, keepdims=True), 1e-12)
    sheet.refuse(faulty, columns[0], "no probabilities", "Each is from 0 to 1, and those of one choice sum to 1.")
    values = 1 - values if wanted == layer.classes[:1] != indicators(layer) else values[:, -len(indicators(layer)) :]
    chosen = likeliest_classes(layer, values)
    lacking = np.isnan(values).any(axis=1).tolist()
    listed = [None if none else [*compress(layer.classes, row)] for row, none in zip(chosen, lacking, strict=True)]
    return pl.Series(listed, dtype=labels.CLASSES), values


def _holds_probabilities(column: pl.Series) -> bool:
    numbers = cells.convert(column.unique(), cells.RatingParser({}).number, pl.Float64)
    return bool(numbers.is_between(0, 1, "none").any())


def _class_of(column: str, layer: Layer) -> str | None:
    """The longest class that the header ends in. A number counts only after a word such as prob, unlike gpt-4.0's."""
    words, folded = names.words(column), column.casefold()

    def fits(name: str) -> bool:
        own = names.words(name)
        if cells.code_number(name) is None:
            return words[-len(own) :] == own if own else folded.endswith(name)
        before = names.words(folded.removesuffix(name))
        return (
            folded.endswith(name)
            and words[-len(own) :] == own
            and (not before or before[-1] in (*BEFORE_A_CLASS, *names.words(layer.name)))
        )

    return max(
        filter(fits, layer.classes),
        key=lambda name: (len(names.words(name)), folded.endswith(name.casefold()), len(name)),
        default=None,
    )


def _yes_class(layer: Layer) -> str | None:
    return next((name for name in layer.classes if layer.multi_label or labels.TICKS.get(cells.category(name))), None)
