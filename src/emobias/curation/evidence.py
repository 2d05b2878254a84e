"""How likely each reader's answers are if they read the text, and if they didn't.

Two things are kept apart: how often a reader gives each answer, and which texts get which. Only the second is compared
with the other readers, so that a strict, lenient or extreme reader is no worse for it (Fleisig et al. 2025).
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import gammaln, logsumexp

from emobias.core.grouping import group_sums, ratio
from emobias.curation.choices import Choice
from emobias.curation.outcomes import OutcomeModel

# How steeply the answers of someone who reads follow the others' consensus, and how common each slope is.
SLOPES, SLOPE_SHARES = np.array([0.33, 0.6, 1.0, 1.7]), np.array([0.02, 0.18, 0.55, 0.25])
REVERSED_SLOPE = -0.9
SCALING_STEPS = 3
# How alike readers' uses of the scale are. The usual value decides where readers are few.
CONCENTRATIONS, USUAL_CONCENTRATION = 2.0 ** np.arange(1, 8), 16
# The share of readers who may use the scale in any way at all.
UNUSUAL_SHARE = 0.1
# The share of random readers who spread their answers evenly. The rest spread them as others do.
EVENLY = 0.6
# Dirichlet parameters: of each outcome in random answers, and of the one answer and of all slips from it together.
RANDOM, SAME, SLIPS = 20.0, 40.0, 0.3


@dataclass(frozen=True)
class Evidence:
    """Log likelihoods of one choice's answers, by reader."""

    read: np.ndarray
    """Slopes × readers."""
    random: np.ndarray
    same: np.ndarray
    reversed: np.ndarray | None
    """None where the outcomes have no order."""
    information: np.ndarray
    """What the reader's texts could show of whether they were read: the expected log Bayes factor, in nats."""
    following: np.ndarray
    """The log Bayes factor of which texts got which answers, for a reader of any slope."""


def weigh(choice: Choice, by_others: np.ndarray) -> Evidence:
    readers, reader_count, outcomes = choice.answers.readers, choice.answers.reader_count, choice.outcomes
    model, width = OutcomeModel(choice, by_others), choice.outcome_count
    logs = model(by_others).astype(np.float32, order="C")
    counts = np.bincount(readers * width + outcomes, minlength=reader_count * width).reshape(-1, width)
    expected = group_sums(readers, probabilities := np.exp(logs), reader_count) + 0.01 * model.shares
    expected /= expected.sum(axis=1, keepdims=True)
    information = np.bincount(readers, (probabilities * (logs - np.log(expected)[readers])).sum(axis=1), reader_count)

    # Among few readers, each one's own answers are a large part of what the model expects of them.
    expected *= (counts.sum(axis=0) - counts + model.shares) / model.shares
    expected /= expected.sum(axis=1, keepdims=True)
    fits = [_dirichlet_multinomial(counts, one * expected).sum() for one in CONCENTRATIONS]
    concentration = CONCENTRATIONS[np.argmax(fits - 2 * np.log(CONCENTRATIONS / USUAL_CONCENTRATION) ** 2)]

    def usual(counts: np.ndarray) -> np.ndarray:
        like_others, anyhow = (
            _dirichlet_multinomial(counts, one) for one in (concentration * expected, np.ones(width))
        )
        return np.logaddexp(np.log1p(-UNUSUAL_SHARE) + like_others, np.log(UNUSUAL_SHARE) + anyhow)

    tilts, is_ordered = logs - np.log(model.shares, dtype=np.float32), choice.is_rating or width == 2
    flat, *sloped = (
        _profile_likelihood(slope * tilts, readers, outcomes, counts, model.shares)
        for slope in np.array([0, *SLOPES, *[REVERSED_SLOPE] * is_ordered], np.float32)
    )
    gains, as_usual = np.array(sloped) - flat, usual(counts)
    commonest = np.where(np.arange(width) == counts.argmax(axis=1)[:, None], SAME, SLIPS / width)
    return Evidence(
        read=as_usual + gains[: len(SLOPES)],
        random=np.logaddexp(
            np.log(EVENLY) + _dirichlet_multinomial(counts, np.full(width, RANDOM)), np.log1p(-EVENLY) + as_usual
        ),
        same=_dirichlet_multinomial(counts, commonest)
        + counts.any(axis=1) * np.log((model.shares + 1 / width) / 2)[counts.argmax(axis=1)],
        reversed=usual(counts[:, ::-1]) + gains[-1] if is_ordered else None,
        information=information,
        following=logsumexp(gains[: len(SLOPES)], axis=0, b=SLOPE_SHARES[:, None]),
    )


def _dirichlet_multinomial(counts: np.ndarray, parameters: np.ndarray) -> np.ndarray:
    """The log probability of a sequence with these counts."""
    total = parameters.sum(axis=-1)
    each = (gammaln(counts + parameters) - gammaln(parameters)).sum(axis=1)
    return np.asarray(each + gammaln(total) - gammaln(total + counts.sum(axis=1)))


def _profile_likelihood(
    tilts: np.ndarray, readers: np.ndarray, outcomes: np.ndarray, counts: np.ndarray, shares: np.ndarray
) -> np.ndarray:
    """Of P(outcome) ∝ the reader's own rate × exp(tilt), at the best rates, which iterative scaling finds.

    One answer's worth of the corpus's `shares` keeps the rates above 0.
    """
    odds = np.exp(tilts)
    odds /= (odds @ shares.astype(np.float32))[:, None]
    rates = (counts + shares) / (counts.sum(axis=1, keepdims=True) + 1)
    for step in range(SCALING_STEPS + 1):
        totals = np.einsum("ro,ro->r", odds, rates.astype(np.float32)[readers])
        if step < SCALING_STEPS:
            rates = ratio(counts + shares, group_sums(readers, odds / totals[:, None], len(counts)) + 1)
    chosen = np.log(np.maximum(odds[np.arange(len(odds)), outcomes] / totals, 1e-30))
    return np.bincount(readers, chosen, len(counts)) + ((counts + shares) * np.log(rates) - rates).sum(axis=1)
