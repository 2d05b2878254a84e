"""The texts, and the key that ties each row of ratings or labels to one."""

from dataclasses import dataclass, replace

import polars as pl

from emobias.core.errors import EmobiasError
from emobias.corpus.source import Source
from emobias.files import blanks, cells, names
from emobias.files.roles import REPEATS, Roles, find_join, find_text, unclear, varies_within
from emobias.files.sheet import FILE, Sheet


@dataclass(frozen=True)
class TextColumn:
    sheet: Sheet
    column: str
    content: pl.Series
    keys: pl.Series
    """For each row of `sheet`."""
    id_column: str | None = None
    """None where the keys are made up, and so are no part of the result."""
    parts: tuple[str, ...] = ()
    """The columns of a text that has several."""


def read_texts(sheet: Sheet, source: Source, roles: Roles) -> TextColumn:
    """Keyed by content. An empty text is a text of its own, so that the gate can name each such row."""
    named = [sheet.require(column, "--text") for column in source.text]
    parts = tuple(roles.give(sheet, column, "text", inferred=not named) for column in named or find_text(sheet, roles))
    content = cells.texts(sheet, *parts)
    number = content.unique().drop_nulls().sort()
    keys = content.replace_strict(number, pl.int_range(len(number), eager=True), default=None, return_dtype=pl.Int64)
    keys = keys.fill_null(-1 - pl.int_range(len(sheet), eager=True)).cast(pl.String)
    return TextColumn(sheet, " + ".join(parts), content, keys, parts=parts * (len(parts) > 1))


def with_ids(texts: TextColumn, column: str) -> TextColumn:
    """The parts of a split may each count their ids from the start."""
    sheet, ids = texts.sheet, blanks.ids(texts.sheet, column)
    if FILE in sheet.columns and varies_within(ids, texts.content).any():
        ids = sheet[FILE] + "/" + ids
    return replace(texts, keys=ids, id_column=column)


def keyed_by_id(texts: TextColumn, source: Source, roles: Roles) -> TextColumn:
    """In a flat file with readers. A column called `id` may as well count rows or trials, so the data must agree."""
    sheet = texts.sheet
    if source.text_id:
        return with_ids(texts, sheet.require(source.text_id, "--text-id"))
    count = texts.content.drop_nulls().n_unique()
    for column in roles.free(sheet, [*sorted(sheet.called(names.TEXT_ID)), *sheet.called(names.LIKELY_TEXT_ID)]):
        keyed = with_ids(texts, column)
        found = keyed.keys.drop_nulls().n_unique()
        counts_rows = found == len(sheet) > count or found >= REPEATS * count
        if found and not counts_rows and 2 * varies_within(keyed.keys, texts.content).sum() <= len(sheet):
            roles.give(sheet, column, "text id", inferred=True)
            return keyed
    return texts


def keyed_by_row(texts: TextColumn, source: Source, roles: Roles) -> TextColumn:
    """Each row is a text, unless the user's ids say otherwise. Without ids, rows are ranked by what they hold."""
    sheet = texts.sheet
    called = roles.free(sheet, [*sorted(sheet.called(names.TEXT_ID)), *sheet.called({"id"})])
    for column in [sheet.require(source.text_id, "--text-id")] if source.text_id else called:
        keyed = with_ids(texts, column)
        are_votes = source.text_id and not (keyed.keys.has_nulls() or varies_within(keyed.keys, texts.content).any())
        if are_votes or keyed.keys.drop_nulls().n_unique() == len(sheet):
            roles.give(sheet, column, "text id", inferred=not source.text_id)
            return keyed
    used = [column for (file, column) in roles.given if file == sheet.name]
    return replace(texts, keys=ranks([sheet[column] for column in used]))


def ranks(columns: list[pl.Series]) -> pl.Series:
    order = pl.DataFrame({str(place): column for place, column in enumerate(columns)})
    rank = order.select(pl.arg_sort_by(order.columns).arg_sort() + 1).to_series()
    return rank.cast(pl.String).str.zfill(len(str(len(order))))


def listed_texts(sheet: Sheet, main: Sheet, source: Source, roles: Roles) -> TextColumn:
    """The texts of a file of their own, keyed by its id column."""
    named = sheet.find(source.text_id)
    if named:
        roles.give(sheet, named, "text id")
    texts = read_texts(sheet, source, roles)
    if named:
        return with_ids(texts, named)
    free = roles.free(sheet)
    referring = main.find(source.text_id)
    called = roles.free(sheet, sheet.called(names.TEXT_ID)) or roles.free(sheet, sheet.called(names.LIKELY_TEXT_ID))
    shared = [column for column in free if main.find(column)]
    candidates = find_join(sheet, free, blanks.ids(main, referring)) if referring else []
    candidates = candidates or [column for column in called if column in shared] or called or shared
    column = roles.only(sheet, candidates or (free if len(free) == 1 else []), "text id")
    if column is None:
        raise unclear(sheet, "text id", free)
    return with_ids(texts, column)


def referring_column(main: Sheet, texts: TextColumn, source: Source, roles: Roles) -> str | None:
    """The column of the main file that holds the ids of a texts file."""
    if named := main.find(source.text_id):
        return roles.give(main, named, "text id")
    same = main.find(texts.id_column)
    candidates = roles.free(main, main.called(names.TEXT_ID)) or roles.free(main, [same] if same else [])
    candidates = candidates or find_join(main, roles.free(main, main.called(names.LIKELY_TEXT_ID)), texts.keys)
    return roles.only(main, [same] if same in candidates and same else candidates, "text id")


def for_each_text(texts: TextColumn, column: str, values: pl.Series) -> pl.DataFrame:
    """key, value and first row. The rows of one text must agree, though some may leave the cell blank."""
    remedy = "Make them agree" + (
        f", or --ignore '{texts.id_column}' if that is no text id." if texts.id_column else "."
    )
    texts.sheet.refuse(varies_within(texts.keys, values), column, "different cells for one and the same text", remedy)
    table = pl.DataFrame({"key": texts.keys, "value": values, "row": texts.sheet.rows}).drop_nulls("key")
    return table.group_by("key", maintain_order=True).agg(pl.col("value").drop_nulls().first(), pl.col("row").first())


def last_parts_table(texts: TextColumn) -> pl.DataFrame | None:
    if not texts.parts:
        return None
    table = pl.DataFrame({"key": texts.keys, "text": cells.texts(texts.sheet, texts.parts[-1])})
    return table.group_by("key").agg(pl.col("text").min().fill_null(""))


def texts_table(texts: TextColumn, source: Source) -> pl.DataFrame:
    table = for_each_text(texts, texts.column, texts.content).rename({"value": "text"})
    if source.topic is None:
        return table
    column = texts.sheet.require(source.topic, "--topic")
    topics = for_each_text(texts, column, cells.categories(blanks.answers(texts.sheet, column)))
    return table.with_columns(topic=topics["value"])


def translations_table(texts: TextColumn, source: Source, language: str) -> pl.DataFrame | None:
    parts = []
    for code, wanted in source.translations.items():
        if code == language:
            raise EmobiasError(
                f"--translation {code}: the texts themselves are in '{code}'. Set theirs with --language."
            )
        column = texts.sheet.require(wanted, "--translation")
        table = for_each_text(texts, column, cells.texts(texts.sheet, column))
        parts.append(table.select("key", language=pl.lit(code), text="value"))
    return pl.concat(parts) if parts else None
