"""Finding a corpus's topics, by BERTopic's steps: sentence vectors, UMAP, HDBSCAN and c-TF-IDF."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import cycle

import numpy as np

from emobias.core.errors import EmobiasError
from emobias.corpus.tables import Corpus
from emobias.encoders.defaults import sentence_spec
from emobias.encoders.spec import Encoder, EncoderSpec
from emobias.inference.topic_rule import OUTLIER, TopicRule, unit_vectors
from emobias.inference.words import without_words
from emobias.settings import TopicSettings
from emobias.topics.clustering import SMALLEST_TOPIC, Clustered, cluster, k_means, k_means_of, usual_count
from emobias.topics.feelings import feeling_words
from emobias.topics.labelled import split_parts
from emobias.topics.topics import MIN_TOPICS, Topics
from emobias.topics.words import content_words, topic_words

MIN_TEXTS = 120
MAX_OWN_TOPICS = 100
NAME_WORDS, TYPICAL = 3, 3
# The draws for a corpus of under so many texts.
DRAWS = {3000: 9, 20_000: 6, np.inf: 3}
REMOTE_SHARE = 0.02


@dataclass(frozen=True)
class Subjects:
    """What the corpus's different texts are about, apart from how they feel."""

    texts: list[str]
    """Sorted, because the order of rows changes UMAP's result; distinct, so that copies can't form a topic."""
    places: np.ndarray
    """Of each of the corpus's texts among those."""
    units: np.ndarray
    words: frozenset[str]
    """Those that may name a topic."""
    ignored: tuple[str, ...]
    """The words that `units` were made without."""

    @classmethod
    def of(cls, corpus: Corpus, encoder: Encoder, spec: EncoderSpec, settings: TopicSettings) -> "Subjects":
        texts = sorted(set(corpus.texts_in()))
        place_of, words = (
            {text: place for place, text in enumerate(texts)},
            content_words(texts, corpus.schema.language),
        )
        feelings = frozenset() if settings.feeling_words else feeling_words(words, encoder, spec)
        # The user's own topics may well go with feelings.
        ignored = () if any(corpus.texts["topic"]) else tuple(sorted(feelings))
        units = unit_vectors(encoder(spec, without_words(texts, ignored)))
        places = np.array([place_of[text] for text in corpus.texts_in()])
        return cls(texts, places, units, frozenset(words) - feelings, ignored)


def discover_topics(corpus: Corpus, encoder: Encoder, settings: TopicSettings | None = None, seed: int = 0) -> Topics:
    settings, texts = settings or TopicSettings(), corpus.texts_in()
    nowhere, own = np.full(len(texts), OUTLIER), corpus.texts["topic"].to_list()
    if not any(own) and (distinct := len(set(texts))) < MIN_TEXTS:
        note = f"Finding topics needs at least {MIN_TEXTS} different texts, and the corpus has {distinct}."
        return Topics(nowhere, nowhere, note=note)

    spec = sentence_spec(corpus.schema.language, settings.encoder)
    subjects = Subjects.of(corpus, encoder, spec, settings)
    places, runs = subjects.places, list[Clustered]()
    if any(own):
        of_text, names = _own_topics(own)
    else:
        find = cluster if settings.method == "bertopic" else k_means
        runs = find(subjects.units, range(seed, seed + 1 + settings.stability_seeds), settings.fewest, settings.most)
        of_text, names = runs[0].clusters[places], ()
    count = int(of_text.max()) + 1
    if count < MIN_TOPICS:
        note = f"The audit needs {MIN_TOPICS} topics of {SMALLEST_TOPIC} or more texts, and the corpus has {count}."
        return Topics(nowhere, nowhere, note=note)

    words = topic_words(texts, of_text, subjects.words, c_tf_idf=settings.method == "bertopic")
    inside = of_text != OUTLIER
    rule = _fit_rule(spec, names or names_from(words), subjects.units[places[inside]], of_text[inside])
    stability, persistence = stability_of([run.clusters for run in runs]) if len(runs) > 1 else (None, ())
    first, second = _out_of_fold(rule, subjects.units, places, of_text, seed)
    members = [np.unique(places[of_text == topic]) for topic in range(count)]
    nearness = subjects.units @ rule.centres.T
    typical = (rows[np.argsort(-nearness[rows, topic], kind="stable")[:TYPICAL]] for topic, rows in enumerate(members))
    return Topics(
        of_text,
        first,
        replace(rule, ignored_words=subjects.ignored),
        words,
        stability,
        persistence,
        next_by_rule=second,
        nearest=np.where(inside, of_text, nearness.argmax(axis=1)[places]) if runs else None,
        draws=_draws(runs, settings, seed)[:, places] if runs and corpus.schema.layers else None,
        typical=tuple(tuple(subjects.texts[row] for row in rows) for rows in typical),
    )


