"""Demographics as one-hot features."""

import numpy as np
import polars as pl

from emobias.corpus.tables import Corpus

NUMBER_BINS = 5
# Rarer answers share one value, or a free-text field would name each reader.
MAX_VALUES = 20


def one_hot_demographics(corpus: Corpus) -> np.ndarray:
    """Readers × features; no features if the corpus has no demographics. "Missing" is a value of each field."""
    blocks = [np.empty((len(corpus.readers), 0), dtype=np.float32)]
    for _, answers in sorted(corpus.demographics.partition_by("field", as_dict=True).items()):
        codes = np.full(len(corpus.readers), -1)
        codes[answers["reader_id"].to_numpy()] = _codes(answers["value"])
        blocks.append((codes[:, None] == np.unique(codes)).astype(np.float32))
    return np.hstack(blocks)


def _codes(answers: pl.Series) -> np.ndarray:
    numbers = answers.cast(pl.Float64, strict=False).fill_nan(None)
    # A few words among the numbers ("prefer not to say") don't stop age from being a number.
    if numbers.n_unique() > 2 * NUMBER_BINS and numbers.null_count() < len(numbers) / 2:
        edges = np.quantile(numbers.drop_nulls(), np.arange(1, NUMBER_BINS) / NUMBER_BINS)
        return np.where(numbers.is_null(), -1, np.searchsorted(edges, numbers.to_numpy()))
    _, values, counts = np.unique(answers.to_numpy().astype(str), return_inverse=True, return_counts=True)
    return np.minimum(np.argsort(np.argsort(-counts, kind="stable")), MAX_VALUES)[values]
