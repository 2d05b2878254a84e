"""SIZE: the paper's regression, retrained at each length of history (Figures 5 and 6)."""

import numpy as np

from emobias.readers.histories import PAPER_RULES, history_order, size_name
from emobias.readers.inputs import Inputs
from emobias.readers.peb import past_statistics, personal_emotional_bias
from emobias.readers.scores import Predictions
from emobias.readers.trials import Trial


def predict(inputs: Inputs) -> Predictions:
    design, lengths = inputs.design, inputs.settings.readers.history_lengths
    pebs: dict[str, list[np.ndarray]] = {}
    for fold in design.folds():
        past, statistics = design.ratings[fold.past], past_statistics(design.ratings, fold)
        for rule in PAPER_RULES:
            order = history_order(design, fold, rule)
            for length in dict.fromkeys(lengths):
                peb = personal_emotional_bias(past[order < length], statistics).astype(np.float32)
                pebs.setdefault(size_name("TXT+PEB", rule, length), []).append(peb)
    # Once the length passes every reader's history, longer ones are the same training.
    distinct: dict[bytes, str] = {}
    same_as = {name: distinct.setdefault(np.stack(peb).tobytes(), name) for name, peb in pebs.items()}
    trials = {name: Trial("regression", inputs.texts, np.stack(pebs[name])) for name in distinct.values()}
    predictions = inputs.train(trials, "Training at each length of history")
    return {"regression": {name: predictions[original] for name, original in same_as.items()}}
