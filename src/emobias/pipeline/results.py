"""A workspace from Python: running it, and loading its models."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import polars as pl

from emobias.core.errors import EmobiasError
from emobias.core.progress import in_a_list
from emobias.curation.study import Curation
from emobias.files.loading import Input, corpus_name
from emobias.inference.predictor import Predictor
from emobias.pipeline.job import Job, read_json
from emobias.pipeline.topic_names import name_topics
from emobias.pipeline.workspace import default_root
from emobias.registry import predictor
from emobias.settings import Effort
from emobias.topics.topics import Topics


@dataclass(frozen=True, repr=False)
class Results:
    """What `run` returns: one corpus of a workspace. It prints its findings."""

    _job: Job

    def __repr__(self) -> str:
        job = self._job
        title = f"{job.name}{' (simulated data)' * job.corpus.origin.simulated}"
        models = (
            f"Model:  {model['name']} version {model['version']} is {model['standing']}, in "
            f"{job.models / model['name'].rpartition('-')[2]}"
            + ("" if model["standing"] == "champion" else f"\n        It wasn't promoted: {model['reason']}")
            for model in read_json(job.work("register") / "registry.json")["models"]
        )
        overview = [f"All corpora: {job.root / 'overview.html'}"] * (len(job.params.corpora) > 1)
        findings = in_a_list(title, read_json(job.work("report") / "findings.json"))
        screen = [f"Readers: {job.work('curate') / 'screen.csv'}"] * bool(job.flagged)
        return "\n".join(
            [
                "",
                findings,
                "",
                *models,
                *screen,
                *[f"Corpus: {job.results / 'dataset'}"] * job.params.report.quotations,
                *overview,
                f"Report: {self.report}",
            ]
        )

    @property
    def report(self) -> Path:
        """The path of report.html."""
        return self._job.results / "report.html"

    @property
    def curation(self) -> Curation:
        """The gold and the screen, which has the readers' own ids."""
        return Curation.load(self._job.work("curate"))

    @property
    def readers(self) -> dict[str, Any]:
        """The reader study's headline scores, as in readers.json."""
        return dict(read_json(self._job.results / "readers.json"))

    @property
    def topics(self) -> dict[str, Any]:
        """The topic audit's headline scores, as in topics.json."""
        return dict(read_json(self._job.results / "topics.json"))

    def table(self, name: str) -> pl.DataFrame:
        """A tidy table, such as "readers/scores" or "topics/advice". A column `topic` gets `topic_name` beside it.

        `reader_scores` gets the readers' own ids, which no file of the results holds.
        """
        tables = {f"{path.parent.name}/{path.stem}": path for path in sorted(self._job.results.glob("*/*.parquet"))}
        if name not in tables:
            raise EmobiasError(f"There is no table '{name}'. There are: {', '.join(tables)}.")
        table = pl.read_parquet(tables[name], glob=False)
        if name == "readers/reader_scores":
            return table.join(self._job.corpus.readers, "reader_id", "left", maintain_order="left")
        if "topic" not in table.columns:
            return table
        names = dict(enumerate(Topics.load(self._job.work("topics")).renamed(name_topics(self._job)).names))
        return table.with_columns(
            topic_name=pl.col("topic").replace_strict(names, default=None, return_dtype=pl.String)
        )

    def model(self, kind: str) -> Predictor:
        """This run's model of "readers" or "labels", whether or not it became champion."""
        return load(self._job.models / kind)


def run(
    source: Any,
    out: str | Path | None = None,
    name: str | None = None,
    settings: Mapping[str, Any] | None = None,
    effort: Effort | None = None,
    **columns: Any,
) -> Results:
    """As `emobias run`: studies a corpus in the workspace `out`, registers its models and writes its report.

    Returns `Results`. `source` and `columns` are those of `read`, and a frame needs a `name`. `settings` and
    `effort` are saved in the workspace's params.yaml.
    """
    from emobias.pipeline import running

    if not name and not isinstance(source, str | Path):
        raise EmobiasError('A frame needs a name for its corpus, such as name="survey".')
    asked = Input.of(source, columns)
    name = corpus_name(Path(f"{name}.parquet")) if name else asked.name
    if not asked.source.file and name != asked.name:
        raise EmobiasError(f"A corpus of the catalog keeps its name, '{asked.name}'. Leave out `name`.")
    settings = ({"effort": effort} if effort else {}) | dict(settings or {})
    return Results(running.run(replace(asked, name=name), Path(out or default_root()), settings))


def load(model: str | Path, workspace: str | Path | None = None) -> Predictor:
    """A `Predictor`, from a folder, or from an MLflow URI such as models:/NAME@champion in the workspace's registry."""
    return predictor.load(model, workspace or default_root())
