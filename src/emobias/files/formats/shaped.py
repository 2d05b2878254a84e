"""A table that was already opened, and perhaps reshaped, as Parquet that gives the same sheet back."""

import io
from collections import Counter
from typing import Any

import polars as pl
from pydantic import TypeAdapter

from emobias.core.settings import Settings
from emobias.core.stored import FORMAT, refuse_newer
from emobias.files.sheet import Form, Sheet

KEY, PLACES = "emobias", "emobias: places"


class _About(Settings):
    """The fields of a Sheet that aren't cells."""

    format: int = FORMAT
    name: str
    form: Form
    dropped: dict[str, int]
    headers: dict[str, str]
    aliases: dict[str, str]
    roles: dict[str, str]
    answers: list[str] | None
    nameless: str | None
    bookkeeping: list[str]
    private: list[str]
    shaped: bool


def as_parquet(sheet: Sheet) -> bytes:
    """The same sheet gives the same bytes."""
    fields = {name: getattr(sheet, name) for name in _About.model_fields if name != "format"}
    fields |= {name: sorted(fields[name]) for name in ("bookkeeping", "private")}
    # A categorical column would keep the names of rows that are gone.
    places = sheet.places.cast({pl.Categorical: pl.String}).to_struct(PLACES)
    about, stream = _About(**fields).model_dump_json(), io.BytesIO()
    pl.DataFrame(sheet.columns).with_columns(places).write_parquet(stream, metadata={KEY: about})
    return stream.getvalue()


def shaped_sheet(name: str, table: pl.DataFrame, about: str) -> Sheet:
    refuse_newer(TypeAdapter(dict[str, Any]).validate_json(about)["format"], name)
    fields = dict(_About.model_validate_json(about))
    del fields["format"]
    fields |= {"dropped": Counter(fields["dropped"]), "bookkeeping": frozenset(fields["bookkeeping"])}
    columns = {column.name: column.alias("") for column in table.drop(PLACES)}
    return Sheet(columns=columns, places=table[PLACES].struct.unnest(), **fields)
