"""One layer's labelled texts with their topics, and the five parts that every topic is split into."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from emobias.core.grouping import rank_within
from emobias.corpus.schema import Layer
from emobias.corpus.tables import Corpus
from emobias.curation.labels import gold_labels, label_matrix
from emobias.topics.topics import Topics

PARTS = 5


@dataclass(frozen=True)
class Labelled:
    layer: Layer
    text_ids: np.ndarray
    texts: np.ndarray
    targets: np.ndarray
    """Texts × classes, true or false."""
    topics: np.ndarray
    topics_by_rule: np.ndarray
    next_by_rule: np.ndarray
    topic_count: int
    parts: np.ndarray
    copies: np.ndarray
    """One number for all the copies of a text, and the texts of its group."""

    def __len__(self) -> int:
        return len(self.texts)

    def __getitem__(self, rows: np.ndarray) -> "Labelled":
        per_text = {name: value[rows] for name, value in vars(self).items() if isinstance(value, np.ndarray)}
        return Labelled(layer=self.layer, topic_count=self.topic_count, **per_text)

    def with_classes(self, names: Sequence[str]) -> "Labelled":
        """Where a text has one label, the texts of the other classes go too."""
        targets = self.targets[:, [self.layer.classes.index(name) for name in names]]
        narrowed = replace(self, layer=self.layer.model_copy(update={"classes": tuple(names)}), targets=targets)
        return narrowed if self.layer.multi_label else narrowed[targets.sum(axis=1) > 0]

    @property
    def membership(self) -> np.ndarray:
        """Texts × topics; an outlier's row is empty."""
        return (self.topics[:, None] == np.arange(self.topic_count)).astype(np.float32)


def labelled_texts(corpus: Corpus, layer: Layer, topics: Topics, seed: int) -> Labelled:
    ids, targets = label_matrix(gold_labels(corpus, layer.name), layer)
    texts, copies = np.array(corpus.texts_in(), dtype=object), corpus.related
    parts = split_parts(topics.of_text, copies, seed)
    return Labelled(
        layer,
        ids,
        texts[ids],
        targets,
        topics.of_text[ids],
        topics.by_rule[ids],
        (topics.by_rule if topics.next_by_rule is None else topics.next_by_rule)[ids],
        len(topics.names),
        parts[ids],
        copies[ids],
    )


def split_parts(topics: np.ndarray, copies: np.ndarray, seed: int) -> np.ndarray:
    """Labels play no part, or a held-out topic's labels would reach its model through the split."""
    firsts, places = np.unique(copies, return_inverse=True)
    return (rank_within(topics[firsts], np.random.default_rng(seed).random(len(firsts))) % PARTS)[places]
