"""SIZE: the paper's regression, retrained at each length of history (Figures 5 and 6)."""

import hashlib

import numpy as np

from emobias.readers.histories import PAPER_RULES, history_order, size_name
from emobias.readers.inputs import Inputs
from emobias.readers.measures import R2, Predictions
from emobias.readers.peb import fold_peb, past_statistics
from emobias.readers.trials import Trial


def predict(inputs: Inputs) -> Predictions:
    design, lengths = inputs.design, inputs.settings.readers.history_lengths
    names = {(rule, length): size_name("TXT+PEB", rule, length) for rule in PAPER_RULES for length in lengths}
    pebs = {name: np.empty_like(inputs.features.peb) for name in names.values()}
    for place, fold in enumerate(design.folds()):
        statistics = past_statistics(design.ratings, fold)
        orders = {rule: history_order(design, fold, rule) for rule in PAPER_RULES}
        for (rule, length), name in names.items():
            pebs[name][place] = fold_peb(design, fold, orders[rule] < length, statistics)
    # Once the length passes every reader's history, longer ones are the same training.
    distinct: dict[bytes, str] = {}
    same_as = {name: distinct.setdefault(hashlib.sha256(peb.data).digest(), name) for name, peb in pebs.items()}
    trials = {name: Trial(R2, inputs.texts, pebs[name]) for name in distinct.values()}
    predictions = inputs.train(trials, "Training at each length of history")
    return {R2: {name: predictions[original] for name, original in same_as.items()}}
