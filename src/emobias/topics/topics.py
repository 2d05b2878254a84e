"""A corpus's topics."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from emobias.core.errors import EmobiasError
from emobias.core.saved import Saved
from emobias.core.stored import Array
from emobias.encoders.spec import EncoderSpec
from emobias.inference.topic_rule import TopicRule

MIN_TOPICS = 3


def places_of(names: Sequence[str]) -> dict[str, int]:
    """By a topic's number, from 1, and by its name, which wins."""
    return {str(place + 1): place for place in range(len(names))} | {name: place for place, name in enumerate(names)}


@dataclass(frozen=True, eq=False, repr=False)
class Topics(Saved):
    of_text: Array
    """The stored topic of each text of the corpus, or OUTLIER."""
    by_rule: Array
    """What the rule makes of the same texts, out of fold."""
    rule: TopicRule | None = None
    words: tuple[tuple[str, ...], ...] = ()
    stability: float | None = None
    """The adjusted Rand index against other seeds, on texts that both put in a topic."""
    persistence: tuple[float, ...] = ()
    """For each topic, its overlap (Jaccard) with the nearest topic under other seeds."""
    note: str | None = None
    """Why there are too few topics to audit, if so."""
    next_by_rule: Array | None = None
    """The rule's second choice for each text."""
    nearest: Array | None = None
    """`of_text`, with each outlier in the topic that it is nearest to. None for the user's own topics."""
    draws: Array | None = None
    """Draws × texts: other ways to cut the same texts into topics, for the audit to average over."""
    typical: tuple[tuple[str, ...], ...] = ()
    """For each topic, the texts that are nearest to its centre."""

    @property
    def names(self) -> tuple[str, ...]:
        return self.rule.names if self.rule else ()

    @property
    def encoder(self) -> EncoderSpec | None:
        return self.rule.encoder if self.rule else None

    def __repr__(self) -> str:
        return f"<{len(self.names)} topics: {'; '.join(self.names) or self.note}>"

    def renamed(self, names: Mapping[str, str]) -> "Topics":
        """`names` is keyed by a topic's number, from 1, or by its present name."""
        known = places_of(self.names)
        if unknown := [key for key in names if key not in known]:
            raise EmobiasError(
                f"topic_names renames '{unknown[0]}', which isn't there. The topics are numbered 1 to "
                f"{len(self.names)}: {'; '.join(self.names)}."
            )
        new = {known[key]: name for key, name in names.items()}
        renamed = tuple(new.get(index, name) for index, name in enumerate(self.names))
        if len(set(renamed)) < len(renamed):
            raise EmobiasError("Two topics would have the same name. Give each its own.")
        return replace(self, rule=replace(self.rule, names=renamed)) if self.rule else self
