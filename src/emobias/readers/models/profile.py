"""PROFILE, with the rows that say where its gain comes from."""

import numpy as np

from emobias.readers.inputs import Inputs
from emobias.readers.measures import Predictions
from emobias.readers.profile.evaluation import Evaluation, evaluate_fold
from emobias.readers.soft_labels import DISTRIBUTIONS, by_repeat


def predict(inputs: Inputs) -> Predictions:
    design, lengths = inputs.design, inputs.settings.readers.history_lengths
    tasks = [Evaluation.of(inputs, fold, lengths) for fold in design.folds()]
    folds = list(inputs.runtime.map_small(evaluate_fold, tasks, "Fitting the profile model"))

    def joined(task: str, name: str) -> np.ndarray:
        pieces = [fold[task].pop(name) for fold in folds]
        return by_repeat(design, pieces) if task == DISTRIBUTIONS else np.concatenate(pieces)

    return {task: {name: joined(task, name) for name in list(named)} for task, named in folds[0].items()}
