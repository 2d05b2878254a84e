"""The audit of one layer: what an unseen topic costs a classifier, and whether a mitigation helps."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from emobias.core.errors import EmobiasError
from emobias.core.estimates import is_positive
from emobias.core.frames import Tables, estimated, from_rows, stacked
from emobias.inference.label_model import class_lists
from emobias.settings import AuditSettings
from emobias.topics.association import against_topic, associations, what_to_collect
from emobias.topics.classifier import Classifier
from emobias.topics.controls import controls
from emobias.topics.labelled import PARTS, Labelled
from emobias.topics.mitigation import BASELINE, Mitigation
from emobias.topics.mitigations import NAMES, mitigation, mitigations_in
from emobias.topics.protocol import MAJORITY, HeldOutLabels, Method, run_protocol
from emobias.topics.scores import Measures, TextBootstrap
from emobias.topics.selection import best_of_sweep, changes, choosing_and_reporting, favoured
from emobias.topics.topics import MIN_TOPICS, Topics
from emobias.topics.verdict import TOPIC_ITSELF, gap_parts, why_no_all_clear, why_no_verdict

EXAMPLES_EACH = 2
MIN_TEXTS = 2 * PARTS


@dataclass(frozen=True, eq=False, repr=False)
class Audit(Tables):
    associations: pl.DataFrame
    advice: pl.DataFrame
    scores: pl.DataFrame
    differences: pl.DataFrame
    """Each mitigation less the baseline (`over_majority`: less the majority), on texts that didn't choose one."""
    sweeps: pl.DataFrame
    matrices: pl.DataFrame
    gap_parts: pl.DataFrame
    verdicts: pl.DataFrame
    """What the topic itself costs, whether that is a bias (null with a reason), and the mitigation that was chosen."""
    examples: pl.DataFrame
    predictions: pl.DataFrame

    @property
    def chosen(self) -> Mitigation:
        """Of one layer."""
        return mitigation(*self.verdicts.select("mitigation", "strength").row(0))


def why_no_audit(data: Labelled, topics: Topics) -> str | None:
    if topics.note:
        return topics.note
    if len(_large_topics(data)) < MIN_TOPICS:
        return (
            f"Fewer than {MIN_TOPICS} topics have {MIN_TEXTS} or more different texts labelled on '{data.layer.name}'."
        )
    return None


def _large_topics(data: Labelled) -> list[int]:
    """Every topic counts the same, so one of a few texts would swing the scores by more than any interval shows."""
    sizes = (len(np.unique(data.copies[data.topics == topic])) for topic in range(data.topic_count))
    return [topic for topic, size in enumerate(sizes) if size >= MIN_TEXTS]


def audit_layer(
    data: Labelled, topics: Topics, classifier: Classifier, settings: AuditSettings | None = None, seed: int = 0
) -> Audit:
    settings, large = settings or AuditSettings(), _large_topics(data)
    data, held_out = (
        data[np.isin(data.topics, large)],
        [number - 1 for number in sorted(set(settings.held_out))] or large,
    )
    if not set(held_out) <= set(large):
        numbers = ", ".join(str(topic + 1) for topic in large)
        raise EmobiasError(f"audit.held_out names a topic that isn't there, or is too small. It may name {numbers}.")
    mitigations, rotations = mitigations_in(settings), classifier.rotations
    methods: list[Method] = [BASELINE, *controls(seed, classifier.control_draws), *mitigations]
    runs = run_protocol(data, classifier, methods, topics.words, held_out, seed)
    predictions = _by_name(runs, data, held_out, rotations)

    bootstrap, against, tested = TextBootstrap.of(data, seed), against_topic(data), data.parts < rotations
    choosing, reporting = choosing_and_reporting(data, rotations)

    def measures(predicted: np.ndarray, rows: np.ndarray) -> Measures:
        return bootstrap.only(rows).measures(predicted, held_out, against)

    scores = {name: measures(predicted, tested) for name, predicted in predictions.items()}
    parts, cells = gap_parts(data, scores, predictions, held_out, rotations), associations(data)
    # Unfamiliar wording costs something too, even where topics say nothing about labels.
    biased = is_positive(parts[TOPIC_ITSELF].estimate()) and cells["significant"].any()
    no_verdict = why_no_verdict(scores, runs[BASELINE].test[:, tested], runs[MAJORITY].test[:, tested])
    no_verdict = no_verdict or (None if biased else why_no_all_clear(data, held_out, seed))
    compared = (MAJORITY, BASELINE, *mitigations)
    chosen = favoured({one: measures(runs[one].validation[None], choosing) for one in compared}, settings.tolerance)
    reported = {one: measures(runs[one].test[None], reporting) for one in compared}
    verdict = estimated(parts[TOPIC_ITSELF].unless(no_verdict))
    verdict |= {"biased": None if verdict["reason"] else biased, "mitigation": chosen.name, "strength": chosen.strength}
    return Audit(
        associations=cells,
        advice=what_to_collect(cells, data.layer.multi_label),
        scores=from_rows(
            {"method": name, "measure": measure, **estimated(one)}
            for name in scores
            for measure, one in scores[name].items()
        ),
        differences=_by_strength({one: changes(reported, one) for one in mitigations}),
        sweeps=_by_strength({one: measures(runs[one].test[None], tested) for one in mitigations}),
        matrices=from_rows(
            {"method": name, "held_out": held_out[row], "tested": column, "f1": f1}
            for name, predicted in predictions.items()
            for (row, column), f1 in np.ndenumerate(bootstrap.only(tested).matrix(predicted)[0])
            if not np.isnan(f1)
        ),
        gap_parts=from_rows({"part": name, **estimated(one.unless(no_verdict))} for name, one in parts.items()),
        verdicts=from_rows([verdict]).cast({"biased": pl.Boolean, "strength": pl.Float64}),
        examples=_examples(data, {name: predicted[0] for name, predicted in predictions.items()}, held_out, tested),
        predictions=_listed(data, predictions, held_out, tested),
    )


