"""What a model keeps of how its training file was read, and a request's table opened and reshaped in the same way."""

import hashlib
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import polars as pl

from emobias.core.errors import EmobiasError
from emobias.corpus.schema import Schema, TrainingFile
from emobias.corpus.source import Source
from emobias.files import blanks, cells, names, texts
from emobias.files.roles import Roles, holds_prose
from emobias.files.shapes.exports import find_export
from emobias.files.shapes.long_form import as_plain_table, long_form
from emobias.files.shapes.nesting import may_list_readers
from emobias.files.sheet import Sheet

TRAINING_ONLY = {"demographic", "topic", "split", "group", "predicted", "time"}
DIALECT = {"sheet", "encoding", "separator", "quotes"}


def remember(
    main: Sheet,
    listing: Sheet | None,
    found: texts.TextColumn,
    source: Source,
    roles: Roles,
    blank_is_no_class: tuple[str, ...],
    ticked: tuple[str, ...],
) -> TrainingFile:
    def column(sheet: Sheet | None, role: str) -> str | None:
        held = (name for (file, name), given in roles.given.items() if sheet and (file, given) == (sheet.name, role))
        return next(held, None)

    dialect, melted = source.model_dump(include=DIALECT, exclude_defaults=True), main.form.layout == "wide"
    used = {name for (file, name), role in roles.given.items() if file == main.name and role not in TRAINING_ONLY}
    used |= set(found.parts)
    return TrainingFile(
        text_parts=found.parts,
        text_id=None if melted else column(main, "text id"),
        dimension=column(main, "dimension"),
        value=column(main, "value"),
        texts_file=listing.name if listing else None,
        texts_file_id=column(listing, "text id"),
        literal=source.literal,
        label_separator=source.label_separator,
        blank_is_no_class=blank_is_no_class,
        ticked=ticked,
        melted="reader_columns" if source.reader_columns else "text_columns" if source.text_columns else None,
        unused=tuple(sorted(_digest([name]) for name in {*main.columns, *main.bookkeeping} - used)),
        questions=(_digest([cells.category(main.nameless)]),) if main.nameless else (),
        dialect=dialect,
        headers=tuple(_digest(list(sheet.headers)) for sheet in (main, listing) if sheet and dialect),
    )


def was_unused(column: str, training: TrainingFile) -> bool:
    return _digest([column]) in training.unused


def was_asked(sheet: Sheet, training: TrainingFile) -> bool:
    """Answers to no stated question are about a model's only question, and so are those to training's question."""
    question = cells.category(sheet.nameless or "")
    return question in names.ANSWERS or _digest([question]) in training.questions


def parser_of(schema: Schema) -> cells.RatingParser:
    words = {word: rating for dimension in schema.dimensions for word, rating in dimension.words.items()}
    return cells.RatingParser(words, [code for dimension in schema.dimensions for code in dimension.missing])


