"""Fitting the profile model."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from emobias.core.grouping import mean_of_given, rank_within
from emobias.core.logit import Head, fit_head
from emobias.corpus.ratings import Ratings
from emobias.corpus.schema import Dimension
from emobias.corpus.tables import Corpus
from emobias.encoders.familiarity import fit_familiarity, sample_for_familiarity
from emobias.encoders.spec import EncoderSpec
from emobias.inference.profile.axis import Scales
from emobias.inference.profile.bins import Bins
from emobias.inference.profile.effects import Histories, ReaderEffects
from emobias.inference.profile.evidence import Evidence
from emobias.inference.profile.population import Population, Unfamiliar
from emobias.inference.profile.texts import Texts
from emobias.inference.reader_model import ReaderModel, text_hashes
from emobias.readers.profile.bins import fit_bins
from emobias.readers.profile.consensus import fit_consensus
from emobias.readers.profile.effects import fit_effects

COVERAGE = 0.8
HEAD_REGULARISATION = 10.0
# With fewer, a stored consensus would give away what one reader said.
MIN_READERS_TO_STORE = 3
# Covariances and heads have few parameters, so samples of this size settle them on a corpus of any size.
EFFECT_CELLS, EFFECT_RATINGS_EACH, EFFECT_READERS = 8_000_000, 60, 300
EPISODES, TARGETS_EACH = 3000, 4
EPISODE_LENGTHS = (0, 1, 2, 3, 5, 8, 12, 20, 35, 60)
KNOWN_HISTORY_SHARE, KNOWN_TARGET_SHARE = 0.75, 0.15
CONSENSUS_LEVELS = (np.arange(4) + 0.5) / 4


@dataclass(frozen=True)
class Fit:
    population: Population
    known: np.ndarray
    """Each text's row in the stored consensus, or -1."""
    unseen: Texts
    """Each text as the text model would see it had it been left out of training."""


