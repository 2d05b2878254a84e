"""A folder of files with the same columns, as one table."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from emobias.core.errors import EmobiasError
from emobias.corpus.source import Source
from emobias.files import names
from emobias.files.formats import WORKBOOKS, open_sheet
from emobias.files.sheet import Sheet

SUFFIXES = {".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".parquet", ".pq", *WORKBOOKS}
FILE = "file name"


def open_folder(folder: Path, expected: Collection[str], options: Source) -> Sheet:
    """Rows are numbered on from one file to the next. A column `file name` says which file each came from."""
    found = (path.relative_to(folder) for path in folder.rglob("*") if path.suffix.lower() in SUFFIXES)
    paths = sorted(path for path in found if not any(part.startswith((".", "~$")) for part in path.parts))
    if not paths:
        raise EmobiasError(f"{folder} holds no table. Its files must end in one of {', '.join(sorted(SUFFIXES))}.")
    first, *others = sheets = [open_sheet(folder / path, expected, options) for path in paths]
    for path, sheet in zip(paths, sheets, strict=True):
        sheet.require_whole_rows(sheet.columns)
        if set(sheet.columns) != set(first.columns) - {FILE}:
            raise EmobiasError(
                f"{folder}: {path} has other columns than {paths[0]}, so they aren't parts of one table. Name one "
                "file, and any other with --texts-file or --readers-file."
            )
    columns = {name: pl.concat(sheet[name] for sheet in sheets) for name in first.columns}
    files = pl.Series([str(path.with_suffix("")) for path in paths])
    columns[FILE] = files.gather(np.repeat(np.arange(len(paths)), list(map(len, sheets))))
    if not (options.reader or first.reader or first.called(names.READER)) and _share_texts(first, others):
        raise EmobiasError(
            f"{folder}: its files have the same texts, and no column of readers. If each file is one reader's, "
            f"pass --reader '{FILE}'. Otherwise name one file."
        )
    return replace(
        first,
        name=folder.resolve().name,
        columns=columns,
        headers=first.headers | {FILE: FILE},
        rows=pl.int_range(1, len(columns[FILE]) + 1, eager=True),
        widths=None,
        dropped=dict(sum((Counter(sheet.dropped) for sheet in sheets), Counter())),
        bookkeeping=first.bookkeeping | {FILE},
    )


def _share_texts(first: Sheet, others: Sequence[Sheet]) -> bool:
    """The parts of a split may share a few by accident."""
    longest = max(first.columns, key=lambda name: first[name].str.len_chars().sum())
    texts = pl.concat(sheet[longest].unique() for sheet in (first, *others))
    return bool(texts.is_duplicated().sum() > len(texts) / 4)
