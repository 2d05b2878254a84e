"""Another model's predictions, as the user gave them, on the study's own rows."""

import numpy as np
import polars as pl

from emobias.corpus.columns import slices
from emobias.corpus.tables import Corpus
from emobias.readers.design import Design, HeldOut
from emobias.readers.measures import LOG_LOSS, R2

OUTSIDE = "YOUR MODEL"
ONLY_CLASSES = "Your model gives classes, and this measure needs probabilities."


def outside_predictions(corpus: Corpus, design: Design) -> np.ndarray | None:
    """For `design.held_out`, with NaN where there is none. None if no question of the study has any."""
    tables = corpus.predicted.partition_by("column", as_dict=True, include_key=False)
    if not any((scale.name,) in tables for scale in design.dimensions):
        return None
    rows = design.rows_at(np.arange(len(design.held_out)))
    pairs = pl.DataFrame({"reader_id": rows.readers, "text_id": rows.texts}).cast(pl.Int32)
    predicted = np.full(rows.values.shape, np.nan, np.float32)
    for place, scale in enumerate(design.dimensions):
        if (own := tables.get((scale.name,))) is not None:
            for_all = own.filter(pl.col("reader_id").is_null()).drop("reader_id")
            personal = pairs.join(own, pairs.columns, "left", maintain_order="left")["value"]
            predicted[:, place] = personal.fill_null(
                pairs.join(for_all, "text_id", "left", maintain_order="left")["value"]
            )
    return predicted


def why_not_scored(design: HeldOut, task: str, predicted: np.ndarray) -> list[str | None]:
    """For each question. A score on fewer rows than the other scenarios' couldn't be set beside theirs."""
    places, reasons = np.flatnonzero(design.held_out["is_test"]), list[str | None]()
    rows, predicted = design.held_out["row"].to_numpy()[places], predicted[places]
    for own in slices(design.columns.widths):
        asked = ~np.isnan(design.ratings.values[rows, own.start])
        lacking, everything = (
            len(np.unique(rows[among])) for among in (asked & np.isnan(predicted[:, own.start]), asked)
        )
        only_classes = design.columns.is_vote[own.start] and np.isin(predicted[asked, own], (0, 1)).all()
        if lacking:
            reasons.append(
                f"Your model has no prediction, or one of an unknown class, for {lacking:,} of the {everything:,} test "
                "answers."
            )
        else:
            reasons.append(ONLY_CLASSES if only_classes and task in (R2, LOG_LOSS) else None)
    return reasons
