"""Reading a fetched catalog corpus."""

from dataclasses import replace
from pathlib import Path

import polars as pl

from emobias.core.errors import EmobiasError
from emobias.corpus import catalog
from emobias.corpus.assemble import assemble
from emobias.corpus.catalog import labelled, rated
from emobias.corpus.tables import Corpus, Origin
from emobias.corpus.texts import clean_text

LOADERS = rated.LOADERS | labelled.LOADERS


def load(name: str, folder: Path) -> Corpus:
    entry = catalog.entries()[name]
    if missing := [file for file in entry.files if not (folder / file).exists()]:
        raise EmobiasError(f"{folder / missing[0]} is missing. Run `emobias fetch {name}`.")
    keyed, schema, files = LOADERS[name](folder)
    # As a request's texts are cleaned, or the model wouldn't know them again.
    cleaned = pl.Series([text and clean_text(text) for text in keyed.texts["text"]], dtype=pl.String)
    origin = Origin(files=files, citation=entry.citation, terms=entry.terms)
    return assemble(replace(keyed, texts=keyed.texts.with_columns(text=cleaned)), schema, origin)
