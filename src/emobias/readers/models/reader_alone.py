"""READER: a reader's own history, whatever the text. It bets on their most frequent answer."""

import numpy as np

from emobias.core.grouping import group_sums, group_totals, mean_of_given, ratio
from emobias.corpus.columns import indicators, likeliest_classes
from emobias.corpus.scales import class_counts, class_indices, class_steps
from emobias.readers.design import Design
from emobias.readers.inputs import Inputs
from emobias.readers.measures import ERROR, F1, R2, Predictions
from emobias.readers.soft_labels import DISTRIBUTIONS, by_repeat, distribution_sums
from emobias.readers.splits import Fold

READER = "READER"
PRIOR_ANSWERS = 1, 100


def predict(inputs: Inputs) -> Predictions:
    design = inputs.design
    means, modes, sums = zip(*(_predict_fold(design, fold) for fold in design.folds()), strict=True)
    classes = np.concatenate(modes)
    return {
        R2: {READER: np.concatenate(means)},
        F1: {READER: classes},
        ERROR: {READER: (design.lows + class_steps(design.dimensions) * classes).astype(np.float32)},
        DISTRIBUTIONS: {READER: by_repeat(design, list(sums))},
    }


def _predict_fold(design: Design, fold: Fold) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The expected answer is the reader's mean, shrunk towards everyone's."""
    readers = design.ratings.readers[fold.held_out]
    told = design.ratings[fold.past & np.isin(design.ratings.readers, readers)]
    usual, prior, shares = _population(design, fold)
    sums, counts = group_totals(told.readers, told.values, told.reader_count)
    means, modes, tables = (sums + prior * usual) / (counts + prior), np.full(sums.shape, np.nan), []
    for column, chosen in enumerate(class_indices(told.values, design.dimensions).T):
        used = group_sums(told.readers, chosen[:, None] == np.arange(len(shares[column])), told.reader_count)
        tables.append(((used + prior[column] * shares[column]) / (counts[:, [column]] + prior[column]))[readers])
        if len(shares[column]) > 1:  # Everyone's shares break a tie.
            modes[:, column] = (used + shares[column] / 2).argmax(axis=1)
    for layer, own in design.columns.of_layers:
        frequent = (sums[:, own] + usual[own] / 2) / (counts[:, own] + 1 / 2)
        modes[:, own] = likeliest_classes(layer, frequent)[:, -len(indicators(layer)) :]
    return means[readers].astype(np.float32), modes[readers].astype(np.float16), distribution_sums(design, fold, tables)


def _population(design: Design, fold: Fold) -> tuple[np.ndarray, np.ndarray, list[np.ndarray]]:
    """Each column's mean, how many answers that is worth beside a reader's own, and the share of each class."""
    learned, each, shares = np.flatnonzero(fold.learned), [], []
    for column, (scale, classes) in enumerate(zip(design.dimensions, class_counts(design.dimensions), strict=True)):
        values = design.ratings.values[learned, column]
        given = ~np.isnan(values)
        chosen = np.nan_to_num(class_indices(values[given, None], [scale])[:, 0]).astype(int)
        counts = np.bincount(chosen, minlength=classes) + 1 / design.columns.among[column] / classes
        shares.append(counts / counts.sum())
        usual = (
            shares[-1][1]
            if design.columns.is_vote[column]
            else mean_of_given(values, empty=(scale.low + scale.high) / 2)
        )
        each.append((usual, *_variances(design.ratings.readers[learned][given], values[given] - usual)))
    usual, total, between = (np.array(one, dtype=float) for one in zip(*each, strict=True))
    # One weight for all of a layer's columns, so that its probabilities sum to 1.
    within, between = design.columns.summed(total - between), design.columns.summed(between)
    prior = np.clip(ratio(within, between, empty=np.inf), *PRIOR_ANSWERS)
    for own in (own for _, own in design.columns.of_layers if design.columns.among[own.start] > 1):
        usual[own] /= usual[own].sum()
    return usual, np.repeat(prior, design.columns.widths), shares


def _variances(readers: np.ndarray, centred: np.ndarray) -> tuple[float, float]:
    """In all, and between readers: the covariance of two answers by one reader."""
    squares, sums, counts = float(centred @ centred), np.bincount(readers, centred), np.bincount(readers)
    return squares / max(len(centred), 1), max(float(sums @ sums) - squares, 0) / max(int(counts @ (counts - 1)), 1)
