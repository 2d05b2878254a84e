"""Keeping a user's name with its topic's texts, when a new seed, setting or file changes the topics."""

import hashlib
from collections.abc import Mapping

import numpy as np
import polars as pl

from emobias.core.errors import EmobiasError
from emobias.core.settings import Settings
from emobias.core.stored import FORMAT
from emobias.topics.topics import Topics, places_of

# Jaccard's index. Over a half, no two topics can both match; at two thirds, neither does half of one that was split.
SAME_TOPIC = 2 / 3
FEWEST_SHARED = 5


class NamedTopic(Settings):
    name: str
    topic: int
    texts: tuple[int, ...]
    """Hashes. A text keeps the side that it was on when the user gave the name, so that small changes can't add up."""


class Naming(Settings):
    """The topics as the user last saw them, and the topic behind each key of `topic_names`."""

    format: int = FORMAT
    names: tuple[str, ...]
    own: bool
    """The topics are a column of the user's file, so their names are their identity."""
    texts: tuple[int, ...]
    of_text: tuple[int, ...]
    named: dict[str, NamedTopic] = {}

    @classmethod
    def of(cls, texts: pl.DataFrame, topics: Topics) -> "Naming":
        hashes = (int.from_bytes(hashlib.sha256(text.encode()).digest()[:7]) for text in texts["text"])
        topic_of = dict(sorted(zip(hashes, topics.of_text.tolist(), strict=True)))
        own = any(texts["topic"])
        return cls(names=topics.names, own=own, texts=tuple(topic_of), of_text=tuple(topic_of.values()))

    def texts_of(self, topic: int) -> set[int]:
        return {text for text, own in zip(self.texts, self.of_text, strict=True) if own == topic}

    def topic_of(self, key: str) -> int | None:
        """The topic that a key was given for, or else the one with that number or name."""
        return self.named[key].topic if key in self.named else places_of(self.names).get(key)

    def keys_by_name(self, given: Mapping[str, str]) -> list[str]:
        """The keys, with a topic's name for each number, where that can mean nothing else."""
        keys: list[str] = []
        for key, name in given.items():
            is_number = key.isdecimal() and key not in self.names and not self.is_ambiguous(key, name)
            new = self.names[topic] if is_number and (topic := self.topic_of(key)) is not None else key
            keys.append(key if new in {*given, *self.named, *keys} else new)
        return keys

    def is_ambiguous(self, key: str, name: str) -> bool:
        """A new name under an old key, whose topic has since left that number or those words to another."""
        earlier = self.named.get(key)
        return bool(earlier and earlier.name != name and places_of(self.names).get(key, earlier.topic) != earlier.topic)

    @property
    def renames(self) -> dict[str, str]:
        """The user's name for each topic that has one, by its own."""
        return {self.names[one.topic]: one.name for one in self.named.values()}


def carry_names(before: Naming, now: Naming, given: Mapping[str, str]) -> Naming:
    """`now` with the names of `given`. A new key means a topic of `before`, which is what the user could see."""
    named: dict[str, NamedTopic] = {}
    for key, name in given.items():
        topic, earlier = before.topic_of(key), before.named.get(key)
        if earlier and before.is_ambiguous(key, name):
            raise EmobiasError(
                f"topic_names: '{key}' is another topic now than the one named '{earlier.name}', so '{name}' could "
                "mean either. Use the topic's present number or top words in a new entry, and remove this one."
            )
        if topic is not None:
            texts = set(earlier.texts) if earlier else before.texts_of(topic)
            named[key] = _follow(before, now, key, NamedTopic(name=name, topic=topic, texts=tuple(texts)))
        elif (topic := now.topic_of(key)) is not None:
            named[key] = NamedTopic(name=name, topic=topic, texts=tuple(sorted(now.texts_of(topic))))
        else:
            raise EmobiasError(
                f"topic_names renames '{key}', which isn't there. The topics are numbered 1 to {len(before.names)}: "
                f"{'; '.join(before.names)}."
            )
    if len({one.topic for one in named.values()}) < len(named):
        raise EmobiasError("topic_names gives one topic two names. Remove one.")
    return now.model_copy(update={"named": named})


def _follow(before: Naming, now: Naming, key: str, named: NamedTopic) -> NamedTopic:
    if before.own and now.own and before.names[named.topic] in now.names:
        topic = now.names.index(before.names[named.topic])
        return NamedTopic(name=named.name, topic=topic, texts=tuple(sorted(now.texts_of(topic))))
    texts, of_text = np.array(now.texts), np.array(now.of_text)
    old, was_named = np.isin(texts, before.texts), np.isin(texts, named.texts)
    members = of_text == np.arange(len(now.names))[:, None]
    shared = (members & was_named).sum(axis=1)
    # New texts count against a topic only where it gained more of them than the corpus as a whole.
    sizes = np.maximum((members & old).sum(axis=1), members.sum(axis=1) * old.mean())
    overlaps = shared / np.maximum(sizes + was_named.sum() - shared, 1)
    if overlaps.max(initial=0) >= SAME_TOPIC:
        topic = int(overlaps.argmax())
        if shared[topic] >= min(FEWEST_SHARED, len(named.texts)):
            kept = texts[np.where(old, was_named, members[topic])]
            return NamedTopic(name=named.name, topic=topic, texts=tuple(kept.tolist()))
    raise EmobiasError(
        f"The topics have changed, and the one that you named '{named.name}' is no longer among them: "
        f"{was_named.sum()} of its {len(named.texts)} texts are still in the corpus, and the nearest topic overlaps "
        f"them by {overlaps.max(initial=0):.0%}. Undo the change; or remove '{key}' from topic_names, run again, and "
        "name a topic of the new report."
    )
