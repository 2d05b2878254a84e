"""A user's file without some readers.

A delimited file with a column of readers keeps every other line as it was. Any other file becomes Parquet, in the
long form that was read from it.
"""

import re
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from emobias.core.errors import EmobiasError
from emobias.corpus.source import Source
from emobias.corpus.tables import Corpus
from emobias.files import cells, names
from emobias.files.demographics import id_columns
from emobias.files.formats import delimited, members
from emobias.files.formats.opening import open_sheet
from emobias.files.formats.shaped import as_parquet
from emobias.files.read import open_in_long_form, read_source
from emobias.files.roles import Roles
from emobias.files.shapes.long_form import as_plain_table
from emobias.files.sheet import FILE, Sheet

IsErased = Callable[[str], bool]
PARQUET = ".parquet"
ABOUT_READERS = "file", "readers_file", "drop_readers"
NAMING_OPTIONS = "reader_columns", "ignore", "skip"


@dataclass(frozen=True)
class Rewritten:
    name: str
    content: bytes
    options: frozenset[str] = frozenset()
    """The values of NAMING_OPTIONS that named those readers."""


def answers_without(is_erased: IsErased, source: Source, folder: Path) -> Rewritten | None:
    """Of the source's main file. None if it has none of those readers."""
    corpus, reading = read_source(source, folder)
    if not (reader := corpus.schema.reader_column):
        return None
    path, (opened, _, _) = folder / str(source.file), open_in_long_form(source, folder, {}, Roles())
    long, raw = opened["file"], open_sheet(path, [reader, *source.text, *source.questions], source)
    headers = [*raw.headers, *raw.columns] if long.form.layout == "reader columns" else []
    theirs = {header for header in headers if header not in reading.roles and names_one(header, is_erased)}
    # The rows that reading leaves out count too.
    rows, raw_rows = _rows_of(long, reader, is_erased), _rows_of(raw, raw.find(reader), is_erased)
    skips = {one for one in source.skip if _skips_one(one, reader, is_erased)}
    if not (theirs or rows.any() or raw_rows.any() or skips):
        return None
    options = frozenset(skips | {one for one in (*source.reader_columns, *source.ignore) if raw.find(one) in theirs})

    def candidates() -> Iterator[Rewritten]:
        if raw.find(reader) and long.form.layout != "nested" and _is_plain_text(path, raw):
            yield Rewritten(path.name, _without_lines(path, raw, raw_rows, source), options)
        kept = _without_columns(_with_every_text(long, reading.roles).without(rows), theirs, reading.roles, is_erased)
        yield Rewritten(_parquet_name(path), as_parquet(kept), options)

    answers = _answers(corpus)
    others = answers.filter(~cells.convert(answers["reader"], is_erased, pl.Boolean).fill_null(False))
    for rewritten in candidates():
        if _gives(rewritten, others, source, folder):
            return rewritten
    raise EmobiasError(
        f"Without these readers, {path.name} would be read in another way. Name its columns with --text, --reader and "
        "--rating or --label in `emobias run`, or remove their rows from it yourself and run on that. Then erase again."
    )


def table_without(is_erased: IsErased, path: Path, corpus: Corpus, source: Source) -> Rewritten | None:
    """Of any other table with readers' ids: their demographics, a list of them, or predictions for them."""
    reader = corpus.schema.reader_column or "reader"
    raw = open_sheet(path, [reader], Source(encoding=source.encoding, quotes=source.quotes))
    plain = as_plain_table(raw, Source())
    found = id_columns(plain, reader, corpus.readers["reader"])
    if len(found) != 1:
        return None
    rows, raw_rows = _rows_of(plain, found[0], is_erased), _rows_of(raw, raw.find(found[0]), is_erased)
    if not (rows.any() or raw_rows.any()):
        return None
    if raw.find(found[0]) and _is_plain_text(path, raw):
        return Rewritten(path.name, _without_lines(path, raw, raw_rows, source))
    return Rewritten(_parquet_name(path), as_parquet(plain.without(rows)))


def is_copy_of(named: str | None, file: str) -> bool:
    """By name, since an erasure may have made Parquet of it."""
    return bool(named) and file.removesuffix(PARQUET) == str(named).removesuffix(PARQUET)


def names_one(text: str, is_erased: IsErased) -> bool:
    """Whether some run of its words is such an id, as in `joy_ann` or `reader=ann`."""
    words = list(re.finditer(r"[^\W_]+", text))
    runs = (text[first.start() : last.end()] for at, first in enumerate(words) for last in words[at : at + 8])
    # A list and not a generator, so that a caller who records the matches sees them all.
    return any([is_erased(text), *map(is_erased, runs)])


