"""Train, dev and test that share no topic, each near its asked size and with the corpus's mix of labels."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from emobias.core.errors import EmobiasError
from emobias.core.grouping import group_sums, ratio
from emobias.core.progress import note
from emobias.corpus.tables import Corpus
from emobias.curation.frames import gold_frame, in_file_order, side_by_side, text_columns
from emobias.curation.labels import gold_labels, label_matrix
from emobias.curation.weighing import by_readers_alone
from emobias.encoders.defaults import sentence_spec
from emobias.encoders.spec import Encoder
from emobias.inference.topic_rule import unit_vectors
from emobias.settings import TopicSettings
from emobias.topics.clustering import k_means_of
from emobias.topics.discovery import MIN_TEXTS, Subjects, names_from
from emobias.topics.words import topic_words

PARTS = ("train", "dev", "test")
# Broad topics make the harder test, so finer ones are tried only where those give no good split.
TOPIC_COUNTS, TEXTS_EACH_TOPIC = (12, 18, 26, 40), 12
# A part's error in size, as a share of its asked size, and the total variation of its labels beyond chance.
GOOD, TOLERABLE = (0.15, 0.05), (0.5, 0.2)
MIN_GROUPS, MOST_OWN_TOPICS = 20, 2000
MOST_STRAYS = 0.5
STARTS, ROUNDS = 64, 300


@dataclass(frozen=True)
class Candidate:
    topics: np.ndarray
    parts: np.ndarray
    """Of each text."""
    shares: np.ndarray
    variations: np.ndarray
    """Of each part: the total variation between its labels and the corpus's, on the question where that is largest."""
    errors: np.ndarray
    """The worst part's, as in GOOD."""

    def within(self, limits: tuple[float, float]) -> bool:
        return bool((self.errors <= limits).all())

    def described(self, names: Sequence[str]) -> str:
        sizes = ", ".join(f"{name} {share:.0%}" for name, share in zip(names, self.shares, strict=True))
        apart = f"a total variation of up to {self.variations.max():.2f}"
        return f"{sizes} of the texts, whose labels differ from the corpus's by {apart}"


def split_by_topic(
    corpus: Corpus, sizes: Sequence[float], encoder: Encoder, settings: TopicSettings, seed: int
) -> pl.DataFrame:
    if len(sizes) != len(PARTS) or min(sizes) < 0 or not 0 < sum(sizes[1:]) < sum(sizes) < np.inf:
        raise EmobiasError(
            "The sizes are three numbers, for train, dev and test, such as 80:10:10. Dev or test may be 0."
        )
    names, asked = (
        [name for name, size in zip(PARTS, sizes, strict=True) if size],
        np.array([*filter(None, sizes)]) / sum(sizes),
    )
    gold = gold_frame(corpus, by_readers_alone(corpus))[
        np.argsort(in_file_order(corpus, corpus.texts)["text_id"].to_numpy())
    ]
    labels, own = list(_outcomes(corpus, gold)), corpus.texts["topic"]
    subjects = None if own.count() else _subjects(corpus, encoder, settings)
    tried = []
    for topics, units in _drawn(corpus, subjects, seed) if subjects else [_own(corpus, len(asked))]:
        tried.append(_best_split(topics, units, labels, asked, seed))
        if tried[-1].within(GOOD):
            break
    best = min(tried, key=lambda one: (not one.within(TOLERABLE), (one.errors / GOOD).max()))
    if not best.within(TOLERABLE):
        cause = (
            "the topics, or the groups that tie them, are too large"
            if best.errors[0] > TOLERABLE[0]
            else "the labels go with the topics too closely"
        )
        raise EmobiasError(
            f"No split by topic was found that is near these sizes and has the corpus's labels, since {cause}. "
            f"The nearest has {best.described(names)}. Ask for other --sizes"
            f"{'' if subjects else ', or give finer topics'}."
        )
    note(f"{len(np.unique(best.topics))} topics give {best.described(names)}.")
    if subjects:
        own = pl.Series(names_from(topic_words(corpus.texts_in(), best.topics, subjects.words, c_tf_idf=False))).gather(
            best.topics
        )
    answers = [gold[f"{name}_gold"].alias(name) for name in corpus.schema.questions]
    columns = [*text_columns(corpus), *answers, own.alias("topic"), pl.Series("part", names).gather(best.parts)]
    return in_file_order(corpus, side_by_side(columns))


def _outcomes(corpus: Corpus, gold: pl.DataFrame) -> Iterator[np.ndarray]:
    """For each question, texts × its classes, or the thirds of its gold ratings."""
    for layer in corpus.schema.layers:
        ids, targets = label_matrix(gold_labels(corpus, layer.name), layer)
        yield group_sums(ids, targets, len(corpus.texts))
        for present in targets.T if layer.multi_label else ():  # Their mix alone says nothing of how common they are.
            yield group_sums(ids, np.column_stack([present, ~present]), len(corpus.texts))
    for dimension in corpus.schema.dimensions:
        thirds = gold[f"{dimension.name}_gold"].rank() * 3 // (gold[f"{dimension.name}_gold"].count() + 1)
        yield 1.0 * (thirds.to_numpy()[:, None] == np.arange(3))


