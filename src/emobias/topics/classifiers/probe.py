"""The default classifier: each text is encoded once, with a cloze, and only a head is trained."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, groupby

import numpy as np

from emobias.core.parallel import map_on_threads
from emobias.corpus.schema import Schema
from emobias.encoders.defaults import emotion_spec
from emobias.encoders.runtime import Runtime
from emobias.encoders.spec import Encoder, EncoderSpec
from emobias.inference.scorers import ProbeScorer
from emobias.settings import AuditSettings
from emobias.topics.classifiers.datasets import Dataset, Outcome, Partition
from emobias.topics.classifiers.ridge import fit_ridges, ridge_outcomes
from emobias.topics.labelled import PARTS

# Beside the mask's 1. The mean over tokens says more of the topic and the words say less, so at these weights emotions
# carry better to new topics.
MEAN_EMPHASIS, WORD_EMPHASIS = 0.6, 6
# The size of features that the ridge's strengths suit.
MEAN_SQUARE = 0.68


@dataclass(frozen=True)
class Probe:
    spec: EncoderSpec
    encoder: Encoder
    rotations: int = PARTS
    control_draws: int = 2
    description = "a probe, that is, a linear model on the vectors of a language model that stays fixed"

    def announce(self, dataset: Dataset, partitions: Sequence[Partition], times: int) -> None:
        """A probe takes seconds."""

    def outcomes(self, dataset: Dataset, partitions: Sequence[Partition]) -> list[Outcome]:
        vectors = self.encoder(self.spec, dataset.texts)
        rotations = [list(group) for _, group in groupby(partitions, key=lambda partition: partition.rotation)]
        if dataset.reversal is None:
            done = map_on_threads(partial(ridge_outcomes, vectors, self._emphasis(vectors), dataset), rotations)
        else:
            from emobias.encoders.batches import on_each_core
            from emobias.topics.classifiers.dense import dense_outcomes

            done = on_each_core(partial(dense_outcomes, vectors, dataset), rotations)
        return list(chain.from_iterable(done))

    def refit(self, dataset: Dataset, partition: Partition, setting: float) -> ProbeScorer:
        vectors = self.encoder(self.spec, dataset.texts)
        if dataset.reversal is None:
            layers = fit_ridges(
                vectors[partition.train],
                self._emphasis(vectors),
                dataset.targets[partition.train],
                partition.weights,
                [setting],
            )
        else:
            from emobias.topics.classifiers.dense import fit_dense

            layers = fit_dense(vectors, dataset, partition, round(setting))
        return ProbeScorer(self.spec, tuple(layers))

    def _emphasis(self, vectors: np.ndarray) -> np.ndarray:
        emphasis = np.ones(vectors.shape[1], np.float32)
        if not self.spec.cloze:
            return emphasis
        _, mean, words = self.spec.parts(len(emphasis))
        emphasis[mean], emphasis[words] = MEAN_EMPHASIS, WORD_EMPHASIS
        return emphasis * np.sqrt(MEAN_SQUARE / np.mean(emphasis**2))


def build(schema: Schema, settings: AuditSettings, runtime: Runtime) -> Probe:
    return Probe(emotion_spec(schema, settings.encoder, settings.cloze, settings.max_tokens), runtime.encoder)
