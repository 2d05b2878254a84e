"""How far each demographic group's ratings lie from everyone else's."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl

from emobias.core.estimates import Resampled, bootstrap_weights
from emobias.core.frames import estimated, from_rows
from emobias.core.grouping import group_totals, mean_of_given, ratio
from emobias.readers.demographics import grouped_answers
from emobias.readers.folds import Design
from emobias.readers.peb import text_statistics

SMALLEST_GROUP = 10


def group_biases(design: Design, demographics: pl.DataFrame) -> pl.DataFrame:
    """The mean PEB of a group's readers, over all their texts and dimensions. Small groups are left out."""
    ratings = design.ratings
    z_scores = mean_of_given(text_statistics(ratings).z_scores(ratings), axis=1)
    bias = ratio(*group_totals(ratings.readers, z_scores, ratings.reader_count))
    weights = bootstrap_weights(ratings.reader_count, np.random.default_rng(design.seed))

    def rows() -> Iterator[dict[str, Any]]:
        for field, (codes, names) in grouped_answers(demographics, ratings.reader_count).items():
            members = {name: (codes == code) & ~np.isnan(bias) for code, name in names.items()}
            shown = {name: own for name, own in members.items() if own.sum() >= SMALLEST_GROUP}
            # Biases average about 0, so a few readers outside every shown group could be worked out from the rest.
            if shown and 0 < (~np.isnan(bias)).sum() - sum(own.sum() for own in shown.values()) < SMALLEST_GROUP:
                del shown[min(shown, key=lambda name: shown[name].sum())]
            for name, own in shown.items():
                draws = weights[:, own] @ bias[own] / weights[:, own].sum(axis=1)
                yield {
                    "field": field,
                    "group": name,
                    "readers": int(own.sum()),
                    **estimated(Resampled(draws, own.sum())),
                }

    return from_rows(rows())
