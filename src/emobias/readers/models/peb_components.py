"""TXT+PEB with one dimension's PEB at a time, which the paper leaves to future work."""

from emobias.corpus.columns import slices
from emobias.readers.inputs import Inputs
from emobias.readers.measures import R2, Predictions
from emobias.readers.trials import Trial


def predict(inputs: Inputs) -> Predictions:
    columns = inputs.design.columns
    trials = {
        f"TXT+PEB of {name} alone": Trial(R2, inputs.texts, inputs.features.peb[..., own])
        for name, own in zip(columns.questions, slices(columns.widths), strict=True)
    }
    return {R2: inputs.train(trials)}
