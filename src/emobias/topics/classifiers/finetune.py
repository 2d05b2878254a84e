"""The paper's classifier. Each finished training is kept, so that a stopped run resumes."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import numpy as np
from safetensors.numpy import load, save

from emobias.core.cache import Cache
from emobias.core.imports import files_behind
from emobias.core.parallel import Map, map_in_process
from emobias.core.progress import note
from emobias.corpus.schema import Schema
from emobias.encoders import hub
from emobias.encoders.defaults import emotion_spec
from emobias.encoders.runtime import Runtime
from emobias.encoders.spec import EncoderSpec
from emobias.inference.scorers import TunedScorer
from emobias.settings import AuditSettings, FineTuning
from emobias.topics.classifiers.datasets import Dataset, Outcome, Partition

if TYPE_CHECKING:
    from emobias.inference.network import Network
    from emobias.topics.classifiers.tuning import Tuning

Task = tuple[EncoderSpec, FineTuning, Dataset, Partition]


@dataclass(frozen=True)
class FineTuner:
    spec: EncoderSpec
    recipe: FineTuning = field(default_factory=FineTuning)
    cache: Cache = field(default_factory=Cache)
    map_tasks: Map = map_in_process
    control_draws: int = 1
    description = "a fine-tuned language model"

    @property
    def rotations(self) -> int:
        return self.recipe.rotations

    def announce(self, dataset: Dataset, partitions: Sequence[Partition], times: int) -> None:
        tuning, network = _prepare((self.spec, self.recipe, dataset, partitions[0]))
        # Scoring a validation text costs about a third of training on one.
        texts = (
            sum(len(partition.train) + len(partition.validation) / 3 for partition in partitions)
            * self.recipe.epochs
            * times
        )
        minutes = texts * tuning.seconds_per_text(network) / 60
        duration = f"{max(minutes, 2):.0f} minutes" if minutes < 120 else f"{minutes / 60:.0f} hours"
        note(f"Fine-tuning {len(partitions) * times} times will take up to about {duration}. A stopped run resumes.")

    def outcomes(self, dataset: Dataset, partitions: Sequence[Partition]) -> list[Outcome]:
        tasks = [(self.spec, self.recipe, dataset, partition) for partition in partitions]
        keys = [_fingerprint(task) for task in tasks]
        finished = self.cache.get("fine-tuning", keys)
        waiting = {key: task for key, task in zip(keys, tasks, strict=True) if key not in finished}
        for key, outcome in zip(waiting, self.map_tasks(_train, list(waiting.values()), "Fine-tuning"), strict=True):
            finished[key] = save({"scores": outcome.scores, "epochs": np.array([outcome.setting])})
            self.cache.put("fine-tuning", {key: finished[key]})
        return [Outcome(kept["scores"], float(kept["epochs"][0])) for kept in (load(finished[key]) for key in keys)]

    def refit(self, dataset: Dataset, partition: Partition, setting: float) -> TunedScorer:
        tuning, network = _prepare((self.spec, self.recipe, dataset, partition))
        replace(tuning, epochs=round(setting)).outcome(network)
        return TunedScorer(self.spec, {name: weight.cpu().numpy() for name, weight in network.state_dict().items()})


def build(schema: Schema, settings: AuditSettings, runtime: Runtime) -> FineTuner:
    spec = emotion_spec(schema, settings.encoder, "", settings.max_tokens)
    return FineTuner(spec, settings.finetune, runtime.cache, runtime.map_large)


def _prepare(task: Task) -> tuple["Tuning", "Network"]:
    import torch
    from transformers import AutoModel

    from emobias.encoders.transformer import tokens_of
    from emobias.topics.classifiers.tuning import Tuning

    spec, recipe, dataset, partition = task
    torch.manual_seed(dataset.seed + partition.rotation)
    tuning = Tuning(dataset, partition, tokens_of(spec, dataset.texts), **recipe.model_dump(exclude={"rotations"}))
    return tuning, tuning.start(hub.load(AutoModel, spec, dtype=torch.float32))


def _train(task: Task) -> Outcome:
    tuning, network = _prepare(task)
    return tuning.outcome(network)


def _fingerprint(task: Task) -> str:
    spec, recipe, dataset, partition = task
    settings = (
        spec,
        recipe.model_dump(exclude={"rotations"}),
        dataset.multi_label,
        dataset.reversal,
        dataset.seed,
        partition.rotation,
    )
    digest = hashlib.sha256(repr((settings, list(dataset.texts))).encode())
    for array in (
        dataset.targets,
        dataset.topics,
        partition.train,
        partition.validation,
        partition.scored,
        partition.weights,
    ):
        digest.update(b"|" if array is None else array.tobytes() + b"|")
    for code in files_behind("emobias.topics.classifiers.tuning"):
        digest.update(code.read_bytes())
    return digest.hexdigest()
