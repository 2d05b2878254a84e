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
SPLITS = {"train": "train", "dev": "validation", "test": "test"}


def refuse_used(folder: Path) -> None:
    """An earlier datasheet may hold what its author filled in."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise EmobiasError(f"{folder} isn't empty. Publish to a new folder.")


def write_dataset(folder: Path, corpus: Corpus, curation: Curation, report: Report | None) -> Path:
    tables = {"gold": curation.gold, "gold_without_text": curation.gold_without_text}
    tables |= {} if curation.tables.agreement.is_empty() else {"answers": answers_frame(corpus)}
    files: dict[str, dict[str, str]] = {name: {} for name in tables}
    folder.mkdir(parents=True, exist_ok=True)
    for name, table in tables.items():
        for part, split in SPLITS.items() if len(corpus.split) else [(None, "train")]:
            if len(rows := table.filter(part=part) if part else table):
                files[name][split] = f"{name}-{split}.parquet" if part else f"{name}.parquet"
                rows.write_parquet(folder / files[name][split])
    write_whole(folder / DATASHEET, datasheet(corpus, curation, report, files))
    return folder
