"""Reading a fetched catalog corpus."""

from dataclasses import replace
from pathlib import Path

from emobias.core.errors import EmobiasError
from emobias.corpus import catalog
from emobias.corpus.assemble import assemble
from emobias.corpus.catalog import labelled, rated
from emobias.corpus.files import cells
from emobias.corpus.tables import Corpus, Origin

LOADERS = rated.LOADERS | labelled.LOADERS


def load(name: str, folder: Path) -> Corpus:
    if name == catalog.DEMO:
        from emobias.corpus.demo import read_demo

        return read_demo(folder)
    entry = catalog.entries()[name]
    if missing := [file for file in entry.files if not (folder / file).exists()]:
        raise EmobiasError(f"{folder / missing[0]} is missing. Run `emobias fetch {name}`.")
    keyed, schema, files = LOADERS[name](folder)
    # As a request's texts are cleaned, or the model wouldn't know them again.
    keyed = replace(keyed, texts=keyed.texts.with_columns(text=cells.convert(keyed.texts["text"], cells.text)))
    return assemble(keyed, schema, Origin(files=files, citation=entry.citation, terms=entry.terms))
