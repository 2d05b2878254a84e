"""What is known about readers, from their rows in the main file or from a file of their own."""

import re
from collections.abc import Sequence

import polars as pl

from emobias.core.errors import EmobiasError
from emobias.corpus.ids import reader_key, same_numbers
from emobias.files import blanks, cells, names
from emobias.files.reader_ids import refuse_rounded
from emobias.files.roles import Roles, find_join, varies_within
from emobias.files.sheet import Sheet

_PROMPT = re.compile(r"(?:please )?(?:(?:what is|enter|indicate|select|specify|state|type) )?your (.+?)(?: in years)?")


def id_columns(sheet: Sheet, reader_column: str, readers: pl.Series) -> list[str]:
    """Those of a readers file that may hold the ids, perhaps under another name than in the main file."""
    same = sheet.find(reader_column)
    called = [same] if same else sheet.called(names.READER | names.LIKELY_TEXT_ID)
    return called if len(called) == 1 else find_join(sheet, called or sheet.columns, readers)


def _listed_readers(sheet: Sheet, reader_column: str, readers: pl.Series, roles: Roles) -> pl.Series:
    found = id_columns(sheet, reader_column, readers)
    spelling = {reader_key(reader): reader for reader in readers.drop_nulls().unique()}
    listed = cells.ids(sheet[found[0]]) if len(found) == 1 else pl.Series(dtype=pl.String)
    ids = cells.convert(listed, lambda reader: spelling.get(reader_key(reader)))
    if len(found) == 1:
        refuse_rounded(sheet, found[0])
    if not ids.count():
        raise EmobiasError(
            f"{sheet.name} (--readers-file) has no single column with the ids of the readers who rated. "
            f"Call that column '{reader_column}', and write the ids alike in both files."
        )
    if same_numbers(listed.filter(ids.is_null()).drop_nulls(), set(spelling.values()) - set(ids)):
        raise EmobiasError(
            f"An id in {sheet.name} (--readers-file) and another in the ratings are the same number, as 007 and 7 are, "
            "so it isn't clear whether they are one reader. Write a reader's id alike in both files, as text."
        )
    sheet.refuse(varies_within(ids, listed), found[0], "ids that differ only in capitals", "Keep one row for a reader.")
    roles.give(sheet, found[0], "reader")
    return ids


def demographic_columns(sheet: Sheet) -> list[str]:
    """Those with a well-known name, and a survey's short questions, such as "Your age?" or "Enter your age"."""
    asked = [
        column
        for column in sheet.open_columns()
        if (question := sheet.aliases.get(column, column)).endswith("?")
        and len(words := names.words(question)) <= 8
        and (words[:2] == ["how", "old"] or ("your" in words and not names.DEMOGRAPHIC.isdisjoint(words)))
    ]
    prompted = [
        column
        for column in sheet.open_columns()
        if (prompt := _PROMPT.fullmatch(" ".join(names.words(sheet.aliases.get(column, column)))))
        and names.fold(prompt[1]) in names.DEMOGRAPHIC
    ]
    return list(dict.fromkeys([*sheet.called(names.DEMOGRAPHIC), *asked, *prompted]))


def demographics_table(
    main: Sheet, people: Sheet | None, reader: str | None, readers: pl.Series | None, named: Sequence[str], roles: Roles
) -> pl.DataFrame | None:
    """A readers file gives a field before the main file does. Unless it was named, a few readers may change theirs."""
    if readers is None or reader is None:
        if named or people is not None:
            raise EmobiasError(f"{main.name}: demographics describe readers. Pass --reader COL, or leave them out.")
        return None
    fields: dict[str, pl.DataFrame] = {}
    for sheet, who in [
        *([] if people is None else [(people, _listed_readers(people, reader, readers, roles))]),
        (main, readers),
    ]:
        columns = filter(None, map(sheet.find, named)) if named else roles.free(sheet, demographic_columns(sheet))
        for column in (column for column in columns if names.fold(column) not in fields):
            varying = varies_within(who, answers := cells.categories(blanks.answers(sheet, column)))
            if named:
                remedy = "A demographic has one value for each reader: correct them, or leave it out of --demographic."
                sheet.refuse(varying, column, "different answers from one reader", remedy)
            if 3 * who.filter(varying).n_unique() < who.n_unique():
                roles.give(sheet, column, "demographic", inferred=not named)
                table = pl.DataFrame({"reader": who, "value": answers}).filter(~varying).drop_nulls().unique()
                fields[names.fold(column)] = table.with_columns(field=pl.lit(column))
    return pl.concat(fields.values()) if fields else None
