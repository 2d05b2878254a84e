"""PROFILE where no text of a history is among those whose consensus the model holds."""

import numpy as np

from emobias.readers.inputs import Inputs
from emobias.readers.measures import R2, Predictions
from emobias.readers.profile.evaluation import Evaluation, FittedFold


def predict(inputs: Inputs) -> Predictions:
    tasks = [Evaluation.of(inputs, fold) for fold in inputs.design.folds()]
    folds = inputs.runtime.map_small(_predict_fold, tasks, "Fitting the profile model again")
    return {R2: {"PROFILE, history texts unknown": np.concatenate(list(folds))}}


def _predict_fold(task: Evaluation) -> np.ndarray:
    fitted = FittedFold(task)
    histories = fitted.histories(known=fitted.fit.consensus.unseen[task.design.originals])
    return fitted.forecast(histories).expected.astype(np.float32)
