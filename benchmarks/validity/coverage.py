"""How often the reader study's 95% intervals hold the truth, on small samples from a known population."""

import numpy as np

from benchmarks.common import corpus, write_table
from benchmarks.designs import measured_on
from emobias.core.estimates import Estimate
from emobias.core.grouping import mean_of_given, ratio
from emobias.core.parallel import map_on_cores
from emobias.corpus.columns import Columns
from emobias.corpus.ratings import Ratings
from emobias.corpus.schema import Dimension
from emobias.curation.agreement import agreement, alpha
from emobias.readers.design import Design
from emobias.readers.measures import F1, R2
from emobias.readers.scores import estimate_of, score
from emobias.readers.splits import PAST, PRESENT, SHARES, Split

SIZES = ((20, 30), (44, 60), (44, 6), (150, 30), (700, 30), (700, 120))
FIGURES = ("R², text", "R², text + reader", "gain of the reader", "lead over the average", "alpha", "macro-F1")
STUDIES = 200


def simulated(reader_effect, seed=0):
    """Readers × texts × one dimension, on a five-point scale where most ratings are low."""
    random = np.random.default_rng(seed)
    text, (offset, slope) = 0.9 * random.normal(size=(400, 1)), reader_effect * random.normal(size=(2, 300, 1, 1))
    return np.clip(np.round(0.3 + text + offset + 0.3 * slope * text + 0.7 * random.normal(size=(300, 400, 1))), 0, 4)


def real(name):
    ratings = corpus(name).ratings
    table = np.full((ratings.reader_count, ratings.text_count, ratings.values.shape[1]), np.nan)
    table[ratings.readers, ratings.texts] = ratings.values
    return table


def as_ratings(table):
    readers, texts = np.nonzero(~np.isnan(table).all(axis=2))
    return Ratings(readers, texts, table[readers, texts], *table.shape[:2])


def study(population, text_count, reader_count, seed):
    """Each of FIGURES on one sample, with its true value: what the same predictors score on the whole population."""
    random = np.random.default_rng(seed)
    readers, texts = (
        random.integers(size, size=count)
        for size, count in zip(population.shape, (reader_count, text_count), strict=False)
    )
    sample, bounds = population[np.ix_(readers, texts)], np.round(np.cumsum(SHARES) * text_count)
    splits = [
        Split(np.searchsorted(bounds, random.permutation(text_count), "right"), random.permutation(reader_count) % 10)
        for _ in range(3)
    ]
    dimensions = tuple(
        Dimension(name=str(place), low=0, high=np.nanmax(population), step=1) for place in range(sample.shape[2])
    )
    design = Design(
        as_ratings(sample), Columns(dimensions), seed, np.arange(text_count), False, splits, np.arange(text_count)
    )
    predictions, truths = {}, {}
    for repeat, split in enumerate(splits):
        asked = design.ratings[design.held_out.filter(repeat=repeat)["row"].to_numpy()]
        for name, said in _predictors(
            population, sample[:, split.text_parts == PRESENT], texts[split.text_parts == PAST]
        ).items():
            predictions.setdefault(name, []).append(said[readers[asked.readers], texts[asked.texts]])
            error = np.nanmean((population - said) ** 2, axis=(0, 1)) / np.nanvar(population, axis=(0, 1))
            truths[name] = truths.get(name, 0) + 100 * (1 - error.mean()) / len(splits)
    scores = score(design, R2, {R2: {name: np.concatenate(pieces) for name, pieces in predictions.items()}})
    average, text, both = (scores[name].overall for name in truths)
    found = [figure.estimate() for figure in (text, both, both - text, text - average)]
    average, text, both = truths.values()
    # Alpha speaks of the study's own readers.
    true = text, both, both - text, text - average, alpha(as_ratings(population[readers]), design.columns).mean()
    return [
        *zip([*found, agreement(design.ratings, design.columns, seed)[0]], true, strict=True),
        _f1(population, design, texts),
    ]


def _f1(population, design, texts):
    """Of the simulated text model's rounded ratings."""
    said = np.clip(np.round(_predictors(population, population, [])["text"][0]), 0, np.nanmax(population))
    asked = design.ratings.texts[design.held_out["row"].to_numpy()]
    found = score(design, F1, {R2: {"": said[texts[asked]]}})[""].overall
    everyone = as_ratings(population)
    return estimate_of(F1, found), measured_on(design.columns, F1, everyone.values, said[everyone.texts])


def _predictors(population, training, past):
    """The training mean; a simulated text model that knows half of a consensus; and that plus a shrunk offset."""
    consensus = mean_of_given(population)
    noise = consensus.std(axis=0) * np.random.default_rng(0).normal(size=consensus.shape)
    text = (consensus.mean(axis=0) + consensus + noise) / 2
    residuals = population[:, past] - consensus[past]
    offsets = ratio(np.nansum(residuals, axis=1), (~np.isnan(residuals)).sum(axis=1) + 2)
    said = {"average": np.nanmean(training, axis=(0, 1)), "text": text, "both": text + offsets[:, None]}
    return {name: np.broadcast_to(values, population.shape) for name, values in said.items()}


def coverage(population, texts, readers, studies):
    """For each of FIGURES, the percentage of its intervals that hold the truth."""
    held = [
        [
            one.low <= true <= one.high if isinstance(one, Estimate) else np.nan
            for one, true in study(population, texts, readers, seed)
        ]
        for seed in range(studies)
    ]
    return 100 * mean_of_given(np.array(held, dtype=float))


def _trial(task):
    return coverage(*task, STUDIES)


def run():
    populations = [simulated(0.5), simulated(0), real("climate-brain"), real("emobank-pilot")]
    rows = []
    for texts, readers in SIZES:
        found = np.array(map_on_cores(_trial, [(one, texts, readers) for one in populations], f"{texts} texts"))
        cells = (None if np.isnan(one).any() else f"{one.mean():.0f} ({one.min():.0f})" for one in found.T)
        rows.append([f"{texts} ({round(SHARES[-1] * texts)})", readers, *cells])
    write_table("results.md", "coverage", ["texts (tested)", "readers", *FIGURES], rows)
