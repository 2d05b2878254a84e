"""The interface that both classifiers have, and the choice between them."""

from collections.abc import Sequence
from typing import Protocol

from emobias.core.cache import Cache
from emobias.core.parallel import Map, map_in_process
from emobias.corpus.schema import Schema
from emobias.encoders.defaults import emotion_spec
from emobias.encoders.spec import Encoder, EncoderSpec
from emobias.topics.classifiers.datasets import Dataset, Outcome, Partition
from emobias.topics.classifiers.finetune import FineTuner, TunedScorer
from emobias.topics.classifiers.probe import Probe, ProbeScorer
from emobias.topics.settings import AuditSettings

Scorer = ProbeScorer | TunedScorer


class Classifier(Protocol):
    @property
    def spec(self) -> EncoderSpec: ...

    @property
    def rotations(self) -> int: ...

    @property
    def control_draws(self) -> int:
        """How often the label-matched control is drawn."""

    def announce(self, dataset: Dataset, partitions: Sequence[Partition], times: int) -> None:
        """Tells the user how long `times` such sets of partitions will take, if that is long."""

    def outcomes(self, dataset: Dataset, partitions: Sequence[Partition]) -> list[Outcome]: ...

    def refit(self, dataset: Dataset, partition: Partition, setting: float) -> Scorer: ...


def classifier_for(
    schema: Schema,
    settings: AuditSettings,
    encoder: Encoder,
    cache: Cache | None = None,
    map_tasks: Map = map_in_process,
) -> Classifier:
    if settings.classifier == "probe":
        return Probe(emotion_spec(schema, settings.encoder, settings.cloze, settings.max_tokens), encoder)
    spec = emotion_spec(schema, settings.encoder, "", settings.max_tokens)
    return FineTuner(spec, settings.finetune, cache or Cache(), map_tasks)
