"""The text as one more reader: each text's consensus as a model that was trained on the other texts predicts it."""

from dataclasses import dataclass

import numpy as np

from emobias.corpus.tables import Corpus
from emobias.curation.choices import Choice
from emobias.curation.crossed import Crossed
from emobias.curation.outcomes import OutcomeModel
from emobias.files.limits import DIMENSIONS
from emobias.inference.profile.basis import TextFeatures
from emobias.text_model.basis import Encoded, fit_basis
from emobias.text_model.ridge import fit_ridge

MIN_TEXTS = 10


@dataclass(frozen=True)
class TextPrior:
    features: TextFeatures
    groups: np.ndarray
    """Copies and related texts share a number, and so a fold."""
    seed: int

    @classmethod
    def of(cls, corpus: Corpus, encoded: Encoded, seed: int) -> "TextPrior":
        different = np.flatnonzero(corpus.texts["text"].is_first_distinct())
        return cls(fit_basis(encoded, different, seed).features, corpus.related, seed)

    @staticmethod
    def why_none(choice: Choice, groups: np.ndarray) -> str | None:
        if len(np.unique(groups[choice.counts > 0])) < MIN_TEXTS:
            return f"A text model needs answers about {MIN_TEXTS} different texts."
        if choice.answers.values.shape[1] > DIMENSIONS:
            return f"A text model takes at most {DIMENSIONS} classes."
        return None

    def __call__(self, choice: Choice, alone: Crossed) -> np.ndarray | None:
        """Texts × columns. `alone` is the fit without a text model."""
        if self.why_none(choice, self.groups):
            return None
        read = np.flatnonzero(choice.counts)
        # A mean of few answers says less, but no mean is surer than the part of a text that its features miss.
        precision = 1 / (1 / alone.precision[read] + alone.text_variance / 2)
        mean = np.average(alone.means[read], axis=0, weights=precision)
        spread = np.sqrt(alone.text_variance + alone.noise)
        targets, random = (alone.means[read] - mean) / spread, np.random.default_rng(self.seed)
        weights = np.repeat(precision[:, None], len(mean), axis=1)
        own = self.features[read]
        predicted = fit_ridge(own.dense, own.ngrams, targets, weights, self.groups[read], random).out_of_fold
        prior = np.tile(mean, (len(choice.counts), 1))
        prior[read] += spread * predicted
        if choice.is_rating:
            return prior
        return np.exp(OutcomeModel(choice, prior[choice.answers.texts])(prior), dtype=float)
