"""What every model of the reader study starts from: the texts' vectors, the splits, PEB and demographics."""

from dataclasses import dataclass

from emobias.core.errors import EmobiasError
from emobias.core.saved import Saved
from emobias.core.stored import Array
from emobias.corpus.tables import Corpus
from emobias.curation.demographics import one_hot_demographics
from emobias.encoders.runtime import Runtime
from emobias.encoders.spec import EncoderSpec
from emobias.readers.design import Design
from emobias.readers.peb import peb_by_fold
from emobias.readers.splits import OwnSplit, Split, split_corpus
from emobias.readers.studied import why_no_study
from emobias.settings import StudySettings
from emobias.text_model.vectors import main_vectors


@dataclass(frozen=True, eq=False, repr=False)
class Features(Saved):
    spec: EncoderSpec
    vectors: Array
    splits: list[Split | OwnSplit]
    seed: int
    peb: Array
    """The folds of all repeats × `peb_rows` × columns."""
    demographics: Array

    def design(self, corpus: Corpus) -> Design:
        return Design.of(corpus, self.splits, self.seed)


def reader_features(corpus: Corpus, settings: StudySettings, runtime: Runtime) -> Features:
    if reason := why_no_study(corpus):
        raise EmobiasError(reason)
    seed = settings.seed
    splits = split_corpus(corpus, seed, settings.readers.folds, settings.readers.repeats)
    spec, vectors = main_vectors(corpus, settings.readers, runtime.encoder)
    peb = peb_by_fold(Design.of(corpus, splits, seed))
    return Features(spec, vectors, splits, seed, peb, one_hot_demographics(corpus))
