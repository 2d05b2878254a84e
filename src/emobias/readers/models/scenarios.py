"""The paper's scenario grid (section 5)."""

import numpy as np

from emobias.readers.inputs import Inputs
from emobias.readers.measures import Predictions
from emobias.readers.models import average
from emobias.readers.trials import TextInputs, Trial

SCENARIOS = {
    "TXT": ("text",),
    "TXT+DEM": ("text", "demographics"),
    "PEB": ("peb",),
    "TXT+PEB": ("text", "peb"),
    "ALL": ("text", "demographics", "peb"),
}


def predict(inputs: Inputs, texts: TextInputs | None = None) -> Predictions:
    """Without demographics, the scenarios that need them are left out. `texts` stands in for the study's own."""
    peb, demographics = inputs.features.peb, inputs.features.demographics
    demographics = np.tile(demographics, (peb.shape[1] // len(demographics), 1))
    features = {"peb": peb, "demographics": np.broadcast_to(demographics, (len(peb), *demographics.shape))}
    texts, predictions, trials = inputs.texts if texts is None else texts, average.predict(inputs), {}
    for scenario, parts in SCENARIOS.items():
        blocks = [features[name] for name in parts if name in features]
        if all(block.size for block in blocks):
            readers = np.concatenate(blocks, axis=2) if blocks else None
            for task in predictions:
                trials[f"{task} {scenario}"] = Trial(task, texts if "text" in parts else None, readers)
    for name, predicted in inputs.train(trials, "Training the scenarios").items():
        predictions[trials[name].task][name.split()[1]] = predicted
    return predictions
