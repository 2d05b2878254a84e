"""The paper's protocol (its section 3.1): a model for each held-out topic and rotation, scored on every topic."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from emobias.core.estimates import LEVEL, MIN_SAMPLE, Resampled, Unmeasured
from emobias.core.frames import from_rows
from emobias.core.grouping import mean_of_given, ratio
from emobias.topics.association import against_topic
from emobias.topics.classifier import Classifier
from emobias.topics.classifiers.datasets import Partition
from emobias.topics.controls import LABEL_CONTROL, SIZE_CONTROL, Control, controls
from emobias.topics.evaluated import Evaluated, listed
from emobias.topics.labelled import PARTS, Labelled
from emobias.topics.mitigation import BASELINE, Mitigation
from emobias.topics.scores import Measures, TextBootstrap, f1_terms
from emobias.topics.selection import by_name
from emobias.topics.training import MAJORITY, Method, Said, train_methods
from emobias.topics.verdict import FEWER_TEXTS, LABEL_MIX, TOPIC_ITSELF, never_leaves

# Two like texts of a topic are each missed when the other is tested, which doubles the baseline's share of the
# variance. Beside the mean of two controls, the standard error grows by the root of (2 + 1/2) / (1 + 1/2).
ROTATIONS_OVERLAP = 1.29
SOME_HELD_OUT = "Only some topics were held out, so this can't be told from how hard those are."


def evaluate_as_the_paper(
    data: Labelled,
    classifier: Classifier,
    mitigations: Sequence[Mitigation],
    topic_words: Sequence[Sequence[str]],
    held_out: Sequence[int],
    seed: int,
) -> Evaluated:
    """`data` has no outliers."""
    rotations = classifier.rotations
    usual = held_out_partitions(data, held_out, rotations)
    partitions: dict[Method, list[Partition]] = {BASELINE: usual}
    partitions |= {
        one: held_out_partitions(data, held_out, rotations, one) for one in controls(seed, classifier.control_draws)
    }
    said = train_methods(data, classifier, partitions | dict.fromkeys(mitigations, usual), topic_words, seed)
    bootstrap, against, tested = TextBootstrap.of(data, seed), against_topic(data), data.parts < rotations
    choosing, reporting = choosing_and_reporting(data, rotations)

    def collected(own: Said, validation: bool = False) -> np.ndarray:
        return joined_rotations(data, usual, own, len(held_out), validation)

    def measures(predicted: np.ndarray, rows: np.ndarray) -> Measures:
        return bootstrap.only(rows).measures(predicted, held_out, against)

    predictions = {name: np.stack([*map(collected, own)]) for name, own in by_name(said, usual, data).items()}
    scores = {name: measures(predicted, tested) for name, predicted in predictions.items()}
    compared, model_of = (MAJORITY, BASELINE, *mitigations), np.searchsorted(held_out, data.topics) % len(held_out)
    runs = (
        ({"method": pl.lit(name), "draw": draw, "held_out": topic}, labels)
        for name, draws in predictions.items()
        for draw, predicted in enumerate(draws)
        for topic, labels in zip(held_out, predicted, strict=True)
    )
    return Evaluated(
        scores=scores,
        gap_parts=_gap_parts(data, scores, predictions, held_out, rotations),
        sweeps={one: measures(collected(said[one])[None], tested) for one in mitigations},
        choosing={one: measures(collected(said[one], validation=True)[None], choosing) for one in compared},
        reporting={one: measures(collected(said[one])[None], reporting) for one in compared},
        never_leaves_the_majority=never_leaves(*(predictions[one.name][0][:, tested] for one in (BASELINE, MAJORITY))),
        on_a_new_topic={name: own[0, model_of, np.arange(len(data))] for name, own in predictions.items()},
        tested=tested & np.isin(data.topics, held_out),
        matrices=_matrices(bootstrap.only(tested), predictions, held_out),
        predictions=listed(data, runs, tested),
    )


def baseline_matrix(data: Labelled, classifier: Classifier, held_out: Sequence[int], seed: int) -> pl.DataFrame:
    """For the paper's heat map, beside another protocol's scores."""
    usual = held_out_partitions(data, held_out, classifier.rotations)
    said = train_methods(data, classifier, {BASELINE: usual}, (), seed)[BASELINE]
    bootstrap = TextBootstrap(data, (data.parts < classifier.rotations)[None] * 1.0)
    return _matrices(bootstrap, {BASELINE.name: joined_rotations(data, usual, said, len(held_out))[None]}, held_out)


def _matrices(bootstrap: TextBootstrap, predictions: Mapping[str, np.ndarray], held_out: Sequence[int]) -> pl.DataFrame:
    return from_rows(
        {"method": name, "held_out": held_out[row], "tested": column, "f1": f1}
        for name, predicted in predictions.items()
        for (row, column), f1 in np.ndenumerate(bootstrap.matrix(predicted)[0])
        if not np.isnan(f1)
    )


def held_out_partitions(
    data: Labelled, held_out: Sequence[int], rotations: int, control: Control | None = None
) -> list[Partition]:
    """For each rotation, a partition for each held-out topic."""
    partitions = []
    for rotation in range(rotations):
        testing, validating = data.parts == rotation, data.parts == (rotation + 1) % PARTS
        training, scored = ~(testing | validating), np.flatnonzero(testing | validating)
        # The baseline's validation texts already have the right labels, and sharing them takes out much chance.
        shuffled = [training] if control and control.name == LABEL_CONTROL else [training, validating]
        for topic in held_out:
            removed = data.topics == topic
            if control:
                for side in shuffled:
                    removed[side] = control.removed(data[side], topic, rotation)
            train, validation = np.flatnonzero(training & ~removed), np.flatnonzero(validating & ~removed)
            partitions.append(Partition(train, validation, scored, rotation=rotation))
    return partitions


def choosing_and_reporting(data: Labelled, rotations: int) -> tuple[np.ndarray, np.ndarray]:
    """Rotation lets every text both validate and test, so the odd parts choose and the even ones report."""
    odd = data.parts % 2 == 1
    return odd & ((data.parts - 1) % PARTS < rotations), ~odd & (data.parts < rotations)


def joined_rotations(
    data: Labelled, partitions: Sequence[Partition], said: Said, topics: int, validation: bool = False
) -> np.ndarray:
    """Held-out topics × texts × classes. A text is tested in one rotation, and validates in the one before."""
    collected = np.zeros((topics, *data.targets.shape), dtype=bool)
    for index, (partition, labels) in enumerate(zip(partitions, said, strict=True)):
        wanted = (data.parts[partition.scored] == partition.rotation) != validation
        collected[index % topics, partition.scored[wanted]] = labels[wanted]
    return collected


def _gap_parts(
    data: Labelled,
    scores: Mapping[str, Measures],
    predictions: Mapping[str, np.ndarray],
    held_out: Sequence[int],
    rotations: int,
) -> dict[str, Resampled]:
    """They add up to the baseline's gap. The last compares two models on the same texts of the held-out topic."""
    baseline, size, labels = (
        _f1_by_training(data, predictions[name], held_out, rotations)
        for name in (BASELINE.name, SIZE_CONTROL, LABEL_CONTROL)
    )
    fewer = scores[SIZE_CONTROL]["gap"]
    topic = scores[LABEL_CONTROL]["cross_topic"] - scores[BASELINE.name]["cross_topic"]
    some = None if np.isin(data.topics, held_out).all() else SOME_HELD_OUT
    return {
        FEWER_TEXTS: _with_training_error(fewer, size - labels).unless(some),
        LABEL_MIX: _with_training_error(scores[BASELINE.name]["gap"] - fewer - topic, size - labels).unless(some),
        TOPIC_ITSELF: _with_training_error(topic, labels - baseline),
    }


