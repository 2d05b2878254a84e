"""PROFILE's own text model with simpler accounts of the reader, which say where its gain comes from."""

from dataclasses import dataclass, replace

import numpy as np

from emobias.core.grouping import group_totals, ratio
from emobias.core.logit import Head, fit_head
from emobias.corpus.ratings import Ratings
from emobias.inference.profile.axis import Scales
from emobias.inference.profile.texts import Texts
from emobias.readers.design import Design
from emobias.readers.peb import past_statistics
from emobias.readers.profile.fitting import Fit
from emobias.readers.splits import Fold

CONSENSUS, CONSENSUS_PEB, CONSENSUS_OFFSET = "CONSENSUS", "CONSENSUS+PEB", "CONSENSUS+OFFSET"
# These regressions have few parameters, so a sample of this size settles them.
SAMPLE_ROWS = 30_000


@dataclass(frozen=True)
class _Rows:
    """Standardised answers, with what the baselines know of each."""

    answers: Ratings
    consensus: np.ndarray
    offset: np.ndarray
    peb: np.ndarray


def baselines(design: Design, fold: Fold, fit: Fit, texts: Texts) -> dict[str, np.ndarray]:
    """For the fold's held-out rows. `texts` is what the fitted model believes of every text."""
    scales, ratings, crossed = fit.population.scales, design.ratings, fit.consensus.crossed
    learned = np.flatnonzero(fold.learned)
    sample = np.sort(np.random.default_rng(design.seed).permutation(learned)[:SAMPLE_ROWS])
    statistics = past_statistics(ratings, fold)

    def deviations(rows: Ratings) -> tuple[np.ndarray, np.ndarray]:
        return scales.standardise(rows.values) - texts.consensus[rows.texts], statistics.z_scores(rows)

    past = ratings[fold.past]
    totals = [group_totals(past.readers, table, past.reader_count) for table in deviations(past)]

    def described(places: np.ndarray, consensus: np.ndarray) -> _Rows:
        rows, terms = ratings[places], []
        for (sums, counts), own, prior in zip(
            totals, deviations(rows), (crossed.noise / crossed.reader_variance, 0), strict=True
        ):
            # A past answer that is being learned from must not be part of its own history.
            counted = fold.past[places, None] & ~np.isnan(own)
            others = sums[rows.readers] - np.where(counted, own, 0), counts[rows.readers] - counted + prior
            terms.append(ratio(*others, empty=0))
        return _Rows(replace(rows, values=scales.standardise(rows.values)), consensus[rows.texts], *terms)

    training = described(sample, fit.consensus.unseen.consensus[design.originals])
    asked = described(np.flatnonzero(fold.held_out), texts.consensus)
    # A PEB hardly varies within a reader, so the ridge counts readers and not their answers.
    strength = max(1, training.peb.var() * len(sample) / len(np.unique(training.answers.readers))) if len(sample) else 1
    weights = _regression(_with_ones(training.peb), training.answers.values - training.consensus, strength)
    shifts = {
        CONSENSUS: [0 * side.consensus for side in (training, asked)],
        CONSENSUS_OFFSET: [side.offset for side in (training, asked)],
        CONSENSUS_PEB: [_with_ones(side.peb) @ weights for side in (training, asked)],
    }
    return {name: _as_answers(design, scales, training, asked, *own) for name, own in shifts.items()}


def _with_ones(features: np.ndarray) -> np.ndarray:
    return np.column_stack([np.ones(len(features)), features])


def _regression(features: np.ndarray, targets: np.ndarray, strength: float) -> np.ndarray:
    missing, gram = np.isnan(targets), features.T @ features + strength * np.eye(features.shape[1])
    pulls = np.where(missing, 0, targets).T @ features
    each = (
        np.linalg.solve(gram - features[rows].T @ features[rows], pull)
        for rows, pull in zip(missing.T, pulls, strict=True)
    )
    return np.column_stack(list(each))


def _as_answers(
    design: Design, scales: Scales, training: _Rows, asked: _Rows, learned_shift: np.ndarray, shift: np.ndarray
) -> np.ndarray:
    """A rating is the consensus plus the shift. A vote gets a logistic regression on the two, as is fair to it."""
    answers, axis = (
        np.clip(scales.restored(asked.consensus + shift), design.lows, design.lows + design.spans),
        scales.axis,
    )

    def features(side: _Rows, own: np.ndarray, outcomes: slice) -> np.ndarray:
        linear = (axis.points * one.take(axis.dimensions, 1) for one in (side.consensus, own))
        logs = (np.log(axis.odds(one)) for one in (side.consensus + own, side.consensus))
        return np.stack([one[:, outcomes] for one in (*logs, *linear)], dtype=np.float32)

    for columns, outcomes in filter(lambda own: scales.is_vote[own[0].start], scales.likelihoods):
        votes = scales.restored(training.answers.values)[:, columns].round()
        given, prior = ~np.isnan(votes[:, 0]), Head(np.eye(4)[0], np.log(axis.shares[outcomes]))
        chosen = votes[given].argmax(axis=1) if votes.shape[1] > 1 else votes[given, 0].astype(int)
        head = fit_head(features(training, learned_shift, outcomes)[:, given], chosen, prior, (10, 1))
        answers[:, columns] = head(features(asked, shift, outcomes))[:, -votes.shape[1] :]
    return answers
