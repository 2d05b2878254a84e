"""The two papers joined: how readers and topics share the variance, and whether a profile carries to a new topic."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from emobias.core.estimates import MIN_SAMPLE, Resampled, bootstrap_weights
from emobias.core.frames import Tables, estimated, from_rows
from emobias.core.grouping import group_totals, mean_of_given, ratio
from emobias.core.parallel import Map, map_on_cores
from emobias.corpus.columns import Columns
from emobias.corpus.ratings import Ratings
from emobias.readers.design import Design
from emobias.readers.measures import MEASURES, R2, r2_from, r2_terms
from emobias.readers.peb import text_statistics
from emobias.readers.profile.evaluation import Evaluation, FittedFold
from emobias.readers.splits import Fold, Split
from emobias.readers.support import sample_size
from emobias.text_model.basis import FittedBasis

SAMPLE_RATINGS = 400_000
# Ordered pairs. They give a share to within some 10 points.
MIN_PAIRS = 200
NO_HISTORIES = "Too few answers are by readers who have a past answer on another topic."


@dataclass(frozen=True)
class Joined(Tables):
    variance: pl.DataFrame
    divisive_topics: pl.DataFrame
    new_topics: pl.DataFrame


def join_studies(design: Design, topics: np.ndarray, basis: FittedBasis, map_tasks: Map = map_on_cores) -> Joined:
    """`topics` is each text's topic, or -1 for an outlier."""
    inside = design.ratings[topics[design.ratings.texts] >= 0]
    shares = variance_shares(inside, design.columns, topics)
    return Joined(
        variance=from_rows(
            {"dimension": name, "source": source, "share": values[place]}
            for source, values in shares.items()
            for place, name in enumerate(design.columns.questions)
        ).fill_nan(None),
        divisive_topics=divisive_topics(inside, topics, design.seed),
        new_topics=gain_on_new_topics(design, topics, basis, map_tasks),
    )


def variance_shares(ratings: Ratings, columns: Columns, topics: np.ndarray) -> dict[str, np.ndarray]:
    """In percent, for each question. A source's variance is the covariance of two answers that share only it.

    Without enough such pairs it is NaN, and stays in the rest.
    """
    centred, topic = ratings.values - mean_of_given(ratings.values), topics[ratings.texts]

    def pairs(groups: np.ndarray) -> np.ndarray:
        """The sum of products over ordered pairs within groups, and the number of pairs."""
        distinct, groups = np.unique(groups, return_inverse=True)
        sums, counts = group_totals(groups, centred, len(distinct))
        return np.stack([(sums**2).sum(axis=0) - np.nansum(centred**2, axis=0), (counts * (counts - 1)).sum(axis=0)])

    def covariance(totals: np.ndarray) -> np.ndarray:
        return columns.summed(ratio(totals[0], np.where(totals[1] >= MIN_PAIRS, totals[1], 0)))

    text, both = pairs(ratings.texts), pairs(ratings.readers * (topics.max() + 1) + topic)
    of_topic, of_reader = covariance(pairs(topic) - text - both), covariance(pairs(ratings.readers) - both)
    parts = {
        "topic": of_topic,
        "text": covariance(text) - of_topic,
        "reader": of_reader,
        "reader × topic": covariance(both) - of_topic - of_reader,
    }
    total = columns.summed(mean_of_given(centred**2))
    shares = {source: np.maximum(100 * ratio(part, total), 0) for source, part in parts.items()}
    # Each is estimated apart from the others, so by chance they can exceed the whole.
    explained = np.nansum(list(shares.values()), axis=0)
    shares["rest"] = np.maximum(100 - explained, 0)
    return {source: share * 100 / np.maximum(explained, 100) for source, share in shares.items()}


def divisive_topics(ratings: Ratings, topics: np.ndarray, seed: int) -> pl.DataFrame:
    """Each topic's mean controversy, over its texts with two or more readers."""
    controversy = text_statistics(ratings).controversy
    usable = np.bincount(ratings.texts, minlength=ratings.text_count) > 1
    weights = bootstrap_weights(ratings.text_count, np.random.default_rng(seed))
    rows = []
    for topic in np.unique(topics[usable]):
        own = usable & (topics == topic)
        rows.append(
            {
                "topic": int(topic),
                "texts": int(own.sum()),
                **estimated(
                    Resampled(weights[:, own] @ controversy[own] / weights[:, own].sum(axis=1), own.sum(), (0, np.inf))
                ),
            }
        )
    return from_rows(rows)


def gain_on_new_topics(design: Design, topics: np.ndarray, basis: FittedBasis, map_tasks: Map) -> pl.DataFrame:
    """What a history adds to PROFILE's R², for new readers on a topic that neither training nor the history has.

    Readers are cut in two rather than ten, since every topic needs its own fits; and a large study is sampled.
    """
    turns = np.random.default_rng(design.seed).random(design.ratings.reader_count)
    sampled = turns[design.ratings.readers] < SAMPLE_RATINGS / len(design.ratings)
    past_everywhere, design = (
        design.folds_of(0)[0].past[sampled],
        replace(design, ratings=design.ratings[sampled], known_readers=False),
    )
    ratings, split = design.ratings, design.splits[0]
    halves = split.reader_folds if isinstance(split, Split) else turns.argsort().argsort()
    topic_of_row, half = topics[ratings.texts], halves[ratings.readers] % 2
    tasks = []
    for topic in np.unique(topic_of_row[topic_of_row >= 0]):
        new = np.isin(design.groups[ratings.texts], design.groups[topics == topic])
        for side in (0, 1):
            training, past, test = half != side, past_everywhere & ~new, (half == side) & (topic_of_row == topic)
            fold = Fold(0, int(topic), training, past, training & ~new & ~past, test & False, test, test & False)
            tasks.append(Evaluation(design, fold, basis.features, None))
    random = np.random.default_rng(design.seed)
    of_reader, of_text = (bootstrap_weights(count, random) for count in (ratings.reader_count, ratings.text_count))
    totals: dict[int | None, np.ndarray] = {}
    with_history: dict[int | None, np.ndarray] = {}
    for task, outputs in zip(tasks, map_tasks(_without_and_with_history, tasks, "Holding out each topic"), strict=True):
        tested = ratings[task.fold.test]
        weights = of_reader[:, tested.readers] * of_text[:, design.groups[tested.texts]]
        terms = np.stack([weights @ r2_terms(tested.values, said) for said in outputs])
        for key in (None, task.fold.index):
            totals[key] = totals.get(key, 0) + terms
            known = task.fold.test & np.isin(ratings.readers, ratings.readers[task.fold.past])
            with_history[key] = with_history.get(key, False) | known
    rows = []
    for key, total in totals.items():
        sample = sample_size(design, with_history[key])
        alone, personal = (
            Resampled(draws, sample, MEASURES[R2].bounds)
            for draws in mean_of_given(r2_from(design.columns, total), axis=2)
        )
        gain = (personal - alone).unless(NO_HISTORIES if sample < MIN_SAMPLE else None)
        scores = {"text_alone": alone.value, "with_history": personal.value}
        rows.append({"topic": key, **(dict.fromkeys(scores) if gain.reason else scores), **estimated(gain)})
    return from_rows(rows).fill_nan(None)


def _without_and_with_history(task: Evaluation) -> tuple[np.ndarray, np.ndarray]:
    fitted = FittedFold(task)
    return fitted.for_anyone()[0].expected, fitted.forecast(fitted.histories()).expected
