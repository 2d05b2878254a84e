"""Which of a corpus's questions the reader study takes, and their answers as numbers."""

from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from weakref import WeakKeyDictionary

import numpy as np

from emobias.core.estimates import MIN_SAMPLE
from emobias.corpus.columns import Columns, indicators
from emobias.corpus.ratings import Ratings
from emobias.corpus.scales import has_classes
from emobias.corpus.schema import Layer, Schema
from emobias.corpus.tables import Corpus
from emobias.curation.choices import is_the_texts_own
from emobias.files.limits import DIMENSIONS

MIN_TEXTS, MIN_READERS = 10, 3


@dataclass(frozen=True)
class Studied:
    schema: Schema
    """The corpus's, with the layers that take part marked as voted."""
    answers: Ratings
    passed_over: dict[str, str]
    """The layers that have readers and take no part, and why."""

    @cached_property
    def columns(self) -> Columns:
        return Columns.of(self.schema)

    @cached_property
    def varying(self) -> np.ndarray:
        """For each question, whether enough texts have an answer other than the usual one."""
        enough = []
        for column in self.answers.values.T:
            given = ~np.isnan(column)
            unusual = given & (column != np.median(column[given])) if given.any() else given
            enough.append(np.count_nonzero(np.bincount(self.answers.texts[unusual])))
        return np.asarray(self.columns.summed(np.array(enough)) >= MIN_SAMPLE)


_studied: "WeakKeyDictionary[Corpus, Studied]" = WeakKeyDictionary()


def studied(corpus: Corpus) -> Studied:
    if corpus not in _studied:
        layers, passed_over, room = [], {}, DIMENSIONS - len(corpus.schema.dimensions)
        for layer in corpus.schema.layers:
            if len(corpus.readers) and corpus.answers.filter(question=layer.name)["reader_id"].count():
                if reason := _why_not_voted(corpus, layer, room):
                    passed_over[layer.name] = reason
                else:
                    layer, room = layer.model_copy(update={"voted": True}), room - len(indicators(layer))
            layers.append(layer)
        schema = corpus.schema.model_copy(update={"layers": tuple(layers)})
        _studied[corpus] = Studied(schema, corpus.numbers(Columns.of(schema)), passed_over)
    return _studied[corpus]


def _why_not_voted(corpus: Corpus, layer: Layer, room: int) -> str | None:
    if len(layer.classes) == 1 and not layer.multi_label:
        return f"Every vote is for the one class, '{layer.classes[0]}'."
    if is_the_texts_own(corpus, layer):
        return "Every reader of a text has the same label for it, so that is taken as the text's own label."
    if len(indicators(layer)) > room:
        return (
            f"It has {len(layer.classes)} classes, and the reader study takes at most {DIMENSIONS} dimensions and "
            "classes together. Merge rare classes."
        )
    return None


def why_no_study(corpus: Corpus) -> str | None:
    own = studied(corpus)
    if not len(own.answers):
        reasons = (f"On {name}: {reason}" for name, reason in own.passed_over.items())
        return " ".join(["The corpus has no ratings, and no votes that tell its readers apart.", *reasons])
    texts = corpus.texts["text"].gather(np.unique(own.answers.texts)).n_unique()
    readers, groups = len(np.unique(own.answers.readers)), len(np.unique(corpus.related[own.answers.texts]))
    if texts < MIN_TEXTS or readers < MIN_READERS:
        return (
            f"The reader study needs at least {MIN_TEXTS} texts with answers and {MIN_READERS} readers, "
            f"and the corpus has {texts} and {readers}."
        )
    if groups < MIN_TEXTS:
        return f"The reader study needs at least {MIN_TEXTS} groups of related texts, and --group makes {groups}."
    if not own.varying.any():
        return "All the texts, or all but one or two, got the same answer from everybody."
    return None


def why_skipped(corpus: Corpus) -> dict[str, str]:
    """The scenarios, tasks and layers that a corpus has no data for."""
    own = studied(corpus)
    skipped = (
        dict.fromkeys(("TXT+DEM", "ALL"), "The corpus has no demographics.") if corpus.demographics.is_empty() else {}
    )
    if continuous := [one.name for one in compress(corpus.schema.dimensions, own.varying) if not has_classes(one)]:
        skipped["classification"] = f"A continuous scale has no classes: {', '.join(continuous)}."
    return skipped | {f"the layer {name}": reason for name, reason in own.passed_over.items()}
