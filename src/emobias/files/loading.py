"""A corpus from the catalog, or from a user's files or frames."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import polars as pl
from pydantic import ValidationError

from emobias.core.errors import EmobiasError
from emobias.core.settings import explain
from emobias.corpus import catalog, demo
from emobias.corpus.catalog.fetch import fetch
from emobias.corpus.catalog.load import load
from emobias.corpus.gates.ingested import corpus_rules
from emobias.corpus.gates.rules import check_quickly
from emobias.corpus.removal import without_readers
from emobias.corpus.source import Source
from emobias.corpus.tables import Corpus
from emobias.corpus.translation import in_language
from emobias.files.dropped_readers import listed_readers
from emobias.files.formats.frames import as_frame
from emobias.files.formats.members import COMPRESSED, container_of
from emobias.files.read import Frames, read_source
from emobias.files.reading import Reading
from emobias.files.vectors import as_table, read_vectors

FILE_FIELDS = ("file", "texts_file", "readers_file", "vectors", "drop_readers")
OPEN_IN_THE_CATALOG = {"language", "split", "group", "vectors", "drop_readers"}
# The command's options are in the singular, so callers try that in Python too.
PLURALS = {"rating": "ratings", "label": "labels", "demographic": "demographics"}


@dataclass(frozen=True)
class Input:
    """What a user asked to read."""

    name: str
    source: Source
    frames: Frames = field(default_factory=dict)

    @classmethod
    def of(cls, given: Any, columns: Mapping[str, Any]) -> "Input":
        """`given` is a path, a name in the catalog, or a frame."""
        fields, frames = {PLURALS.get(key, key): value for key, value in columns.items()} | {"file": given}, {}
        if isinstance(listed := fields.get("drop_readers"), list | tuple | set | pl.Series):
            fields["drop_readers"] = pl.DataFrame({"reader": [*map(str, listed)]}, {"reader": pl.String})
        for key in FILE_FIELDS:
            if isinstance(fields.get(key), str | Path):
                fields[key] = str(fields[key])
            elif key == "file" or fields.get(key) is not None:
                name = " ".join(["the", *key.removesuffix("file").replace("_", " ").split(), "frame"])
                frames[name], fields[key] = (as_table if key == "vectors" else as_frame)(fields[key]), name
        for key in OPEN_IN_THE_CATALOG & {*FILE_FIELDS}:  # A corpus of the catalog is read from another folder.
            if fields.get(key) not in (None, *frames):
                fields[key] = str(Path(fields[key]).absolute())
        if not isinstance(given, str | Path):
            return cls("corpus", _source(fields), frames)
        # `emobias run isear --out isear` leaves a folder of the corpus's name.
        if given in catalog.names() and not Path(given).is_file():
            return cls(str(given), _source({key: fields[key] for key in fields if key != "file"}), frames)
        if not container_of(Path(given)):
            known = ", ".join(catalog.names())
            raise EmobiasError(f"'{given}' is neither a file, a folder nor a corpus of the catalog: {known}.")
        return cls(corpus_name(Path(given)), _source(fields), frames)

    def read(self) -> tuple[Corpus, Reading | None]:
        """Checked. A corpus of the catalog comes from data/NAME if it was fetched there, and is else not kept."""
        folder = Path() if self.source.file else Path("data", self.name)
        with TemporaryDirectory() as scratch:
            folder = folder if folder.is_dir() else fetch(self.name, Path(scratch))
            corpus, reading = load_corpus(self.name, self.source, folder, self.frames)
        check_quickly(corpus_rules(corpus))
        return corpus, reading


def _source(fields: Mapping[str, Any]) -> Source:
    try:
        return Source(**fields)
    except ValidationError as error:
        raise explain(error) from error


def corpus_name(path: Path) -> str:
    path = path.parent if path.name.startswith("*") else path.with_suffix("") if path.suffix in COMPRESSED else path
    return re.sub(r"[^\w-]+", "-", path.resolve().name if path.is_dir() else path.stem).strip("-") or "corpus"


def load_corpus(name: str, source: Source, folder: Path, frames: Frames | None = None) -> tuple[Corpus, Reading | None]:
    """Unchecked. A user's own files come with how they were read."""
    corpus, reading = (
        read_source(source, folder, frames) if source.file else (_from_catalog(name, source, folder), None)
    )
    if source.vectors:
        corpus = with_vectors(corpus, (frames or {}).get(source.vectors, folder / source.vectors))
    if listed := source.drop_readers:
        corpus = without_readers(corpus, listed_readers(corpus, listed, (frames or {}).get(listed, folder / listed)))
    return replace(corpus, name=name), reading


def with_vectors(corpus: Corpus, given: Path | pl.DataFrame) -> Corpus:
    if corpus.readers.is_empty():
        raise EmobiasError("--vectors are for the reader study, and this corpus names no readers. Leave them out.")
    vectors, texts = read_vectors(given, corpus.schema), corpus.texts.sort("row")
    if not vectors.keys and texts["row"].is_duplicated().any():
        raise EmobiasError(
            f"{vectors.name} must have the texts or their ids, since this corpus's texts have no one order."
        )
    matrix = vectors.of(texts["text"].to_list(), texts["key"].to_list())
    return replace(corpus, vectors=texts.select("text_id", vector=pl.Series(matrix)).sort("text_id"))


def _from_catalog(name: str, source: Source, folder: Path) -> Corpus:
    if name not in catalog.names():
        raise EmobiasError(
            f"The corpus '{name}' has no `file`, and isn't in the catalog: {', '.join(catalog.names())}."
        )
    if extra := set(source.model_dump(exclude_defaults=True)) - OPEN_IN_THE_CATALOG:
        raise EmobiasError(
            f"'{name}' is a catalog corpus, whose columns are fixed. Leave out: {', '.join(sorted(extra))}."
        )
    entry = catalog.entries().get(name)
    if entry and (absent := [file for file in entry.files if not (folder / file).exists()]):
        raise EmobiasError(f"{folder / absent[0]} is missing. Run `emobias fetch {name}`.")
    options = entry.options if entry else demo.SOURCE
    own = source.model_dump(include={"split", "group"})
    corpus = read_source(options.model_copy(update=own), folder)[0] if options else load(name, folder, **own)
    about = {"citation": entry.citation, "terms": entry.terms} if entry else {"simulated": True}
    corpus = replace(corpus, origin=corpus.origin.model_copy(update=about))
    return in_language(corpus, source.language)
