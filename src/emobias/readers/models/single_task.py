"""TXT+PEB with a network for each dimension, which the paper leaves to future work."""

import numpy as np

from emobias.readers.inputs import Inputs
from emobias.readers.measures import R2, Predictions
from emobias.readers.trials import Trial


def predict(inputs: Inputs) -> Predictions:
    trials = {
        name: Trial(R2, inputs.texts, inputs.features.peb, question=place)
        for place, name in enumerate(inputs.design.columns.questions)
    }
    return {R2: {"TXT+PEB, one model for each dimension": np.hstack(list(inputs.train(trials).values()))}}
