"""Every dev and test prediction as one tidy table, on the file's scales."""

from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa

from emobias.readers.folds import Design
from emobias.readers.scales import class_steps
from emobias.readers.scores import Predictions

ROWS_AT_ONCE = 100_000


def prediction_tables(design: Design, predictions: Predictions) -> Iterator[pa.Table]:
    """In pieces that fit in memory. A large study has hundreds of millions of rows, so words are kept as codes."""
    names, steps = [dimension.name for dimension in design.dimensions], class_steps(design.dimensions)
    for start in range(0, max(len(design.held_out), 1), ROWS_AT_ONCE):
        held_out = design.held_out[start : start + ROWS_AT_ONCE]
        rows = design.ratings[held_out["row"].to_numpy()]
        places, dimensions = np.nonzero(~np.isnan(rows.values))
        shared = {
            "repeat": held_out["repeat"].to_numpy()[places],
            "fold": held_out["fold"].to_numpy()[places],
            "part": _words(held_out["is_test"].to_numpy()[places], ["dev", "test"]),
            "reader_id": rows.readers[places].astype(np.int32),
            "text_id": rows.texts[places].astype(np.int32),
            "dimension": _words(dimensions, names),
            "rating": rows.values[places, dimensions],
        }
        for task, named in predictions.items():
            for name, values in named.items():
                own = values[start : start + ROWS_AT_ONCE]
                predicted = (own if task == "regression" else design.lows + steps * own)[places, dimensions]
                first = np.zeros(len(places), np.int8)
                columns = {"task": _words(first, [task]), "scenario": _words(first, [name])}
                table = pa.table(shared | columns | {"predicted": predicted.astype(np.float32)})
                yield table.filter(~missing) if (missing := np.isnan(predicted)).any() else table


def _words(codes: np.ndarray, words: Sequence[str]) -> pa.DictionaryArray:
    return pa.DictionaryArray.from_arrays(codes.astype(np.int8), words)
