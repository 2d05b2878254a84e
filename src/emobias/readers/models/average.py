"""AVG: the training rows' mean, or their most common class."""

import numpy as np

from emobias.core.grouping import mean_of_given
from emobias.readers.folds import Design
from emobias.readers.inputs import Inputs
from emobias.readers.scales import class_indices, tasks_for
from emobias.readers.scores import Predictions


def predict(inputs: Inputs) -> Predictions:
    return {task: {"AVG": _average(inputs.design, task)} for task in tasks_for(inputs.design.dimensions)}


def _average(design: Design, task: str) -> np.ndarray:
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
