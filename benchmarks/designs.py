"""A reader model's inputs from a design and any vectors, for benchmarks and tests that make their own."""

import numpy as np

from emobias.core.parallel import map_on_cores
from emobias.encoders.defaults import sentence_spec
from emobias.encoders.runtime import Runtime
from emobias.encoders.spec import View
from emobias.readers.design import Design
from emobias.readers.features import Features
from emobias.readers.inputs import Inputs
from emobias.readers.measures import MEASURES
from emobias.readers.models import profile
from emobias.readers.peb import peb_by_fold
from emobias.readers.profile.bases import fit_bases
from emobias.readers.profile.evaluation import FORECAST
from emobias.readers.profile.final import fit_reader_model
from emobias.readers.splits import split_corpus
from emobias.settings import StudySettings
from emobias.text_model.basis import Encoded


def design_study(corpus, seed=0, folds=10, repeats=None):
    return Design.of(corpus, split_corpus(corpus, seed, folds, repeats), seed)


def inputs_of(design, vectors, demographics=None, map_tasks=map_on_cores, lengths=(1,), texts=None, **recipe):
    """Without `texts`, PROFILE has no n-grams."""
    demographics = np.empty((design.ratings.reader_count, 0)) if demographics is None else demographics
    features = Features(sentence_spec("en"), vectors, design.splits, design.seed, peb_by_fold(design), demographics)
    settings = StudySettings(readers={"history_lengths": lengths}, networks=recipe)
    encoded = Encoded((texts or [""] * len(vectors),), [(View(features.spec), vectors)])
    return Inputs(design, features, settings, Runtime(map_small=map_tasks), fit_bases(encoded, design))


def profile_outputs(design, vectors, **options):
    """PROFILE's ratings and intervals, by name."""
    predictions = profile.predict(inputs_of(design, vectors, **options))
    return predictions["regression"] | predictions[FORECAST]


def model_of(corpus, vectors):
    """From the English sentence encoder's vectors."""
    return fit_reader_model(corpus, Encoded.of(corpus, sentence_spec("en"), vectors))


def measured_on(columns, task, truth, predicted):
    """R² or F1 of some rows, averaged over the questions."""
    totals = np.asarray(MEASURES[task].terms(columns, truth, predicted, None).sum(axis=0))
    return float(np.nanmean(MEASURES[task].from_totals(columns, totals[None])))
