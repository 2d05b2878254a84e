"""Fitting the profile model."""

from dataclasses import dataclass, replace

import numpy as np

from emobias.core.grouping import mean_of_given, rank_within
from emobias.corpus.columns import Columns
from emobias.corpus.ratings import Ratings
from emobias.encoders.familiarity import Familiarity
from emobias.inference.profile.axis import Scales
from emobias.inference.profile.basis import TextFeatures
from emobias.inference.profile.effects import Histories, ReaderEffects
from emobias.inference.profile.population import Population, Unfamiliar
from emobias.readers.profile.bins import fit_bins
from emobias.readers.profile.consensus import Consensus, fit_consensus
from emobias.readers.profile.effects import fit_effects
from emobias.readers.profile.heads import fit_heads
from emobias.readers.profile.taste import MIN_READERS, fit_loadings

# With fewer, a stored consensus would give away what one reader said.
MIN_READERS_TO_STORE = 3
# Covariances have few parameters, so samples of this size settle them on a corpus of any size.
EFFECT_CELLS, EFFECT_RATINGS_EACH, EFFECT_READERS = 8_000_000, 60, 300
# Standardised by its own deviation, one vote for a rare class would outweigh all else that a reader said.
RARE_DEVIATION = 0.2
TASTE_CELLS = 2_000_000
CONSENSUS_LEVELS = (np.arange(4) + 0.5) / 4


@dataclass(frozen=True)
class Fit:
    population: Population
    known: np.ndarray
    """Each text's row in the stored consensus, or -1."""
    consensus: Consensus


def fit_population(
    ratings: Ratings,
    columns: Columns,
    features: TextFeatures,
    familiarity: Familiarity | None,
    groups: np.ndarray,
    seed: int,
    taste: bool = True,
) -> Fit:
    """Identical texts must share one id. `taste` changes only what is predicted for the training texts."""
    random, scales = np.random.default_rng(seed), _fit_scales(ratings, columns)
    training = replace(ratings, values=scales.standardise(ratings.values))
    consensus = fit_consensus(training, features, groups, random)
    sample = _histories(training[_sample_for_effects(training, random)], consensus)
    effects = fit_effects(sample, scales.axis.variances[scales.axis.bounds[:-1]])
    heads, masses, gaussian_weight = fit_heads(scales, effects, training, consensus, random)

    pairs = np.unique(ratings.texts * ratings.reader_count + ratings.readers)
    readers_of_text = np.bincount(pairs // ratings.reader_count, minlength=ratings.text_count)
    storable = np.minimum(consensus.counts, readers_of_text[:, None]) >= MIN_READERS_TO_STORE
    stored = np.flatnonzero(storable.any(axis=1))
    seen, predicted = consensus.seen()[stored], consensus.model(features)[stored]
    quantiles = np.quantile(consensus.unseen.consensus[readers_of_text > 0], CONSENSUS_LEVELS, axis=0)
    shared = readers_of_text >= MIN_READERS
    population = Population(
        scales=scales,
        text_model=consensus.model,
        known_consensus=np.where(storable[stored], seen.consensus, predicted.consensus),
        known_variance=np.where(storable[stored], seen.variance, predicted.variance),
        effects=effects,
        heads=heads,
        interval_mass=masses,
        gaussian_weight=gaussian_weight,
        unfamiliar=Unfamiliar(familiarity, quantiles) if familiarity else None,
        loadings=_loadings(training, shared, consensus, effects, random)[stored] if taste and shared.any() else None,
    )
    known = np.full(ratings.text_count, -1)
    known[stored] = np.arange(len(stored))
    return Fit(population, known, consensus)


def _fit_scales(ratings: Ratings, columns: Columns) -> Scales:
    means = np.array([mean_of_given(column, empty=0) for column in ratings.values.T])
    variances = [mean_of_given((one - mean) ** 2, empty=0) for one, mean in zip(ratings.values.T, means, strict=True)]
    bins = tuple(fit_bins(scale, column) for scale, column in zip(columns.scales, ratings.values.T, strict=True))
    deviations = np.maximum(np.sqrt(variances), RARE_DEVIATION * columns.is_vote)
    return Scales(means, np.where(deviations > 1e-9, deviations, 1), bins, columns.choices)


def _histories(sample: Ratings, consensus: Consensus) -> Histories:
    present, readers = np.unique(sample.readers, return_inverse=True)
    return Histories(readers, consensus.seen_by_others(sample), sample.values, len(present))


def _sample_for_effects(training: Ratings, random: np.random.Generator) -> np.ndarray:
    limit = int(np.clip(EFFECT_CELLS // (2 * training.values.shape[1]) ** 2, 2_000, 40_000))
    each = min(EFFECT_RATINGS_EACH, limit // min(EFFECT_READERS, len(np.unique(training.readers))))
    rows = np.flatnonzero(rank_within(training.readers, random.random(len(training))) < each)
    return _of_some_readers(training, rows, limit, random)


def _of_some_readers(training: Ratings, rows: np.ndarray, limit: int, random: np.random.Generator) -> np.ndarray:
    turns = random.permutation(training.reader_count)[training.readers[rows]]
    return rows[np.argsort(turns, kind="stable")[:limit]]


def _loadings(
    training: Ratings, shared: np.ndarray, consensus: Consensus, effects: ReaderEffects, random: np.random.Generator
) -> np.ndarray:
    """Of what the consensus, the offsets and the slopes leave. `shared` marks the texts that enough readers read."""
    limit = TASTE_CELLS // training.values.shape[1]
    sample = training[_of_some_readers(training, np.flatnonzero(shared[training.texts]), limit, random)]
    told = _histories(sample, consensus)
    left = told.values - told.texts.consensus - effects.condition(told).shift(told.readers, told.texts)
    return fit_loadings(told.readers, sample.texts, left / np.sqrt(effects.noise), training.text_count, random)
