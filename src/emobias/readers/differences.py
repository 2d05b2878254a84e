"""Two reader studies of the same test answers, paired row by row."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from emobias.core.errors import EmobiasError
from emobias.core.frames import estimated, where
from emobias.readers.measures import KEYS, R2, tasks_for
from emobias.readers.outside import OUTSIDE
from emobias.readers.predictions import Recorded
from emobias.readers.profile.evaluation import PROFILE
from emobias.readers.scores import estimate_of, score
from emobias.readers.summary import HEADLINE


@dataclass(frozen=True)
class Run:
    """These tables of a study."""

    questions: pl.DataFrame
    scores: pl.DataFrame
    predictions: pl.LazyFrame


def reader_differences(first: Run, second: Run) -> Iterator[dict[str, Any]]:
    """The second's score less the first's, for each measure and scenario that both have."""
    sides = [Recorded.of(run.questions, run.predictions, PROFILE) for run in (first, second)]
    _refuse_other_rows(*sides)
    # Where only one knew which texts are related, its bootstrap is the sounder.
    design = replace(
        sides[0],
        known_readers=all(side.known_readers for side in sides),
        groups=min((side.groups for side in sides), key=lambda groups: len(set(groups))),
    )
    for name in (PROFILE, *(name for name in (*HEADLINE, OUTSIDE) if name != PROFILE)):
        each = [side.predictions(run.predictions, name) for side, run in zip(sides, (first, second), strict=True)]
        if not all(R2 in own for own in each):
            continue
        for task in tasks_for(design.columns):
            a, b = (score(design, task, own)[name] for own in each)
            for run in (first, second):  # What either study couldn't measure is in neither side's mean.
                own = where(run.scores, task=task, scenario=name).drop_nulls("dimension")
                reasons = [reason if value is None else None for value, reason in own.select("value", "reason").rows()]
                a, b = a.without(reasons), b.without(reasons)
            values = {
                side: None if one.overall.reason else one.overall.value for side, one in (("first", a), ("second", b))
            }
            yield {"measure": KEYS[task], "scenario": name, **values, **estimated(estimate_of(task, b - a))}


def _refuse_other_rows(first: Recorded, second: Recorded) -> None:
    if first.columns != second.columns:
        asked = (", ".join(side.columns.questions) for side in (first, second))
        raise EmobiasError("The reader studies have other questions, scales or classes: {} and {}.".format(*asked))
    pairs = ((getattr(side.ratings, name) for side in (first, second)) for name in ("readers", "texts", "values"))
    if not all(np.array_equal(ours, theirs, equal_nan=True) for ours, theirs in pairs):
        raise EmobiasError(
            f"The reader studies were tested on different rows ({len(first.ratings):,} and {len(second.ratings):,} "
            "answers). Run both on the same answers, with the same --split, or the same seed, repeats and --group."
        )
