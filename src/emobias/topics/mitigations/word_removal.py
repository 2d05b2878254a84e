"""Word removal (section 3.2 of the paper). Its strength is the number of words from each topic."""

from collections.abc import Sequence

from emobias.topics.mitigation import Mitigation


class WordRemoval(Mitigation):
    does = "hides each topic's top words"

    def removed_words(self, topic_words: Sequence[Sequence[str]]) -> tuple[str, ...]:
        return tuple(sorted({word for topic in topic_words for word in topic[: int(self.strength)]}))