def fit_population(
    ratings: Ratings, vectors: np.ndarray, dimensions: Sequence[Dimension], seed: int, spec: EncoderSpec | None = None
) -> Fit:
    """Identical texts must share one id. `spec` is that of the vectors, if they have a cloze."""
    random = np.random.default_rng(seed)
    means = mean_of_given(ratings.values, empty=0)
    deviations = np.sqrt(mean_of_given((ratings.values - means) ** 2, empty=0))
    bins = tuple(fit_bins(dimension, column) for dimension, column in zip(dimensions, ratings.values.T, strict=True))
    scales = Scales(means, np.where(deviations > 1e-9, deviations, 1), bins)
    values = scales.standardise(ratings.values)
    consensus = fit_consensus(replace(ratings, values=values), vectors)

    present, readers = np.unique(ratings.readers, return_inverse=True)
    training = Histories(readers, consensus.seen_by_others(ratings.texts), values, len(present))
    effects = fit_effects(_sample_of_readers(training, random))
    heads, masses = _fit_heads(scales, effects, training, consensus.unseen[ratings.texts], random)

    pairs = np.sort(ratings.texts * len(present) + readers)
    distinct = np.diff(pairs, prepend=-1) > 0
    readers_of_text = np.bincount(pairs[distinct] // len(present), minlength=ratings.text_count)[:, None]
    storable = np.minimum(consensus.counts, readers_of_text) >= MIN_READERS_TO_STORE
    stored = storable.any(axis=1)
    seen, predicted = consensus.seen()[stored], consensus.model(vectors[stored])
    rated = np.unique(ratings.texts)
    familiarity = fit_familiarity(vectors[rated[sample_for_familiarity(len(rated), seed)]], spec)
    quantiles = np.quantile(consensus.unseen.consensus[rated], CONSENSUS_LEVELS, axis=0)
    population = Population(
        scales=scales,
        text_model=consensus.model,
        known_consensus=np.where(storable[stored], seen.consensus, predicted.consensus),
        known_variance=np.where(storable[stored], seen.variance, predicted.variance),
        effects=effects,
        heads=heads,
        interval_mass=masses,
        unfamiliar=Unfamiliar(familiarity, quantiles) if familiarity else None,
    )
    return Fit(population, np.where(stored, np.cumsum(stored) - 1, -1), consensus.unseen)


def _sample_of_readers(training: Histories, random: np.random.Generator) -> Histories:
    limit = int(np.clip(EFFECT_CELLS // (2 * training.values.shape[1]) ** 2, 2_000, 40_000))
    each = min(EFFECT_RATINGS_EACH, limit // min(EFFECT_READERS, training.count))
    rows = np.flatnonzero(rank_within(training.readers, random.random(len(training.readers))) < each)
    turns = random.permutation(training.count)[training.readers[rows]]
    sample = training[rows[np.argsort(turns, kind="stable")[:limit]]]
    present, readers = np.unique(sample.readers, return_inverse=True)
    return Histories(readers, sample.texts, sample.values, len(present))


def _fit_heads(
    scales: Scales, effects: ReaderEffects, training: Histories, unseen: Texts, random: np.random.Generator
) -> tuple[tuple[Head, ...], np.ndarray]:
    """Heads are trained on simulated requests, where neither the text's consensus nor the history holds the answer."""
    episodes, rows, is_target = _draw_episodes(training.readers, random)
    known = np.where(
        is_target,
        random.random(len(rows)) < KNOWN_TARGET_SHARE,
        random.random(EPISODES)[episodes] < KNOWN_HISTORY_SHARE,
    )
    seen = training.texts[rows[known]]
    drawn = Histories(
        episodes, unseen[rows].replaced(known, seen.consensus, seen.variance), training.values[rows], EPISODES
    )
    targets = drawn[is_target]
    # A rating that recurs in many episodes is no more evidence for that.
    repeats = len(targets.readers) / len(np.unique(rows[is_target]))
    evidence = Evidence.of(drawn[~is_target], effects.condition(drawn[~is_target]), scales)
    all_features = np.concatenate(
        [evidence.features(targets.readers[rows], targets.texts[rows]) for rows in evidence.pieces(targets.readers)],
        axis=1,
    )
    heads, masses = [], []
    for block, bins, column in zip(
        scales.axis.blocks, scales.bins, (targets.values * scales.deviations + scales.means).T, strict=True
    ):
        given = ~np.isnan(column)
        features, chosen = np.ascontiguousarray(all_features[:, given, block]), bins.index(column[given])
        # Without data, a rating leans towards the profile's mean: the first feature, and no other.
        prior = Head(np.eye(len(features))[0], np.log(bins.shares))
        heads.append(fit_head(features, chosen, prior, (HEAD_REGULARISATION * repeats, repeats)))
        masses.append(_calibrated_mass(bins, heads[-1](features[:, :3000]), bins.means[chosen[:3000]]))
    return tuple(heads), np.array(masses)


def _draw_episodes(readers: np.ndarray, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each episode is some of one reader's ratings: a few to predict, and a history of a random length."""
    shuffled = np.lexsort((random.random(len(readers)), readers))
    counts = np.bincount(readers)
    who = readers[random.integers(len(readers), size=EPISODES)]
    targets = np.clip(counts[who] // 3, 1, TARGETS_EACH)
    sizes = np.minimum(counts[who], targets + random.choice(EPISODE_LENGTHS, EPISODES))
    episodes = np.repeat(np.arange(EPISODES), sizes)
    places = np.arange(len(episodes)) - (np.cumsum(sizes) - sizes)[episodes]
    turned = (places + random.integers(counts[who])[episodes]) % counts[who][episodes]
    return episodes, shuffled[(np.cumsum(counts) - counts)[who][episodes] + turned], places < targets[episodes]


def _calibrated_mass(bins: Bins, probabilities: np.ndarray, ratings: np.ndarray) -> float:
    """Kept near 80%: where most ratings are 0, even [0, 0] covers more, and aiming lower would spoil the rest."""
    if not len(ratings):
        return COVERAGE
    low, high = bins.interval(probabilities, COVERAGE)
    covered = np.mean((low <= ratings) & (ratings <= high))
    return float(np.clip(2 * COVERAGE - covered, 0.74, 0.86))


def fit_reader_model(corpus: Corpus, spec: EncoderSpec, vectors: np.ndarray, seed: int = 0) -> ReaderModel:
    """On all the corpus's ratings. `vectors` are its texts, as `spec` encodes them."""
    ratings = corpus.ratings
    # Texts are numbered by their hashes: copies become one, and the stored consensus comes out ready to search.
    hashes, firsts, ids = np.unique(text_hashes(corpus.texts_in()), return_index=True, return_inverse=True)
    renumbered = replace(ratings, texts=ids[ratings.texts], text_count=len(hashes))
    fit = fit_population(renumbered, vectors[firsts], corpus.schema.dimensions, seed, spec)
    return ReaderModel(corpus.schema, spec, fit.population, hashes[fit.known >= 0])
