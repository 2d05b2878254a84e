"""Which column plays which role: the one that the user named, or else the obvious one."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from emobias.core.errors import EmobiasError
from emobias.corpus.ids import reader_key
from emobias.files import blanks, cells, limits, names
from emobias.files.sheet import Sheet

REPEATS = 1.5
"""Rows for each text, reader or pair from which repeating is the file's design, and no accident."""
TRAIT = 0.25
"""Numbers that differ less often than this within a reader, as a share of how often they do at all, may be a trait."""
CODES = {-9999, -999, -99, -98, -88, -77, -9, -8, 9, 77, 88, 97, 98, 99, 999, 9999}
"""What survey tools and codebooks write for "no answer"."""
SLIDER_TOP = 100


@dataclass
class Roles:
    """The roles given out so far, by file and column."""

    given: dict[tuple[str, str], str] = field(default_factory=dict)
    inferred: list[str] = field(default_factory=list)

    def give(self, sheet: Sheet, column: str, role: str, inferred: bool = False) -> str:
        earlier = self.given.setdefault((sheet.name, column), role)
        # Texts that share one of their parts are related.
        if earlier != role and {earlier, role} & {"text", "reader"} and {earlier, role} != {"text", "group"}:
            raise EmobiasError(f"{sheet.name}: column {sheet.show(column)} can't be both the {earlier} and the {role}.")
        if inferred and role not in self.inferred:
            self.inferred.append(role)
        return column

    def free(self, sheet: Sheet, columns: Iterable[str] | None = None) -> list[str]:
        columns = sheet.open_columns() if columns is None else columns
        return [column for column in columns if (sheet.name, column) not in self.given]

    def claim(self, sheets: Sequence[Sheet], wanted: str, role: str) -> tuple[Sheet, str]:
        """A named column, from the first of the files that has it."""
        sheet = next((sheet for sheet in sheets if sheet.find(wanted)), sheets[0])
        return sheet, self.give(sheet, sheet.require(wanted, option(role)), role)

    def only(self, sheet: Sheet, candidates: Sequence[str], role: str) -> str | None:
        """Inference never picks among several."""
        if len(candidates) > 1:
            raise unclear(sheet, role, candidates)
        return self.give(sheet, candidates[0], role, inferred=True) if candidates else None


def option(role: str) -> str:
    return "--" + role.replace(" ", "-")


def unclear(sheet: Sheet, role: str, candidates: Iterable[str]) -> EmobiasError:
    return EmobiasError(
        f"{sheet.name}: it isn't clear which column holds the {role}. "
        f"Pass {option(role)} COL; the candidates are {sheet.listing(candidates)}."
    )


def distinct(*columns: pl.Series) -> int:
    return pl.DataFrame({str(place): column for place, column in enumerate(columns)}).n_unique()


def varies_within(groups: pl.Series, values: pl.Series) -> pl.Series:
    """True for the rows of each group that has several values. Blanks don't count."""
    table = pl.DataFrame({"group": groups, "value": values})
    pairs = table.drop_nulls().unique()["group"]
    return groups.is_in(pairs.filter(pairs.is_duplicated()).unique().implode()).fill_null(False)


