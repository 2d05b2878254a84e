"""The fitted profile model, over arrays. Evaluation and serving both go through this."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from emobias.core.logit import Head, tilted
from emobias.core.stored import Array
from emobias.encoders.familiarity import Familiarity
from emobias.inference.profile.axis import Scales
from emobias.inference.profile.basis import TextFeatures
from emobias.inference.profile.bins import Bins
from emobias.inference.profile.effects import Histories, ReaderEffects
from emobias.inference.profile.evidence import Evidence
from emobias.inference.profile.texts import TextModel, Texts

AUDIENCE_ROWS = 200_000
# For an unfamiliar text. On dev texts of another corpus than the model's, less left some pairs far short of 80%.
MARGINAL_MASS = 0.9


@dataclass(frozen=True)
class Forecast:
    """For each column, a distribution over its bins for every row. The summaries are rows × columns."""

    probabilities: tuple[np.ndarray, ...]
    bins: tuple[Bins, ...]
    interval_mass: np.ndarray
    unfamiliar: np.ndarray
    marginals: tuple[np.ndarray, ...]
    """For the rows whose text is unfamiliar: the reader's distribution whatever the text."""

    def _each(self) -> Iterator[tuple[np.ndarray, Bins]]:
        return zip(self.probabilities, self.bins, strict=True)

    @property
    def expected(self) -> np.ndarray:
        return np.column_stack([p @ bins.means for p, bins in self._each()])

    @property
    def variance(self) -> np.ndarray:
        return np.column_stack([p @ bins.means**2 for p, bins in self._each()]) - self.expected**2

    @property
    def median(self) -> np.ndarray:
        return np.column_stack([bins.quantile(p, 0.5) for p, bins in self._each()])

    @property
    def likeliest(self) -> np.ndarray:
        """The index of the most probable bin."""
        return np.column_stack([p.argmax(axis=1) for p in self.probabilities])

    @property
    def interval(self) -> tuple[np.ndarray, np.ndarray]:
        ends = [bins.interval(p, mass) for (p, bins), mass in zip(self._each(), self.interval_mass, strict=True)]
        if (rows := self.unfamiliar).any():
            for (low, high), bins, marginal in zip(ends, self.bins, self.marginals, strict=True):
                lowest, highest = bins.interval(marginal, MARGINAL_MASS)
                low[rows], high[rows] = bins.widened(np.minimum(low[rows], lowest), np.maximum(high[rows], highest))
        return np.column_stack([low for low, _ in ends]), np.column_stack([high for _, high in ends])


@dataclass(frozen=True)
class Unfamiliar:
    """How to tell a text that the text model may not hold for, and what its interval must then allow for."""

    familiarity: Familiarity
    consensus: Array
    """Evenly spaced quantiles of the training texts' predicted consensus × dimensions."""


