"""Which texts a reader should rate next."""

from dataclasses import replace

import numpy as np

from emobias.core.grouping import rank_within
from emobias.inference.profile.effects import Histories, along_consensus
from emobias.inference.profile.population import Population
from emobias.inference.profile.texts import Texts

# A slope matters less than an offset: it moves a prediction by the consensus, whose square is about this.
SLOPE_WEIGHT = 0.25


def rank_questions(
    population: Population, histories: Histories, readers: np.ndarray, texts: Texts, count: int
) -> np.ndarray:
    """For each pair of a reader and a candidate text, its turn from 0, or `count` if it isn't among the first.

    Each turn takes the text that most reduces the variance of the reader's future predictions. That doesn't depend on
    the answers, so later turns can allow for the earlier ones before they are given.
    """
    effects, scales = population.effects, population.scales
    # A vote that nearly everybody would cast says little about a reader, however far the text is from the average.
    shares, dimensions = scales.restored(texts.consensus).clip(0.01, 0.99), len(effects.noise)
    telling = np.where(scales.is_vote, (4 * shares * (1 - shares)) ** 2, 1)
    weights, turns = np.repeat([1, SLOPE_WEIGHT], dimensions), np.full(len(readers), count)
    for turn in range(count):
        waiting = np.flatnonzero(turns == count)
        if not len(waiting):
            break
        profiles, who, what = effects.condition(histories), readers[waiting], texts[waiting]
        learned = along_consensus((profiles.covariance * weights) @ profiles.covariance, who, what)
        gain = (telling[waiting] * learned / (profiles.shift_variance(who, what) + effects.noise + what.variance)).sum(
            axis=1
        )
        asked = waiting[rank_within(who, -gain) == 0]
        turns[asked] = turn
        histories = replace(
            histories,
            readers=np.concatenate([histories.readers, readers[asked]]),
            texts=Texts.joined([histories.texts, texts[asked]]),
            values=np.vstack([histories.values, np.zeros((len(asked), dimensions))]),
        )
    return turns
