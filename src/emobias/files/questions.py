"""Which columns hold ratings and labels; or, with a row for each question too, which rows."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from emobias.core.errors import EmobiasError
from emobias.corpus.source import Declared, Source
from emobias.files import blanks, cells, limits, names
from emobias.files import roles as infer
from emobias.files.roles import REPEATS, Roles, distinct, unclear
from emobias.files.sheet import FILE, Sheet

HIGHEST_CLASS_CODE = 50
READER_COLUMNS = "If each column is one reader's, name them with --reader-columns COL."


@dataclass(frozen=True)
class Question:
    name: str
    sheet: Sheet
    columns: Sequence[str]
    """One, unless each class has a column."""
    bounds: tuple[float, float] | None = None
    at: pl.Series | None = None
    """Where its rows are in the whole table, if they aren't all of it."""
    ticked: bool = False

    def of(self, whole: pl.Series) -> pl.Series:
        return whole if self.at is None else whole.gather(self.at)


def holding_names(sheet: Sheet, columns: Collection[str], wanted: Collection[str]) -> list[str]:
    """The columns whose cells name some of these questions."""
    folded, few = set(map(cells.category, wanted)), 2 * limits.DIMENSIONS
    holding = [name for name in columns if sheet[name].head(10_000).n_unique() <= few]
    holding = [name for name in holding if folded & set(map(cells.category, sheet[name].drop_nulls().unique()))]
    for known in (names.DIMENSION, {"dimension"}):
        holding = [name for name in holding if name in sheet.called(known)] or holding
    return holding


def value_columns(sheet: Sheet, roles: Roles, parser: cells.RatingParser) -> list[str]:
    numeric = [name for name in infer.answer_columns(sheet, roles) if parser.fits(sheet[name])]
    return roles.free(sheet, [sheet.nameless] if sheet.nameless else sheet.called(names.VALUE)) or numeric


def unstack(sheet: Sheet, dimension: str, value: str) -> dict[str, Question]:
    """The rows of each question, by its name as a category."""
    asked, slim = cells.categories(blanks.answers(sheet, dimension)), replace(sheet, columns={value: sheet[value]})
    limits.refuse_above(
        limits.CLASSES, asked.n_unique(), f"questions in {sheet.show(dimension)}", sheet.name, "Check --dimension."
    )
    rows = asked.to_frame("asked").with_row_index().drop_nulls().group_by("asked").agg("index").sort("asked")
    return {cells.category(name): Question(name, slim.take(at), [value], at=at) for name, at in zip(*rows, strict=True)}


