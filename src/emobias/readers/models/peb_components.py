"""TXT+PEB with one dimension's PEB at a time, which the paper leaves to future work."""

from emobias.readers.inputs import Inputs
from emobias.readers.scores import Predictions
from emobias.readers.trials import Trial


def predict(inputs: Inputs) -> Predictions:
    trials = {
        f"TXT+PEB of {dimension.name} alone": Trial("regression", inputs.texts, inputs.features.peb[..., [place]])
        for place, dimension in enumerate(inputs.design.dimensions)
    }
    return {"regression": inputs.train(trials)}
