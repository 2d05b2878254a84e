"""Vectors, folds and features for the reader study, and their gate."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from itertools import chain

from emobias.core.stored import Array, restore, store
from emobias.corpus.gates.rules import finite_rules
from emobias.encoders.spec import EncoderSpec
from emobias.pipeline.job import Job, write_json
from emobias.readers.demographics import one_hot_demographics
from emobias.readers.folds import Design, Split, split_corpus, why_no_study
from emobias.readers.peb import peb_by_fold
from emobias.readers.vectors import reader_spec


@dataclass(frozen=True)
class Embedded:
    spec: EncoderSpec
    vectors: Array


@dataclass(frozen=True)
class Features:
    peb: Array
    demographics: Array


def with_ratings(stage: Callable[[Job], None]) -> Callable[[Job], None]:
    @wraps(stage)
    def run(job: Job) -> None:
        if why_no_study(job.corpus) is None:
            stage(job)

    return run


@with_ratings
def embed(job: Job) -> None:
    spec, texts = reader_spec(job.corpus.schema, job.params.readers), job.corpus.texts_in()
    store(Embedded(spec, job.encoder(spec, texts)), Embedded, job.work("embed") / "vectors")
    job.record_encoder("embed", spec, job.params.readers.encoder)


@with_ratings
def folds(job: Job) -> None:
    splits = split_corpus(job.corpus, job.params.seed, job.params.readers.folds, job.params.readers.repeats)
    store(splits, list[Split], job.work("folds") / "splits")


@with_ratings
def features(job: Job) -> None:
    store(
        Features(peb_by_fold(design_of(job)), one_hot_demographics(job.corpus)),
        Features,
        job.work("features") / "features",
    )


@with_ratings
def check_features(job: Job) -> None:
    from emobias.corpus.gates.suites import run_gate
    from emobias.readers.gates import fold_rules

    found = features_of(job)
    arrays = {
        "text vectors": embedded(job).vectors,
        "PEB": found.peb.swapaxes(0, 1),
        "demographics": found.demographics,
    }
    passed = run_gate(chain(fold_rules(job.corpus, design_of(job)), finite_rules(arrays)))
    write_json(passed, job.work("check_features") / "gate.json")


def design_of(job: Job) -> Design:
    splits = restore(list[Split], job.work("folds") / "splits")
    return Design.of(job.corpus, splits, job.params.seed)


def embedded(job: Job) -> Embedded:
    return restore(Embedded, job.work("embed") / "vectors")


def features_of(job: Job) -> Features:
    return restore(Features, job.work("features") / "features")
