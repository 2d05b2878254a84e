"""What the audit needs of a classifier."""

from collections.abc import Sequence
from importlib import import_module
from typing import Protocol

from emobias.corpus.schema import Schema
from emobias.encoders.runtime import Runtime
from emobias.encoders.spec import EncoderSpec
from emobias.inference.scorers import Scorer
from emobias.settings import AuditSettings
from emobias.topics import classifiers
from emobias.topics.classifiers.datasets import Dataset, Outcome, Partition


class Classifier(Protocol):
    @property
    def description(self) -> str:
        """For the report, after "The classifier is"."""

    @property
    def spec(self) -> EncoderSpec: ...

    @property
    def rotations(self) -> int: ...

    @property
    def control_draws(self) -> int:
        """How often the label-matched control is drawn."""

    def announce(self, dataset: Dataset, partitions: Sequence[Partition], times: int) -> None:
        """Tells the user how long `times` such sets of trainings will take, if that is long."""

    def outcomes(self, dataset: Dataset, partitions: Sequence[Partition]) -> list[Outcome]: ...

    def refit(self, dataset: Dataset, partition: Partition, setting: float) -> Scorer: ...


def classifier_for(schema: Schema, settings: AuditSettings, runtime: Runtime) -> Classifier:
    return import_module(f"{classifiers.__name__}.{settings.classifier}").build(schema, settings, runtime)
