"""How far topics stand in for labels in the corpus itself (section 4.1 of the paper), and what to collect."""

import numpy as np
import polars as pl

from emobias.core.grouping import ratio
from emobias.topics.labelled import PARTS, Labelled
from emobias.topics.topics import OUTLIER

PERMUTATIONS = 9999
FALSE_DISCOVERY_RATE = 0.05
# As if each topic had this many more texts with the corpus's own mix of labels.
SMOOTHING_TEXTS = 10


def npmi(membership: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Topics × classes: -1 where they never meet, and 0 for a class that no text, or every text, has."""
    joint = membership.T.astype(float) @ targets / max(len(targets), 1)
    expected = np.outer(membership.sum(axis=0), targets.sum(axis=0)) / max(len(targets), 1) ** 2
    with np.errstate(divide="ignore", invalid="ignore"):
        values = np.log(joint / expected) / -np.log(joint)
    return np.where(expected == 0, 0, np.where(joint == 0, -1, np.nan_to_num(values, posinf=0, neginf=0)))


def associations(data: Labelled, seed: int) -> pl.DataFrame:
    """A row for each topic and class, over the texts that aren't outliers."""
    from scipy.stats import false_discovery_control

    membership, targets = data.membership, data.targets
    # Copies of a text share their topic and often their label; counted apart, they would pass for evidence.
    firsts = np.unique(data.copies, return_index=True)[1]
    p_values = _permutation_test(membership[firsts], targets[firsts], np.random.default_rng(seed))
    topics, classes = np.indices(p_values.shape).reshape(2, -1)
    return pl.DataFrame(
        {
            "topic": topics,
            "class": np.array(data.layer.classes)[classes],
            "texts": (membership.T @ targets).ravel().astype(int),
            "topic_texts": membership.sum(axis=0).astype(int)[topics],
            "corpus_share": targets.mean(axis=0)[classes],
            "npmi": npmi(membership, targets).ravel(),
            "p": p_values.ravel(),
            "q": false_discovery_control(p_values.ravel()),
        }
    ).with_columns(significant=pl.col("q") < FALSE_DISCOVERY_RATE)


def _permutation_test(membership: np.ndarray, targets: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Two-sided. Shuffling labels leaves a cell's count hypergeometric, so shuffles are drawn directly."""
    counts = membership.T @ targets
    sizes, with_class = membership.sum(axis=0).astype(int), targets.sum(axis=0)
    p_values = np.empty(counts.shape)
    for topic, size in enumerate(sizes):
        shuffled = random.hypergeometric(with_class, len(targets) - with_class, size, (PERMUTATIONS, len(with_class)))
        tail = np.minimum((shuffled >= counts[topic]).sum(axis=0), (shuffled <= counts[topic]).sum(axis=0))
        p_values[topic] = np.minimum(1, 2 * (tail + 1) / (PERMUTATIONS + 1))
    return p_values


def against_topic(data: Labelled) -> np.ndarray:
    """Texts whose labels have negative NPMI with their topic, as measured outside their own part."""
    against = np.zeros(len(data), dtype=bool)
    for part in range(PARTS):
        inside = (data.parts == part) & (data.topics != OUTLIER)
        values = npmi(data.membership[data.parts != part], data.targets[data.parts != part])
        against[inside] = (values[data.topics[inside]] * data.targets[inside]).sum(axis=1) < 0
    return against


def log_lift(data: Labelled) -> np.ndarray:
    """(Topics, then outliers) × classes × (absent, present): how much likelier a topic makes a class, in logs."""
    outcomes = np.stack([~data.targets, data.targets], axis=2).astype(float)
    overall = (outcomes.sum(axis=0) + 0.5) / (len(data) + 1)
    counts = np.tensordot(data.membership, outcomes, axes=(0, 0)) + SMOOTHING_TEXTS * overall
    lift = np.log(ratio(counts, counts.sum(axis=2, keepdims=True)) / overall)
    return np.concatenate([lift, np.zeros((1, *overall.shape))])


def what_to_collect(cells: pl.DataFrame, multi_label: bool) -> pl.DataFrame:
    """For each cell that is significantly short, the new texts that would halve its shortfall, or close it.

    New texts of one class dilute a topic's other short classes, so a single-label topic's cells are solved together.
    """
    together = ["topic", "class"] if multi_label else ["topic"]

    def needed(share: pl.Expr) -> pl.Expr:
        size = (pl.col("topic_texts") - pl.col("texts").sum().over(together)) / (1 - share.sum().over(together))
        return (share * size - pl.col("texts")).ceil().cast(pl.Int64, strict=False)

    present, wanted = pl.col("texts") / pl.col("topic_texts"), pl.col("corpus_share")
    short = cells.filter("significant", pl.col("npmi") < 0)
    advice = short.select(
        "topic", "class", "texts", "npmi", to_halve=needed((present + wanted) / 2), to_close=needed(wanted)
    )
    return advice.sort("to_halve", "topic", "class", descending=[True, False, False])
