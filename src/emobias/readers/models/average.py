"""AVG: the training rows' mean, or their most common class."""

import numpy as np

from emobias.core.grouping import mean_of_given
from emobias.corpus.scales import any_classes, class_indices
from emobias.readers.inputs import Inputs
from emobias.readers.measures import F1, R2, Predictions


def predict(inputs: Inputs) -> Predictions:
    design, means, modes = inputs.design, [], []
    for fold in design.folds():
        values, count = design.ratings.values[fold.train], fold.held_out.sum()
        # Half a vote is shared among a choice's classes, so that none is impossible.
        prior = design.columns.is_vote / 2 / np.maximum(design.columns.among, 2)
        mean = mean_of_given(values, empty=np.nan)
        mean = np.where(np.isnan(mean), design.lows + design.spans / np.maximum(design.columns.among, 2), mean)
        mean = (mean * max(len(values), 1) + prior) / (max(len(values), 1) + design.columns.is_vote / 2)
        columns = class_indices(values, design.dimensions).T
        mode = [np.bincount(one[~np.isnan(one)].astype(int), minlength=1).argmax() for one in columns]
        means.append(np.tile(mean.astype(np.float32), (count, 1)))
        modes.append(np.tile(np.where(design.columns.is_vote, np.nan, mode).astype(np.float16), (count, 1)))
    classes = {F1: {"AVG": np.concatenate(modes)}} if any_classes(design.columns.dimensions) else {}
    return {R2: {"AVG": np.concatenate(means)}} | classes
