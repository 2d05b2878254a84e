"""What a protocol gives the audit."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from emobias.core.estimates import Resampled
from emobias.core.frames import stacked
from emobias.inference.label_model import class_lists
from emobias.topics.labelled import Labelled
from emobias.topics.mitigation import Mitigation
from emobias.topics.scores import Measures


@dataclass(frozen=True)
class Evaluated:
    scores: dict[str, Measures]
    """By a method's name. A sweep is reduced to the strength that each training's validation favours."""
    gap_parts: dict[str, Resampled]
    sweeps: dict[Mitigation, Measures]
    choosing: dict[Mitigation, Measures]
    reporting: dict[Mitigation, Measures]
    """On other texts than `choosing`."""
    never_leaves_the_majority: bool
    on_a_new_topic: dict[str, np.ndarray]
    """By a method's name: texts × classes, from a model that never saw the text's topic."""
    tested: np.ndarray
    """The texts that those hold for."""
    matrices: pl.DataFrame
    predictions: pl.DataFrame


def listed(data: Labelled, runs: Iterable[tuple[Mapping[str, Any], np.ndarray]], rows: np.ndarray) -> pl.DataFrame:
    """Each run is the columns that tell it apart, and its texts × classes."""
    texts = pl.DataFrame({"text_id": data.text_ids, "group_id": data.copies, "topic": data.topics})
    truth = class_lists(data.targets, data.layer)
    return stacked(
        texts.with_columns(**about, truth=truth, predicted=class_lists(labels, data.layer)).filter(rows)
        for about, labels in runs
    )
