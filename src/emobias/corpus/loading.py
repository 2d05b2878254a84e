"""A corpus from the catalog or from a user's files, and a summary of what it holds."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import polars as pl

from emobias.core.errors import EmobiasError
from emobias.corpus import catalog
from emobias.corpus.catalog.fetch import fetch
from emobias.corpus.gates.ingested import corpus_rules
from emobias.corpus.gates.rules import check_quickly
from emobias.corpus.source import Source
from emobias.corpus.tables import Corpus
from emobias.corpus.translation.languages import spelled_as_in


def source_of(source: str, columns: Mapping[str, Any]) -> tuple[Source, str | None]:
    """How to read a file or a catalog name, and the name if it is one."""
    if Path(source).is_file():
        return Source(file=source, **columns), None
    if source not in catalog.names():
        raise EmobiasError(f"'{source}' is neither a file nor a corpus of the catalog: {', '.join(catalog.names())}.")
    return Source(**columns), source


def inspect_corpus(source: Source, name: str | None) -> dict[str, Any]:
    how = {}
    if name:
        with TemporaryDirectory() as scratch:
            fetched = Path("data", name)
            corpus = load_corpus(name, source, fetched if fetched.is_dir() else fetch(name, Path(scratch)))
    else:
        from emobias.corpus.files.read import read_source

        corpus, reading = read_source(source)
        how = {"read_as": reading.model_dump(mode="json", exclude_none=True)}
    check_quickly(corpus_rules(corpus))
    return describe(corpus) | how


def load_corpus(name: str, source: Source, folder: Path) -> Corpus:
    return load_explained(name, source, folder)[0]


def load_explained(name: str, source: Source, folder: Path) -> tuple[Corpus, tuple[str, ...]]:
    """With lines that say how a user's files were read: roles, scales and unused columns. They quote no text."""
    if source.file:
        from emobias.corpus.files.read import read_source

        corpus, reading = read_source(source, folder)
        return corpus, reading.lines
    from emobias.corpus.catalog.load import load

    if name not in catalog.names():
        raise EmobiasError(
            f"The corpus '{name}' has no `file`, and isn't in the catalog: {', '.join(catalog.names())}."
        )
    if extra := set(source.model_dump(exclude_defaults=True)) - {"language"}:
        raise EmobiasError(
            f"'{name}' is a catalog corpus, whose columns are fixed. Leave out: {', '.join(sorted(extra))}."
        )
    return in_language(load(name, folder), source.language), ()


def in_language(corpus: Corpus, language: str | None) -> Corpus:
    """The same corpus, ids and all, with one of its translations as the texts."""
    if language is None or (language := spelled_as_in(corpus.languages, language)) == corpus.schema.language:
        return corpus
    if language not in corpus.languages:
        raise EmobiasError(f"The corpus has no texts in '{language}'. It has: {', '.join(corpus.languages)}.")
    former = corpus.texts.select("text_id", pl.lit(corpus.schema.language).alias("language"), "text")
    return replace(
        corpus,
        schema=corpus.schema.model_copy(update={"language": language}),
        texts=corpus.texts.with_columns(text=pl.Series(corpus.texts_in(language))),
        translations=pl.concat([corpus.translations.filter(pl.col("language") != language), former]),
    )


def describe(corpus: Corpus) -> dict[str, Any]:
    columns = zip(corpus.schema.dimensions, corpus.rating_values().T, strict=False)
    return {
        "texts": len(corpus.texts),
        "readers": len(corpus.readers),
        "ratings": len(corpus.ratings),
        "means": {dimension.name: pl.Series(column).fill_nan(None).mean() for dimension, column in columns},
        "labels": {
            layer.name: dict(zip(layer.classes, corpus.label_matrix(layer)[1].sum(axis=0).tolist(), strict=True))
            for layer in corpus.schema.layers
        },
        "dropped": corpus.origin.dropped,
        "languages": corpus.languages,
        "demographics": corpus.demographics["field"].unique().sort().to_list(),
        "simulated": corpus.origin.simulated,
    }