@dataclass(frozen=True)
class QuestionFinder:
    sheet: Sheet
    source: Source
    roles: Roles
    readers: pl.Series | None
    keys: pl.Series
    labels: Sequence[str]
    """The entries of `source.labels` that name no column."""

    @cached_property
    def parser(self) -> cells.RatingParser:
        return cells.RatingParser(self.source.words, self.source.missing)

    def find(self) -> tuple[list[Question], list[Question]]:
        """The ratings, and the layers beside those whose columns the user named."""
        sheet, source, roles = self.sheet, self.source, self.roles
        declared = [Declared.parse(given) for given in source.ratings]
        if self.readers is None and (declared or source.dimension):
            raise self._no_readers()
        if self.readers is not None and (dimension := self._dimension_column(self.readers, declared)):
            return self._stacked(dimension, declared)
        if not (declared or source.labels):
            return self._inferred()
        # The user's one name stands for answers that have none.
        spare = sheet.nameless if len(declared) + len(source.labels) == 1 else None

        def named(one: Declared, role: str) -> Question:
            column = roles.claim([sheet], sheet.find(one.name) or spare or one.name, role)[1]
            return Question(sheet.find(one.name) or one.name, sheet, [column], one.bounds)

        return [named(one, "rating") for one in declared], [named(Declared(one), "label") for one in self.labels]

    def _dimension_column(self, readers: pl.Series, declared: list[Declared]) -> str | None:
        sheet, source, roles = self.sheet, self.source, self.roles
        if source.dimension:
            return sheet.require(source.dimension, "--dimension")
        absent = [*(one.name for one in declared if not sheet.find(one.name)), *self.labels]
        if holding := holding_names(sheet, roles.free(sheet), absent) if absent else ():
            return roles.only(sheet, holding, "dimension")
        if len(declared) > 1 or (source.labels and not (declared or source.value or sheet.nameless)):
            return None
        pairs, called = distinct(readers, self.keys), sheet.called(names.DIMENSION)
        if len(sheet) < REPEATS * pairs and not source.value:
            plain = sheet.called({"dimension"}) if all(names.fold(one.name) in names.VALUE for one in declared) else []
            plain = plain or [name for name in called if sheet.nameless and sheet[name].n_unique() == 1]
            return roles.only(sheet, roles.free(sheet, plain), "dimension")
        has_values = source.value or declared or value_columns(sheet, roles, self.parser)
        if not has_values and len(infer.answer_columns(sheet, roles)) < 2:
            return None
        # Without this column, most answers would be dropped as repeats.
        free = roles.free(sheet) + [FILE] * (FILE in sheet.columns and sheet.form.layout == "long")
        few = [name for name in free if sheet[name].head(10_000).n_unique() <= 2 * limits.DIMENSIONS]
        telling = [name for name in few if name in called or not self.parser.fits(sheet[name])]
        telling = [
            name for name in telling if distinct(readers, self.keys, sheet[name]) >= max(0.9 * len(sheet), pairs + 1)
        ]
        obvious = [name for name in telling if name in called]
        if not obvious and ((telling and not declared) or source.value):
            raise EmobiasError(
                f"{unclear(sheet, 'dimension', telling or few)} If the rows are repeats, name each --rating."
            )
        return roles.only(sheet, obvious, "dimension")

    def _stacked(self, dimension: str, declared: list[Declared]) -> tuple[list[Question], list[Question]]:
        sheet, source, roles = self.sheet, self.source, self.roles
        # --rating may name the column of values, to give all dimensions one scale.
        whole = declared.pop() if len(declared) == 1 and sheet.find(declared[0].name) else None
        named = source.value or (whole and whole.name)
        value = (
            roles.claim([sheet], named, "value")[1]
            if named
            else roles.only(sheet, value_columns(sheet, roles, self.parser), "value")
        )
        if value is None:
            raise unclear(sheet, "value", roles.free(sheet))
        if not (asked := unstack(sheet, dimension, value)):
            raise EmobiasError(f"{sheet.name} names no dimension in any row. Check --dimension.")
        unnamed = sheet.without(blanks.answers(sheet, dimension).is_not_null())
        unnamed.refuse(self.parser.given_in(unnamed[value]), dimension, "a rating but no dimension", "Name it.")

        def chosen(one: Declared) -> Question:
            if cells.category(one.name) not in asked:
                listed = ", ".join(f"'{one.name}'" for one in list(asked.values())[:30] if not names.is_prose(one.name))
                raise EmobiasError(f"{sheet.name} has no dimension '{one.name}'. It has {listed or 'others'}.")
            return replace(asked[cells.category(one.name)], bounds=one.bounds)

        if declared or self.labels:
            return list(map(chosen, declared)), [chosen(Declared(one)) for one in self.labels]
        found = [
            replace(one, bounds=whole.bounds if whole else None) for one in asked.values() if one.sheet[value].count()
        ]
        rated = [one for one in found if whole or self.parser.may_be_ratings(one.sheet[value])]
        others = [one for one in found if one.name not in [other.name for other in rated]]
        if not (layers := [one for one in others if infer.holds_classes(one.sheet, value, len(one.sheet))]) + rated:
            raise self._nothing_to_study()
        return rated, layers

    def _inferred(self) -> tuple[list[Question], list[Question]]:
        sheet, roles = self.sheet, self.roles
        answers = infer.answer_columns(sheet, roles)
        fits = self.parser.fits if sheet.form.layout == "long" else self.parser.may_be_ratings
        numeric = [name for name in answers if fits(sheet[name])]
        classes = [
            name
            for name in answers
            if name not in numeric and infer.holds_classes(sheet, name, len(sheet) / (1 if sheet.answers else REPEATS))
        ]
        called = [name for name in roles.free(sheet, sheet.called(names.LABEL)) if blanks.answers(sheet, name).count()]
        if self.readers is None:
            return [], self._without_readers(called or classes * bool(sheet.answers), numeric, classes)
        if sheet.nameless in numeric and sheet.form.layout == "nested" and infer.is_binary(sheet[sheet.nameless]):
            numeric, classes = [], numeric
        rated = infer.ratings_among(sheet, numeric, self.readers, self.keys)
        self._refuse_codes(rated)
        # An expert's score for each text is often called gold.
        called = [
            name
            for name in called
            if name not in rated and (name not in numeric or _may_be_classes(sheet, name, self.keys))
        ]
        labels = sorted({*called, *classes}) if sheet.answers else called
        if sheet.answers is None and (sheet.roles or not (rated or labels)):
            labels += [
                name
                for name in classes
                if name not in labels and infer.is_an_answer(sheet[name], self.readers, self.keys)
            ]
        if not (rated or labels):
            raise self._nothing_to_study()
        return [self._question(name, "rating") for name in rated], self._layers(labels)

    def _without_readers(self, called: list[str], numeric: list[str], classes: list[str]) -> list[Question]:
        sheet, numeric = self.sheet, [name for name in numeric if self.sheet[name].drop_nulls().n_unique() > 1]
        if not called and self._are_boxes(numeric):
            return self._layers(numeric)
        # Where each text has a row for each class, those are what was asked, and other columns hold the answers.
        repeated = len(sheet) >= REPEATS * self.keys.n_unique() and {*numeric, *classes} - {*called}
        if (numeric and not called) or (
            repeated and any(distinct(self.keys, sheet[one]) == len(sheet) for one in called)
        ):
            raise self._no_readers()
        if not called and len(classes) != 1 and not self._are_boxes(classes):
            raise self._nothing_to_study()
        return self._layers(called or classes)

    def _are_boxes(self, columns: list[str]) -> bool:
        return len(columns) > 2 and all(infer.is_binary(self.sheet[name]) for name in columns)

    def _layers(self, columns: list[str]) -> list[Question]:
        layers = [self._question(name, "label") for name in sorted(columns)]
        return [Question("label", self.sheet, columns, ticked=True)] if self._are_boxes(columns) else layers

    def _question(self, column: str, role: str) -> Question:
        return Question(column, self.sheet, [self.roles.give(self.sheet, column, role, inferred=True)])

    def _refuse_codes(self, rated: list[str]) -> None:
        """Numbers that may be classes, times or key presses."""
        sheet = self.sheet
        points = {name: infer.points_of(sheet[name], self.parser) for name in rated}
        if coded := [name for name, seen in points.items() if _is_named_as_classes(sheet, name, seen)]:
            raise EmobiasError(
                f"{sheet.name}: it isn't clear whether the numbers in {sheet.listing(coded)} are ratings or codes of "
                "classes. Name each column to study with --rating COL or --label COL."
            )
        # PsychoPy logs which key was pressed, and whether it was the correct one. A few large values are slips.
        pressed = [name for name in rated if names.words(name)[-1:] in (["keys"], ["corr"])]
        large = [name for name, seen in points.items() if np.sum(abs(seen) > infer.SLIDER_TOP) > max(3, len(seen) / 10)]
        if 0 < len(odd := sorted({*pressed, *large})) < len(rated):
            raise EmobiasError(
                f"{sheet.name}: it isn't clear whether the numbers in {sheet.listing(odd)} are ratings, since they are "
                "unlike the other columns. Leave them out with --ignore COL, or name each rating with --rating COL."
            )

    def _no_readers(self) -> EmobiasError:
        sheet, rated = self.sheet, {self.sheet.find(Declared.parse(given).name) for given in self.source.ratings}
        free = self.roles.free(sheet) + [FILE] * (FILE in sheet.columns)
        return EmobiasError(
            f"{sheet.name}: ratings need a column that says who gave them. Pass --reader COL; the candidates are "
            f"{sheet.listing(name for name in free if name not in rated)}. {READER_COLUMNS} To study a column as "
            "classes instead, pass --label COL."
        )

    def _nothing_to_study(self) -> EmobiasError:
        return EmobiasError(
            f"{self.sheet.name}: no column is obviously a rating or a label. Pass --rating COL (with --word WORD=N for "
            f"a scale in words) or --label COL; the candidates are {self.sheet.listing(self.roles.free(self.sheet))}."
            + f" {READER_COLUMNS}"
            * (self.readers is None)
        )


def _may_be_classes(sheet: Sheet, column: str, keys: pl.Series) -> bool:
    seen = infer.points_of(sheet[column], cells.RatingParser({}))
    return bool(np.all(seen % 1 == 0)) and len(seen) <= max(3, min(keys.n_unique() / 2, HIGHEST_CLASS_CODE))


def _is_named_as_classes(sheet: Sheet, column: str, seen: np.ndarray) -> bool:
    words = set(names.words(sheet.aliases.get(column, column).rpartition(".")[2])) - {"code", "num"}
    called = column in sheet.called(names.LABEL) or (len(words) == 1 and words <= names.LABEL)
    # Beyond negative, neutral and positive, a sentiment is a scale.
    ordered = words == {"sentiment"} and len(seen) > 3
    return called and not ordered and bool(np.all(seen % 1 == 0) and seen.max(initial=0) <= HIGHEST_CLASS_CODE)
