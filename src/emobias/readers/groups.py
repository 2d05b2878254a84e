"""How far each demographic group's ratings lie from everyone else's."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from emobias.core.estimates import LEVEL, Estimate
from emobias.core.frames import estimated, from_rows
from emobias.core.grouping import group_totals, mean_of_given, ratio
from emobias.readers.demographics import grouped_answers
from emobias.readers.folds import Design
from emobias.readers.peb import text_statistics

SMALLEST_GROUP = 10


def group_biases(design: Design, demographics: pl.DataFrame) -> pl.DataFrame:
    """The mean PEB of a group's readers, over all their texts and dimensions. Small groups are left out.

    The intervals hold for all the groups together (Bonferroni), or one group in twenty would stand out by chance.
    """
    from scipy.special import stdtrit

    ratings = design.ratings
    z_scores = mean_of_given(text_statistics(ratings).z_scores(ratings), axis=1)
    bias = ratio(*group_totals(ratings.readers, z_scores, ratings.reader_count))
    groups, rows = dict(_shown_groups(demographics, ~np.isnan(bias))), []
    for (field, name), members in groups.items():
        own = bias[members]
        reach = stdtrit(len(own) - 1, 1 - (1 - LEVEL) / 2 / len(groups)) * own.std(ddof=1) / np.sqrt(len(own))
        estimate = Estimate(own.mean(), own.mean() - reach, own.mean() + reach)
        rows.append({"field": field, "group": name, "readers": len(own), **estimated(estimate)})
    return from_rows(rows)


def _shown_groups(demographics: pl.DataFrame, known: np.ndarray) -> Iterator[tuple[tuple[str, str], np.ndarray]]:
    for field, (codes, names) in grouped_answers(demographics, len(known)).items():
        members = {name: (codes == code) & known for code, name in names.items()}
        shown = {name: own for name, own in members.items() if own.sum() >= SMALLEST_GROUP}
        # Biases average about 0, so a few readers outside every shown group could be worked out from the rest.
        if shown and 0 < known.sum() - sum(own.sum() for own in shown.values()) < SMALLEST_GROUP:
            del shown[min(shown, key=lambda name: shown[name].sum())]
        yield from (((field, name), own) for name, own in shown.items())
