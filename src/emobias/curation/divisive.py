"""The texts on which readers differ most."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np
import polars as pl

from emobias.core.grouping import first_of_identical, group_sums
from emobias.corpus.schema import Dimension, Layer
from emobias.corpus.tables import Corpus
from emobias.curation.choices import MOST_OUTCOMES, Choice

TEXTS_EACH = 10
# That a fine scale is cut into.
RANGES = 5
# Two readers who clash by chance would otherwise outrank twenty who are split.
PRIOR_READERS = 4
DIVISIVE = pl.Schema(
    {
        "question": pl.String(),
        "rank": pl.Int64(),
        "disagreement": pl.Float64(),
        "text_id": pl.Int64(),
        "text": pl.String(),
        "readers": pl.Int64(),
        "answers": pl.List(pl.String),
        "counts": pl.List(pl.Int64),
    }
)
NO_CLASS = "(none)"


def divisive_texts(corpus: Corpus, questions: Mapping[str, Sequence[Choice]]) -> pl.DataFrame:
    """For each question, those with the largest variance between readers, and how many gave each answer."""
    texts, rows = corpus.texts_in(), []
    copies = first_of_identical(texts)
    for name, choices in questions.items():
        disagreement = _disagreement(choices)
        ranked = np.argsort(-disagreement, kind="stable")[: np.count_nonzero(disagreement)]
        chosen = ranked[np.sort(np.unique(copies[ranked], return_index=True)[1])[:TEXTS_EACH]].tolist()
        given = corpus.answers.filter(pl.col("text_id").is_in(chosen), question=name)
        for rank, text in enumerate(chosen, 1):
            spread = _spread(choices[0].question, given.filter(text_id=text)["value"])
            about = text, texts[text], int(choices[0].counts[text])
            rows.append((name, rank, disagreement[text], *about, [*spread], [*spread.values()]))
    return pl.DataFrame(rows, DIVISIVE, orient="row")


def _disagreement(choices: Sequence[Choice]) -> np.ndarray:
    """Each text's variance, shrunk towards that of all texts, over that of an even split. 0 if its readers agree."""
    question, counts = choices[0].question, choices[0].counts
    squares, freedom = np.zeros(len(counts)), np.maximum(counts - 1, 0)
    for choice in choices:
        answers = choice.answers
        centred = answers.values - (choice.sums / np.maximum(counts, 1)[:, None])[answers.texts]
        squares += group_sums(answers.texts, centred**2, len(counts)).sum(axis=1)
    variance = (squares + PRIOR_READERS * squares.sum() / max(freedom.sum(), 1)) / (freedom + PRIOR_READERS)
    even = (question.high - question.low) ** 2 / 4 if isinstance(question, Dimension) else len(choices) / 2
    # Rounded, so that the order of equal texts doesn't hang on a rounding error.
    return np.where(squares > 1e-12 * even, variance / (even or 1), 0).round(9)


def _spread(question: Dimension | Layer, values: pl.Series) -> dict[str, int]:
    """Ratings in the order of their scale, and classes from the commonest."""
    counted = values.value_counts().sort("value", nulls_last=True)
    if isinstance(question, Dimension):
        if len(counted) <= MOST_OUTCOMES:
            return {f"{value:g}": count for value, count in counted.rows()}
        counts, edges = np.histogram(values, RANGES, (question.low, question.high))
        return {f"{low:g} to {high:g}": int(count) for (low, high), count in zip(pairwise(edges), counts, strict=True)}
    by_count = counted.sort("count", descending=True, maintain_order=True).rows()
    return {NO_CLASS if value is None else question.classes[int(value)]: count for value, count in by_count}
