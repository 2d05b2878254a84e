"""Fitting each question's likelihood on simulated requests, where neither consensus nor history holds the answer."""

import numpy as np

from emobias.core.logit import Head, fit_head
from emobias.corpus.ratings import Ratings
from emobias.inference.profile.axis import Scales
from emobias.inference.profile.bins import Bins
from emobias.inference.profile.effects import Histories, ReaderEffects
from emobias.inference.profile.evidence import FEATURES, Evidence
from emobias.readers.profile.consensus import Consensus
from emobias.text_model.basis import detail_for

COVERAGE = 0.8
REGULARISATION = 10.0
# One reader's many answers say little about other readers. With this many readers, the regularisation is doubled.
FEW_READERS = 100
# What a head is pulled towards: about the weights that studies with enough readers arrive at.
USUAL_FOR_RATINGS = {
    **{"mean": 1.1, "consensus": 0.2, "level": -0.25, "habit nearby": 0.4, "habit on the scale": 0.25},
    **{"habit at this consensus": 0.1, "habit on similar texts": 0.1},
}
USUAL_FOR_VOTES = {"log-odds": 1.0}
# A head has few parameters, so a sample within these bounds settles them on a corpus of any size.
EPISODES, TARGETS_EACH = (2500, 8000), 4
EPISODE_LENGTHS = (0, 1, 2, 3, 5, 8, 12, 20, 35, 60)
KNOWN_HISTORY_SHARE = 0.75
# From few texts to many. With few known targets, a head would learn the luck of a few dozen texts' predictions.
KNOWN_TARGET_SHARES = 0.6, 0.1
USUAL_GAUSSIAN_WEIGHT = 0.15
ROWS_FOR_COVERAGE = 3000


def fit_heads(
    scales: Scales, effects: ReaderEffects, training: Ratings, consensus: Consensus, random: np.random.Generator
) -> tuple[tuple[Head, ...], np.ndarray, np.ndarray]:
    """With the `interval_mass` and `gaussian_weight` of a `Population`. `training` is standardised."""
    count = int(np.clip(len(training) // TARGETS_EACH // len(scales.likelihoods), *EPISODES))
    episodes, rows, is_target = _draw_episodes(training.readers, count, random)
    known_share = np.interp(detail_for(int(consensus.counts.any(axis=1).sum())), (0, 1), KNOWN_TARGET_SHARES)
    known = np.where(
        is_target,
        random.random(len(rows)) < known_share,
        random.random(count)[episodes] < KNOWN_HISTORY_SHARE,
    )
    seen = consensus.seen_by_others(training[rows[known]])
    texts = consensus.unseen[training.texts[rows]].replaced(known, seen.consensus, seen.variance)
    drawn = Histories(episodes, texts, training.values[rows], count)
    told, targets = drawn[~is_target], drawn[is_target]
    # An answer that recurs in many episodes is no more evidence for that.
    repeats = len(targets.readers) / len(np.unique(rows[is_target]))
    strength = REGULARISATION * (1 + FEW_READERS / len(np.unique(training.readers[rows])))
    evidence = Evidence.of(told, effects, scales)
    features = np.concatenate(
        [evidence.features(targets.readers[rows], targets.texts[rows]) for rows in evidence.pieces(targets.readers)],
        axis=1,
    )
    heads, masses, answers = [], np.full(len(scales.bins), COVERAGE), scales.restored(targets.values)
    means, weights = evidence.means(targets.readers, targets.texts)[0], np.zeros(len(scales.bins))
    for columns, outcomes in scales.likelihoods:
        given, bins = ~np.isnan(answers[:, columns.start]), scales.bins[columns.start]
        own, said = np.ascontiguousarray(features[:, given, outcomes]), answers[given, columns]
        chosen, is_vote = (
            said.argmax(axis=1) if said.shape[1] > 1 else bins.index(said[:, 0]),
            scales.is_vote[columns.start],
        )
        usual = USUAL_FOR_VOTES if is_vote else USUAL_FOR_RATINGS
        prior = Head(np.array([usual.get(name, 0) for name in FEATURES]), np.log(scales.axis.shares[outcomes]))
        heads.append(fit_head(own, chosen, prior, (strength * repeats, repeats)))
        if len(chosen) and not is_vote:
            probabilities, points = heads[-1](own), scales.axis.points[outcomes]
            gap = means[given, columns.start].clip(points[0], points[-1]) - probabilities @ points
            left = targets.values[given, columns.start] - probabilities @ points
            prior_rows = strength * repeats / 4
            weights[columns] = np.clip(
                (gap @ left + prior_rows * USUAL_GAUSSIAN_WEIGHT) / (gap @ gap + prior_rows), 0, 1
            )
            masses[columns] = _calibrated_mass(
                bins, probabilities[:ROWS_FOR_COVERAGE], bins.means[chosen[:ROWS_FOR_COVERAGE]]
            )
    return tuple(heads), masses, weights


def _draw_episodes(
    readers: np.ndarray, count: int, random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each episode is some of one reader's answers: a few to predict, and a history of a random length."""
    shuffled = np.lexsort((random.random(len(readers)), readers))
    counts = np.bincount(readers)
    who = readers[random.integers(len(readers), size=count)]
    targets = np.clip(counts[who] // 3, 1, TARGETS_EACH)
    sizes = np.minimum(counts[who], targets + random.choice(EPISODE_LENGTHS, count))
    episodes = np.repeat(np.arange(count), sizes)
    places = np.arange(len(episodes)) - (np.cumsum(sizes) - sizes)[episodes]
    turned = (places + random.integers(counts[who])[episodes]) % counts[who][episodes]
    return episodes, shuffled[(np.cumsum(counts) - counts)[who][episodes] + turned], places < targets[episodes]


def _calibrated_mass(bins: Bins, probabilities: np.ndarray, ratings: np.ndarray) -> float:
    """Kept near 80%: where most ratings are 0, even [0, 0] covers more, and aiming lower would spoil the rest."""
    low, high = bins.interval(probabilities, COVERAGE)
    covered = np.mean((low <= ratings) & (ratings <= high))
    return float(np.clip(2 * COVERAGE - covered, 0.74, 0.86))
