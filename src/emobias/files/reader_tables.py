"""A user's file as rows that belong to readers, and the same file without some of them.

It is rewritten in the first way that leaves the others' answers as they were: its other lines as they stand, its table
as Parquet, or the long form that was read from it.
"""

import hashlib
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from emobias.core.errors import EmobiasError
from emobias.corpus.ids import reader_key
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
KEYED = ".keyed"
_REWRITTEN = re.compile(r"(\.parquet)?(\.keyed)?(\.parquet)?$")
NAMING_OPTIONS = "reader_columns", "ignore", "skip"


@dataclass(frozen=True)
class Rewritten:
    name: str
    content: bytes | None
    """None where nobody else is left."""
    options: dict[str, list[str]] = field(default_factory=dict)
    """The keys of Source that change with it."""


@dataclass(frozen=True)
class ReaderTable:
    """Such as a file of demographics, a list of readers, or predictions for them."""

    path: Path
    source: Source
    raw: Sheet
    """As it was opened, with the rows and columns that reading leaves out."""
    read: Sheet
    column: str | None

    @classmethod
    def beside(cls, path: Path, corpus: Corpus, source: Source, only_by_name: bool = False) -> "ReaderTable":
        reader = corpus.schema.reader_column or "reader"
        raw = open_sheet(path, [reader], Source(encoding=source.encoding, quotes=source.quotes))
        read = as_plain_table(raw, Source())
        found = [read.find(reader)] if only_by_name else id_columns(read, reader, corpus.readers["reader"])
        return cls(path, source, raw, read, found[0] if len(found) == 1 else None)

    @cached_property
    def identities(self) -> dict[str, str]:
        """Each id, with what stays the same of that reader in another version of the file."""
        return {one: one for sheet in (self.raw, self.read) for one in self._ids(sheet).drop_nulls().unique()}

    def without(self, is_erased: IsErased) -> Rewritten | None:
        """None if it has none of those readers."""
        if not any(map(is_erased, self.identities.values())):
            return None
        return next(self._rewritings(is_erased, ()))

    def _ids(self, sheet: Sheet) -> pl.Series:
        if not (column := sheet.find(self.column)):
            return pl.repeat(None, len(sheet), dtype=pl.String, eager=True)
        # A file for spreadsheets has an apostrophe before an id that they would run.
        return cells.ids(sheet[column]).str.replace(r"^'([=+@-])", "$1")

    def _rows(self, sheet: Sheet, is_erased: IsErased) -> pl.Series:
        return (
            self._ids(sheet).is_in([one for one, same in self.identities.items() if is_erased(same)]).fill_null(False)
        )

    def _rewritings(self, is_erased: IsErased, columns: Collection[str]) -> Iterator[Rewritten]:
        raw, rows, name = self.raw, self._rows(self.raw, is_erased), self.path.name.removesuffix(PARQUET) + PARQUET
        by_rows = raw.find(self.column) and self.read.form.layout != "nested" and not columns
        if by_rows and _is_plain_text(self.path, raw):
            gone = set(raw.rows.filter(rows))
            yield Rewritten(
                self.path.name, delimited.without_rows(raw, self.path.read_bytes(), self.source.quotes, gone)
            )
        if by_rows or (columns and set(columns) <= set(raw.columns)):
            yield Rewritten(name, as_parquet(_without_columns(raw.without(rows), columns)))
        read = self._long_form(is_erased)
        yield Rewritten(name, as_parquet(replace(_without_columns(read, columns), shaped=True)))

    def _long_form(self, is_erased: IsErased) -> Sheet:
        return self.read.without(self._rows(self.read, is_erased))


