"""What a model says about itself."""

from dataclasses import dataclass
from typing import Any

from emobias.core.estimates import Validation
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
        lines = [" ".join(filter(None, [data, self.origin.citation, self.origin.terms])), ""]
        for name, one in self.validation.items():
            lines.append(
                f"- {_code(name)}: validation {one.measure} {one.score:.1f}, where {one.baseline} has "
                f"{one.baseline_score:.1f}."
            )
        for layer, verdict in self.results.get("verdict", {}).items():
            gap = f"{verdict['value']:.1f} points of F1 [{verdict['low']:.1f}, {verdict['high']:.1f}]"
            lines.append(
                f"- {_code(layer)}: a new topic costs {gap} without mitigation. This model is "
                f"`{verdict['mitigation']}`."
            )
        return "\n".join([*lines, "", CAUTION, ""])


def _code(name: str) -> str:
    return f"`{name.replace('`', chr(39))}`"
