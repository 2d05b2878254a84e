"""A model's score on validation data, which decides whether it is promoted."""

from dataclasses import dataclass

import numpy as np

from emobias.core.estimates import Estimate, Resampled, Unmeasured


@dataclass(frozen=True)
class Validation:
    measure: str
    baseline: str
    score: float
    baseline_score: float
    draws: tuple[float, ...]
    """With the same data and seed, two versions share their draws, so that they can be compared pair by pair."""
    sample: int = 0
    lead: Estimate | Unmeasured = Unmeasured("An earlier release validated it, without an interval.")  # noqa: RUF009
    """Over the baseline."""

    @classmethod
    def of(cls, measure: str, score: Resampled, baseline: str, trivial: Resampled) -> "Validation":
        draws = tuple(score.draws[1:].tolist())
        return cls(measure, baseline, score.value, trivial.value, draws, score.sample, (score - trivial).estimate())

    def less(self, other: "Validation") -> Estimate | Unmeasured:
        """`other` was validated on the same rows."""
        ours, theirs = (Resampled(np.array([one.score, *one.draws]), self.sample) for one in (self, other))
        return (ours - theirs).estimate()

    @property
    def shortfall(self) -> str | None:
        """Why it can't be said to beat the baseline, if so."""
        if isinstance(self.lead, Unmeasured):
            return f"its lead over {self.baseline} can't be measured on validation data. {self.lead.reason}"
        if self.lead.low > 0:
            return None
        return (
            f"it doesn't clearly beat {self.baseline}. On validation data, its {self.measure} differs from that by "
            f"{self.lead} points."
        )
