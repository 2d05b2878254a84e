"""The one table contract that every method reads.

Users' names are values, never column names, so they can't collide with ours. `text_id` and `reader_id` count from 0
in sorted order of content, so they index arrays directly and don't depend on the order of a file's rows. `row` is the
row number that the user sees in the file that the row came from, for messages only.
"""

from dataclasses import dataclass, field

import numpy as np
import polars as pl

from emobias.core.settings import Settings
from emobias.corpus.schema import Layer, Schema

TEXTS = pl.Schema(
    {"text_id": pl.Int32(), "key": pl.String(), "text": pl.String(), "topic": pl.String(), "row": pl.Int32()}
)
"""`key` is the source's own id and `topic` the user's own topic; both may be null. Two ids may share one text."""
READERS = pl.Schema({"reader_id": pl.Int32(), "reader": pl.String()})
DEMOGRAPHICS = pl.Schema({"reader_id": pl.Int32(), "field": pl.String(), "value": pl.String()})
"""A missing answer has no row."""
LABELS = pl.Schema({"text_id": pl.Int32(), "layer": pl.String(), "classes": pl.List(pl.String), "row": pl.Int32()})
"""At most one row for each text and layer. A multi-label row may hold no class; an unlabelled text has no row."""
PREDICTIONS = pl.Schema({"text_id": pl.Int32(), "layer": pl.String(), "classes": pl.List(pl.String)})
"""What someone else's classifier said, where the user gave a column of it."""
TRANSLATIONS = pl.Schema({"text_id": pl.Int32(), "language": pl.String(), "text": pl.String()})
"""Every language but the schema's own."""


def ratings_schema(dimensions: int) -> pl.Schema:
    """One row for each reader–text pair. `values` follows the schema's dimensions, with NaN where none was given."""
    values = pl.Array(pl.Float64, max(dimensions, 1))
    return pl.Schema({"reader_id": pl.Int32(), "text_id": pl.Int32(), "values": values, "row": pl.Int32()})


class Origin(Settings):
    """Where a corpus came from, and what reading it left out."""

    files: dict[str, str] = {}
    """The name of the file behind each table."""
    dropped: dict[str, int] = {}
    """Rows left out, by reason."""
    simulated: bool = False
    citation: str | None = None
    terms: str | None = None


@dataclass(frozen=True)
class Corpus:
    schema: Schema
    texts: pl.DataFrame
    origin: Origin = field(default_factory=Origin)
    ratings: pl.DataFrame = field(default_factory=ratings_schema(0).to_frame)
    readers: pl.DataFrame = field(default_factory=READERS.to_frame)
    demographics: pl.DataFrame = field(default_factory=DEMOGRAPHICS.to_frame)
    labels: pl.DataFrame = field(default_factory=LABELS.to_frame)
    predictions: pl.DataFrame = field(default_factory=PREDICTIONS.to_frame)
    translations: pl.DataFrame = field(default_factory=TRANSLATIONS.to_frame)

    @property
    def languages(self) -> list[str]:
        return [self.schema.language, *self.translations["language"].unique().sort()]

    def texts_in(self, language: str | None = None) -> list[str]:
        """The texts by `text_id`, in the schema's language unless another is named."""
        if language in (None, self.schema.language):
            return self.texts["text"].to_list()
        return self.translations.filter(pl.col("language") == language).sort("text_id")["text"].to_list()

    def rating_values(self) -> np.ndarray:
        """Rows of `ratings` × dimensions, on the file's scales."""
        return self.ratings["values"].to_numpy()

    def with_predicted_classes(self, layer: Layer) -> Layer:
        """The layer, and after its own classes those that are only predicted, so that these count as mistakes."""
        said = self.predictions.filter(pl.col("layer") == layer.name)["classes"].explode().drop_nulls().unique()
        return layer.model_copy(update={"classes": (*layer.classes, *sorted(set(said) - set(layer.classes)))})

    def label_matrix(self, layer: Layer, table: pl.DataFrame | None = None) -> tuple[np.ndarray, np.ndarray]:
        """The ids of the texts labelled on a layer, and a true/false matrix of them × the layer's classes."""
        rows = (self.labels if table is None else table).filter(pl.col("layer") == layer.name).sort("text_id")
        has_class = [
            pl.col("classes").list.contains(pl.lit(name)).alias(str(i)) for i, name in enumerate(layer.classes)
        ]
        return rows["text_id"].to_numpy(), rows.select(has_class).to_numpy()
