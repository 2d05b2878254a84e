"""Opens a file by its format."""

from collections.abc import Collection
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

import polars as pl

from emobias.core.errors import EmobiasError
from emobias.corpus.source import Source
from emobias.files import delimited, exports, limits, records
from emobias.files.grid import Grid, below_header, find_header, refuse_missing_header, without_repeated_headers
from emobias.files.sheet import Form, Sheet

WORKBOOKS = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}
UNREAD = {".zip", ".gz", ".bz2", ".xz", ".7z", ".sav", ".dta", ".rds", ".rdata", ".pkl", ".pdf", ".docx", ".numbers"}


def open_sheet(path: Path, expected: Collection[str], options: Source) -> Sheet:
    """`expected` are column names that help to find the header."""
    suffix = path.suffix.lower()
    if not path.is_file():
        raise EmobiasError(f"{path} is a folder; name a file in it." if path.is_dir() else f"There is no file {path}.")
    if suffix in UNREAD:
        raise EmobiasError(f"{path.name}: {suffix} isn't read. Unpack or save it as CSV, Excel, Parquet or JSON Lines.")
    size, most = path.stat().st_size, limits.WHOLE_FILE_BYTES if suffix in {*WORKBOOKS, ".json"} else limits.FILE_BYTES
    if not size:
        raise EmobiasError(f"{path.name} is empty.")
    if size > most:
        raise EmobiasError(
            f"{path.name} has {size / 1e6:,.0f} MB, above the limit of {most / 1e6:,.0f} MB for its format. "
            "Save it as Parquet, or move the texts to a file of their own (--texts-file)."
        )
    try:
        if suffix in {".parquet", ".pq"}:
            return as_export(records.read_parquet(path))
        if suffix in {".json", ".jsonl", ".ndjson"}:
            return _open_json(path, options.encoding)
        return _open_grid(path, expected, options)
    except UnicodeError:
        raise EmobiasError(
            f"{path.name} has characters that don't fit its encoding. Save it as UTF-8, or pass --encoding NAME."
        ) from None
    except OSError as error:
        raise EmobiasError(f"{path} can't be read: {error.strerror}.") from None


def _open_grid(path: Path, expected: Collection[str], options: Source) -> Sheet:
    if path.suffix.lower() in WORKBOOKS:
        from emobias.files.workbook import read_workbook

        grid = read_workbook(path, options.sheet, expected)
    else:
        grid = delimited.read_delimited(path, options.encoding, options.separator, options.quotes)
    sheet = exports.qualtrics(grid)
    if sheet is None:
        header, evidence = find_header(grid, expected)
        if evidence and grid.widths is not None and grid.widths[header] == 1 < grid.cells.width:
            # A list of texts under one header has no separator, whatever commas the texts hold.
            grid = delimited.read_delimited(path, options.encoding, delimited.NO_SEPARATOR, options.quotes)
        sheet = below_header(grid, header)
        if not evidence:
            refuse_missing_header(sheet)
    delimited.refuse_swallowed_rows(sheet)
    return exports.mturk(sheet)


def _open_json(path: Path, encoding: str | None) -> Sheet:
    stream, encoding = delimited.decode(path, encoding)
    opening = next((line.strip() for line in stream if line.strip()), "")
    stream.seek(0)
    if opening.startswith("{") and (opening.endswith("}") or path.suffix.lower() != ".json"):
        form, items = Form(format="JSON Lines", encoding=encoding), records.json_lines(stream, path.name)
    else:
        document = records.parse_json(stream.read(), path.name)
        form, items = Form(format="JSON", encoding=encoding), iter(document if type(document) is list else [document])
    first: Any = next(items, {})
    if exports.is_label_studio(first):
        return exports.label_studio(path.name, [first, *items], form)
    return as_export(records.records_sheet(path.name, chain([first], items), form))


def as_export(sheet: Sheet) -> Sheet:
    """An export is still one after it went through a frame, Parquet or JSON."""
    headed = [pl.concat([pl.Series([sheet.headers[name]]), cells]) for name, cells in sheet.columns.items()]
    grid = Grid(sheet.name, pl.DataFrame({str(place): cells for place, cells in enumerate(headed)}), sheet.form)
    survey = exports.qualtrics(grid)
    if survey is None:
        return exports.mturk(without_repeated_headers(sheet))
    return replace(
        survey,
        rows=sheet.rows.gather(survey.rows - 2),  # The grid's second row is the first record.
        form=survey.form.model_copy(update={"header_row": None}),
        dropped=sheet.dropped | survey.dropped,
    )
