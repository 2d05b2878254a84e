"""The paper's network on the whole cloze vector, as PROFILE reads it."""

from emobias.readers.inputs import Inputs
from emobias.readers.measures import R2, Predictions
from emobias.readers.trials import Trial
from emobias.text_model.vectors import normalised


def predict(inputs: Inputs) -> Predictions:
    trial = Trial(R2, normalised(inputs.features.vectors), inputs.features.peb)
    return {R2: inputs.train({"TXT+PEB on PROFILE's vectors": trial})}
