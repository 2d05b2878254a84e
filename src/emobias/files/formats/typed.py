"""Tables whose columns have types: frames, Parquet, SPSS and Stata."""

import io
import json
import re
from dataclasses import replace
from typing import Any

import polars as pl

from emobias.core.errors import EmobiasError
from emobias.corpus.source import Declared, Source
from emobias.files import limits, names
from emobias.files.cells import as_strings, column_of, written
from emobias.files.formats import shaped
from emobias.files.formats.grid import named_sheet
from emobias.files.sheet import Form, Sheet, numbered

NO_ANSWER = re.compile(
    r"(?i)\W*(do(n.t| not) know|not (answered|applicable|sure)|no (answer|opinion|response)|refused|missing|skipped"
    r"|prefer not.*|n/a|wei(ß|ss) nicht|keine angabe)\W*"
)
"""A value with such a label is a code, and no point of a scale."""


def typed_sheet(name: str, table: pl.DataFrame, format: str = "frame") -> Sheet:
    return named_sheet(name, table.columns, list(map(as_strings, table)), numbered(len(table)), Form(format=format))


def read_parquet(name: str, content: bytes) -> Sheet:
    try:
        lazy, metadata = pl.scan_parquet(io.BytesIO(content)), pl.read_parquet_metadata(io.BytesIO(content))
        count = lazy.select(pl.len()).collect().item() * len(lazy.collect_schema())
        limits.refuse_above(limits.CELLS, count, "cells", name, "Leave out the columns that the study doesn't use.")
        table = lazy.collect()
    except pl.exceptions.PolarsError:
        raise EmobiasError(f"{name} is damaged, or isn't Parquet. Export it again.") from None
    if shaped.KEY in metadata:
        return shaped.shaped_sheet(name, table, metadata[shaped.KEY])
    # Hugging Face stores a class as its place in a list of names, and no label as -1.
    for column, feature in json.loads(metadata.get("huggingface", "{}")).get("info", {}).get("features", {}).items():
        element = feature[0] if isinstance(feature, list) else feature.get("feature", feature)
        if isinstance(element, dict) and element.get("_type") == "ClassLabel" and column in table.columns:
            named = pl.element().replace_strict(dict(enumerate(element["names"])), default=None, return_dtype=pl.String)
            is_list = table[column].dtype == pl.List
            decoded = (pl.col(column) if is_list else pl.concat_list(column)).list.eval(named)
            table = table.with_columns(decoded if is_list else decoded.list.first())
    return typed_sheet(name, table, "Parquet")


def read_statistics(name: str, content: bytes, suffix: str, options: Source) -> Sheet:
    """A value's label takes its place where every value has one and they are no scale, unless --rating names it."""
    import pyreadstat

    format, read = ("Stata", pyreadstat.read_dta) if suffix == ".dta" else ("SPSS", pyreadstat.read_sav)
    try:
        about: Any = read(io.BytesIO(content), metadataonly=True, output_format="dict")[1]
        limits.refuse_above(limits.CELLS, (about.number_rows or 0) * about.number_columns, "cells", name)
        columns, about = read(io.BytesIO(content), output_format="dict")
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError):
        raise EmobiasError(f"{name} is damaged, or is no {format} file. Save it again.") from None
    rated, table = {names.fold(Declared.parse(given).name) for given in options.ratings}, {}
    for column, values in columns.items():
        labels = {written(value): label for value, label in about.variable_value_labels.get(column, {}).items()}
        codes, key = [value for value in labels if NO_ANSWER.fullmatch(labels[value])], names.fold(column)
        table[column] = cells = column_of(values).replace(codes, None) if codes else column_of(values)
        scale = key in rated or key in names.EMOTION or names.is_worded_scale(labels.values())
        if (key in names.DEMOGRAPHIC or not scale) and labels and set(cells.drop_nulls()) <= labels.keys():
            table[column] = cells.replace(labels)
    sheet = typed_sheet(name, pl.DataFrame(table), format)
    return replace(sheet, aliases={column: label for column, label in about.column_names_to_labels.items() if label})
