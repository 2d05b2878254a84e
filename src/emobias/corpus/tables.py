"""The one table contract that every method reads.

Users' names are values, never column names, so they can't collide with ours. `text_id` and `reader_id` count from 0
in sorted order of content, so they index arrays directly and don't depend on the order of a file's rows. `row` is the
row number that the user sees in the file that the row came from.
"""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import polars as pl

from emobias.core.grouping import first_of_identical
from emobias.core.saved import Saved
from emobias.core.settings import Settings
from emobias.core.terminal import printable
from emobias.corpus.columns import Columns, indicators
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
PREDICTED = pl.Schema({"text_id": pl.Int32(), "reader_id": pl.Int32(), "column": pl.String(), "value": pl.Float64()})
"""The same as numbers, under the names of `Columns`. Without a reader, a prediction holds for every reader."""
LAST_PARTS = pl.Schema({"text_id": pl.Int32(), "text": pl.String()})
"""Of every text, where texts have several parts."""
SPLIT = pl.Schema({"text_id": pl.Int32(), "reader_id": pl.Int32(), "part": pl.String()})
"""The user's own: train, dev or test, for each reader–text pair."""
GROUPS = pl.Schema({"text_id": pl.Int32(), "group": pl.String()})
VECTORS = pl.Schema({"text_id": pl.Int32(), "vector": pl.Array(pl.Float32, 1)})
"""The user's own, of any width, for every text."""
TIMES = pl.Schema({"text_id": pl.Int32(), "reader_id": pl.Int32(), "value": pl.Float64()})
"""How long a reader took over a text, in the file's own unit."""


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
        "predicted": PREDICTED,
        "last_parts": LAST_PARTS,
        "split": SPLIT,
        "groups": GROUPS,
        "times": TIMES,
    }


class Origin(Settings):
    """Where a corpus came from, and what reading it left out."""

    files: dict[str, str] = {}
    """The name of the file behind each table."""
    dropped: dict[str, int] = {}
    """Rows left out, by reason."""
    merged: dict[str, dict[str, tuple[str, ...]]] = {}
    """By layer and class: what the source calls it, where that is another name, or several."""
    simulated: bool = False
    citation: str | None = None
    terms: str | None = None


@dataclass(frozen=True, eq=False, repr=False)
class Corpus(Saved):
    """Texts, readers and their answers, as `read` found them. Its tables are polars frames."""

    name: str
    schema: Schema
    origin: Origin
    texts: pl.DataFrame
    """`text_id`, the file's own id as `key`, `text`, your own `topic`, and the file's `row`."""
    readers: pl.DataFrame
    """`reader_id`, and the file's own id as `reader`."""
    answers: pl.DataFrame
    """`text_id`, `reader_id`, `question` and `value`: a rating, or the place of a vote's class in its layer."""
    demographics: pl.DataFrame
    """`reader_id`, `field` and `value`."""
    predictions: pl.DataFrame
    translations: pl.DataFrame
    predicted: pl.DataFrame = field(default_factory=PREDICTED.to_frame)
    last_parts: pl.DataFrame = field(default_factory=LAST_PARTS.to_frame)
    split: pl.DataFrame = field(default_factory=SPLIT.to_frame)
    groups: pl.DataFrame = field(default_factory=GROUPS.to_frame)
    vectors: pl.DataFrame = field(default_factory=VECTORS.to_frame)
    times: pl.DataFrame = field(default_factory=TIMES.to_frame)

    def __repr__(self) -> str:
        counts = ", ".join(f"{count:,} {what}" for what, count in self.counts.items() if count)
        title = self.name + " (simulated)" * self.origin.simulated
        return printable(f"<Corpus {title}: {counts}, on {', '.join(self.schema.questions)}>")

    @property
    def counts(self) -> dict[str, int]:
        """Of texts, readers, ratings and votes. The last two are counted as reader–text pairs."""
        votes = self.votes.drop_nulls("reader_id").n_unique(["reader_id", "text_id"])
        return {"texts": len(self.texts), "readers": len(self.readers), "ratings": len(self.ratings), "votes": votes}

    @property
    def is_rating(self) -> pl.Expr:
        """Of a row of `answers`."""
        return pl.col("question").to_physical() < len(self.schema.dimensions)

    @cached_property
    def ratings(self) -> Ratings:
        """A row for each reader–text pair."""
        return self._as_numbers(Columns(self.schema.dimensions))

    def numbers(self, columns: Columns) -> Ratings:
        """A row for each reader–text pair that answers one of these questions."""
        return self.ratings if columns == Columns(self.schema.dimensions) else self._as_numbers(columns)

    def _as_numbers(self, columns: Columns) -> Ratings:
        given = self.answers
        if columns.layers or columns.questions != self.schema.questions:
            given = given.filter(
                pl.col("question").is_in(columns.questions), self.is_rating | pl.col("reader_id").is_not_null()
            )
        starts = given.select(starts_a_run("reader_id", "text_id")).to_series()
        values = np.full((int(starts.sum()), len(columns)), np.nan)
        pairs, said = starts.cum_sum().to_numpy() - 1, given["value"].to_numpy()
        for place, dimension in enumerate(columns.dimensions):
            rows = (given["question"] == dimension.name).to_numpy()
            values[pairs[rows], place] = said[rows]
        for layer, own in columns.of_layers:
            rows, unmarked = (given["question"] == layer.name).to_numpy(), len(layer.classes) - len(indicators(layer))
            values[pairs[rows], own] = 0
            rows = rows & (said >= unmarked)
            values[pairs[rows], own.start + said[rows].astype(int) - unmarked] = 1
        readers, texts = (given[ids].filter(starts).cast(pl.Int64).to_numpy() for ids in ("reader_id", "text_id"))
        return Ratings(readers, texts, values, len(self.readers), len(self.texts))

    @cached_property
    def related(self) -> np.ndarray:
        """For each text, the first that it is tied to through copies and the user's groups."""
        copies = first_of_identical(self.texts_in())
        if self.groups.is_empty():
            return copies
        from scipy.sparse import coo_array, csgraph

        ties = self.groups.select("text_id", first=pl.col("text_id").min().over("group")).to_numpy().T
        ends = np.hstack([ties, [np.arange(len(copies)), copies]])
        component = csgraph.connected_components(coo_array((np.ones(ends.shape[1]), ends), (len(copies),) * 2))[1]
        return np.asarray(np.unique(component, return_index=True)[1][component])

    def parted(self) -> tuple["Corpus", "Corpus"]:
        """The answers to train on, and those that the user's split tests on: its test part, or else its dev part.

        Without a split, both are the whole corpus.
        """
        if self.split.is_empty():
            return self, self
        pairs = self.split.filter(pl.col("part") == ("test" if "test" in self.split["part"] else "dev"))
        of_tested_text = pl.col("text_id").is_in(pairs["text_id"].implode())
        # A text's own label has no reader, and is tested with any answer about that text.
        tested = pl.struct("text_id", "reader_id").is_in(pairs.select("text_id", "reader_id").to_struct().implode())
        tested |= pl.col("reader_id").is_null() & of_tested_text
        tied = np.flatnonzero(np.isin(self.related, self.related[pairs["text_id"]]) & bool(len(self.groups)))
        training = ~tested & ~pl.col("text_id").is_in(tied.tolist())
        return replace(self, answers=self.answers.filter(training)), replace(self, answers=self.answers.filter(tested))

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
