"""How far topics stand in for labels in the corpus itself (section 4.1 of the paper)."""

import numpy as np
import polars as pl

from emobias.core.grouping import first_of_identical, group_sums, ratio
from emobias.inference.topic_rule import OUTLIER
from emobias.topics.labelled import PARTS, Labelled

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


def associations(data: Labelled) -> pl.DataFrame:
    """A row for each topic and class. `data` has no outliers."""
    membership, targets = data.membership, data.targets
    p_values, q_values = _permutation_test(data)
    topics, classes = np.indices(p_values.shape).reshape(2, -1)
    return pl.DataFrame(
        {
            "topic": topics,
            "class": np.array(data.layer.classes)[classes],
            "texts": (membership.T @ targets).ravel().astype(int),
            "topic_texts": membership.sum(axis=0).astype(int)[topics],
            "different_texts": [len(np.unique(data.copies[data.topics == topic])) for topic in topics],
            "corpus_share": targets.mean(axis=0)[classes],
            "npmi": npmi(membership, targets).ravel(),
            "p": p_values.ravel(),
            "q": q_values.ravel(),
        }
    ).with_columns(significant=pl.col("q") < FALSE_DISCOVERY_RATE)


def _permutation_test(data: Labelled) -> tuple[np.ndarray, np.ndarray]:
    """Two-sided p and q values. Without groups it is exact: shuffling labels leaves a cell's count hypergeometric."""
    from scipy.stats import false_discovery_control, hypergeom

    distinct = _without_copies(data)
    members = distinct.membership
    effect = _design_effect(distinct)
    counts, total, with_class, in_topic = (
        np.rint(count / effect).astype(int)
        for count in (members.T @ distinct.targets, len(distinct), distinct.targets.sum(0), members.sum(0)[:, None])
    )
    shuffled = total, with_class, in_topic
    tail = np.minimum(hypergeom.cdf(counts, *shuffled), hypergeom.sf(counts - 1, *shuffled))
    p_values = np.nan_to_num(np.clip(2 * tail, 0, 1), nan=1)
    return p_values, false_discovery_control(p_values, axis=None).reshape(p_values.shape)


def _without_copies(data: Labelled) -> Labelled:
    """Copies of a text share their topic and often their label; counted apart, they would pass for evidence."""
    if len(np.unique(data.copies)) == len(data):
        return data
    return data[np.unique(first_of_identical(data.texts.tolist()))]


def _design_effect(data: Labelled) -> np.ndarray:
    """Topics × classes: how many texts count as one, where those of a group have like labels (Rao and Scott 1992).

    That likeness is the intraclass correlation within topics, taken a standard error high.
    """
    cells, groups, sizes = np.unique(
        data.copies * data.topic_count + data.topics, return_inverse=True, return_counts=True
    )
    if len(cells) == len(data):
        return np.ones((data.topic_count, data.targets.shape[1]))
    topics, texts = cells % data.topic_count, data.membership.sum(axis=0)
    left = data.targets - ratio(data.membership.T @ data.targets, texts[:, None], empty=0)[data.topics]
    between = sizes @ (group_sums(groups, left, len(cells)) / sizes[:, None]) ** 2
    within = ((left**2).sum(axis=0) - between) / (len(data) - len(cells))
    squares, freedom = np.bincount(topics, sizes**2, data.topic_count), len(cells) - np.count_nonzero(texts)
    usual_size = ratio(squares, texts, empty=1)
    likeness = np.ones_like(within)
    if freedom:
        mean_square = between / freedom * (1 + np.sqrt(2 / freedom))
        variance = np.maximum(mean_square - within, 0) * freedom / (len(data) - usual_size @ (texts > 0))
        likeness = ratio(variance, variance + within, empty=1)
    return 1 + np.outer(np.maximum(usual_size, squares.sum() / len(data)) - 1, likeness)


def clear_ties(data: Labelled) -> np.ndarray:
    """(Topics, then outliers) × classes: the NPMI where it is significant, and 0 elsewhere.

    The sign of any other is chance, so such a label goes neither with its topic nor against it.
    """
    inside = data[data.topics != OUTLIER]
    ties = npmi(inside.membership, inside.targets) * (_permutation_test(inside)[1] < FALSE_DISCOVERY_RATE)
    return np.vstack([ties, np.zeros(ties.shape[1])])


def goes_against(data: Labelled, ties: np.ndarray) -> np.ndarray:
    return (ties[data.topics] * data.targets).sum(axis=1) < 0


def against_topic(data: Labelled) -> np.ndarray:
    """Texts whose labels are clearly rare in their topic, as measured outside their own part."""
    against = np.zeros(len(data), dtype=bool)
    for inside in (data.parts == part for part in range(PARTS)):
        against[inside] = goes_against(data[inside], clear_ties(data[~inside]))
    return against


def log_lift(data: Labelled) -> np.ndarray:
    """(Topics, then outliers) × classes: how much likelier a topic makes a class, in logs."""
    overall = (data.targets.sum(axis=0) + 0.5) / (len(data) + 1)
    counts, sizes = data.membership.T @ data.targets, data.membership.sum(axis=0)[:, None]
    lift = np.log((counts + SMOOTHING_TEXTS * overall) / (sizes + SMOOTHING_TEXTS) / overall)
    return np.vstack([lift, np.zeros(len(overall))])
