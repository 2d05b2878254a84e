"""Which readers' answers ignore the text, and how much each reader's answers should count."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import logsumexp, softmax

from emobias.core.grouping import ratio
from emobias.curation.choices import Choice
from emobias.curation.crossed import Crossed
from emobias.curation.evidence import SLOPE_SHARES, SLOPES, Evidence, weigh

REASONS = "random answers", "one answer throughout", "a reversed scale"
TOO_FAST = "too fast"
FLAGGED_FROM = 0.9
MIN_ANSWERS, MIN_INFORMATION = 10, 0.5
# The shares of readers who read and of each reason, before the corpus is seen, and how many readers that is worth.
USUAL_SHARES, PRIOR_READERS = np.array([0.95, 0.025, 0.02, 0.005]), 40
# From this share on, readers who answer the other way round are taken to mean it.
OPPOSITE_CAMP = 0.1
# The log Bayes factor from which a suspect counts as following the other suspects.
FOLLOWS_A_CAMP = 4.0
FAST = 1 / 3
Fitting = Callable[[Choice], Crossed]


@dataclass(frozen=True)
class Screening:
    """By reader."""

    careless: np.ndarray
    """The probability that their answers ignore the text. NaN if they are too few to tell."""
    reasons: np.ndarray
    """Empty unless the reader is flagged."""
    care: np.ndarray
    """The weight of their answers: 0 if those ignore the text, and near 1 if they follow it as others' do."""

    @property
    def flagged(self) -> np.ndarray:
        return np.flatnonzero(self.reasons != "")


def screen_readers(
    fitted: Iterable[tuple[Choice, Crossed]], fit: Fitting, reader_count: int, pace: np.ndarray
) -> Screening:
    """`fit` fits a choice as those in `fitted` were. `pace` is each reader's time over the typical one, or NaN."""
    weighed = [(choice, weigh(choice, one.by_others)) for choice, one in fitted]
    choices, evidence = [choice for choice, _ in weighed], [one for _, one in weighed]
    answers, texts = answers_and_texts(choices, reader_count)
    # Answers about one text are far from independent, so n of them count as √n.
    worth = np.sqrt(ratio(texts, answers, empty=1))

    def total(each: Iterable[np.ndarray]) -> np.ndarray:
        return np.asarray(worth * sum((one[..., :reader_count] for one in each), np.zeros(reader_count)))

    by_slope = total(one.read for one in evidence) + np.log(SLOPE_SHARES)[:, None]
    read = logsumexp(by_slope, axis=0)
    others = [total(one.random for one in evidence), total(one.same for one in evidence), _reversed(evidence, total)]
    judged = worth * answers >= MIN_ANSWERS
    likelihoods = np.vstack([read, np.array(others) + _log_odds_of_pace(pace) * np.array([[1], [1], [0]])])
    # Where the others show nothing of the texts, only one answer throughout can give a reader away.
    informed = total(one.information for one in evidence) >= MIN_INFORMATION
    likelihoods[1::2] = np.where(informed, likelihoods[1::2], np.minimum(likelihoods[1::2], read))
    kinds = _posterior(likelihoods, judged)
    care = kinds[0] * (np.minimum(SLOPES, 1) @ softmax(by_slope, axis=0))

    in_a_camp = _follow_each_other(choices, judged & (care < 0.5) & (kinds[2:].sum(axis=0) < 0.5), fit, total)
    if (judged & (kinds[3] > 0.5)).sum() >= max(2, OPPOSITE_CAMP * judged.sum()):
        in_a_camp |= judged & (kinds[3] > kinds[1:3].sum(axis=0))
    if in_a_camp.any():
        likelihoods[0, in_a_camp] = (likelihoods.max(axis=0) + FOLLOWS_A_CAMP)[in_a_camp]
        kinds, care[in_a_camp] = _posterior(likelihoods, judged), 1

    careless = kinds[1:].sum(axis=0)
    flagged = judged & (careless >= FLAGGED_FROM)
    reasons = np.array(REASONS, object)[kinds[1:].argmax(axis=0)] + np.where(pace < FAST, f"; {TOO_FAST}", "").astype(
        object
    )
    judged &= flagged | informed
    return Screening(np.where(judged, careless, np.nan), np.where(flagged, reasons, ""), care / _typical(care, answers))


def _typical(care: np.ndarray, answers: np.ndarray) -> float:
    return float(np.quantile(care[answers > 0], 0.75)) + 1e-9 if answers.any() else 1


def answers_and_texts(choices: Sequence[Choice], reader_count: int) -> tuple[np.ndarray, np.ndarray]:
    """How many choices each reader made, and about how many texts, on the question where those are most."""
    each = [np.bincount(one.answers.readers, minlength=reader_count)[:reader_count] for one in choices]
    counts = np.array([np.zeros(reader_count, int), *each])
    return counts.sum(axis=0), counts.max(axis=0)


def _reversed(evidence: Sequence[Evidence], total: Callable[[Iterable[np.ndarray]], np.ndarray]) -> np.ndarray:
    """All the scales, or just one."""
    read = [logsumexp(one.read, axis=0, b=SLOPE_SHARES[:, None]) for one in evidence]
    changes = [total([one.reversed - own]) for one, own in zip(evidence, read, strict=True) if one.reversed is not None]
    if not changes:
        return total(read) - np.inf
    # A scale that the reader didn't use can't be the one.
    one_of_them = logsumexp(np.where(np.array(changes) == 0, -np.inf, changes), axis=0) - np.log(len(changes))
    return np.asarray(total(read) + np.logaddexp(sum(changes), one_of_them) - np.log(2))


def _log_odds_of_pace(pace: np.ndarray) -> np.ndarray:
    """Half of careless readers take their time, and half about a quarter of it. Others' log times have heavy tails."""
    logs = np.minimum(np.log(pace), 0)
    careful = (1 + (logs / 0.4) ** 2 / 6) ** -3.5 * 0.383 / 0.4
    hurried = np.exp(-(((np.maximum(logs, np.log(0.25)) - np.log(0.25)) / 0.7) ** 2) / 2) * 0.399 / 0.7
    return np.nan_to_num(np.log((1 + hurried / careful) / 2))


def _posterior(likelihoods: np.ndarray, judged: np.ndarray) -> np.ndarray:
    """Kinds × readers, with the kinds' shares learned by EM."""
    shares = USUAL_SHARES
    for _ in range(5):
        kinds = softmax(likelihoods + np.log(shares)[:, None], axis=0)
        shares = (kinds[:, judged].sum(axis=1) + PRIOR_READERS * USUAL_SHARES) / (judged.sum() + PRIOR_READERS)
    return np.asarray(kinds)


def _follow_each_other(
    choices: Sequence[Choice], suspects: np.ndarray, fit: Fitting, total: Callable[[Iterable[np.ndarray]], np.ndarray]
) -> np.ndarray:
    """A minority that attends to something else in the texts agrees with itself, which careless readers don't."""
    among = (choice.only(np.isin(choice.answers.readers, np.flatnonzero(suspects))) for choice in choices)
    return total(weigh(one, fit(one).by_others).following for one in among if one.varies) > FOLLOWS_A_CAMP
