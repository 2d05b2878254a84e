"""Formats that name their own columns: Parquet, JSON Lines and JSON."""

import json
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

import polars as pl

from emobias.core.errors import EmobiasError
from emobias.files.cells import as_strings, written
from emobias.files.grid import named_sheet, refuse_many_columns
from emobias.files.sheet import Form, Sheet

Record = dict[str, Any]
BATCH_RECORDS = 20_000
# Numbers stay as they were written, as in a delimited file, so that a long id loses no digit.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda name: name.replace("NaN", ""))


def read_parquet(path: Path) -> Sheet:
    try:
        table = pl.read_parquet(path, glob=False)
    except pl.exceptions.PolarsError:
        raise EmobiasError(f"{path.name} is damaged, or isn't Parquet. Export it again.") from None
    return frame_sheet(path.name, table, Form(format="Parquet"))


def parse_json(content: str, name: str, line: int = 1) -> Any:
    try:
        return _DECODER.decode(content)
    except json.JSONDecodeError as error:
        place = f"line {line + error.lineno - 1}, character {error.colno}"
        raise EmobiasError(
            f"{name} isn't valid JSON at {place} ({error.msg}). Correct it or export it again."
        ) from None
    except RecursionError:
        raise EmobiasError(f"{name} is nested too deeply to be a table. Give one flat object for each row.") from None


def json_lines(lines: Iterable[str], name: str) -> Iterator[Any]:
    for number, line in enumerate(lines, 1):
        yield parse_json(line.rstrip(), name, number) if line.strip() else {}


def records_sheet(name: str, records: Iterable[Any], form: Form, rows: list[int] | None = None) -> Sheet:
    parts: list[pl.DataFrame] = []
    remaining = iter(records)
    while batch := list(islice(remaining, BATCH_RECORDS)):
        for number, record in enumerate(batch, len(parts) * BATCH_RECORDS + 1):
            if not isinstance(record, dict):
                raise EmobiasError(f"{name}: row {number} isn't a JSON object. Give one object for each row.")
        parts.append(pl.DataFrame(height=len(batch)).with_columns(**_columns(batch, name)))
    return frame_sheet(name, pl.concat(parts, how="diagonal") if parts else pl.DataFrame(), form, rows)


def _columns(records: list[Record], name: str, prefix: str = "") -> dict[str, pl.Series]:
    """A nested object's fields become columns such as `reader.age`."""
    keys = dict.fromkeys(chain.from_iterable(records))
    refuse_many_columns(name, len(keys))
    columns: dict[str, pl.Series] = {}
    for key in keys:
        values = [record.get(key) for record in records]
        kinds = set(map(type, values)) - {type(None)}
        if kinds == {dict}:
            columns |= _columns([value or {} for value in values], name, f"{prefix}{key}.")
        else:
            columns[prefix + key] = pl.Series(values if kinds == {str} else map(written, values), dtype=pl.String)
    return columns


def frame_sheet(name: str, table: pl.DataFrame, form: Form, rows: list[int] | None = None) -> Sheet:
    numbers = pl.int_range(1, len(table) + 1, eager=True) if rows is None else pl.Series(rows, dtype=pl.Int32)
    return named_sheet(name, table.columns, [as_strings(cells.alias("")) for cells in table], numbers, form)
