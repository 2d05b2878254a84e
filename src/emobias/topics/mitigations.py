"""The ways to lean less on the topic. Each changes one thing: the texts, the loss, the weights or the decision."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from emobias.topics.association import clear_ties, log_lift
from emobias.topics.decision import Decision
from emobias.topics.labelled import Labelled
from emobias.topics.settings import AuditSettings
from emobias.topics.words import leading_words

NAMES = ("word_removal", "gradient_reversal", "reweighting", "prior_correction")
MAX_WEIGHT = 10


@dataclass(frozen=True)
class Mitigation:
    name: str = "baseline"
    strength: float = 0.0

    def removed_words(self, topic_words: Sequence[Sequence[str]]) -> tuple[str, ...]:
        return leading_words(topic_words, int(self.strength)) if self.name == "word_removal" else ()

    @property
    def reversal(self) -> float | None:
        return self.strength if self.name == "gradient_reversal" else None

    def weights(self, train: Labelled) -> np.ndarray | None:
        """At strength 1, topic and label are independent among the weighted texts."""
        if self.name != "reweighting":
            return None
        lifts = log_lift(train)[train.topics]
        own = (lifts * train.targets).sum(axis=1) / np.maximum(train.targets.sum(axis=1), 1)
        weights = np.minimum(np.exp(-self.strength * own), MAX_WEIGHT)
        return weights / weights.mean()

    def corrected(self, decision: Decision, train: Labelled) -> Decision:
        """`decision` is the baseline's, so that the correction is all that differs from it."""
        if self.name != "prior_correction":
            return decision
        # Every label that a topic makes rarer gets the same help. In proportion to the lift, the rarest would
        # take most of it, and cost far more right answers than they win.
        return decision.lowered(self.strength * (clear_ties(train) < 0))

    @property
    def trained_as(self) -> "Mitigation":
        """Prior correction reuses the baseline's training."""
        return BASELINE if self.name == "prior_correction" else self


BASELINE = Mitigation()


def mitigations_in(settings: AuditSettings) -> list[Mitigation]:
    return [Mitigation(name, strength) for name in NAMES for strength in dict.fromkeys(getattr(settings, name))]
