"""Opens a file by its format, and the files of a folder or an archive as one table."""

import os
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

import polars as pl

from emobias.core.errors import EmobiasError
from emobias.corpus.source import Source
from emobias.files import limits, names
from emobias.files.formats import delimited, members, records, typed
from emobias.files.formats.grid import below_header, find_header, refuse_missing_header
from emobias.files.sheet import FILE, Sheet

UNREAD = {".7z", ".rar", ".tar", ".tgz", ".zip", ".rds", ".rdata", ".pkl", ".pdf", ".docx", ".numbers"}


def open_sheet(path: Path, expected: Collection[str], options: Source) -> Sheet:
    """`expected` are column names that help to find the header."""
    found, sheets, room = members.members(path), [], limits.FILE_BYTES
    beside = {Path(file).name for file in (options.texts_file, options.readers_file) if file}
    found = [one for one in found if Path(one.name).name not in beside] or found
    name = Path(os.path.abspath(members.container_of(path) or path)).name  # noqa: PTH100  (A link keeps its own name.)
    for member in found:
        content = member.read(room)
        room -= len(content)
        shown = name if len(found) == 1 else f"{name}/{member.name}"
        try:
            # An annotator who has done nothing yet leaves an empty file.
            if content.strip()[:3] not in (b"", b"[]"):
                sheets.append((member, _open_bytes(shown, member.plain.suffix, content, expected, options)))
        except UnicodeError:
            raise EmobiasError(
                f"{shown} has characters that don't fit its encoding. Save it as UTF-8, or pass --encoding NAME."
            ) from None
    if not sheets:
        raise EmobiasError(f"{name} is empty.")
    return sheets[0][1] if len(found) == 1 else _stacked(name, sheets)


def _open_bytes(name: str, suffix: str, content: bytes, expected: Collection[str], options: Source) -> Sheet:
    if suffix in UNREAD:
        raise EmobiasError(f"{name}: {suffix} isn't read. Unpack or save it as CSV, Excel, Parquet or JSON Lines.")
    if suffix in members.PARQUET:
        return typed.read_parquet(name, content)
    if suffix in members.STATISTICS:
        return typed.read_statistics(name, content, suffix, options)
    if suffix in members.JSON:
        return records.read_json(name, *delimited.decode(name, content, options.encoding), lines=suffix != ".json")
    if suffix in members.WORKBOOKS:
        from emobias.files.formats.workbook import read_workbook

        grid = read_workbook(name, content, options.sheet, expected)
    else:
        grid = delimited.read_delimited(name, content, options)
    header, evidence = find_header(grid, expected)
    if evidence and grid.widths is not None and grid.widths[header] == 1 < grid.cells.width:
        # A list of texts under one header has no separator, whatever commas the texts hold.
        grid = delimited.read_delimited(name, content, options.model_copy(update={"separator": delimited.NO_SEPARATOR}))
    sheet = below_header(grid, header)
    if not evidence:
        refuse_missing_header(sheet)
    delimited.refuse_swallowed_rows(sheet)
    return sheet


def _stacked(name: str, parts: Sequence[tuple[members.Member, Sheet]]) -> Sheet:
    """A column `file name` has what tells the files' names apart."""
    (member, first), tables = parts[0], []
    spelling = {names.fold(column): column for _, sheet in reversed(parts) for column in sheet.columns}
    paths = [one.plain.with_suffix("").parts for one, _ in parts]
    for (other, sheet), path in zip(parts, paths, strict=True):
        ours, theirs = (set(map(names.fold, one.columns)) for one in (first, sheet))
        # A record leaves out what it doesn't have, so only the files of JSON may differ a little.
        if len(ours ^ theirs) > len(ours & theirs) * (other.plain.suffix in members.JSON):
            raise EmobiasError(
                f"{name}: {other.name} has other columns than {member.name}, so they aren't parts of one table. Name "
                f"one file, or some, as in '{name}/a*', and any other with --texts-file or --readers-file."
            )
        telling = "/".join(part for part in path if not all(part in one for one in paths))
        cells = {
            spelling[names.fold(key)] if len(theirs) == len(sheet.columns) else key: sheet[key] for key in sheet.columns
        }
        tables.append(pl.DataFrame(cells).with_columns(pl.lit(telling or other.name).alias(FILE)))
    return replace(
        first,
        name=name,
        columns={cells.name: cells.alias("") for cells in pl.concat(tables, how="diagonal", rechunk=True)},
        places=pl.concat((sheet.places.with_columns(file=pl.lit(one.name)) for one, sheet in parts), how="diagonal"),
        dropped=sum((sheet.dropped for _, sheet in parts), Counter()),
        bookkeeping=frozenset([FILE]),
    )
