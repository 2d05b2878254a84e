"""Whether a text is like the training texts: the error of reconstructing its vector from their principal axes."""

import math
from dataclasses import dataclass

import numpy as np

from emobias.core.stored import Array
from emobias.encoders.spec import EncoderSpec

AXES = 64
FAMILIAR_SHARE = 0.97
FOLDS = 5
# Samples of these sizes settle the axes and the threshold on a corpus of any size.
TEXTS_FOR_AXES, TEXTS_FOR_THRESHOLD = 300, 2000


@dataclass(frozen=True)
class Familiarity:
    columns: tuple[int, int]
    """Where a vector has the mean over tokens. A cloze's part says how a text feels, and code may feel like prose."""
    centre: Array
    axes: Array
    threshold: float

    def unfamiliar(self, vectors: np.ndarray) -> np.ndarray:
        return _errors(_directions(vectors, self.columns), self.centre, self.axes) > self.threshold


def sample_for_familiarity(count: int, seed: int) -> np.ndarray:
    """Which of `count` different texts to fit on, in random order."""
    return np.random.default_rng(seed).permutation(count)[:TEXTS_FOR_THRESHOLD]


def fit_familiarity(vectors: np.ndarray, spec: EncoderSpec | None) -> Familiarity | None:
    """On that sample's vectors; without a spec, on all their columns. None if there are too few to hold any out."""
    if len(vectors) < FOLDS:
        return None
    start, stop, _ = (spec.parts(vectors.shape[1])[1] if spec else slice(None)).indices(vectors.shape[1])
    directions, folds = _directions(vectors, (start, stop)), np.arange(len(vectors)) % FOLDS
    # A training text is reconstructed better than a new one of its kind, so the threshold comes from out of fold.
    errors = [_errors(directions[folds == fold], *_principal_axes(directions[folds != fold])) for fold in range(FOLDS)]
    # The conformal rank, which a new text of the same kind exceeds no more often than it should, also among few.
    rank = min(math.ceil(FAMILIAR_SHARE * (len(vectors) + 1)), len(vectors))
    return Familiarity((start, stop), *_principal_axes(directions), float(np.sort(np.concatenate(errors))[rank - 1]))


def _directions(vectors: np.ndarray, columns: tuple[int, int]) -> np.ndarray:
    """Of length 1, since a sentence encoder gives gibberish a short vector, which is near to every axis."""
    part = vectors[:, slice(*columns)].astype(np.float32)
    return part / np.maximum(np.linalg.norm(part, axis=1, keepdims=True), 1e-12)


def _principal_axes(directions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """No more than half as many as texts, so that the axes don't hold any one text's vector."""
    centre = directions.mean(axis=0)
    centred = directions[:TEXTS_FOR_AXES] - centre
    values, vectors = np.linalg.eigh(centred @ centred.T)
    count = min(AXES, len(centred) // 2, centred.shape[1] // 2)
    kept = (values > 1e-6) & (np.arange(len(values)) >= len(values) - count)
    return centre, centred.T @ vectors[:, kept] / np.sqrt(values[kept])


def _errors(directions: np.ndarray, centre: np.ndarray, axes: np.ndarray) -> np.ndarray:
    centred = directions - centre
    return np.asarray((centred**2).sum(axis=1) - ((centred @ axes) ** 2).sum(axis=1))
