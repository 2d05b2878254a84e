"""Demographics as one-hot features."""

from itertools import pairwise

import numpy as np
import polars as pl

from emobias.corpus.tables import Corpus

NUMBER_BINS = 5
# Rarer answers share one value, or a free-text field would name each reader.
MAX_VALUES = 20


def one_hot_demographics(corpus: Corpus) -> np.ndarray:
    """Readers × features; no features if the corpus has no demographics. "Missing" is a value of each field."""
    fields = grouped_answers(corpus.demographics, len(corpus.readers)).values()
    blocks = (codes[:, None] == np.unique(codes) for codes, _ in fields)
    return np.hstack([np.empty((len(corpus.readers), 0)), *blocks]).astype(np.float32)


def grouped_answers(demographics: pl.DataFrame, readers: int) -> dict[str, tuple[np.ndarray, dict[int, str]]]:
    """For each field, every reader's group, which is -1 without an answer, and the groups' names."""
    fields = {}
    for (field,), answers in sorted(demographics.partition_by("field", as_dict=True).items()):
        codes = np.full(readers, -1)
        codes[answers["reader_id"].to_numpy()], names = _groups(answers["value"])
        fields[field] = codes, dict(enumerate(names))
    return fields


def _groups(answers: pl.Series) -> tuple[np.ndarray, list[str]]:
    numbers = answers.cast(pl.Float64, strict=False).fill_nan(None)
    # A few words among the numbers ("prefer not to say") don't stop age from being a number.
    if numbers.n_unique() > 2 * NUMBER_BINS and numbers.null_count() < len(numbers) / 2:
        edges = np.quantile(numbers.drop_nulls(), np.arange(1, NUMBER_BINS) / NUMBER_BINS)
        names = [
            f"up to {edges[0]:g}",
            *(f"over {a:g}, up to {b:g}" for a, b in pairwise(edges)),
            f"over {edges[-1]:g}",
        ]
        return np.where(numbers.is_null(), -1, np.searchsorted(edges, numbers.to_numpy())), names
    said, values, counts = np.unique(answers.to_numpy().astype(str), return_inverse=True, return_counts=True)
    by_size = np.argsort(-counts, kind="stable")
    return np.minimum(np.argsort(by_size), MAX_VALUES)[values], [*said[by_size[:MAX_VALUES]].tolist(), "other answers"]
