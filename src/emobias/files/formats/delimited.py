"""CSV, TSV and their like."""

import csv
import io
import re
from collections.abc import Collection, Iterable, Iterator
from itertools import chain, islice
from typing import Any

import numpy as np
import polars as pl

from emobias.core.errors import EmobiasError
from emobias.corpus.source import Source
from emobias.files.formats.grid import Grid
from emobias.files.limits import refuse_many_columns
from emobias.files.sheet import Form, Sheet

SEPARATORS = ",;\t|"
NO_SEPARATOR = "\x1f"
SAMPLE_LINES = 200
SAMPLE_CHARACTERS = 2_000_000
BATCH_ROWS = 20_000
QUOTE_REMEDY = (
    'Put that text in quotes and double ("") each quote inside it; or, if the file quotes nothing, pass --no-quotes.'
)


def decode(name: str, content: bytes, encoding: str | None) -> tuple[io.TextIOWrapper, str]:
    import chardet

    encoding = encoding or chardet.detect(
        content, encoding_era=chardet.EncodingEra.MODERN_WEB, max_bytes=len(content)
    ).get("encoding")
    if encoding is None:
        raise EmobiasError(f"{name} isn't a text file. Save it as CSV, Excel, Parquet or JSON Lines.")
    try:
        return io.TextIOWrapper(io.BytesIO(content), encoding, newline=""), encoding.lower()
    except LookupError:
        raise EmobiasError(f"'{encoding}' (--encoding) is no encoding. Examples: utf-8, windows-1250.") from None


def read_delimited(name: str, content: bytes, options: Source) -> Grid:
    (stream, encoding), separator, quotes = decode(name, content, options.encoding), options.separator, options.quotes
    separator = {"tab": "\t", "\\t": "\t"}.get(separator or "", separator) or _find_separator(stream, quotes)
    if len(separator) != 1 or separator in '"\r\n':
        raise EmobiasError("--separator takes one character, such as ';', or the word tab.")
    stream.seek(0)
    parts, widths = [pl.DataFrame()], [np.zeros(0, np.int32)]
    for batch in _batches(_rows(stream, separator, quotes), name):
        widths.append(np.fromiter(map(len, batch), np.int32))
        refuse_many_columns(name, int(widths[-1].max()))
        parts.append(_columns(batch, widths[-1]))
    form = Form(format="delimited", encoding=encoding, separator=None if separator == NO_SEPARATOR else separator)
    return Grid(name, pl.concat(parts, how="diagonal"), form, pl.Series(np.concatenate(widths)))


def without_rows(sheet: Sheet, content: bytes, quotes: bool, unwanted: Collection[int]) -> bytes:
    """Every other row stays as it was written. Rows count from 1, and one may span several lines."""
    stream, encoding = decode(sheet.name, content, sheet.form.encoding)
    lines, kept, start = stream.readlines(), list[str](), 0
    for row, _ in enumerate(rows := _rows(lines, sheet.form.separator or NO_SEPARATOR, quotes), 1):
        kept += () if row in unwanted else lines[start : rows.line_num]
        start = rows.line_num
    return "".join(kept).encode(encoding)


def _rows(lines: Iterable[str], separator: str, quotes: bool) -> Any:
    """The standard library's strict reader: faster ones let a stray quote swallow rows, or skip blank lines."""
    csv.field_size_limit(2**31 - 1)
    return csv.reader(lines, delimiter=separator, quotechar='"' if quotes else None, skipinitialspace=True, strict=True)


def _find_separator(stream: io.TextIOWrapper, quotes: bool) -> str:
    """By CleverCSV's measure of even rows alone: prose and decimal commas mislead its measure of cell types."""
    from clevercsv.detect_pattern import pattern_score
    from clevercsv.dialect import SimpleDialect

    sample = "".join(islice(stream, SAMPLE_LINES))[:SAMPLE_CHARACTERS]
    return max(SEPARATORS, key=lambda mark: pattern_score(sample, SimpleDialect(mark, '"' * quotes, "")))


def _batches(reader: Iterator[list[str]], name: str) -> Iterator[list[list[str]]]:
    done = 0
    while True:
        batch: list[list[str]] = []
        try:
            batch.extend(islice(reader, BATCH_ROWS))
        except csv.Error:
            row = done + len(batch) + 1
            raise EmobiasError(f"{name}: row {row} has an unbalanced quote. {QUOTE_REMEDY}") from None
        if not batch:
            return
        done += len(batch)
        yield batch


def _columns(batch: list[list[str]], widths: np.ndarray) -> pl.DataFrame:
    cells = pl.Series([*chain.from_iterable(batch), None], dtype=pl.String).replace("", None)
    starts, blank = np.cumsum(widths) - widths, len(cells) - 1
    places = range(max(widths.max(), 1))
    return pl.DataFrame({str(at): cells.gather(np.where(at < widths, starts + at, blank)) for at in places})


def refuse_swallowed_rows(sheet: Sheet) -> None:
    """Two stray quotes make valid CSV of the rows between them: one cell, with a row's end and start inside it."""
    separator, columns = sheet.form.separator, list(sheet.columns)
    if separator is None or len(columns) < 2:
        return
    mark, field = re.escape(separator), f"[^{re.escape(separator)}\\r\\n]*"
    for before, column in enumerate(columns):
        after = len(columns) - 1 - before
        suspect = sheet[column].str.contains(r"[\r\n]")
        if not suspect.any():
            continue
        cells = sheet[column].str.replace_all(r"\r\n?", "\n").str.split("\n")
        for line, count, pattern, neighbour in (
            (cells.list.first(), after, f"{mark}({field})$", columns[-1]),
            (cells.list.last(), before, f"^({field}){mark}", columns[0]),
        ):
            if count:
                usual = _shapes(sheet[neighbour].drop_nulls().unique()).unique().implode()
                suspect &= line.str.count_matches(separator, literal=True) >= count
                suspect &= _shapes(line.str.extract(pattern)).is_in(usual)
        sheet.refuse(suspect, column, "an unbalanced quote that swallows the next rows", QUOTE_REMEDY)


def _shapes(cells: pl.Series) -> pl.Series:
    return cells.str.strip_chars().str.replace_all(r"\w*\d[\w.\-]*", "0")
