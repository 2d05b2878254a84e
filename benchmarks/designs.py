"""A reader model's inputs from a design and any vectors, for benchmarks and tests that make their own."""

import numpy as np

from emobias.core.parallel import map_on_cores
from emobias.encoders.defaults import sentence_spec
from emobias.encoders.runtime import Runtime
from emobias.readers.design import Design
from emobias.readers.features import Features
from emobias.readers.inputs import Inputs
from emobias.readers.models import profile
from emobias.readers.peb import peb_by_fold
from emobias.readers.profile.evaluation import FORECAST
from emobias.readers.splits import split_corpus
from emobias.settings import StudySettings


def design_study(corpus, seed=0, folds=10, repeats=None):
    return Design.of(corpus, split_corpus(corpus, seed, folds, repeats), seed)


def inputs_of(design, vectors, demographics=None, map_tasks=map_on_cores, lengths=(1,), **recipe):
    demographics = np.empty((design.ratings.reader_count, 0)) if demographics is None else demographics
    features = Features(sentence_spec("en"), vectors, design.splits, design.seed, peb_by_fold(design), demographics)
    settings = StudySettings(readers={"history_lengths": lengths}, networks=recipe)
    return Inputs(design, features, settings, Runtime(map_small=map_tasks))


def profile_outputs(design, vectors, **options):
    """PROFILE's ratings and intervals, by name."""
    predictions = profile.predict(inputs_of(design, vectors, **options))
    return predictions["regression"] | predictions[FORECAST]
