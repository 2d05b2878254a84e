"""What the answers look like, before any model."""

import numpy as np
import polars as pl

from emobias.core.frames import from_rows
from emobias.core.grouping import mean_of_given, ratio
from emobias.corpus.columns import class_probabilities
from emobias.readers.design import Design
from emobias.readers.peb import text_statistics
from emobias.readers.profile.bins import fit_bins


def distributions(design: Design) -> pl.DataFrame:
    """The percentage of answers at each point of a scale, and of votes for each class."""
    values, rows = design.ratings.values, []
    for dimension, column in zip(design.columns.dimensions, values.T, strict=False):
        bins, given = fit_bins(dimension, column), column[~np.isnan(column)]
        shares = ratio(np.bincount(bins.index(given), minlength=len(bins.means)), np.array(len(given)))
        rows += [(dimension.name, *own) for own in zip(bins.names, bins.means, 100 * shares, strict=True)]
    for layer, own in design.columns.of_layers:
        shares = 100 * class_probabilities(layer, mean_of_given(values[:, own])[None])[0]
        rows += [(layer.name, name, float(place), shares[place]) for place, name in enumerate(layer.classes)]
    return from_rows(dict(zip(("dimension", "rating", "position", "share"), row, strict=True)) for row in rows)


def deviations(design: Design) -> np.ndarray:
    """Each question's standard deviation; a layer's is the mean over its columns."""
    each = np.sqrt([mean_of_given((one - mean_of_given(one)) ** 2) for one in design.ratings.values.T])
    return np.asarray(design.columns.summed(each) / design.columns.widths)


def controversy(design: Design) -> pl.DataFrame:
    shared = np.flatnonzero(np.bincount(design.ratings.texts, minlength=design.ratings.text_count) > 1)
    return pl.DataFrame({"text_id": shared, "controversy": text_statistics(design.ratings).controversy[shared]})
