"""What a mitigation can change: the texts, the loss, the weights or the decision. As it is, it changes none."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from emobias.inference.decision import Decision
from emobias.topics.labelled import Labelled


@dataclass(frozen=True)
class Mitigation:
    name: str = "baseline"
    strength: float = 0.0
    does: ClassVar[str] = ""
    """For the report, after its name."""
    retrains: ClassVar[bool] = True
    """False where only the decision changes, so that the baseline's training serves."""

    def removed_words(self, topic_words: Sequence[Sequence[str]]) -> tuple[str, ...]:
        return ()

    @property
    def reversal(self) -> float | None:
        """λ of a reversed topic loss."""
        return None

    def weights(self, train: Labelled) -> np.ndarray | None:
        return None

    def corrected(self, decision: Decision, train: Labelled) -> Decision:
        return decision


BASELINE = Mitigation()
