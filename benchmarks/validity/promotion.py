"""How often a model of pure noise would be promoted. The texts are real, and the answers are simulated."""

import numpy as np

from benchmarks.common import corpus, write_table
from benchmarks.designs import inputs_of
from benchmarks.validity.coverage import as_ratings
from emobias.core.grouping import first_of_identical
from emobias.core.parallel import map_in_process, map_on_cores
from emobias.corpus.columns import Columns
from emobias.corpus.schema import Dimension, Layer
from emobias.encoders.defaults import sentence_spec
from emobias.encoders.encoder import CachedEncoder
from emobias.inference.topic_rule import OUTLIER
from emobias.readers.design import Design
from emobias.readers.models import average, profile
from emobias.readers.splits import SHARES, Split
from emobias.readers.summary import validate
from emobias.topics.classifiers.probe import Probe
from emobias.topics.fitting import fit_layer
from emobias.topics.labelled import PARTS, Labelled
from emobias.topics.topics import Topics

SIZES, TRIALS, READERS = (10, 40, 150), 40, 12


def noise_of_ratings(texts, encoder, seed):
    random = np.random.default_rng(seed)
    ratings = as_ratings(random.integers(5, size=(READERS, len(texts), 1)).astype(float))
    bounds = np.round(np.cumsum(SHARES) * len(texts))
    splits = [
        Split(np.searchsorted(bounds, random.permutation(len(texts)), "right"), random.permutation(READERS) % 3)
        for _ in range(3)
    ]
    columns, copies = Columns((Dimension(name="joy", low=0, high=4, step=1),)), first_of_identical(texts)
    design = Design(ratings, columns, seed, copies, False, splits, copies)
    inputs = inputs_of(design, encoder(sentence_spec("en"), texts), map_tasks=map_in_process, texts=texts)
    return validate(
        design, {"regression": average.predict(inputs)["regression"] | profile.predict(inputs)["regression"]}
    )


def noise_of_labels(texts, encoder, seed):
    random, places = np.random.default_rng(seed), np.arange(len(texts))
    targets, none = np.eye(3, dtype=bool)[random.permutation(places % 3)], np.full(len(texts), OUTLIER)
    layer = Layer(name="emotion", classes=("joy", "fear", "anger"))
    data = Labelled(layer, places, np.array(texts, dtype=object), targets, none, none, none, 0, places % PARTS, places)
    return fit_layer(data, Topics(none, none), Probe(sentence_spec("en"), encoder), seed=seed)[1]


def _trial(task):
    validated, texts, seed = task
    return validated(texts, CachedEncoder.on_disk(), seed).shortfall is None


def run():
    texts, rows = sorted(set(corpus("enisear").texts_in())), []
    for size in SIZES:
        samples = [np.random.default_rng(seed).choice(texts, size, replace=False).tolist() for seed in range(TRIALS)]
        promoted = (
            sum(map_on_cores(_trial, [(validated, one, seed) for seed, one in enumerate(samples)], f"{size} texts"))
            for validated in (noise_of_ratings, noise_of_labels)
        )
        rows.append([size, TRIALS, *map(int, promoted)])
    write_table("results.md", "promotion", ["texts", "corpora", "reader models promoted", "classifiers promoted"], rows)
