"""Training the paper's networks on every fold of a design."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache

import numpy as np

from emobias.core.parallel import Map
from emobias.corpus.columns import Columns, slices
from emobias.corpus.scales import class_counts, class_indices
from emobias.encoders.sequences import WordSequences
from emobias.readers.design import Design
from emobias.readers.measures import F1, R2
from emobias.readers.networks.plan import Training
from emobias.readers.peb import peb_rows
from emobias.settings import Recipe

TextInputs = np.ndarray | WordSequences
VOTES = "votes"


@dataclass(frozen=True)
class Trial:
    """One architecture, to be trained on every fold. Votes get a classifier, whose probabilities serve every task."""

    task: str
    """R2 or F1."""
    texts: TextInputs | None
    readers: np.ndarray | None = None
    """The folds of all repeats × `peb_rows` × features."""
    question: int | None = None
    """Train on this question alone."""
    embed_readers: bool = False


def run_trials(
    design: Design, trials: Mapping[str, Trial], recipe: Recipe, description: str, map_tasks: Map
) -> dict[str, np.ndarray]:
    """Each trial's predictions for `design.held_out`, as `Predictions` has them."""
    readers, targets = peb_rows(design), cache(lambda kind, question: _targets(design, kind, question))
    networks = [
        (name, kind) for name, trial in trials.items() for kind in _kinds(_asked(design, trial.question), trial.task)
    ]
    trainings = []
    for repeat in design.repeats:
        folds = design.folds_of(repeat)
        train, stopping, held_out = (
            np.stack([getattr(fold, side) for fold in folds]) for side in ("train", "stopping", "held_out")
        )
        for name, kind in networks:
            trial, own_folds = trials[name], slice(repeat * len(folds), (repeat + 1) * len(folds))
            values, classes = targets(kind, trial.question)
            training = Training(
                text_inputs=trial.texts,
                reader_inputs=None if trial.readers is None else trial.readers[own_folds],
                readers=design.ratings.readers if trial.embed_readers else readers,
                texts=design.ratings.texts,
                targets=values,
                classes=classes,
                # Embedded readers who are held out become known through their past answers.
                train=train | folds[0].past if trial.embed_readers else train,
                dev=stopping,
                held_out=held_out,
                seed=design.seed + repeat,
                embed_readers=trial.embed_readers,
                probabilities=kind == VOTES,
                **recipe.model_dump(),
            )
            trainings.append(training)
    outcomes = dict(enumerate(map_tasks(train_and_predict, trainings, description)))
    predictions = {
        name: np.full(
            (len(design.held_out), len(_asked(design, trial.question))), np.nan, "e" if trial.task == F1 else "f"
        )
        for name, trial in trials.items()
    }
    for place, (name, kind) in enumerate(networks):
        # Taken out, so that a large study's predictions aren't held twice.
        said = np.concatenate([outcomes.pop(repeat * len(networks) + place) for repeat in design.repeats])
        _fill(predictions[name], _asked(design, trials[name].question), kind, said)
    return predictions


def _asked(design: Design, question: int | None) -> Columns:
    return (
        design.columns if question is None else design.columns.only(np.arange(len(design.columns.widths)) == question)
    )


def _kinds(columns: Columns, task: str) -> list[str]:
    return [task] * bool(columns.dimensions) + [VOTES] * (task == R2 and bool(columns.layers))


def _targets(design: Design, kind: str, question: int | None) -> tuple[np.ndarray, tuple[int, ...] | None]:
    """With the number of classes of each."""
    columns, own = (
        _asked(design, question),
        slice(None) if question is None else slices(design.columns.widths)[question],
    )
    values, rated = design.ratings.values[:, own], slice(len(columns.dimensions))
    if kind == R2:
        return ((values[:, rated] - design.lows[own][rated]) / design.spans[own][rated]).astype(np.float32), None
    if kind == F1:
        return class_indices(values[:, rated], columns.dimensions).astype(np.float32), class_counts(columns.dimensions)
    each = (
        values[:, at] @ (np.arange(at.stop - at.start) + (at.stop - at.start == 1))
        for at in slices(columns.choices, rated.stop)
    )
    return np.column_stack(list(each)).astype(np.float32), tuple(max(width, 2) for width in columns.choices)


def _fill(predictions: np.ndarray, columns: Columns, kind: str, said: np.ndarray) -> None:
    rated = len(columns.dimensions)
    if kind == VOTES:  # Yes or no has two outputs and one column.
        predictions[:, rated:] = said[
            :, [kept for width in columns.choices for kept in [False] * (width == 1) + [True] * width]
        ]
    else:
        lows, highs = (np.array([getattr(one, end) for one in columns.dimensions], "f") for end in ("low", "high"))
        predictions[:, :rated] = said * (highs - lows) + lows if kind == R2 else said


def train_and_predict(training: Training) -> np.ndarray:
    """torch is imported only by the process that trains."""
    from emobias.readers.networks.training import fit, predict

    return predict(training, *fit(training))
