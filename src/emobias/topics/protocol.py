"""InTopic and CrossTopic: one model for each held-out topic and rotation (section 3.1 of the paper)."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from emobias.core.progress import progress
from emobias.topics.classifiers.choice import Classifier
from emobias.topics.classifiers.lessons import Course, Lesson, Outcome
from emobias.topics.decision import fit_decision, majority
from emobias.topics.labelled import PARTS, Labelled
from emobias.topics.mitigations import BASELINE, Mitigation
from emobias.topics.words import remove_words

MAJORITY, CONTROL = Mitigation("majority"), Mitigation("control")


@dataclass(frozen=True)
class HeldOutLabels:
    """Held-out topics × texts × classes. A text is tested in one rotation, and validates in the one before."""

    test: np.ndarray
    validation: np.ndarray


def course_for(data: Labelled, mitigation: Mitigation, topic_words: Sequence[Sequence[str]], seed: int) -> Course:
    texts = remove_words(data.texts.tolist(), mitigation.removed_words(topic_words))
    return Course(texts, data.targets, data.layer.multi_label, data.topics, mitigation.reversal, seed)


def held_out_lessons(
    data: Labelled, held_out: Sequence[int], rotations: int, control_seed: int | None = None
) -> list[Lesson]:
    """With a `control_seed`, each lesson loses as many texts as its topic has, but at random from all topics."""
    lessons = []
    for rotation in range(rotations):
        testing, validating = data.parts == rotation, data.parts == (rotation + 1) % PARTS
        for topic in held_out:
            kept = data.topics != topic
            if control_seed is not None:
                random = np.random.default_rng([control_seed, rotation, topic])
                for side in (validating, ~(testing | validating)):
                    kept[side] = random.permutation(kept[side])
            sides = kept & ~(testing | validating), kept & validating, testing | validating
            train, validation, scored = map(np.flatnonzero, sides)
            lessons.append(Lesson(train, validation, scored, rotation=rotation))
    return lessons


def run_protocol(
    data: Labelled,
    classifier: Classifier,
    methods: Sequence[Mitigation],
    topic_words: Sequence[Sequence[str]],
    held_out: Sequence[int],
    seed: int,
) -> dict[Mitigation, HeldOutLabels]:
    """`data` has no outliers. `methods` may hold MAJORITY and CONTROL beside the baseline and the mitigations."""
    usual = held_out_lessons(data, held_out, classifier.rotations)
    trained = {method.trained_as for method in methods} - {MAJORITY}
    classifier.announce(course_for(data, BASELINE, (), seed), usual, len(trained))
    outcomes: dict[Mitigation, list[Outcome]] = {}
    predictions = {}
    for method in progress(methods, f"Auditing {data.layer.name}"):
        lessons = held_out_lessons(data, held_out, classifier.rotations, seed) if method == CONTROL else usual
        if method != MAJORITY and method.trained_as not in outcomes:
            weighted = [replace(lesson, weights=method.weights(data[lesson.train])) for lesson in lessons]
            outcomes[method.trained_as] = classifier.outcomes(course_for(data, method, topic_words, seed), weighted)
        test, validation = np.zeros((2, len(held_out), *data.targets.shape), dtype=bool)
        for index, lesson in enumerate(lessons):
            if method == MAJORITY:
                labels = np.tile(majority(data.targets[lesson.train], data.layer.multi_label), (len(lesson.scored), 1))
            else:
                labels = _decide(data, lesson, outcomes[method.trained_as][index].scores, method)
            tested = data.parts[lesson.scored] == lesson.rotation
            test[index % len(held_out), lesson.scored[tested]] = labels[tested]
            validation[index % len(held_out), lesson.scored[~tested]] = labels[~tested]
        predictions[method] = HeldOutLabels(test, validation)
    return predictions


def _decide(data: Labelled, lesson: Lesson, scores: np.ndarray, mitigation: Mitigation) -> np.ndarray:
    rows, boosts = lesson.validation, mitigation.boosts(data[lesson.train])
    validating = scores[np.searchsorted(lesson.scored, rows)]
    # A served model knows a text's topic only by the rule, so that is what the correction is scored with.
    decision = fit_decision(validating, data.targets[rows], data.topics_by_rule[rows], data.layer.multi_label, boosts)
    return decision(scores, data.topics_by_rule[lesson.scored])[1]