@dataclass(frozen=True)
class Trained:
    schema: Schema
    options: Source
    folder: Path | None
    """The request's, where the training set's texts file is looked for."""

    @property
    def columns(self) -> list[str]:
        schema, training = self.schema, self.schema.training_file
        named = schema.text_column, schema.reader_column, training.text_id, training.dimension, training.value
        return list(dict.fromkeys(filter(None, [*named, *training.text_parts, *schema.questions])))

    def parts_in(self, sheet: Sheet) -> list[str]:
        """The columns of a text's parts, if they are all there."""
        found = [sheet.find(part) for part in self.schema.training_file.text_parts]
        return list(filter(None, found)) if all(found) else []

    @property
    def texts_file(self) -> Path | None:
        name = self.schema.training_file.texts_file
        beside = self.folder / name if self.folder and name and (self.folder / name).is_file() else None
        return Path(self.options.texts_file) if self.options.texts_file else beside

    def open(self, path: Path, expected: Collection[str], dialect: Collection[str] = DIALECT) -> Sheet:
        """The training file's dialect holds for a file that has that file's headers, unless the options differ."""
        from emobias.files.formats.opening import open_sheet

        training, given = self.schema.training_file, self.options.model_dump(include=set(dialect), exclude_unset=True)
        given |= {"ratings": [f"{one.name}=0:1" for one in self.schema.dimensions], "texts_file": training.texts_file}
        if earlier := {key: value for key, value in training.dialect.items() if key in dialect}:
            if "encoding" in earlier and path.is_file() and _is_utf8(path):
                del earlier["encoding"]
            with suppress(EmobiasError):
                sheet = open_sheet(path, expected, Source(**earlier | given))
                if _digest(list(sheet.headers)) in training.headers:
                    return replace(sheet, literal=training.literal)
        return replace(open_sheet(path, expected, Source(**given)), literal=training.literal)

    def is_plain(self, sheet: Sheet) -> bool:
        reader, wanted = sheet.find(self.schema.reader_column), set(map(sheet.find, self.columns))
        is_long = (
            not may_list_readers(sheet, reader) if reader else not self.schema.of_readers or wanted >= {*sheet.columns}
        )
        has_text = sheet.find(self.schema.text_column) or (len(self.parts_in(sheet)) > 1 and reader)
        return bool(has_text and is_long) and not find_export(sheet.columns, ())

    def reshaped(self, sheet: Sheet, is_history: bool) -> Sheet:
        schema, training = self.schema, self.schema.training_file
        sheet = as_plain_table(sheet, self.options)
        if not len(sheet) or self.is_plain(sheet):
            return sheet
        own = {*map(sheet.find, self.columns), *sheet.roles.values()}
        left = {name for name in sheet.columns if name not in own and was_unused(name, training)}
        source = Source(
            reader=sheet.find(schema.reader_column),
            text=tuple(filter(None, map(sheet.find, (schema.text_column, *training.text_parts)))),
            text_id=sheet.find(training.text_id),
            ratings=tuple(f"{one.name}={one.low}:{one.high}" for one in schema.dimensions),
            labels=tuple(layer.name for layer in schema.voted),
            words=parser_of(schema).words,
            missing=tuple(code for one in schema.dimensions for code in one.missing),
        )
        if training.melted and not any(sheet.find(name) for name in schema.questions):
            rest = tuple(name for name in sheet.open_columns() if name not in own | left)
            source = source.model_copy(update={training.melted: rest})
        sheet = replace(sheet, bookkeeping=sheet.bookkeeping | left)
        has_texts = source.text or source.text_id or names.most(map(names.is_prose, sheet.open_columns()))
        by_id = not has_texts and (self.texts_file or (training.texts_file and not training.text_id))
        longer = long_form(sheet, source, self.listed(sheet) if by_id else None)
        # A model of labels says the same for every reader.
        return longer if is_history or schema.of_readers or not source.text else sheet

    def listed(self, request: Sheet) -> texts.TextColumn:
        schema, training = self.schema, self.schema.training_file
        if self.texts_file is None:
            beside = f", or put {training.texts_file} beside it" if self.folder and training.texts_file else ""
            raise EmobiasError(
                f"{request.name} has ids in place of texts, and a model holds no texts. Give them in a column "
                f"'{schema.text_column}', or name their file with --texts-file (texts_file in Python){beside}."
            )
        source = Source(
            text=training.text_parts or schema.text_column, text_id=training.texts_file_id or training.text_id
        )
        sheet = self.open(self.texts_file, [*source.text, source.text_id or ""], {"encoding", "quotes"})
        listed = texts.listed_texts(as_plain_table(sheet, Source()), request, source, Roles())
        listed.sheet.require_whole_rows([listed.column, listed.id_column])
        return listed

    def texts_of(self, sheet: Sheet, needed: pl.Series) -> tuple[str, pl.Series, pl.Series | None]:
        """The column that tells each row's text, the texts as written, and their last parts if those are given.

        A row that is `needed` must have a text.
        """
        schema, training = self.schema, self.schema.training_file
        text = sheet.find(schema.text_column) or sheet.roles.get("text")
        ids = sheet.find(training.text_id) or sheet.roles.get("text_id")
        if not text and any(map(sheet.find, training.text_parts)):
            parts = [sheet.require(part, "a part of the model's texts") for part in training.text_parts]
            sheet = cells.all_as_strings(sheet, parts)
            return parts[0], cells.texts(sheet, *parts), sheet[parts[-1]]
        # A column of ids may have the name that the texts have in their own file.
        if (not text and (ids or self.options.texts_file)) or (ids and ids == text and self._are_ids(sheet, ids)):
            listed = self.listed(sheet := cells.all_as_strings(sheet))
            if column := texts.referring_column(sheet, listed, Source(text_id=ids), Roles()):
                keys = blanks.ids(sheet, column)
                found, remedy = _look_up(listed, keys), "Add the text there, or write its id alike in both."
                sheet.refuse(found.is_null() & needed, column, f"an id that has no text in {listed.sheet.name}", remedy)
                last = listed.parts and replace(listed, content=cells.texts(listed.sheet, listed.parts[-1]))
                return column, found, _look_up(last, keys) if last else None
        text = text or sheet.require(schema.text_column, "the model's text column")
        cells.refuse_long_texts(sheet := cells.all_as_strings(sheet, [text, *filter(None, [ids])]), text)
        if ids and sheet[text].has_nulls():  # As in training, one row of an id may give the text for all of them.
            own = texts.with_ids(texts.TextColumn(sheet, text, cells.texts(sheet, text), sheet.rows), ids)
            return text, sheet[text].fill_null(_look_up(own, own.keys)), None
        return text, sheet[text], None

    def _are_ids(self, sheet: Sheet, column: str) -> bool:
        sheet = cells.all_as_strings(sheet)
        if self.texts_file is None:
            return not holds_prose(sheet[column])
        return blanks.ids(sheet, column).is_in(self.listed(sheet).keys.implode()).any()


def _look_up(listed: texts.TextColumn, ids: pl.Series) -> pl.Series:
    table = texts.for_each_text(listed, listed.column, listed.content)
    return ids.replace_strict(table["key"], table["value"], default=None, return_dtype=pl.String)


def _is_utf8(path: Path) -> bool:
    with suppress(UnicodeDecodeError):
        return "\0" not in path.read_bytes().decode()
    return False


def _digest(headers: Sequence[str]) -> str:
    return hashlib.sha256("\n".join(map(names.fold, headers)).encode()).hexdigest()[:16]