def _draws(runs: Sequence[Clustered], settings: TopicSettings, seed: int) -> np.ndarray:
    """By k-means, whose topics are of like size and leave no text out. A small corpus's draws differ more.

    It runs on UMAP's layouts where there are any, in which far more of a text's neighbours share its topic.
    """
    count = settings.draws or next(draws for texts, draws in DRAWS.items() if len(runs[0].points) < texts)
    topics, seeds = (
        usual_count(runs[0].points, settings.fewest, settings.most),
        np.random.default_rng(seed).integers(2**31, size=count),
    )
    return np.stack([k_means_of(run.points, topics, int(one), starts=1) for run, one in zip(cycle(runs), seeds)])


def _fit_rule(spec: EncoderSpec, names: tuple[str, ...], units: np.ndarray, topics: np.ndarray) -> TopicRule:
    from sklearn.linear_model import LogisticRegression

    classifier = LogisticRegression(C=30, max_iter=500).fit(units, topics)
    members = [units[topics == topic] for topic in range(len(names))]
    centres = unit_vectors(np.stack([member.mean(axis=0) for member in members]))
    thresholds = [np.quantile(member @ centre, REMOTE_SHARE) for member, centre in zip(members, centres, strict=True)]
    return TopicRule(spec, names, classifier.coef_, classifier.intercept_, centres, np.array(thresholds))


def _out_of_fold(rule: TopicRule, units: np.ndarray, places: np.ndarray, topics: np.ndarray, seed: int) -> np.ndarray:
    """Each text's first and second topic by a rule not fitted on it. The whole rule remembers what it can't see."""
    parts, assigned = split_parts(topics, places, seed), np.full((2, len(topics)), OUTLIER)
    for part in np.unique(parts):
        known = (parts != part) & (topics != OUTLIER)
        if len(np.unique(topics[known])) == len(rule.names):
            without = _fit_rule(rule.encoder, rule.names, units[places[known]], topics[known])
            assigned[:, parts == part] = [without.of_vectors(units[places[parts == part]], choice) for choice in (0, 1)]
    return assigned


def _own_topics(given: Sequence[str | None]) -> tuple[np.ndarray, tuple[str, ...]]:
    sizes = Counter(name for name in given if name)
    names = sorted((name for name in sizes if sizes[name] >= SMALLEST_TOPIC), key=lambda name: (-sizes[name], name))
    if len(names) > MAX_OWN_TOPICS:
        raise EmobiasError(f"The topic column has {len(names)} topics, and the limit is {MAX_OWN_TOPICS}. Merge some.")
    numbers: dict[str | None, int] = {name: number for number, name in enumerate(names)}
    return np.array([numbers.get(name, OUTLIER) for name in given]), tuple(names)


def names_from(words: Sequence[Sequence[str]]) -> tuple[str, ...]:
    names = [", ".join(topic[:NAME_WORDS]) or "topic" for topic in words]
    return tuple(name if names.count(name) == 1 else f"{name} {number}" for number, name in enumerate(names, 1))


def stability_of(runs: Sequence[np.ndarray]) -> tuple[float, tuple[float, ...]]:
    from sklearn.metrics import adjusted_rand_score

    agreements, overlaps = [], []
    for other in runs[1:]:
        both = (runs[0] != OUTLIER) & (other != OUTLIER)
        agreements.append(adjusted_rand_score(runs[0][both], other[both]) if both.any() else 0.0)
        ours, theirs = ((run[:, None] == np.arange(max(run.max() + 1, 1))).astype(float) for run in (runs[0], other))
        shared = ours.T @ theirs
        overlaps.append((shared / (ours.sum(axis=0)[:, None] + theirs.sum(axis=0) - shared)).max(axis=1))
    return float(np.mean(agreements)), tuple(np.mean(overlaps, axis=0).tolist())
