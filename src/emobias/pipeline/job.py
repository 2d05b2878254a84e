"""What a stage is given: one corpus's settings and folders, and what earlier stages left in them."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from pydantic_core import to_json

from emobias.core.cache import Cache, cache_folder
from emobias.core.parallel import Map, map_in_process, map_on_cores
from emobias.core.stored import restore
from emobias.core.writing import write_whole
from emobias.corpus.storage import read_corpus
from emobias.corpus.tables import Corpus
from emobias.encoders.encoder import CachedEncoder
from emobias.encoders.revisions import revision_of
from emobias.encoders.spec import EncoderSpec
from emobias.encoders.truncation import count_truncated
from emobias.pipeline.params import Params
from emobias.topics.naming import Naming, carry_names
from emobias.topics.topics import Topics


@dataclass(frozen=True)
class Job:
    name: str
    params: Params
    root: Path = Path()

    def work(self, stage: str) -> Path:
        return self.root / "work" / self.name / stage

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
        return read_corpus(self.work("ingest"))

    @cached_property
    def topics(self) -> Topics:
        return restore(Topics, self.work("topics") / "topics")

    @property
    def named_topics(self) -> Topics:
        """Names apply only to what users see, so that renaming a topic retrains nothing."""
        return self.name_topics().applied(self.topics)

    def name_topics(self) -> Naming:
        """Carries the user's names over to the present topics, and keeps these for the next change."""
        now = Naming.of(self.corpus, self.topics)
        naming = carry_names(self.last_naming() or now, now, self.params.topic_names.get(self.name, {}))
        write_whole(self.naming_file, naming.model_dump_json())
        return naming

    def last_naming(self) -> Naming | None:
        return Naming.model_validate_json(self.naming_file.read_bytes()) if self.naming_file.exists() else None

    @property
    def naming_file(self) -> Path:
        return self.work("name_topics") / "naming.json"

    @cached_property
    def cache(self) -> Cache:
        return Cache(cache_folder())

    @cached_property
    def encoder(self) -> CachedEncoder:
        return CachedEncoder(self.cache, self.map)

    @property
    def map(self) -> Map:
        """For work that fills the machine by itself."""
        return self._on_ray or map_in_process

    @property
    def map_small(self) -> Map:
        return self._on_ray or map_on_cores

    @cached_property
    def _on_ray(self) -> Map | None:
        if self.params.compute.ray is None:
            return None
        from emobias.pipeline.cluster import RayMap

        return RayMap(self.params.compute)

    def record_encoder(self, stage: str, spec: EncoderSpec, chosen: str | None) -> None:
        self.record_weights(stage, [chosen or spec.model])
        truncated = count_truncated(spec, self.corpus.texts_in())
        write_json(spec.model_dump() | {"truncated": truncated}, self.work(stage) / "encoder.json")

    def record_weights(self, stage: str, models: Iterable[str]) -> None:
        """For `reconcile`, since DVC can't depend on a hub's revision."""
        write_json({model: revision_of(model) for model in models}, self.work(stage) / "weights.json")

    def recorded_encoders(self) -> dict[str, Any]:
        """By stage."""
        return {path.parent.name: read_json(path) for path in sorted(self.work("").glob("*/encoder.json"))}


def write_json(content: Any, path: Path) -> None:
    """An undefined score becomes null, since JSON has no NaN."""
    write_whole(path, to_json(content, indent=1, inf_nan_mode="null").decode() + "\n")


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())
