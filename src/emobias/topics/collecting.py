"""What to collect: one plan for a budget of new texts, and a replay of it on the corpus itself."""

import numpy as np
import polars as pl

from emobias.core.frames import estimated, from_rows
from emobias.core.grouping import ratio
from emobias.topics.association import against_topic
from emobias.topics.classifier import Classifier
from emobias.topics.classifiers.datasets import Partition
from emobias.topics.labelled import PARTS, Labelled
from emobias.topics.mitigation import BASELINE
from emobias.topics.paper import joined_rotations
from emobias.topics.scores import TextBootstrap, f1_terms
from emobias.topics.training import train_methods

STEPS = 200
MIN_AGAINST = 20
FEW_AGAINST = f"Under {MIN_AGAINST} texts have a label that is clearly rare in their topic."
WAYS = "none", "at random", "by the plan"
DIFFERENCE = "the plan less random"


def cell_counts(data: Labelled) -> tuple[np.ndarray, np.ndarray]:
    """Topics × classes, and each topic's texts."""
    return data.membership.T.astype(float) @ data.targets, data.membership.sum(axis=0, dtype=float)


def association(counts: np.ndarray, sizes: np.ndarray) -> float:
    """The percentage of the labels' variance that topics explain (Goodman and Kruskal's tau)."""
    shares = counts.sum(axis=0) / sizes.sum()
    between = sizes @ (ratio(counts, sizes[:, None], empty=0) - shares) ** 2
    return float(100 * ratio(between.sum(), sizes.sum() * shares @ (1 - shares), empty=0))


def plan(data: Labelled, budget: int, available: np.ndarray | None = None) -> np.ndarray:
    """Topics × classes: the texts to add. Each goes to the cell that is furthest below its label's present share."""
    (counts, sizes), added = cell_counts(data), np.zeros((data.topic_count, data.targets.shape[1]), int)
    shares, room = counts.sum(axis=0) / sizes.sum(), np.full(added.shape, budget) if available is None else available
    for step in filter(None, map(len, np.array_split(np.arange(budget), STEPS))):
        wanted = np.outer(sizes + added.sum(axis=1), shares)
        short = wanted - _once_added(counts, sizes, added, data.layer.multi_label)
        # Pearson's residual, so that a rare label's few texts don't take the whole budget.
        short = np.where(added < room, ratio(short, np.sqrt(wanted), empty=0), -np.inf)
        if short.max() <= 0:
            break
        cell = np.unravel_index(short.argmax(), short.shape)
        added[cell] += min(step, int(room[cell] - added[cell]))
    return added


def _once_added(counts: np.ndarray, sizes: np.ndarray, added: np.ndarray, multi_label: bool) -> np.ndarray:
    """A text that is collected for one of several labels is taken to have the others as its topic's texts do."""
    others = (added.sum(axis=1, keepdims=True) - added) * ratio(counts, sizes[:, None], empty=0)
    return counts + added + others * multi_label


def plan_table(data: Labelled, budget: int) -> pl.DataFrame:
    """With the association now, and once the plan is followed."""
    (counts, sizes), added = cell_counts(data), plan(data, budget)
    topics, classes = np.nonzero(added)
    table = pl.DataFrame(
        {
            "topic": topics,
            "class": pl.Series(data.layer.classes).gather(classes),
            "texts": counts[topics, classes].astype(int),
            "add": added[topics, classes],
        }
    )
    after = association(_once_added(counts, sizes, added, data.layer.multi_label), sizes + added.sum(axis=1))
    table = table.with_columns(association_now=association(counts, sizes), association_after=after)
    return table.sort("add", "topic", "class", descending=[True, False, False])


def replay(data: Labelled, classifier: Classifier, share: float, seed: int) -> pl.DataFrame:
    """A fifth of the corpus is kept, and grows by `share` from two hidden fifths. One more validates, and one tests."""
    partitions, tied, random = [], np.zeros((PARTS, len(WAYS))), np.random.default_rng([seed, STEPS])
    for rotation in range(PARTS):
        turn = (data.parts - rotation) % PARTS
        kept, pool = np.flatnonzero(turn == 2), random.permutation(np.flatnonzero(turn > 2))
        planned = _followed(data, kept, pool, round(share * len(kept)))
        for way, more in enumerate((pool[:0], pool[: len(planned)], planned)):
            train = np.sort(np.r_[kept, more])
            partitions.append(Partition(train, np.flatnonzero(turn == 1), np.flatnonzero(turn < 2), rotation=rotation))
            tied[rotation, way] = association(*cell_counts(data[train]))
    said = train_methods(data, classifier, {BASELINE: partitions}, (), seed)[BASELINE]
    bootstrap, against = TextBootstrap.of(data, seed), against_topic(data)
    scores, too_few = [], FEW_AGAINST if against.sum() < MIN_AGAINST else None
    for way in range(len(WAYS)):
        (predicted,) = joined_rotations(data, partitions[way :: len(WAYS)], said[way :: len(WAYS)], topics=1)
        terms = f1_terms(data.targets, predicted)
        scores.append(
            {"in_topic": bootstrap.pooled(terms), "against_topic": bootstrap.pooled(terms, against).unless(too_few)}
        )
    named = dict(zip(WAYS, zip(scores, tied.mean(axis=0), strict=True), strict=True))
    named[DIFFERENCE] = (
        {name: scores[2][name] - scores[1][name] for name in scores[0]},
        np.mean(tied[:, 2] - tied[:, 1]),
    )
    return from_rows(
        {"way": way, "association": float(tau), "measure": measure, **estimated(one)}
        for way, (own, tau) in named.items()
        for measure, one in own.items()
    )


def _followed(data: Labelled, kept: np.ndarray, pool: np.ndarray, budget: int) -> np.ndarray:
    """The rows of the pool that the plan for the kept texts asks for."""
    added = plan(data[kept], budget, cell_counts(data[pool])[0])
    cells = (pool[(data.topics[pool] == topic) & data.targets[pool, label]] for topic, label in np.argwhere(added))
    return np.unique(
        np.concatenate([pool[:0], *(rows[:count] for rows, count in zip(cells, added[added > 0], strict=True))])
    )
