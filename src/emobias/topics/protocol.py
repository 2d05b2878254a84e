"""InTopic and CrossTopic: one model for each held-out topic and rotation (section 3.1 of the paper)."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import cycle

import numpy as np

from emobias.core.progress import progress
from emobias.inference.decision import Decision
from emobias.inference.words import remove_words
from emobias.topics.classifier import Classifier
from emobias.topics.classifiers.datasets import Dataset, Outcome, Partition
from emobias.topics.controls import LABEL_CONTROL, Control
from emobias.topics.decision import fit_decision, majority
from emobias.topics.labelled import PARTS, Labelled
from emobias.topics.mitigation import BASELINE, Mitigation

MAJORITY = Mitigation("majority")
Method = Mitigation | Control
Fitted = tuple[Partition, Outcome, Decision]


@dataclass(frozen=True)
class HeldOutLabels:
    """Held-out topics × texts × classes. A text is tested in one rotation, and validates in the one before."""

    test: np.ndarray
    validation: np.ndarray


def dataset_for(data: Labelled, mitigation: Mitigation, topic_words: Sequence[Sequence[str]], seed: int) -> Dataset:
    texts = remove_words(data.texts.tolist(), mitigation.removed_words(topic_words))
    return Dataset(texts, data.targets, data.layer.multi_label, data.topics, mitigation.reversal, seed)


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


def run_protocol(
    data: Labelled,
    classifier: Classifier,
    methods: Sequence[Method],
    topic_words: Sequence[Sequence[str]],
    held_out: Sequence[int],
    seed: int,
) -> dict[Method, HeldOutLabels]:
    """`data` has no outliers. The result also has MAJORITY."""
    usual = held_out_partitions(data, held_out, classifier.rotations)
    trainings = {method: method if isinstance(method, Control) or method.retrains else BASELINE for method in methods}
    classifier.announce(dataset_for(data, BASELINE, (), seed), usual, len(set(trainings.values())))

    def train(method: Method) -> list[Fitted]:
        if isinstance(method, Control):
            partitions = held_out_partitions(data, held_out, classifier.rotations, method)
            method = BASELINE
        else:
            partitions = [replace(partition, weights=method.weights(data[partition.train])) for partition in usual]
        outcomes = classifier.outcomes(dataset_for(data, method, topic_words, seed), partitions)
        return [(*pair, _decision(data, *pair)) for pair in zip(partitions, outcomes, strict=True)]

    distinct = list(dict.fromkeys(trainings.values()))
    fitted = {method: train(method) for method in progress(distinct, f"Auditing {data.layer.name}")}
    labels = {
        method: [_decide(data, method, topic, *one) for topic, one in zip(cycle(held_out), fitted[trainings[method]])]
        for method in methods
    }
    labels[MAJORITY] = [
        np.tile(majority(data.targets[partition.train], data.layer.multi_label), (len(partition.scored), 1))
        for partition in usual
    ]
    return {method: _collected(data, usual, said, len(held_out)) for method, said in labels.items()}


def _decision(data: Labelled, partition: Partition, outcome: Outcome) -> Decision:
    scores = outcome.scores[np.searchsorted(partition.scored, partition.validation)]
    return fit_decision(scores, data.targets[partition.validation], data.layer.multi_label)


def _decide(
    data: Labelled, method: Method, held_out: int, partition: Partition, outcome: Outcome, decision: Decision
) -> np.ndarray:
    if isinstance(method, Mitigation):
        decision = method.corrected(decision, data[partition.train])
    # A served model knows a text's topic only by the rule, and that couldn't name a topic that it never saw.
    topics = np.where(data.topics_by_rule == held_out, data.next_by_rule, data.topics_by_rule)
    return decision(outcome.scores, topics[partition.scored])[1]


def _collected(
    data: Labelled, partitions: Sequence[Partition], said: Sequence[np.ndarray], topics: int
) -> HeldOutLabels:
    test, validation = np.zeros((2, topics, *data.targets.shape), dtype=bool)
    for index, (partition, labels) in enumerate(zip(partitions, said, strict=True)):
        tested = data.parts[partition.scored] == partition.rotation
        test[index % topics, partition.scored[tested]] = labels[tested]
        validation[index % topics, partition.scored[~tested]] = labels[~tested]
    return HeldOutLabels(test, validation)
