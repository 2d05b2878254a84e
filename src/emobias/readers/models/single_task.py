"""TXT+PEB with a network for each dimension, which the paper leaves to future work."""

import numpy as np

from emobias.readers.inputs import Inputs
from emobias.readers.scores import Predictions
from emobias.readers.trials import Trial


def predict(inputs: Inputs) -> Predictions:
    trials = {
        dimension.name: Trial("regression", inputs.texts, inputs.features.peb, dimension=place)
        for place, dimension in enumerate(inputs.design.dimensions)
    }
    return {"regression": {"TXT+PEB, one model for each dimension": np.hstack(list(inputs.train(trials).values()))}}
