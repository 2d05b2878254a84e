"""Taste: readers who liked the same texts go on to like the same texts, whatever the texts' vectors show.

A known text has loadings on a few factors, and a history says where its reader stands on them (probabilistic PCA).
"""

from dataclasses import dataclass, replace

import numpy as np

from emobias.core.grouping import group_sums
from emobias.inference.profile.effects import Histories, Profiles, ReaderEffects
from emobias.inference.profile.texts import Texts

ROUNDS = 3


@dataclass(frozen=True)
class Tastes:
    factors: np.ndarray
    """Readers × factors."""
    profiles: Profiles
    """What is left for the offsets and slopes to explain."""
    noise: np.ndarray

    @classmethod
    def of(cls, histories: Histories, effects: ReaderEffects, profiles: Profiles) -> "Tastes":
        """The factors and the profile explain the same answers, so each is fitted in turn on what the other leaves."""
        readers, texts, noise = histories.readers, histories.texts, np.sqrt(effects.noise)
        # A text's loadings are in units of the noise, part of which they explain.
        loadings, given = texts.loadings, ~np.isnan(histories.values)
        weighted = loadings * (given / np.maximum(1 - (loadings**2).sum(axis=2), 1 / 2))[..., None]
        precision = group_sums(readers, np.einsum("rcf,rcg->rfg", weighted, loadings), histories.count)
        covariance = np.linalg.inv(precision + np.eye(loadings.shape[2]))
        for _ in range(ROUNDS):
            left = np.nan_to_num(histories.values - texts.consensus - profiles.shift(readers, texts)) / noise
            information = group_sums(readers, np.einsum("rcf,rc->rf", weighted, left), histories.count)
            factors = np.einsum("rfg,rg->rf", covariance, information)
            liking = np.einsum("rcf,rf->rc", loadings, factors[readers]) * noise
            profiles = effects.condition(replace(histories, values=histories.values - liking))
        return cls(factors, profiles, noise)

    def shift(self, readers: np.ndarray, texts: Texts) -> np.ndarray:
        """How far each reader is expected to lie from each text's consensus."""
        liking = np.einsum("rcf,rf->rc", texts.loadings, self.factors[readers]) * self.noise
        return np.asarray(liking + self.profiles.shift(readers, texts))
