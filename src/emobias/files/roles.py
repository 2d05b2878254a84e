"""Which column plays which role: the one that the user named, or else the obvious one."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import polars as pl

from emobias.core.errors import EmobiasError
from emobias.corpus.ids import reader_key
from emobias.files import blanks, cells, limits, names
from emobias.files.sheet import Sheet

REPEATS = 1.5
"""Rows for each text, reader or pair from which repeating is the file's design, and no accident."""


@dataclass
class Roles:
    """The roles given out so far, by file and column."""

    given: dict[tuple[str, str], str] = field(default_factory=dict)
    inferred: list[str] = field(default_factory=list)

    def give(self, sheet: Sheet, column: str, role: str, inferred: bool = False) -> str:
        earlier = self.given.setdefault((sheet.name, column), role)
        if earlier != role and {earlier, role} & {"text", "reader"}:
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
    sample = column.drop_nulls().unique().sort()
    sample = sample.gather_every(len(sample) // 200 + 1)
    return 2 * sum(map(names.is_prose, sample)) > len(sample)


def find_text(sheet: Sheet, roles: Roles) -> str:
    called = roles.free(sheet, sheet.called(names.TEXT))
    plain = [column for column in called if column in sheet.called({"text"})]
    candidates = plain or called
    if not candidates:
        prose = [column for column in roles.free(sheet) if holds_prose(sheet[column])]
        # Answers such as "High school or less" are prose too, but there are few of them.
        counts = {column: sheet[column].n_unique() for column in prose if column not in sheet.called(names.DEMOGRAPHIC)}
        candidates = [column for column in counts if counts[column] > min(20, max(counts.values()) / 2)]
    candidates = candidates or [
        column for column in roles.free(sheet, sheet.called(names.LIKELY_TEXT)) if not _holds_numbers(sheet[column])
    ]
    found = roles.only(sheet, candidates, "text")
    if found is None:
        raise EmobiasError(f"{unclear(sheet, 'text', roles.free(sheet))} If it has only ids, pass --texts-file FILE.")
    return found


def _holds_numbers(column: pl.Series) -> bool:
    return cells.RatingParser({}).fits(column)


def reader_candidates(sheet: Sheet, roles: Roles) -> list[str]:
    return roles.free(sheet, [sheet.reader] if sheet.reader in sheet.columns else sheet.called(names.READER))


def find_join(sheet: Sheet, candidates: Iterable[str], wanted: pl.Series) -> list[str]:
    """The columns that hold the most of some ids, if that is at least half of them."""
    keys = set(map(reader_key, wanted.drop_nulls().unique()))
    shared = {
        column: len(keys.intersection(map(reader_key, cells.ids(sheet[column]).drop_nulls().unique())))
        for column in candidates
    }
    return [column for column, count in shared.items() if count == max(shared.values()) >= max(len(keys) / 2, 1)]


def answer_columns(sheet: Sheet, roles: Roles) -> list[str]:
    """The columns that could be ratings or labels, going by their names."""
    known = {*sheet.called(names.DEMOGRAPHIC | names.TEXT_ID | names.READER)}
    free = [column for column in roles.free(sheet) if column not in known]
    if sheet.answers is not None:
        return [column for column in free if column in sheet.answers]
    return [column for column in free if names.is_prose(column) or names.BOOKKEEPING.isdisjoint(names.words(column))]


def rating_candidates(
    sheet: Sheet, roles: Roles, ratings: cells.RatingParser, groups: Sequence[pl.Series]
) -> list[str]:
    """Numbers that vary, unless they only describe the reader or the text, whose ids are the `groups`."""
    numeric = [column for column in answer_columns(sheet, roles) if ratings.fits(sheet[column])]
    varied = [column for column in numeric if sheet[column].drop_nulls().n_unique() > 1]
    for group in groups:
        count = group.n_unique()
        if len(sheet) - count >= 10:
            # The top of the file nearly always settles it.
            varied = [
                column
                for column in varied
                if any(varies_within(group.head(n), sheet[column].head(n)).any() for n in (10_000, len(sheet)))
            ]
    return sorted(varied)


def class_columns(sheet: Sheet, roles: Roles, ratings: cells.RatingParser) -> list[str]:
    """Columns of a few words that repeat."""
    most = len(sheet) if sheet.answers is not None else len(sheet) / REPEATS
    return [
        column
        for column in answer_columns(sheet, roles)
        if sheet[column].drop_nulls().n_unique() <= min(most, limits.CLASSES)
        and blanks.answers(sheet, column).drop_nulls().n_unique() > 1
        and not ratings.fits(sheet[column])
        and not holds_prose(sheet[column])
    ]