@dataclass(frozen=True)
class AnswerTable(ReaderTable):
    """A corpus's main file. The paths of its `source` are absolute."""

    corpus: Corpus
    roles: Mapping[str, str]

    @classmethod
    def of(cls, source: Source, reader_columns: Collection[str] = ()) -> "AnswerTable":
        """`reader_columns` are names that readers had under other options."""
        (corpus, reading), path = read_source(source), Path(str(source.file))
        long = open_in_long_form(source, Path(), {}, Roles())[0]["file"]
        column = corpus.schema.reader_column
        raw = open_sheet(path, [*filter(None, [column]), *source.text, *source.questions], source)
        column = column or next((name for name in reader_columns if raw.find(name) or long.find(name)), None)
        return cls(path, source, raw, long, column, corpus, reading.roles)

    @cached_property
    def identities(self) -> dict[str, str]:
        if "anonymous" not in self.read.places.columns:
            return super().identities
        # A form without ids has its readers numbered, and each number is someone else's once a row has gone.
        rows = pl.DataFrame({name: self.read[name] for name in sorted(self.read.columns) if name != self.column})
        written = rows.select(row=pl.concat_str(pl.all(), separator="\t", ignore_nulls=True), id=self._ids(self.read))
        joined = written.group_by("id").agg(pl.col("row").sort().str.join("\n"))
        return {one: hashlib.sha256(answers.encode()).hexdigest() for one, answers in joined.rows()}

    def without(self, is_erased: IsErased) -> Rewritten | None:
        columns, source = self._columns(is_erased), self.source
        unwanted = {one for one in source.skip if skips_one(one, [self.column or ""], is_erased)}
        if not (columns or unwanted or any(map(is_erased, self.identities.values()))):
            return None
        unwanted |= {one for one in (*source.reader_columns, *source.ignore) if self.raw.find(one) in columns}
        given = {key: getattr(source, key) for key in NAMING_OPTIONS}
        options = {key: [one for one in own if one not in unwanted] for key, own in given.items() if unwanted & {*own}}
        answers = _answers(self.corpus)
        gone = [one for one, same in self.identities.items() if is_erased(same)]
        if (others := answers.filter(~pl.col("reader").is_in(gone).fill_null(False))).is_empty():
            return Rewritten(self.path.name, None)
        # Without them, a scale may be inferred shorter, or a column to have another role.
        scales = [f"{one.name}={one.low:g}:{one.high:g}" for one in self.corpus.schema.dimensions]
        labels = list(source.labels) or [layer.name for layer in self.corpus.schema.layers]
        faults = []
        for rewritten in self._rewritings(is_erased, columns):
            for changes in (options, options | {"ratings": scales, "labels": labels}):
                if not (fault := self._fault(trial := replace(rewritten, options=changes), others)):
                    return trial
                faults.append(fault)
        raise EmobiasError(
            f"Without these readers, {self.path.name} couldn't be read as before, so nothing was erased. {faults[1]} "
            "Change the options with `emobias run`, or run on a file without their rows. Then erase again."
        )

    def _columns(self, is_erased: IsErased) -> set[str]:
        """The headers that are theirs. Of Ann and Mary Ann, the longer id in a header is the one that it means."""
        if self.read.form.layout != "reader columns":
            return set()
        known = set(map(reader_key, self.identities))
        meant = {
            header: next((one for one in runs_of_words(header) if reader_key(one) in known or is_erased(one)), None)
            for header in {*self.raw.headers, *self.raw.columns} - set(self.roles)
        }
        return {header for header, reader in meant.items() if reader and is_erased(reader)}

    def _long_form(self, is_erased: IsErased) -> Sheet:
        """An unused cell that holds several things may hold anyone's answers, as a draft or a list of votes does."""

        def may_be_theirs(column: pl.Series) -> bool:
            listed = (
                piece for cell in column.filter(column.str.contains("[,;|]")).unique() for piece in cells.pieces(cell)
            )
            return column.str.contains(r"^\s*[\[{]").any() or any(map(is_erased, listed))

        long = _with_every_text(self.read, self.roles).without(self._rows(self.read, is_erased))
        nested = {name for name in long.columns if name not in self.roles and may_be_theirs(long[name])}
        return replace(long.with_columns({}, nested), bookkeeping=long.bookkeeping | nested)

    def _fault(self, rewritten: Rewritten, others: pl.DataFrame) -> str | None:
        with TemporaryDirectory() as scratch:
            (file := Path(scratch, rewritten.name)).write_bytes(rewritten.content or b"")
            try:
                after = read_source(Source(**dict(self.source) | rewritten.options | {"file": str(file)}))[0]
            except EmobiasError as error:
                return str(error)
        if not self.corpus.schema.reader_column:  # Their rows counted as texts, so the rest can't be compared.
            return None
        scales = {(one.name, one.low, one.high) for one in self.corpus.schema.dimensions}
        same_scales = all((one.name, one.low, one.high) in scales for one in after.schema.dimensions)
        return None if same_scales and _answers(after).equals(others) else "The others' answers would change."


def is_copy_of(named: str | None, file: str) -> bool:
    """By name, since an erasure may have made Parquet of it."""
    return bool(named) and _REWRITTEN.sub("", file) == _REWRITTEN.sub("", str(named))


def runs_of_words(text: str) -> list[str]:
    """Where an id may stand in a header such as `joy_ann`, the longest first."""
    words = list(re.finditer(r"[^\W_]+", text))
    runs = (text[first.start() : last.end()] for at, first in enumerate(words) for last in words[at : at + 8])
    return sorted([text, *runs], key=len, reverse=True)


def skips_one(skip: str, reader_columns: Collection[str], is_erased: IsErased) -> bool:
    column, _, value = skip.partition("=")
    return names.fold(column) in map(names.fold, reader_columns) and is_erased(value.strip())


def _is_plain_text(path: Path, raw: Sheet) -> bool:
    is_packed = path.suffix.lower() in (*members.COMPRESSED, ".zip", PARQUET)
    return raw.form.format == "delimited" and not (is_packed or FILE in raw.columns)


def _with_every_text(long: Sheet, roles: Mapping[str, str]) -> Sheet:
    """One row of an id may give the text for all of them, and that row may be about to go."""
    if not (ids := [name for name in long.columns if roles.get(name) == "text id"]):
        return long
    about = [name for name in long.columns if roles.get(name) in ("text", "topic", "translation")]
    table = pl.DataFrame({name: long[name] for name in (ids[0], *about)})
    filled = table.select(pl.col(name).fill_null(pl.col(name).drop_nulls().first().over(ids[0])) for name in about)
    return long.with_columns({column.name: column.alias("") for column in filled})


def _without_columns(sheet: Sheet, theirs: Collection[str]) -> Sheet:
    """The other headers keep their numbers."""
    headers = (
        (f"#{at}",) * 2 if name in theirs else (name, own) for at, (name, own) in enumerate(sheet.headers.items())
    )
    return replace(
        sheet.with_columns({}, theirs),
        headers=dict(headers),
        aliases={name: alias for name, alias in sheet.aliases.items() if name not in theirs},
        bookkeeping=sheet.bookkeeping - set(theirs),
    )


def _answers(corpus: Corpus) -> pl.DataFrame:
    """By name, since ids close up when a reader, a text or a class goes."""
    ratings = corpus.answers.filter(corpus.is_rating).select("text_id", "reader_id", layer="question", classes="value")
    votes = corpus.votes.select("text_id", "reader_id", "layer", pl.col("classes").list.sort().list.join("\t"))
    both = pl.concat(one.cast({"layer": pl.String, "classes": pl.String}) for one in (ratings, votes))
    named = both.join(corpus.texts, "text_id", "left").join(corpus.readers, "reader_id", "left")
    return named.select("reader", "text", "layer", "classes").sort(pl.all())
