"""Every dev and test prediction as one tidy table, on the file's scales, and the way back from it."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from emobias.corpus.columns import Columns
from emobias.corpus.ratings import Ratings
from emobias.corpus.scales import class_indices, class_steps
from emobias.corpus.schema import Dimension, Layer
from emobias.readers.design import Design, HeldOut
from emobias.readers.measures import ERROR, F1, R2, Predictions

PER_COLUMN = "dimension", "rating", "predicted"
PLACE = "repeat", "fold", "part", "reader_id", "text_id"


def prediction_table(design: Design, predictions: Predictions) -> pl.LazyFrame:
    """Lazy, since a large study has hundreds of millions of rows."""
    rows, names = design.rows_at(np.arange(len(design.held_out))), [one.name for one in design.dimensions]
    shared = design.held_out.select(
        "repeat",
        "fold",
        part=pl.when("is_test").then(pl.lit("test")).otherwise(pl.lit("dev")),
        reader_id=pl.Series(rows.readers, dtype=pl.Int32),
        text_id=pl.Series(rows.texts, dtype=pl.Int32),
        group_id=pl.Series(design.groups[rows.texts], dtype=pl.Int32),
        known_readers=pl.lit(design.known_readers),
        rating=pl.Series(rows.values),
    )
    lows, steps = design.lows.astype(np.float32), class_steps(design.dimensions).astype(np.float32)

    def piece(task: str, name: str) -> pl.LazyFrame:
        values = predictions[task][name].astype(np.float32, copy=False)
        wide = shared.with_columns(predicted=pl.Series(values * steps + lows if task == F1 else values)).lazy()
        long = wide.with_columns(dimension=pl.lit(names).list.to_array(len(names))).explode(*PER_COLUMN)
        return long.select(
            pl.exclude(PER_COLUMN),
            "dimension",
            "rating",
            task=pl.lit(task),
            scenario=pl.lit(name),
            predicted="predicted",
        )

    pieces = [piece(task, name) for task in (R2, F1, ERROR) for name in predictions.get(task, ())]
    return pl.concat(pieces, parallel=False).filter(pl.col("rating").is_not_nan(), pl.col("predicted").is_not_nan())


def question_table(columns: Columns) -> pl.DataFrame:
    """What the tidy table's `dimension` stands for: a scale, or a class of a layer."""
    scales = [one.model_dump(include={"name", "low", "high", "step"}) for one in columns.dimensions]
    layers = [
        {"name": one.name, "classes": list(one.classes), "multi_label": one.multi_label} for one in columns.layers
    ]
    numbers = dict.fromkeys(("low", "high", "step"), pl.Float64())
    return pl.DataFrame(
        scales + layers,
        pl.Schema({"name": pl.String(), **numbers, "classes": pl.List(pl.String), "multi_label": pl.Boolean()}),
    )


@dataclass(frozen=True)
class Recorded(HeldOut):
    """A study's test rows, as its tables have them."""

    table: pl.DataFrame
    """PLACE, for each row."""

    @property
    def held_out(self) -> pl.DataFrame:
        return self.table.select("repeat", "fold", is_test=True).with_row_index("row")

    @classmethod
    def of(cls, questions: pl.DataFrame, tidy: pl.LazyFrame, scenario: str) -> "Recorded":
        listed = questions.to_dicts()
        columns = Columns(
            tuple(
                Dimension(**{key: one[key] for key in ("name", "low", "high", "step")})
                for one in listed
                if not one["classes"]
            ),
            tuple(
                Layer(**{key: one[key] for key in ("name", "classes", "multi_label")})
                for one in listed
                if one["classes"]
            ),
        )
        cells = tidy.filter(part="test", task=R2, scenario=scenario).collect()
        # In an order that doesn't depend on the folds, so that two studies of the same rows line up.
        table = cells.select(*PLACE, "group_id").unique().sort("repeat", "reader_id", "text_id")
        # By rank, so that other training texts and readers leave the test rows' numbers as they are.
        readers, texts, group = (
            np.unique(table[ids], return_inverse=True)[1] for ids in ("reader_id", "text_id", "group_id")
        )
        groups = np.zeros(texts.max(initial=0) + 1, dtype=int)
        groups[texts] = group
        ratings = Ratings(
            readers, texts, _wide(table, columns, cells, "rating"), readers.max(initial=0) + 1, len(groups)
        )
        return cls(ratings, columns, 0, groups, cells["known_readers"].any(), table.select(PLACE))

    def predictions(self, tidy: pl.LazyFrame, scenario: str) -> Predictions:
        cells, predictions = tidy.filter(part="test", scenario=scenario).collect(), {}
        for (task,), own in cells.partition_by("task", as_dict=True).items():
            values = _wide(self.table, self.columns, own, "predicted")
            predictions[task] = {scenario: class_indices(values, self.dimensions) if task == F1 else values}
        return predictions


def _wide(rows: pl.DataFrame, columns: Columns, cells: pl.DataFrame, name: str) -> np.ndarray:
    values, placed = np.full((len(rows), len(columns)), np.nan), cells.join(rows.select(PLACE).with_row_index(), PLACE)
    column = placed["dimension"].replace_strict({scale.name: place for place, scale in enumerate(columns.scales)})
    values[placed["index"], column.cast(pl.Int32)] = placed[name]
    return values
