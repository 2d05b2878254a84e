"""What a model says about itself."""

from dataclasses import dataclass, field
from typing import Any

from emobias.core.estimates import Estimate, Unmeasured
from emobias.core.validation import Validation
from emobias.corpus.tables import Origin


@dataclass(frozen=True)
class Score:
    """On held-out data."""

    of: str
    """The model or a baseline, in words."""
    measure: str
    estimate: Estimate | Unmeasured


@dataclass(frozen=True)
class Card:
    corpus: str
    texts: int
    origin: Origin
    data_hash: str
    split: str
    validation: dict[str, Validation]
    """For the ratings, or for each layer."""
    results: dict[str, Any]
    """The corpus's readers.json or topics.json."""
    counts: dict[str, int] = field(default_factory=dict)
    scores: dict[str, tuple[Score, ...]] = field(default_factory=dict)
    """Under the keys of `validation`."""