def _with_training_error(cost: Resampled, by_training: np.ndarray) -> Resampled:
    """A bootstrap over texts misses the chance in training, which shows in how the cost varies between trainings.

    `by_training` is held-out topics × rotations.
    """
    from scipy.special import stdtrit

    count = int(np.isfinite(by_training).sum())
    if isinstance(over_texts := cost.estimate(), Unmeasured):
        return cost
    if count < MIN_SAMPLE:
        return cost.unless(f"It would rest on fewer than {MIN_SAMPLE} trainings.")
    # A single rotation leaves only the differences between topics to judge by.
    groups = by_training if by_training.shape[1] > 1 else by_training.T
    means = mean_of_given(groups, axis=1)
    freedom = max(count - np.isfinite(means).sum(), 1)
    variance = np.nansum((groups - means[:, None]) ** 2) / freedom / count
    reach = max(over_texts.high - over_texts.value, stdtrit(freedom, (1 + LEVEL) / 2) * np.sqrt(variance))
    return replace(cost, least_reach=float(ROTATIONS_OVERLAP * reach))


def _f1_by_training(data: Labelled, predicted: np.ndarray, held_out: Sequence[int], rotations: int) -> np.ndarray:
    """Held-out topics × rotations, on the held-out topic's texts. `predicted` is draws × topics × texts × classes."""
    totals = np.empty((2, len(held_out), rotations))
    for model, topic in enumerate(held_out):
        rows = (data.topics == topic) & (data.parts < rotations)
        terms = f1_terms(data.targets[rows], predicted[:, model, rows]).sum(axis=1)
        totals[:, model] = [np.bincount(data.parts[rows], term, rotations) for term in terms]
    return ratio(*totals)
