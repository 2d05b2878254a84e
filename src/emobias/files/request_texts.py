"""A request's texts: its own, or those that its ids stand for. A model holds none, so these come from a texts file."""

from dataclasses import dataclass
from pathlib import Path

import polars as pl

from emobias.core.errors import EmobiasError
from emobias.corpus.schema import Schema
from emobias.corpus.source import Source
from emobias.files import blanks, cells, texts, trained
from emobias.files.roles import Roles, holds_prose
from emobias.files.sheet import Sheet


@dataclass(frozen=True)
class TextsFile:
    """The one that the options name, or else the training set's, in the request's folder."""

    schema: Schema
    options: Source
    folder: Path | None

    @property
    def path(self) -> Path | None:
        if self.options.texts_file:
            return Path(self.options.texts_file)
        name = self.schema.training_file.texts_file
        return self.folder / name if self.folder and name and (self.folder / name).is_file() else None

    def read(self, request: Sheet) -> texts.TextColumn:
        training = self.schema.training_file
        if self.path is None:
            beside = f", or put {training.texts_file} beside it" if self.folder and training.texts_file else ""
            raise EmobiasError(
                f"{request.name} has ids in place of texts, and a model holds no texts. Give them in a column "
                f"'{self.schema.text_column}', or name their file with --texts-file (texts_file in Python){beside}."
            )
        source = Source(text=self.schema.text_column, text_id=training.texts_file_id or training.text_id)
        dialect = Source(**self.options.model_dump(include={"encoding", "quotes"}, exclude_unset=True))
        sheet = trained.open_as_trained(self.path, list(filter(None, [source.text, source.text_id])), training, dialect)
        listed = texts.listed_texts(sheet, request, source, Roles())
        sheet.require_whole_rows([listed.column, listed.id_column or ""])
        return listed


def row_texts(sheet: Sheet, schema: Schema, file: TextsFile, needed: pl.Series) -> tuple[str, pl.Series]:
    """The column that tells each row's text, and the texts as written. A row that is `needed` must have one."""
    training = schema.training_file
    text, ids = sheet.find(schema.text_column), training.text_id and sheet.find(training.text_id)
    # A column of ids may have the name that the texts have in their own file.
    if (text is None and (ids or file.options.texts_file)) or (
        ids and ids == text and not _has_texts(sheet, ids, file)
    ):
        sheet = cells.all_as_strings(sheet)
        listed = file.read(sheet)
        if column := texts.referring_column(sheet, listed, Source(text_id=training.text_id), Roles()):
            found = _look_up(listed, blanks.ids(sheet, column))
            remedy = "Add the text there, or write its id alike in both."
            sheet.refuse(found.is_null() & needed, column, f"an id that has no text in {listed.sheet.name}", remedy)
            return column, found
    text = sheet.require(schema.text_column, "the model's text column")
    sheet = cells.all_as_strings(sheet, [text, *filter(None, [ids])])
    cells.refuse_long_texts(sheet, text)
    if ids and sheet[text].has_nulls():  # As in training, one row of an id may give the text for all of them.
        own = texts.with_ids(texts.TextColumn(sheet, text, cells.texts(sheet, text), sheet.rows), ids)
        return text, sheet[text].fill_null(_look_up(own, own.keys))
    return text, sheet[text]


def _has_texts(sheet: Sheet, column: str, file: TextsFile) -> bool:
    sheet = cells.all_as_strings(sheet)
    if file.path is None:
        return holds_prose(sheet[column])
    return not blanks.ids(sheet, column).is_in(file.read(sheet).keys.implode()).any()


def _look_up(listed: texts.TextColumn, ids: pl.Series) -> pl.Series:
    table = texts.for_each_text(listed, listed.column, listed.content)
    return ids.replace_strict(table["key"], table["value"], default=None, return_dtype=pl.String)
