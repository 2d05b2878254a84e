"""How many readers a text needs.

Reliability is the share of the variance of the texts' true consensus that an estimate of it explains.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from emobias.core.estimates import Estimate, Unmeasured
from emobias.curation.weighing import Fitted

LEVELS = (0.7, 0.8, 0.9)
READERS = np.arange(1, 201)
NO_AGREEMENT = "Readers agree no more than chance allows."


def of_the_plain_mean(alpha: float) -> np.ndarray:
    """For each of READERS, by the Spearman–Brown formula."""
    return np.asarray(READERS * alpha / (1 + (READERS - 1) * alpha))


def of_gold(fitted: Sequence[Fitted]) -> np.ndarray:
    """For each of READERS. The text model is taken to stay as good as it is now."""
    unexplained, whole = np.zeros(len(READERS)), 1e-12
    for one in fitted:
        if fit := one.fit:
            read = one.choice.counts > 0
            whole += fit.consensus[read].var(axis=0).mean() + fit.variance[read].mean()
            unexplained += 1 / (1 / fit.text_variance + READERS / fit.noise)
    return 1 - unexplained / whole


def readers_needed(alpha: Estimate | Unmeasured, fitted: Sequence[Fitted]) -> Iterator[dict[str, Any]]:
    """A row for each level. A number is null where it is above the last of READERS."""
    if isinstance(alpha, Unmeasured) or alpha.low <= 0:
        yield {"reason": alpha.reason if isinstance(alpha, Unmeasured) else NO_AGREEMENT}
        return
    ends = {"plain": alpha.value, "plain_low": alpha.high, "plain_high": alpha.low}
    curves = {name: of_the_plain_mean(value) for name, value in ends.items()} | {"gold": of_gold(fitted)}
    for level in LEVELS:
        needed = {name: next(iter(READERS[curve >= level].tolist()), None) for name, curve in curves.items()}
        yield {"reliability": level, **needed, "reason": None}
