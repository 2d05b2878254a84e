"""The one table contract that every method reads.

Users' names are values, never column names, so they can't collide with ours. `text_id` and `reader_id` count from 0
in sorted order of content, so they index arrays directly and don't depend on the order of a file's rows. `row` is the
row number that the user sees in the file that the row came from.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from emobias.core.saved import Saved
from emobias.core.settings import Settings
from emobias.core.terminal import printable
from emobias.corpus.ratings import Ratings
from emobias.corpus.schema import Schema

TEXTS = pl.Schema(
    {"text_id": pl.Int32(), "key": pl.String(), "text": pl.String(), "topic": pl.String(), "row": pl.Int32()}
)
"""`key` is the source's own id and `topic` the user's own topic; both may be null. Two ids may share one text."""
READERS = pl.Schema({"reader_id": pl.Int32(), "reader": pl.String()})
DEMOGRAPHICS = pl.Schema({"reader_id": pl.Int32(), "field": pl.String(), "value": pl.String()})
"""A missing answer has no row."""
PREDICTIONS = pl.Schema({"text_id": pl.Int32(), "layer": pl.String(), "classes": pl.List(pl.String)})
"""What someone else's classifier said, where the user gave a column of it."""
TRANSLATIONS = pl.Schema({"text_id": pl.Int32(), "language": pl.String(), "text": pl.String()})
"""Every language but the schema's own."""


def answer_columns(schema: Schema) -> pl.Schema:
    """A row for each rating, and for each class of each vote, in order of reader and text.

    `value` is the rating, or the class's place in its layer. A vote for no class has one row, without a value. A vote
    has no reader where the file names none.
    """
    ids = {"text_id": pl.Int32(), "reader_id": pl.Int32()}
    return pl.Schema({**ids, "question": pl.Enum(schema.questions), "value": pl.Float64(), "row": pl.Int32()})


def contract(schema: Schema) -> dict[str, pl.Schema]:
    return {
        "texts": TEXTS,
        "readers": READERS,
        "answers": answer_columns(schema),
        "demographics": DEMOGRAPHICS,
        "predictions": PREDICTIONS,
        "translations": TRANSLATIONS,
    }


class Origin(Settings):
    """Where a corpus came from, and what reading it left out."""

    files: dict[str, str] = {}
    """The name of the file behind each table."""
    dropped: dict[str, int] = {}
    """Rows left out, by reason."""
    simulated: bool = False
    citation: str | None = None
    terms: str | None = None


@dataclass(frozen=True, eq=False, repr=False)
class Corpus(Saved):
    name: str
    schema: Schema
    origin: Origin
    texts: pl.DataFrame
    readers: pl.DataFrame
    answers: pl.DataFrame
    demographics: pl.DataFrame
    predictions: pl.DataFrame
    translations: pl.DataFrame

    def __repr__(self) -> str:
        counts = ", ".join(f"{count:,} {what}" for what, count in self.counts.items() if count)
        title = self.name + " (simulated)" * self.origin.simulated
        return printable(f"<Corpus {title}: {counts}, on {', '.join(self.schema.questions)}>")

    @property
    def counts(self) -> dict[str, int]:
        """Ratings and votes are counted as reader–text pairs."""
        votes = self.votes.drop_nulls("reader_id").n_unique(["reader_id", "text_id"])
        return {"texts": len(self.texts), "readers": len(self.readers), "ratings": len(self.ratings), "votes": votes}

    @property
    def is_rating(self) -> pl.Expr:
        """Of a row of `answers`."""
        return pl.col("question").to_physical() < len(self.schema.dimensions)

    @cached_property
    def ratings(self) -> Ratings:
        """A row for each reader–text pair."""
        given = self.answers.filter(self.is_rating) if self.schema.layers else self.answers
        starts = given.select(starts_a_run("reader_id", "text_id")).to_series()
        values = np.full((int(starts.sum()), len(self.schema.dimensions)), np.nan)
        values[starts.cum_sum().to_numpy() - 1, given["question"].to_physical().to_numpy()] = given["value"].to_numpy()
        readers, texts = (given[ids].filter(starts).cast(pl.Int64).to_numpy() for ids in ("reader_id", "text_id"))
        return Ratings(readers, texts, values, len(self.readers), len(self.texts))

    @cached_property
    def votes(self) -> pl.DataFrame:
        """A row for each vote, with the names of its classes."""
        given = self.answers.filter(~self.is_rating).with_columns(layer=pl.col("question").cast(pl.String))
        named = given.join(class_table(self.schema), on=["layer", "value"], how="left", maintain_order="left")
        votes = named.group_by("text_id", "reader_id", "layer", "row", maintain_order=True)
        return votes.agg(pl.col("classes").drop_nulls())

    @property
    def languages(self) -> list[str]:
        return [self.schema.language, *self.translations["language"].unique().sort()]

    def texts_in(self, language: str | None = None) -> list[str]:
        """The texts by `text_id`, in the schema's language unless another is named."""
        if language in (None, self.schema.language):
            return self.texts["text"].to_list()
        return self.translations.filter(pl.col("language") == language).sort("text_id")["text"].to_list()


def class_table(schema: Schema) -> pl.DataFrame:
    """The value that stands for each class in `answers`."""
    rows = [(layer.name, name, place) for layer in schema.layers for place, name in enumerate(layer.classes)]
    return pl.DataFrame(rows, {"layer": pl.String, "classes": pl.String, "value": pl.Float64}, orient="row")


def starts_a_run(*columns: str) -> pl.Expr:
    """True for the first of some consecutive rows that agree on these columns."""
    return pl.any_horizontal(pl.col(columns).ne_missing(pl.col(columns).shift()), pl.int_range(pl.len()) == 0)
