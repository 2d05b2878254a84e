"""What a stage is given: one corpus's settings and folders."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from pydantic_core import to_json

from emobias.core.parallel import Map
from emobias.core.writing import write_whole
from emobias.corpus.tables import Corpus
from emobias.encoders.defaults import encoder_name
from emobias.encoders.provenance import revision_of
from emobias.encoders.runtime import Runtime
from emobias.pipeline.params import Params

# The studies that a corpus has vary, so later stages depend on these two folders as wholes.
FOLDERS = {
    "inputs": ("flagged", "features", "topics"),
    "studies": ("check_inputs", "scenarios", "readers", "audit"),
}


@dataclass(frozen=True)
class Job:
    name: str
    params: Params
    root: Path = Path()
    experiment_of: Path | None = None
    """The real workspace, where this is a DVC experiment, which may run in a copy."""
    cluster: Map | None = None

    def work(self, stage: str) -> Path:
        group = next((folder for folder, stages in FOLDERS.items() if stage in stages), "")
        return self.root / "work" / self.name / group / stage

    @property
    def data(self) -> Path:
        return self.root / "data" / self.name

    @property
    def results(self) -> Path:
        return self.root / "results" / self.name

    @property
    def models(self) -> Path:
        return self.root / "models" / self.name

    @cached_property
    def corpus(self) -> Corpus:
        return Corpus.load(self.work("ingest"))

    @property
    def flagged(self) -> list[int]:
        """The readers whose answers seem to ignore the text."""
        return list(read_json(self.work("flagged") / "readers.json"))

    @cached_property
    def runtime(self) -> Runtime:
        return Runtime(map_large=self.cluster, map_small=self.cluster) if self.cluster else Runtime()

    def record_weights(self, stage: str, models: Iterable[str | None]) -> None:
        """For `reconcile`, since DVC can't depend on a hub's revision. Each is a model's name or a size."""
        names = (encoder_name(self.corpus.schema.language, model) for model in models if model)
        write_json({name: revision_of(name) for name in names}, self.work(stage) / "weights.json")


def write_json(content: Any, path: Path) -> None:
    """An undefined score becomes null, since JSON has no NaN."""
    write_whole(path, to_json(content, indent=1, inf_nan_mode="null").decode() + "\n")


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())
