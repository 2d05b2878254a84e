"""The Python API. `emobias.run`, `emobias.inspect` and `emobias.load` are these."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import polars as pl
from pydantic import ValidationError

from emobias.core.errors import EmobiasError
from emobias.core.permissions import private_file
from emobias.core.writing import replacing
from emobias.corpus.files.frames import as_frame
from emobias.corpus.loading import inspect_corpus, source_of
from emobias.corpus.source import Source
from emobias.encoders.encoder import CachedEncoder
from emobias.pipeline import running
from emobias.pipeline.job import Job, read_json
from emobias.pipeline.params import corpus_name, explain
from emobias.pipeline.summary import closing_summary
from emobias.pipeline.workspace import Workspace, default_root
from emobias.registry import predictor


@dataclass(frozen=True, repr=False)
class Results:
    _job: Job

    def __repr__(self) -> str:
        return closing_summary(self._job)

    @property
    def report(self) -> Path:
        return self._job.results / "report.html"

    @property
    def readers(self) -> dict[str, Any]:
        return dict(read_json(self._job.results / "readers.json"))

    @property
    def topics(self) -> dict[str, Any]:
        return dict(read_json(self._job.results / "topics.json"))

    def table(self, name: str) -> pl.DataFrame:
        """A tidy table, such as "readers/scores" or "topics/advice". A column `topic` gets `topic_name` beside it."""
        tables = {f"{path.parent.name}/{path.stem}": path for path in sorted(self._job.results.glob("*/*.parquet"))}
        if name not in tables:
            raise EmobiasError(f"There is no table '{name}'. There are: {', '.join(tables)}.")
        table = pl.read_parquet(tables[name])
        if "topic" not in table.columns:
            return table
        names = dict(enumerate(self._job.named_topics.names))
        return table.with_columns(
            topic_name=pl.col("topic").replace_strict(names, default=None, return_dtype=pl.String)
        )

    def model(self, kind: str) -> predictor.Predictor:
        """This run's model of "readers" or "labels", whether or not it became champion."""
        return load(self._job.models / kind)


def run(
    source: Any,
    out: str | Path | None = None,
    name: str | None = None,
    settings: Mapping[str, Any] | None = None,
    **columns: Any,
) -> Results:
    """As `emobias run`. `source` may also be a polars or pandas frame, which needs a `name`."""
    if not name and not isinstance(source, str | Path):
        raise EmobiasError('A frame needs a name for its corpus, such as name="survey".')
    root = Path(out or default_root()).resolve()
    Workspace(root).refuse_foreign_files()
    name = name and corpus_name(Path(f"{name}.parquet"))
    given, catalog_name = _source(source, Workspace(root).local / "frames" / str(name), columns)
    if catalog_name and name not in (None, catalog_name):
        raise EmobiasError(f"A corpus of the catalog keeps its name, '{catalog_name}'. Leave out `name`.")
    (failure := Workspace(root).failure).unlink(missing_ok=True)
    try:
        return Results(running.run(given, catalog_name or name, root, settings or {}))
    except EmobiasError as error:
        if failure.exists():
            raise type(error)(f"{error} {failure.read_text(encoding='utf-8')}") from None
        raise


def inspect(source: Any, **columns: Any) -> dict[str, Any]:
    """As `emobias inspect --json`."""
    with TemporaryDirectory() as scratch:
        return inspect_corpus(*_source(source, Path(scratch, "frame"), columns))


def load(model: str | Path, workspace: str | Path | None = None) -> predictor.Predictor:
    """`model` is a folder, or an MLflow URI such as models:/NAME@champion."""
    return predictor.load(model, CachedEncoder.on_disk(), workspace or default_root())


def _source(source: Any, stem: Path, columns: Mapping[str, Any]) -> tuple[Source, str | None]:
    if not isinstance(source, str | Path):
        frame, source = as_frame(source), stem.with_suffix(".parquet")
        # Nothing says who may read a frame, which may have come from a private file.
        stem.parent.mkdir(parents=True, exist_ok=True)
        with replacing(private_file(source)) as partial:
            frame.write_parquet(partial)
    try:
        return source_of(str(source), columns)
    except ValidationError as error:
        raise explain(error) from error
