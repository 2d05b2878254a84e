"""Training the paper's networks on every fold of a design."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from emobias.core.parallel import Map, map_on_cores
from emobias.encoders.sequences import WordSequences
from emobias.readers.folds import Design
from emobias.readers.networks.plan import Training
from emobias.readers.scales import class_counts, class_indices
from emobias.settings import Recipe

TextInputs = np.ndarray | WordSequences


@dataclass(frozen=True)
class Trial:
    """One network, to be trained on every fold."""

    task: str
    """"regression" or "classification"."""
    texts: TextInputs | None
    readers: np.ndarray | None = None
    """The folds of all repeats × readers × features."""
    dimension: int | None = None
    """Train on this dimension alone."""
    embed_readers: bool = False


def run_trials(
    design: Design, trials: Mapping[str, Trial], recipe: Recipe, description: str, map_tasks: Map = map_on_cores
) -> dict[str, np.ndarray]:
    """Each trial's predictions for `design.held_out`: ratings on the file's scales, or indices of classes."""
    ratings, counts = design.ratings, class_counts(design.dimensions)
    targets = {
        "regression": ((ratings.values - design.lows) / design.spans).astype(np.float32),
        "classification": class_indices(ratings.values, design.dimensions).astype(np.float32),
    }
    trainings = []
    for repeat in range(len(design.splits)):
        folds = design.folds_of(repeat)
        train, dev, held_out = (
            np.stack([getattr(fold, side) for fold in folds]) for side in ("train", "dev", "held_out")
        )
        for trial in trials.values():
            own_folds = slice(repeat * len(folds), (repeat + 1) * len(folds))
            training = Training(
                text_inputs=trial.texts,
                reader_inputs=None if trial.readers is None else trial.readers[own_folds],
                readers=ratings.readers,
                texts=ratings.texts,
                targets=targets[trial.task][:, slice(None) if trial.dimension is None else [trial.dimension]],
                classes=counts if trial.task == "classification" else None,
                train=train,
                dev=dev,
                held_out=held_out,
                seed=design.seed + repeat,
                **recipe.model_dump(),
            )
            if trial.embed_readers:  # Held-out readers become known through their past ratings.
                training = replace(training, train=train | folds[0].past, embed_readers=True)
            trainings.append(training)
    outcomes = list(map_tasks(train_and_predict, trainings, description))
    predictions = {}
    for position, (name, trial) in enumerate(trials.items()):
        predicted = np.concatenate(outcomes[position :: len(trials)])
        own = slice(None) if trial.dimension is None else [trial.dimension]
        predictions[name] = (
            predicted * design.spans[own] + design.lows[own] if trial.task == "regression" else predicted
        )
    return predictions


def train_and_predict(training: Training) -> np.ndarray:
    """torch is imported only by the process that trains."""
    from emobias.readers.networks.training import fit, predict

    return predict(training, *fit(training))