def holds_prose(column: pl.Series) -> bool:
    sample = column.head(100_000).drop_nulls().unique().sort()
    return names.most(
        any(map(names.is_prose, cells.pieces(one))) for one in sample.gather_every(len(sample) // 200 + 1)
    )


def likely_texts(sheet: Sheet) -> pl.Series:
    """Before the roles are settled."""
    columns = sheet.called(names.TEXT) or sheet.open_columns()
    return sheet[sheet.roles.get("text") or max(columns, key=lambda name: sheet[name].str.len_chars().sum())]


def holds_classes(sheet: Sheet, column: str, most: float) -> bool:
    if sheet[column].head(10_000).n_unique() > 5 * limits.CLASSES or holds_prose(sheet[column]):
        return False
    classes = {piece for cell in blanks.answers(sheet, column).drop_nulls().unique() for piece in cells.pieces(cell)}
    return 1 < len(classes) <= min(most, limits.CLASSES)


def find_text(sheet: Sheet, roles: Roles) -> list[str]:
    """Several columns are one text's parts, as `turn1` and `turn2`, or `text.post` and `text.reply`."""
    free, called = roles.free(sheet), roles.free(sheet, sheet.called(names.TEXT))
    candidates = [column for column in called if column in sheet.called({"text"})] or called
    if parts := [] if candidates else [column for column in free if names.fold(column.partition(".")[0]) in names.TEXT]:
        return parts if len(parts) > 1 or holds_prose(sheet[parts[0]]) else [_only_text(sheet, roles, [])]
    if not candidates:
        prose = [column for column in free if holds_prose(sheet[column]) and column not in (sheet.answers or ())]
        # Answers such as "High school or less" are prose too, but there are few of them.
        counts = {column: sheet[column].n_unique() for column in prose if column not in sheet.called(names.DEMOGRAPHIC)}
        candidates = [column for column in counts if counts[column] > min(20, max(counts.values()) / 2)]
        stems = {column: re.sub(r"\d+$", "0", column) for column in free}
        if len(meant := {stems[column] for column in candidates}) == 1:
            return [column for column in free if stems[column] in meant]
    likely = [
        name
        for name in roles.free(sheet, sheet.called(names.LIKELY_TEXT))
        if not cells.RatingParser({}).fits(sheet[name])
    ]
    return [_only_text(sheet, roles, candidates or likely)]


def _only_text(sheet: Sheet, roles: Roles, candidates: list[str]) -> str:
    if len(candidates) != 1:
        more = (
            "Repeat --text for a text in several parts."
            if candidates
            else "If it has only ids, pass --texts-file FILE."
        )
        raise EmobiasError(f"{unclear(sheet, 'text', candidates or roles.free(sheet))} {more}")
    return candidates[0]


def find_join(sheet: Sheet, candidates: Iterable[str], wanted: pl.Series) -> list[str]:
    """The columns that hold the most of some ids, if that is at least half of them."""
    keys = set(map(reader_key, wanted.drop_nulls().unique()))
    shared = {
        name: len(keys & set(map(reader_key, cells.ids(sheet[name].unique()).drop_nulls()))) for name in candidates
    }
    return [column for column, count in shared.items() if count == max(shared.values()) >= max(len(keys) / 2, 1)]


def answer_columns(sheet: Sheet, roles: Roles) -> list[str]:
    """The columns that could be ratings or labels, going by their names."""
    known = {*sheet.called(names.DEMOGRAPHIC | names.TEXT_ID | names.READER)}
    free = [column for column in roles.free(sheet) if column not in known]
    if sheet.answers is not None:
        return [column for column in free if column in sheet.answers]
    return [column for column in free if names.is_prose(column) or names.BOOKKEEPING.isdisjoint(names.words(column))]


def points_of(column: pl.Series, parser: cells.RatingParser) -> np.ndarray:
    """The different numbers in it, without the usual codes for no answer."""
    numbers = cells.convert(column.unique(), parser.number, pl.Float64).fill_nan(None).drop_nulls()
    return np.setdiff1d(
        numbers, [code for code in (*CODES, *parser.codes) if abs(code) > cells.MOST_WORDS or code in parser.codes]
    )


def variation(groups: pl.Series, values: pl.Series) -> float | None:
    """How often two rows of one group differ, over how often any two do. None where few rows share a group."""
    table = pl.DataFrame({"group": groups, "value": values}).drop_nulls()

    def pairs(*by: str) -> float:
        counts = table.group_by(*by).len()["len"].cast(pl.Float64)
        return float((counts * (counts - 1)).sum())

    if len(table) - table["group"].n_unique() < 10 or table["value"].n_unique() < 2:
        return None
    return (1 - pairs("group", "value") / pairs("group")) / (1 - pairs("value") / (len(table) * (len(table) - 1)))


def is_an_answer(values: pl.Series, readers: pl.Series, keys: pl.Series) -> bool:
    return all(varies_within(groups, values).any() for groups in (readers, keys))


def ratings_among(sheet: Sheet, numeric: Sequence[str], readers: pl.Series, keys: pl.Series) -> list[str]:
    """Numbers that vary, unless they only describe the reader or the text."""
    varied = [name for name in numeric if sheet[name].drop_nulls().n_unique() > 1]
    if sheet.answers is not None:
        return sorted(varied)
    # The top of a file nearly always settles it.
    top = sheet.take(np.arange(min(len(sheet), 20_000)))
    by_reader, by_text = (
        {name: variation(groups.head(len(top)), top[name]) or variation(groups, sheet[name]) for name in varied}
        for groups in (readers, keys)
    )
    if traits := [
        name for name in varied if 0 < (by_reader[name] or 0) < TRAIT < (by_text[name] or 1) and len(varied) > 1
    ]:
        raise EmobiasError(
            f"{sheet.name}: the numbers in {sheet.listing(traits)} hardly change within a reader, so they may describe "
            "the reader. Leave them out with --ignore COL, or name each rating with --rating COL."
        )
    rated = [name for name in varied if 0 not in (by_reader[name], by_text[name])]
    # Readers may be unanimous on one of many emotions that are each ticked or not.
    ticks = [
        name
        for name in varied
        if by_reader[name] != 0 and is_binary(sheet[name]) and name not in sheet.called(names.LABEL)
    ]
    return sorted({*rated, *ticks} if sum(name in rated for name in ticks) > max(2, len(ticks) / 2) else rated)


def is_binary(answers: pl.Series) -> bool:
    return set(map(cells.category, answers.drop_nulls().unique())) <= {"0", "1", "true", "false"}