def _by_name(
    runs: Mapping[Method, HeldOutLabels], data: Labelled, held_out: Sequence[int], rotations: int
) -> dict[str, np.ndarray]:
    """Draws × held-out topics × texts × classes. Only a control has several draws; a sweep is reduced to its best."""
    predictions = {}
    for name in dict.fromkeys(method.name for method in (MAJORITY, *runs)):
        own = [run for method, run in runs.items() if method.name == name]
        tests = [best_of_sweep(own, data, held_out, rotations)] if name in NAMES else [run.test for run in own]
        predictions[name] = np.stack(tests)
    return predictions


def _by_strength(scores: Mapping[Mitigation, Measures]) -> pl.DataFrame:
    return from_rows(
        {"method": method.name, "strength": float(method.strength), "measure": measure, **estimated(one)}
        for method, own in scores.items()
        for measure, one in own.items()
    )


def _listed(
    data: Labelled, predictions: Mapping[str, np.ndarray], held_out: Sequence[int], tested: np.ndarray
) -> pl.DataFrame:
    texts = pl.DataFrame({"text_id": data.text_ids, "group_id": data.copies, "topic": data.topics})
    truth = class_lists(data.targets, data.layer)
    return stacked(
        texts.with_columns(
            method=pl.lit(name), draw=draw, held_out=topic, truth=truth, predicted=class_lists(labels, data.layer)
        ).filter(tested)
        for name, draws in predictions.items()
        for draw, predicted in enumerate(draws)
        for topic, labels in zip(held_out, predicted, strict=True)
    )


def _examples(
    data: Labelled, predictions: Mapping[str, np.ndarray], held_out: Sequence[int], tested: np.ndarray
) -> pl.DataFrame:
    """Table 3 of the paper: texts of a held-out topic that a mitigation mends, and ones that it breaks."""
    rows = np.flatnonzero(tested & np.isin(data.topics, held_out))
    rows = rows[np.argsort([abs(len(text) - 90) for text in data.texts[rows]], kind="stable")]  # Readable in a table.
    said = {
        name: predicted[np.searchsorted(held_out, data.topics[rows]), rows]
        for name, predicted in predictions.items()
        if name in (BASELINE.name, *NAMES)
    }
    right = {name: (labels == data.targets[rows]).all(axis=1) for name, labels in said.items()}
    picks = {
        int(place)
        for name in said
        for changed, count in (
            (right[name] > right[BASELINE.name], EXAMPLES_EACH),
            (right[name] < right[BASELINE.name], 1),
        )
        for place in np.flatnonzero(changed)[:count]
    }
    places = np.array(sorted(picks), dtype=int)
    return pl.DataFrame(
        {
            "text_id": data.text_ids[rows[places]],
            "text": pl.Series(data.texts[rows[places]].tolist(), dtype=pl.String),
            "topic": data.topics[rows[places]],
            "truth": class_lists(data.targets[rows[places]], data.layer),
        }
        | {name: class_lists(labels[places], data.layer) for name, labels in said.items()}
    )
