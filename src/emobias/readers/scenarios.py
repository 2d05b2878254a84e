"""The paper's scenario grid (section 5)."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from emobias.core.grouping import mean_of_given
from emobias.core.parallel import Map, map_on_cores
from emobias.encoders.sequences import WordSequences
from emobias.readers.folds import Design
from emobias.readers.networks.plan import Training, train_and_predict
from emobias.readers.scales import class_counts, class_indices
from emobias.readers.settings import Recipe

TextInputs = np.ndarray | WordSequences
SCENARIOS = {
    "TXT": ("text",),
    "TXT+DEM": ("text", "demographics"),
    "PEB": ("peb",),
    "TXT+PEB": ("text", "peb"),
    "ALL": ("text", "demographics", "peb"),
}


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


def tasks_for(design: Design) -> Sequence[str]:
    return (
        ("regression", "classification")
        if any(count > 1 for count in class_counts(design.dimensions))
        else ("regression",)
    )


def run_scenarios(
    design: Design,
    texts: TextInputs,
    peb: np.ndarray,
    demographics: np.ndarray,
    recipe: Recipe | None = None,
    map_tasks: Map = map_on_cores,
) -> dict[str, dict[str, np.ndarray]]:
    """Predictions by task and scenario. Without demographics, the scenarios that need them are left out."""
    features = {"peb": peb, "demographics": np.broadcast_to(demographics, (len(peb), *demographics.shape))}
    predictions = {task: {"AVG": average(design, task)} for task in tasks_for(design)}
    trials: dict[str, Trial] = {}
    for scenario, inputs in SCENARIOS.items():
        blocks = [features[name] for name in inputs if name in features]
        if all(block.size for block in blocks):
            readers = np.concatenate(blocks, axis=2) if blocks else None
            trials |= {
                f"{task} {scenario}": Trial(task, texts if "text" in inputs else None, readers) for task in predictions
            }
    for name, predicted in run_trials(design, trials, recipe or Recipe(), "Training the scenarios", map_tasks).items():
        predictions[trials[name].task][name.split()[1]] = predicted
    return predictions


def average(design: Design, task: str) -> np.ndarray:
    """AVG: the training rows' mean, or their most common class."""
    pieces = []
    for fold in design.folds():
        values = design.ratings.values[fold.train]
        if task == "regression":
            mean = mean_of_given(values)
            constant = np.where(np.isnan(mean), design.lows + design.spans / 2, mean)
        else:
            columns = class_indices(values, design.dimensions).T
            constant = np.array([np.bincount(c[~np.isnan(c)].astype(int), minlength=1).argmax() for c in columns])
        pieces.append(np.tile(constant, (fold.held_out.sum(), 1)))
    return np.concatenate(pieces).astype(np.float32)
