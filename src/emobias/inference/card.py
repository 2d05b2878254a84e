"""What a model says about itself."""

from dataclasses import dataclass
from typing import Any

from emobias.core.estimates import Estimate
from emobias.core.validation import Validation
from emobias.corpus.tables import Origin

CAUTION = (
    "A prediction is a guess about a kind of reader or text, and says nothing sure about what a person feels. "
    "Don't use it to judge or target individuals. It holds only for texts and readers like those it was trained on."
)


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

    def markdown(self) -> str:
        data = (
            f"Trained on {self.texts:,} texts of "
            f"{'the simulated corpus ' if self.origin.simulated else ''}`{self.corpus}`."
        )
        lines = [
            " ".join(filter(None, [data, self.origin.citation and f"{self.origin.citation}.", self.origin.terms])),
            "",
        ]
        for name, one in self.validation.items():
            said = one.shortfall or (
                f"validation {one.measure} {one.score:.1f}, where {one.baseline} has {one.baseline_score:.1f}: a lead "
                f"of {one.lead}."
            )
            lines.append(f"- {_code(name)}: {said}")
        for layer, verdict in self.results.get("verdict", {}).items():
            if verdict["biased"] is None:
                said = f"no verdict on topics. {verdict['reason']}"
            else:
                cost = Estimate(verdict["value"], verdict["low"], verdict["high"])
                said = f"without mitigation, a new topic itself costs {cost} points of F1."
            lines.append(f"- {_code(layer)}: {said} This model is `{verdict['mitigation']}`.")
        return "\n".join([*lines, "", CAUTION, ""])


def _code(name: str) -> str:
    return f"`{name.replace('`', chr(39))}`"
