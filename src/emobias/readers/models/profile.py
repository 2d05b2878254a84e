"""PROFILE, with the rows that say where its gain comes from."""

import numpy as np

from emobias.readers.inputs import Inputs
from emobias.readers.profile.evaluation import CLASSES, FORECAST, HIGH, LOW, PROFILE, SPREAD, Evaluation, evaluate_fold
from emobias.readers.scales import tasks_for
from emobias.readers.scores import Predictions


def predict(inputs: Inputs) -> Predictions:
    lengths = inputs.settings.readers.history_lengths
    tasks = [Evaluation.of(inputs, fold, lengths) for fold in inputs.design.folds()]
    folds = list(inputs.runtime.map_small(evaluate_fold, tasks, "Fitting the profile model"))
    outputs = {name: np.concatenate([fold.pop(name) for fold in folds]) for name in list(folds[0])}
    classes, forecast = outputs.pop(CLASSES), {name: outputs.pop(name) for name in (LOW, HIGH, SPREAD)}
    predictions = {"regression": outputs, "classification": {PROFILE: classes}}
    return {task: predictions[task] for task in tasks_for(inputs.design.dimensions)} | {FORECAST: forecast}
