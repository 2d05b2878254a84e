"""The user's list of readers to leave out."""

from pathlib import Path

import polars as pl

from emobias.core.errors import EmobiasError
from emobias.corpus.ids import reader_key
from emobias.corpus.source import Source
from emobias.corpus.tables import Corpus
from emobias.files import cells, names
from emobias.files.formats.opening import open_sheet
from emobias.files.formats.typed import typed_sheet

FLAG, TOO_FEW = "flag", "too few to tell"


def listed_readers(corpus: Corpus, name: str, given: Path | pl.DataFrame) -> list[int]:
    wanted = corpus.schema.reader_column or "reader"
    if isinstance(given, pl.DataFrame) and given.is_empty():
        return []
    sheet = open_sheet(given, [wanted], Source()) if isinstance(given, Path) else typed_sheet(name, given)
    sheet = cells.all_as_strings(sheet)
    column = (
        sheet.find(wanted) or next(iter(sheet.called(names.READER)), None) or sheet.require(wanted, "--drop-readers")
    )
    if flag := sheet.find(FLAG):
        sheet = sheet.without(sheet[flag].fill_null("").str.strip_chars().is_in(["", TOO_FEW]))
    known = {reader_key(reader): number for number, reader in corpus.readers.rows()}
    # `emobias screen` puts an apostrophe before an id that a spreadsheet would run.
    found = cells.convert(
        cells.ids(sheet[column]),
        lambda one: known.get(reader_key(one), known.get(reader_key(one.removeprefix("'")))),
        pl.Int64,
    )
    sheet.refuse(
        found.is_null() & sheet[column].is_not_null(), column, "an id that no reader has", "Correct it, or remove it."
    )
    if len(readers := found.drop_nulls().unique().to_list()) == len(corpus.readers) > 0:
        raise EmobiasError(
            f"{sheet.name} lists every reader. Keep only those to leave out, or give the others an empty '{FLAG}'."
        )
    return readers
