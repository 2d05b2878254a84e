"""Reading a catalog corpus that has a loader of its own."""

from dataclasses import replace
from pathlib import Path

import polars as pl

from emobias.core.errors import EmobiasError
from emobias.corpus.assemble import EMPTY_ROW, assemble
from emobias.corpus.catalog import labelled, rated
from emobias.corpus.tables import Corpus, Origin
from emobias.corpus.texts import clean_text

LOADERS = rated.LOADERS | labelled.LOADERS


def load(name: str, folder: Path, split: str | None = None, group: str | None = None) -> Corpus:
    """`split` and `group` name columns that a loader leaves beside its texts."""
    keyed, schema, files = LOADERS[name](folder)
    spare = [column for column in keyed.texts.columns if column not in ("key", "text", "row")]
    for option, column, fit in (("--split", split, {"split"} & {*spare}), ("--group", group, {*spare} - {"split"})):
        if column and column not in fit:
            raise EmobiasError(f"'{name}' has no column '{column}' for {option}. It has {', '.join(fit) or 'none'}.")
    if split and keyed.ratings is not None:
        keyed = replace(keyed, split=keyed.ratings.join(keyed.texts.select("key", part=split), "key"))
    if group:
        keyed = replace(keyed, groups=keyed.texts.select("key", group=group))
    # As a request's texts are cleaned, or the model wouldn't know them again.
    cleaned = pl.Series([text and clean_text(text) for text in keyed.texts["text"]], dtype=pl.String)
    if keyed.ratings is not None:
        given = keyed.ratings.filter(pl.col("values").arr.to_list().list.eval(pl.element().is_not_nan()).list.any())
        keyed = replace(keyed, ratings=given, dropped={EMPTY_ROW: len(keyed.ratings) - len(given)})
    origin = Origin(files=files, merged=labelled.merged_classes(name))
    return assemble(replace(keyed, texts=keyed.texts.with_columns(text=cleaned)), schema, origin)
