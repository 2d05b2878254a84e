"""JSON and JSON Lines."""

import io
import json
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

import polars as pl

from emobias.core.errors import EmobiasError
from emobias.files import cells, names
from emobias.files.formats.grid import named_sheet
from emobias.files.sheet import Form, Sheet, numbered

BATCH_RECORDS = 20_000
WRAPPERS = {"data", "records", "rows", "items", "examples", "tasks", "trials"}


def read_json(name: str, stream: io.TextIOWrapper, encoding: str, lines: bool) -> Sheet:
    opening = list(islice(filter(None, map(str.strip, stream)), 2))
    stream.seek(0)
    if opening and opening[0].startswith("{") and (lines or (opening[0].endswith("}") and len(opening) > 1)):
        parsed: Iterator[Any] = (
            _parse(line.rstrip(), name, at) if line.strip() else {} for at, line in enumerate(stream, 1)
        )
        return _sheet(name, parsed, Form(format="JSON Lines", encoding=encoding))
    return _sheet(name, iter(_records(_parse(stream.read(), name))), Form(format="JSON", encoding=encoding))


def _records(document: Any) -> list[Any]:
    """A document lists its records, wraps that list, keys them by their ids, has a field for each column, or is one."""
    if not isinstance(document, dict):
        return document if isinstance(document, list) else [document]
    for key in WRAPPERS & document.keys():
        if isinstance(listed := document[key], list) and "columns" in document:  # As pandas' orient="split".
            return [
                dict(zip(document["columns"], row, strict=False)) if isinstance(row, list) else row for row in listed
            ]
        if isinstance(listed, list):
            return listed
    kinds, by_column = set(map(type, document.values())), not names.TEXT.isdisjoint(map(names.fold, document))
    if kinds == {dict} and not by_column:
        return [{"key": key} | record for key, record in document.items()]
    if kinds not in ({dict}, {list}):
        return [document]
    columns = {name: dict(enumerate(one)) if isinstance(one, list) else one for name, one in document.items()}
    return [{name: columns[name].get(row) for name in columns} for row in dict.fromkeys(chain(*columns.values()))]


def _parse(content: str, name: str, line: int = 1) -> Any:
    try:
        return cells.JSON.decode(content)
    except json.JSONDecodeError as error:
        place = f"line {line + error.lineno - 1}, character {error.colno} ({error.msg})"
        raise EmobiasError(f"{name} isn't valid JSON at {place}. Correct it or export it again.") from None
    except RecursionError:
        raise EmobiasError(f"{name} is nested too deeply to be a table. Give one flat object for each row.") from None


def _sheet(name: str, records: Iterator[Any], form: Form) -> Sheet:
    parts = [pl.DataFrame()]
    while batch := list(islice(records, BATCH_RECORDS)):
        for number, record in enumerate(batch, (len(parts) - 1) * BATCH_RECORDS + 1):
            if not isinstance(record, dict):
                raise EmobiasError(f"{name}: row {number} isn't a JSON object. Give one object for each row.")
        parts.append(pl.DataFrame(cells.fields_of(batch, name), height=len(batch)))
    table = pl.concat(parts, how="diagonal")
    return named_sheet(name, table.columns, table.get_columns(), numbered(len(table)), form)
