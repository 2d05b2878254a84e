"""Finds a table's shape, and brings it to long form."""

from dataclasses import replace
from fnmatch import fnmatchcase

import polars as pl

from emobias.core.errors import EmobiasError
from emobias.corpus.source import Source
from emobias.files import cells, names
from emobias.files.roles import likely_texts
from emobias.files.shapes.exports import find_export, follow
from emobias.files.shapes.nesting import explode_readers, unnest_all
from emobias.files.shapes.reader_columns import melt_places, melt_readers
from emobias.files.shapes.surveys import melt_texts
from emobias.files.sheet import FILE, Sheet
from emobias.files.texts import TextColumn

SKIPPED = "left out with --skip"


def as_plain_table(sheet: Sheet, source: Source) -> Sheet:
    """Without what the user leaves out, and what a tool has added. Those may name a column before or after that."""
    sheet, left = _leave_out(sheet, source, strict=False)
    if sheet.shaped:
        return sheet
    export = find_export(sheet.columns, next(iter(sheet.columns.values())).head(2)) if sheet.columns else None
    return _leave_out(follow(export, sheet) if export else sheet, left, strict=True)[0]


def _leave_out(sheet: Sheet, source: Source, strict: bool) -> tuple[Sheet, Source]:
    """Also gives the options whose columns aren't there yet."""
    later: dict[str, list[str]] = {"skip": [], "ignore": []}
    for option, given in [(key, given) for key in later for given in getattr(source, key)]:
        pattern, _, value = given.partition("=") if option == "skip" else (given, "", "")
        try:
            columns = sheet.matching([pattern], f"--{option}")
        except EmobiasError:
            if strict:
                raise
            later[option].append(given)
            continue
        if option == "ignore":
            sheet = replace(sheet.with_columns({}, columns), bookkeeping=sheet.bookkeeping | set(columns))
        for column in columns if option == "skip" else ():
            written = cells.as_strings(sheet[column]).fill_null("")
            unwanted = [cell for cell in written.unique() if fnmatchcase(cells.category(cell), cells.category(value))]
            sheet = sheet.without(written.is_in(unwanted), SKIPPED)
    return sheet, source.model_copy(update=later)


def long_form(sheet: Sheet, source: Source, listed: TextColumn | None) -> Sheet:
    """Of a plain table. `listed` are the texts of a texts file."""
    if sheet.shaped:
        return sheet
    has_readers = sheet.find(source.reader) or sheet.roles.get("reader")
    if nested := explode_readers(sheet, has_readers):
        return _laid_out(nested, "nested")
    if sheet.form.format not in ("delimited", "workbook"):
        sheet = unnest_all(sheet)
    if wide := melt_texts(sheet, source, listed):
        return _laid_out(wide, "wide")
    if not (source.text or source.reader_columns) and (places := melt_places(sheet)):
        return _laid_out(places, "several texts in a row")
    if not has_readers and (columns := melt_readers(sheet, source)):
        return _laid_out(columns, "reader columns")
    if has_readers or sheet.called(names.READER) or FILE not in sheet.columns or not _files_are_readers(sheet):
        return sheet
    return replace(sheet.with_columns({"reader": sheet[FILE]}, [FILE]), roles=sheet.roles | {"reader": "reader"})


def _laid_out(sheet: Sheet, layout: str) -> Sheet:
    return replace(sheet, form=sheet.form.model_copy(update={"layout": layout}))


def _files_are_readers(sheet: Sheet) -> bool:
    """Readers share texts, which the parts of one table do only by accident."""
    words = [set(names.words(file)) for file in sheet[FILE].unique()]
    shared = pl.DataFrame({"file": sheet[FILE], "text": likely_texts(sheet)}).unique()["text"].is_duplicated()
    if 4 * shared.sum() <= len(shared):
        return all(one & names.NUMBERED_READER for one in words)
    copies = pl.DataFrame({name: sheet[name] for name in sheet.open_columns()}).is_duplicated().all()
    if (copies and len(words) == 2) or any(
        one & (names.SUMMARY | names.EMOTION | {"train", "session"}) for one in words
    ):
        raise EmobiasError(
            f"{sheet.name}: its files share many texts, but not all of them look like a reader's. If each is one "
            f"reader's, pass --reader '{FILE}'. Otherwise name only the readers' files, as in '{sheet.name}/rater*', "
            "or join the files into one table with columns for the reader and the dimension."
        )
    return True