def _rows_of(sheet: Sheet, column: str | None, is_erased: IsErased) -> pl.Series:
    if not column:
        return pl.repeat(False, len(sheet), eager=True)
    # A file for spreadsheets has an apostrophe before an id that they would run.
    ids = cells.ids(sheet[column])
    return cells.convert(ids, lambda one: is_erased(one) or is_erased(one.lstrip("'")), pl.Boolean).fill_null(False)


def _skips_one(skip: str, reader: str, is_erased: IsErased) -> bool:
    column, _, value = skip.partition("=")
    return names.fold(column) == names.fold(reader) and is_erased(value.strip())


def _is_plain_text(path: Path, raw: Sheet) -> bool:
    is_packed = path.suffix.lower() in (*members.COMPRESSED, ".zip")
    return raw.form.format == "delimited" and not (is_packed or raw.shaped or FILE in raw.columns)


def _without_lines(path: Path, raw: Sheet, unwanted: pl.Series, source: Source) -> bytes:
    return delimited.without_rows(path.name, path.read_bytes(), raw.form, source.quotes, set(raw.rows.filter(unwanted)))


def _with_every_text(long: Sheet, roles: dict[str, str]) -> Sheet:
    """One row of an id may give the text for all of them, and that row may be about to go."""
    if not (ids := [name for name in long.columns if roles.get(name) == "text id"]):
        return long
    about = [name for name in long.columns if roles.get(name) in ("text", "topic", "translation")]
    table = pl.DataFrame({name: long[name] for name in (ids[0], *about)})
    filled = table.select(pl.col(name).fill_null(pl.col(name).drop_nulls().first().over(ids[0])) for name in about)
    return long.with_columns({column.name: column.alias("") for column in filled})


def _without_columns(long: Sheet, theirs: Collection[str], roles: Collection[str], is_erased: IsErased) -> Sheet:
    """An unused cell that holds several things may hold anyone's answers, as a draft or a list of votes does."""

    def lists_one(column: pl.Series) -> bool:
        listing = column.filter(column.str.contains("[,;|]")).unique()
        return any(is_erased(piece) for cell in listing for piece in cells.pieces(cell))

    unused = [name for name in long.columns if name not in roles]
    nested = {name for name in unused if long[name].str.contains(r"^\s*[\[{]").any() or lists_one(long[name])}
    headers = [
        (f"#{at}",) * 2 if name in theirs else (name, long.headers[name]) for at, name in enumerate(long.headers)
    ]
    return replace(
        long.with_columns({}, {*theirs, *nested}),
        headers=dict(headers),
        aliases={name: alias for name, alias in long.aliases.items() if name not in theirs},
        bookkeeping=(long.bookkeeping | nested) - set(theirs),
    )


def _parquet_name(path: Path) -> str:
    return path.name.removesuffix(PARQUET) + PARQUET


def without_options(source: Source, unwanted: Collection[str]) -> dict[str, list[str]]:
    """Those of NAMING_OPTIONS that change."""
    given = {key: getattr(source, key) for key in NAMING_OPTIONS}
    return {key: [one for one in given[key] if one not in unwanted] for key in given if set(given[key]) & {*unwanted}}


def _gives(rewritten: Rewritten, answers: pl.DataFrame, source: Source, folder: Path) -> bool:
    with TemporaryDirectory() as scratch, suppress(EmobiasError):
        (file := Path(scratch, rewritten.name)).write_bytes(rewritten.content)
        source = Source(**dict(source) | without_options(source, rewritten.options) | {"file": str(file)})
        return answers.is_empty() or _answers(read_source(source, folder)[0]).equals(answers)
    return False


def _answers(corpus: Corpus) -> pl.DataFrame:
    """By name, since ids close up when a reader, a text or a class goes."""
    ratings = corpus.answers.filter(corpus.is_rating).select("text_id", "reader_id", layer="question", classes="value")
    votes = corpus.votes.select("text_id", "reader_id", "layer", pl.col("classes").list.sort().list.join("\t"))
    both = pl.concat(one.cast({"layer": pl.String, "classes": pl.String}) for one in (ratings, votes))
    named = both.join(corpus.texts, "text_id", "left").join(corpus.readers, "reader_id", "left")
    return named.select("reader", "text", "layer", "classes").sort(pl.all())
