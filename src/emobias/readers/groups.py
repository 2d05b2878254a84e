"""How far each demographic group's answers lie from everyone else's."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from emobias.core.estimates import LEVEL, Estimate
from emobias.core.frames import estimated, from_rows
from emobias.core.grouping import group_totals, mean_of_given, ratio
from emobias.curation.demographics import grouped_answers
from emobias.readers.design import Design
from emobias.readers.peb import text_statistics

SMALLEST_GROUP = 10


def group_biases(design: Design, demographics: pl.DataFrame) -> pl.DataFrame:
    """The mean PEB of a group's readers, over all their texts. Small groups are left out.

    The ratings' dimensions count together, as a null `dimension`, and each class of a layer apart.

    The intervals hold for all the groups together (Bonferroni), or one group in twenty would stand out by chance.
    """
    from scipy.special import stdtrit

    ratings, rated = design.ratings, len(design.columns.dimensions)
    z_scores = text_statistics(ratings).z_scores(ratings)
    by_name: dict[str | None, np.ndarray] = {None: mean_of_given(z_scores[:, :rated], axis=1)} if rated else {}
    by_name |= {scale.name: own for scale, own in zip(design.dimensions[rated:], z_scores.T[rated:], strict=True)}
    biases = {name: ratio(*group_totals(ratings.readers, own, ratings.reader_count)) for name, own in by_name.items()}
    groups = {
        (*group, name): bias[members]
        for name, bias in biases.items()
        for group, members in shown_groups(demographics, ~np.isnan(bias))
    }
    rows = []
    for (field, group, name), own in groups.items():
        reach = stdtrit(len(own) - 1, 1 - (1 - LEVEL) / 2 / len(groups)) * own.std(ddof=1) / np.sqrt(len(own))
        estimate = Estimate(own.mean(), own.mean() - reach, own.mean() + reach)
        rows.append({"field": field, "group": group, "readers": len(own), **estimated(estimate), "dimension": name})
    return from_rows(rows)


def shown_groups(demographics: pl.DataFrame, known: np.ndarray) -> Iterator[tuple[tuple[str, str], np.ndarray]]:
    for field, (codes, names) in grouped_answers(demographics, len(known)).items():
        members = {name: (codes == code) & known for code, name in names.items()}
        shown = {name: own for name, own in members.items() if own.sum() >= SMALLEST_GROUP}
        # Biases average about 0, so a few readers outside every shown group could be worked out from the rest.
        if shown and 0 < known.sum() - sum(own.sum() for own in shown.values()) < SMALLEST_GROUP:
            del shown[min(shown, key=lambda name: shown[name].sum())]
        yield from (((field, name), own) for name, own in shown.items())
