"""The profile model at the paper's size, with random vectors as wide as the default encoder's."""

import numpy as np

from benchmarks.common import write_table
from benchmarks.designs import design_study, inputs_of
from benchmarks.speed.grid import paper_size
from benchmarks.speed.measuring import PAGE, call, cost, empty, timed
from benchmarks.speed.serving import medians_ms
from emobias.corpus.source import Source
from emobias.files.read import read_source
from emobias.readers.profile.evaluation import Evaluation, FittedFold


def run():
    paper_size().write_parquet(file := empty("profile") / "ratings.parquet")
    done = call(fit_and_update, str(file))
    rows = [
        ["fitting one fold of 374,000 ratings × 10 dimensions", cost(done)],
        ["a profile from 20 ratings, and a forecast from it", f"{done.update:.1f} ms"],
    ]
    write_table(PAGE, "profile", ["work", "cost"], rows)


def fit_and_update(file):
    design = design_study(corpus := read_source(Source(file=file))[0])
    vectors = np.random.default_rng(0).standard_normal((7004, 1584), np.float32)
    task = Evaluation.of(inputs_of(design, vectors, texts=corpus.texts_in()), design.folds_of(0)[0])
    with timed() as clock:
        fit = FittedFold(task).fit
    population, reader = fit.population, np.zeros(20, dtype=int)
    texts = population.describe(task.features[np.arange(21)], fit.known[:21])

    def update(_):
        return population.forecast(
            population.histories(reader, texts[:20], design.ratings.values[:20], 1), reader[:1], texts[20:]
        )

    return clock | {"update": medians_ms([update], range(200))[0]}