@dataclass(frozen=True)
class Population:
    scales: Scales
    text_model: TextModel
    known_consensus: Array
    """Of the training texts that enough readers rated, as is `known_variance`."""
    known_variance: Array
    effects: ReaderEffects
    heads: tuple[Head, ...]
    """One for each of `scales.likelihoods`."""
    interval_mass: Array
    """The probability to aim at, so that intervals of whole bins cover 80% out of fold."""
    unfamiliar: Unfamiliar | None = None
    """None in format 1."""
    loadings: Array | None = None
    """Of the same texts as `known_consensus`, if enough readers read the same texts to learn their tastes."""
    gaussian_weight: Array | None = None
    """For each column, how far a forecast's mean is moved to the Gaussian's. A head is fitted for the likelihood,
    which can worsen its mean. None before format 3."""

    def describe(self, features: TextFeatures, known: np.ndarray) -> Texts:
        """`known` is each text's row in the stored consensus, or -1."""
        rows = np.flatnonzero(known >= 0)
        stored = self.known_consensus[known[rows]], self.known_variance[known[rows]]
        texts = replace(self.text_model(features).replaced(rows, *stored), unfamiliar=features.unfamiliar & (known < 0))
        if self.loadings is not None:
            texts = replace(texts, loadings=self.loadings[known] * (known >= 0)[:, None, None])
        return texts

    def histories(self, readers: np.ndarray, texts: Texts, ratings: np.ndarray, count: int) -> Histories:
        return Histories(readers, texts, self.scales.standardise(ratings), count)

    def forecast(self, histories: Histories, readers: np.ndarray, texts: Texts) -> Forecast:
        evidence = Evidence.of(histories, self.effects, self.scales)
        probabilities, rows = self._probabilities(evidence, readers, texts), texts.unfamiliar
        marginals = tuple(table[:0] for table in probabilities)
        if self.unfamiliar is not None and rows.any():
            marginals = self._marginals(evidence, readers[rows], texts[rows], self.unfamiliar.consensus)
        return Forecast(probabilities, self.scales.bins, self.interval_mass, rows, marginals)

    def _marginals(
        self, evidence: Evidence, readers: np.ndarray, texts: Texts, quantiles: np.ndarray
    ) -> tuple[np.ndarray, ...]:
        """Each reader's forecast, averaged over the consensus that a training text has, for a text like no other."""
        present, places = np.unique(readers, return_inverse=True)
        blank = texts[np.zeros(len(present) * len(quantiles), dtype=int)]
        typical = replace(blank, consensus=np.tile(quantiles, (len(present), 1)), position=0 * blank.position)
        tables = self._probabilities(evidence, np.repeat(present, len(quantiles)), typical)
        return tuple(_means_of_runs(table, len(quantiles))[places] for table in tables)

    def _probabilities(self, evidence: Evidence, readers: np.ndarray, texts: Texts) -> tuple[np.ndarray, ...]:
        tables, axis = tuple(np.empty((len(readers), len(bins.means))) for bins in self.scales.bins), self.scales.axis
        weights = np.zeros(len(tables)) if self.gaussian_weight is None else self.gaussian_weight
        for rows in evidence.pieces(readers):
            features = evidence.features(readers[rows], texts[rows])
            means, taste = evidence.means(readers[rows], texts[rows])
            for head, (columns, outcomes) in zip(self.heads, self.scales.likelihoods, strict=True):
                said = head(features[: len(head.weights), :, outcomes])
                # A choice among several columns gives each its probability of 1.
                each = [np.column_stack([1 - one, one]) for one in said.T] if outcomes.step > 1 else [said]
                for place, column in enumerate(range(columns.start, columns.stop)):
                    if weights[column] or taste[:, column].any():
                        points = axis.points[axis.blocks[column]]
                        gap = means[:, column].clip(points[0], points[-1]) - each[place] @ points
                        each[place] = tilted(each[place], points, weights[column] * gap + taste[:, column])
                if outcomes.step > 1:
                    total = np.sum([own[:, 1] for own in each], axis=0)
                    each = [np.column_stack([1 - own[:, 1] / total, own[:, 1] / total]) for own in each]
                for table, own in zip(tables[columns], each, strict=True):
                    table[rows] = own
        return tables

    def audience(self, histories: Histories, texts: Texts) -> tuple[Forecast, np.ndarray]:
        """The mixture of all the readers' forecasts, and the standard deviation between readers that it implies."""
        count, pieces_of_texts = histories.count, []
        step = max(1, AUDIENCE_ROWS // count)
        for start in range(0, max(len(texts.consensus), 1), step):
            rows = np.arange(len(texts.consensus))[start : start + step]
            each = self.forecast(histories, np.tile(np.arange(count), len(rows)), texts[np.repeat(rows, count)])
            pieces_of_texts.append([_means_of_runs(table, count) for table in (*each.probabilities, *each.marginals)])
        tables, split = tuple(map(np.concatenate, zip(*pieces_of_texts, strict=True))), len(self.scales.bins)
        mixture = Forecast(tables[:split], self.scales.bins, self.interval_mass, texts.unfamiliar, tables[split:])
        # Part of a forecast's variance is the model's uncertainty about the text, which isn't disagreement.
        among_readers = 1 - texts.variance / (
            texts.variance + self.effects.noise + np.diag(self.effects.covariance)[:split]
        )
        return mixture, np.sqrt(np.maximum(mixture.variance, 0) * among_readers)


def _means_of_runs(table: np.ndarray, length: int) -> np.ndarray:
    return np.asarray(table.reshape(-1, length, table.shape[1]).mean(axis=1))
