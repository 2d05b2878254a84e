"""A corpus to publish: a folder that `datasets` loads."""

from pathlib import Path

from emobias.core.errors import EmobiasError
from emobias.core.writing import write_whole
from emobias.corpus.tables import Corpus
from emobias.curation.pseudonyms import answers_frame
from emobias.curation.study import Curation
from emobias.reporting.datasheet import datasheet
from emobias.reporting.page import Report

DATASHEET = "README.md"


def refuse_used(folder: Path) -> None:
    """An earlier datasheet may hold what its author filled in."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise EmobiasError(f"{folder} isn't empty. Publish to a new folder.")


def write_dataset(folder: Path, corpus: Corpus, curation: Curation, report: Report | None) -> Path:
    tables = {"gold": curation.gold, "gold_without_text": curation.gold_without_text}
    tables |= {} if curation.tables.agreement.is_empty() else {"answers": answers_frame(corpus)}
    write_whole(folder / DATASHEET, datasheet(corpus, curation, report, tables))
    for name, table in tables.items():
        table.write_parquet(folder / f"{name}.parquet")
    return folder
