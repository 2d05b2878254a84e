"""Every dev and test prediction as one tidy table, on the file's scales."""

import numpy as np
import polars as pl

from emobias.readers.folds import Design
from emobias.readers.scales import class_steps, tasks_for
from emobias.readers.scores import Predictions

PER_DIMENSION = "dimension", "rating", "predicted"


def prediction_table(design: Design, predictions: Predictions) -> pl.LazyFrame:
    """Lazy, since a large study has hundreds of millions of rows."""
    rows, names = design.ratings[design.held_out["row"].to_numpy()], [one.name for one in design.dimensions]
    shared = design.held_out.select(
        "repeat",
        "fold",
        part=pl.when("is_test").then(pl.lit("test")).otherwise(pl.lit("dev")),
        reader_id=pl.Series(rows.readers, dtype=pl.Int32),
        text_id=pl.Series(rows.texts, dtype=pl.Int32),
        rating=pl.Series(rows.values),
    )

    def piece(task: str, name: str) -> pl.LazyFrame:
        values = predictions[task][name]
        if task == "classification":
            values = (design.lows + class_steps(design.dimensions) * values).astype(np.float32)
        wide = shared.with_columns(predicted=pl.Series(values.astype(np.float32, copy=False))).lazy()
        long = wide.with_columns(dimension=pl.lit(names).list.to_array(len(names))).explode(*PER_DIMENSION)
        return long.select(
            pl.exclude(PER_DIMENSION),
            "dimension",
            "rating",
            task=pl.lit(task),
            scenario=pl.lit(name),
            predicted="predicted",
        )

    pieces = [piece(task, name) for task in tasks_for(design.dimensions) for name in predictions[task]]
    return pl.concat(pieces, parallel=False).filter(pl.col("rating").is_not_nan(), pl.col("predicted").is_not_nan())
