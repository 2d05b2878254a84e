"""The default classifier: each text is encoded once, with a cloze, and only a head is trained."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from emobias.core.stored import Array
from emobias.encoders.spec import Encoder, EncoderSpec
from emobias.topics.classifiers.datasets import Dataset, Outcome, Partition
from emobias.topics.labelled import PARTS

# Beside the mask's 1. The mean over tokens says more of the topic and the words say less, so at these weights emotions
# carry better to new topics.
MEAN_EMPHASIS, WORD_EMPHASIS = 0.6, 6
# The size of features that the ridge's strengths suit.
MEAN_SQUARE = 0.68


@dataclass(frozen=True)
class ProbeScorer:
    encoder: EncoderSpec
    layers: tuple[tuple[Array, Array], ...]
    """Weights and intercepts, with a ReLU between one layer and the next."""

    def __call__(self, texts: Sequence[str], encoder: Encoder) -> np.ndarray:
        units = encoder(self.encoder, texts).astype(float)
        for depth, (weights, intercepts) in enumerate(self.layers):
            units = (np.maximum(units, 0) if depth else units) @ weights + intercepts
        return units


@dataclass(frozen=True)
class Probe:
    spec: EncoderSpec
    encoder: Encoder
    rotations: int = PARTS
    control_draws: int = 2

    def announce(self, dataset: Dataset, partitions: Sequence[Partition], times: int) -> None:
        """A probe takes seconds."""

    def outcomes(self, dataset: Dataset, partitions: Sequence[Partition]) -> list[Outcome]:
        from emobias.topics.classifiers.ridge import ridge_outcomes

        vectors = self.encoder(self.spec, dataset.texts)
        if dataset.reversal is None:
            return list(ridge_outcomes(vectors, self._emphasis(vectors), dataset, partitions))
        from emobias.topics.classifiers.dense import dense_outcomes

        groups = groupby(partitions, key=lambda partition: partition.rotation)
        return [outcome for _, group in groups for outcome in dense_outcomes(vectors, dataset, list(group))]

    def refit(self, dataset: Dataset, partition: Partition, setting: float) -> ProbeScorer:
        from emobias.topics.classifiers.ridge import fit_ridges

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
