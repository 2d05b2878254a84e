"""Training each method on a protocol's partitions."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from emobias.core.progress import progress
from emobias.inference.decision import Decision
from emobias.inference.words import remove_words
from emobias.topics.classifier import Classifier
from emobias.topics.classifiers.datasets import Dataset, Outcome, Partition
from emobias.topics.controls import Control
from emobias.topics.decision import fit_decision, majority
from emobias.topics.labelled import Labelled
from emobias.topics.mitigation import BASELINE, Mitigation

MAJORITY = Mitigation("majority")
Method = Mitigation | Control
Fitted = tuple[Partition, Outcome, Decision]
Said = list[np.ndarray]
"""For each partition, its `scored` texts × classes."""


def dataset_for(data: Labelled, mitigation: Mitigation, topic_words: Sequence[Sequence[str]], seed: int) -> Dataset:
    texts = remove_words(data.texts.tolist(), mitigation.removed_words(topic_words))
    return Dataset(texts, data.targets, data.layer.multi_label, data.topics, mitigation.reversal, seed)


def train_methods(
    data: Labelled,
    classifier: Classifier,
    partitions: Mapping[Method, Sequence[Partition]],
    topic_words: Sequence[Sequence[str]],
    seed: int,
) -> dict[Method, Said]:
    """All mitigations have the baseline's partitions. A control is the baseline on others. MAJORITY is added."""
    usual = partitions[BASELINE]
    trainings = {
        method: method if isinstance(method, Control) or method.retrains else BASELINE for method in partitions
    }
    distinct = list(dict.fromkeys(trainings.values()))
    classifier.announce(dataset_for(data, BASELINE, (), seed), usual, len(distinct))

    def train(method: Method) -> list[Fitted]:
        mitigation = BASELINE if isinstance(method, Control) else method
        own = [
            replace(partition, weights=mitigation.weights(data[partition.train])) for partition in partitions[method]
        ]
        outcomes = classifier.outcomes(dataset_for(data, mitigation, topic_words, seed), own)
        return [(*pair, _decision(data, *pair)) for pair in zip(own, outcomes, strict=True)]

    fitted = {method: train(method) for method in progress(distinct, f"Auditing {data.layer.name}")}
    said = {method: [_decide(data, method, *one) for one in fitted[trainings[method]]] for method in partitions}
    commonest = [
        np.tile(majority(data.targets[one.train], data.layer.multi_label), (len(one.scored), 1)) for one in usual
    ]
    return {MAJORITY: commonest} | said


def _decision(data: Labelled, partition: Partition, outcome: Outcome) -> Decision:
    scores = outcome.scores[np.searchsorted(partition.scored, partition.validation)]
    return fit_decision(scores, data.targets[partition.validation], data.layer.multi_label)


def _decide(data: Labelled, method: Method, partition: Partition, outcome: Outcome, decision: Decision) -> np.ndarray:
    if isinstance(method, Mitigation):
        decision = method.corrected(decision, data[partition.train])
    # A served model knows a text's topic only by the rule, and that couldn't name a topic that it never saw.
    unseen = np.setdiff1d(data.topics, data.topics[partition.train])
    topics = np.where(np.isin(data.topics_by_rule, unseen), data.next_by_rule, data.topics_by_rule)
    return decision(outcome.scores, topics[partition.scored])[1]