def _subjects(corpus: Corpus, encoder: Encoder, settings: TopicSettings) -> Subjects:
    texts, groups = corpus.texts["text"].n_unique(), len(np.unique(corpus.related))
    if texts < MIN_TEXTS or groups < MIN_GROUPS:
        raise EmobiasError(
            f"Finding topics needs at least {MIN_TEXTS} different texts in {MIN_GROUPS} groups, and the corpus has "
            f"{texts:,} in {groups:,}. Give your own with --topic."
        )
    return Subjects.of(corpus, encoder, sentence_spec(corpus.schema.language, settings.encoder), settings)


def _drawn(corpus: Corpus, subjects: Subjects, seed: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Related texts are clustered as one, so that no group ties two topics together."""
    groups = np.unique(corpus.related, return_inverse=True)[1]
    points = unit_vectors(group_sums(groups, subjects.units[subjects.places], groups.max() + 1)).astype(np.float32)
    for count in sorted(
        {min(count, len(subjects.texts) // TEXTS_EACH_TOPIC, len(points) // 2) for count in TOPIC_COUNTS}
    ):
        topics = k_means_of(points, count, seed)[groups]
        centres = unit_vectors(group_sums(topics, subjects.units[subjects.places], count))
        if (strays := np.mean((subjects.units @ centres.T).argmax(axis=1)[subjects.places] != topics)) > MOST_STRAYS:
            raise EmobiasError(
                f"The groups span topics: {strays:.0%} of the texts are nearer to another topic than to their group's. "
                "No split can keep both apart. Leave out --group, or split by the groups alone."
            )
        yield topics, topics


def _own(corpus: Corpus, parts: int) -> tuple[np.ndarray, np.ndarray]:
    """Each text's topic, and the set of topics that copies and groups tie it to. No topic counts as one topic."""
    from scipy.sparse import coo_array, csgraph

    topics = corpus.texts["topic"].fill_null("").rank("dense").to_numpy().astype(int) - 1
    count = topics.max() + 1
    tied, units = csgraph.connected_components(
        coo_array((np.ones(len(topics)), (topics, topics[corpus.related])), (count, count))
    )
    if not parts <= tied <= MOST_OWN_TOPICS:
        ties = f", which identical texts and --group tie into {tied}" * bool(tied < count)
        raise EmobiasError(
            f"This split needs {parts} to {MOST_OWN_TOPICS:,} topics, and the topic column has {count:,}{ties}."
        )
    return topics, units[topics]


def _best_split(
    topics: np.ndarray, units: np.ndarray, labels: Sequence[np.ndarray], asked: np.ndarray, seed: int
) -> Candidate:
    """By local search from many starts: a step moves a unit to another part, or swaps two."""
    count, random = units.max() + 1, np.random.default_rng(seed)
    table = group_sums(units, np.column_stack([np.ones(len(units)), *labels]), count)
    bounds = np.cumsum([1, *(one.shape[1] for one in labels)])[:-1]

    def measured(assigned: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        totals = (assigned[:, None] == np.arange(len(asked))[:, None]) @ table
        variations, beyond = [], []
        for own, whole in zip(
            *(np.split(side, bounds, axis=-1)[1:] for side in (totals, table.sum(axis=0))), strict=True
        ):
            mix, size = ratio(whole, whole.sum(), empty=0), own.sum(axis=2)
            variations.append(np.abs(ratio(own, size[..., None], empty=0) - mix).sum(axis=2) / 2)
            # Half of what a random part of that size has on average.
            beyond.append(
                variations[-1] - np.sqrt(mix * (1 - mix) / (2 * np.pi)).sum() / np.sqrt(asked * len(units)) / 2
            )
        shares = totals[..., 0] / len(units)
        return (
            shares,
            np.max(variations, axis=0),
            np.stack([np.abs(shares / asked - 1), np.max(beyond, axis=0)], axis=2),
        )

    def cost(assigned: np.ndarray) -> np.ndarray:
        errors = measured(assigned)[2]
        # Or else an empty part, whose labels can't differ much, would win where labels follow the topics.
        return np.asarray(
            (np.maximum(errors / GOOD, 0) ** 4).sum(axis=(1, 2)) + 1e9 * (errors[..., 0] > TOLERABLE[0]).sum(axis=1)
        )

    assigned, starts = random.choice(len(asked), (STARTS, count), p=asked), np.arange(STARTS)
    costs = cost(assigned)
    for _ in range(ROUNDS + 10 * min(count, 100)):
        tried, (first, second) = assigned.copy(), random.integers(count, size=(2, STARTS))
        swapped = random.random(STARTS) < 0.5
        tried[starts, first] = np.where(swapped, assigned[starts, second], random.integers(len(asked), size=STARTS))
        tried[starts[swapped], second[swapped]] = assigned[starts, first][swapped]
        better = (new := cost(tried)) <= costs
        assigned[better], costs[better] = tried[better], new[better]
    shares, variations, errors = (one[costs.argmin()] for one in measured(assigned))
    return Candidate(topics, assigned[costs.argmin()][units], shares, variations, errors.max(axis=0))
