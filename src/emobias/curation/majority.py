"""A text's label by the majority of its votes."""

import polars as pl

from emobias.corpus.schema import Layer
from emobias.corpus.tables import Corpus


def majority_labels(votes: pl.DataFrame, layer: Layer) -> pl.DataFrame:
    """`text_id` and `classes`, for each text with a vote on the layer. `classes` is null where the vote is tied."""
    said = votes.filter(layer=layer.name).select("text_id", "classes")
    if said["text_id"].is_unique().all():
        return said.sort("text_id")
    texts = said.group_by("text_id").len("voters")
    counted = said.explode("classes").drop_nulls().group_by("text_id", "classes").len("votes").join(texts, on="text_id")
    count = pl.col("votes")
    won = 2 * count > pl.col("voters") if layer.multi_label else count == count.max()
    tied = (2 * count == pl.col("voters")).any() if layer.multi_label else won.sum() > 1
    outcome = counted.group_by("text_id").agg(pl.col("classes").filter(won).sort(), tied=tied)
    classes = pl.when(~pl.col("tied").fill_null(False)).then(pl.col("classes").fill_null([]))
    return texts.join(outcome, on="text_id", how="left").select("text_id", classes=classes).sort("text_id")


def count_ties(corpus: Corpus) -> dict[str, int]:
    """For each layer that has any."""
    ties = {layer.name: majority_labels(corpus.votes, layer)["classes"].null_count() for layer in corpus.schema.layers}
    return {layer: count for layer, count in ties.items() if count}
