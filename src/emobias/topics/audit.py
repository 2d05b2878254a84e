"""The audit of one layer: what an unseen topic costs a classifier, and whether a mitigation helps."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from emobias.core.errors import EmobiasError
from emobias.core.estimates import Estimate
from emobias.core.frames import Tables, estimated, from_rows, stacked
from emobias.topics.association import associations, what_to_collect
from emobias.topics.classifiers.choice import Classifier
from emobias.topics.labelled import PARTS, Labelled, class_lists
from emobias.topics.mitigations import BASELINE, NAMES, Mitigation, mitigations_in
from emobias.topics.protocol import CONTROL, MAJORITY, HeldOutLabels, run_protocol
from emobias.topics.scores import Judge
from emobias.topics.settings import AuditSettings
from emobias.topics.topics import MIN_TOPICS, OUTLIER, Topics

EXAMPLES_EACH = 2
# Points of F1. On a large corpus, a gain can be clear and still not matter.
WORTH_HAVING = 1.0


@dataclass(frozen=True)
class Audit(Tables):
    associations: pl.DataFrame
    advice: pl.DataFrame
    scores: pl.DataFrame
    differences: pl.DataFrame
    """Each method less the baseline."""
    sweeps: pl.DataFrame
    matrices: pl.DataFrame
    verdicts: pl.DataFrame
    """The baseline's gap less the control's, whether that is a bias, and the mitigation that validation favours."""
    examples: pl.DataFrame
    predictions: pl.DataFrame

    @property
    def mitigation(self) -> Mitigation:
        return Mitigation(*self.verdicts.select("mitigation", "strength").row(0))


def why_no_audit(data: Labelled, topics: Topics) -> str | None:
    if topics.note:
        return topics.note
    if (data.membership.sum(axis=0) >= PARTS).sum() < MIN_TOPICS:
        return f"Fewer than {MIN_TOPICS} topics have {PARTS} or more texts labelled on '{data.layer.name}'."
    return None


def audit_layer(
    data: Labelled, topics: Topics, classifier: Classifier, settings: AuditSettings | None = None, seed: int = 0
) -> Audit:
    settings, data = settings or AuditSettings(), data[data.topics != OUTLIER]
    held_out = [number - 1 for number in sorted(set(settings.held_out))] or list(range(data.topic_count))
    if not 0 <= held_out[0] <= held_out[-1] < data.topic_count:
        raise EmobiasError(f"audit.held_out names a topic that isn't there. They are numbered 1 to {data.topic_count}.")
    mitigations = mitigations_in(settings)
    runs = run_protocol(data, classifier, [MAJORITY, BASELINE, CONTROL, *mitigations], topics.words, held_out, seed)
    tested = data.parts < classifier.rotations
    judge, validator = (
        Judge.of(data, seed, tested),
        Judge.of(data, seed, (data.parts - 1) % PARTS < classifier.rotations),
    )

    predictions = {method.name: runs[method].test for method in (MAJORITY, BASELINE, CONTROL)}
    for name in NAMES:
        if sweep := [runs[mitigation] for mitigation in mitigations if mitigation.name == name]:
            predictions[name] = best_of_sweep(sweep, validator, held_out)
    draws = {name: judge.measures(predicted, held_out) for name, predicted in predictions.items()}
    baseline = draws[BASELINE.name]
    validated = {method: validator.measures(runs[method].validation, held_out) for method in (BASELINE, *mitigations)}
    chosen = favoured(validated, settings.tolerance)
    cells, cost = associations(data, seed), estimated(baseline["gap"] - draws[CONTROL.name]["gap"])
    return Audit(
        associations=cells,
        advice=what_to_collect(cells, data.layer.multi_label),
        scores=from_rows(
            {"method": name, "measure": measure, **estimated(values)}
            for name in draws
            for measure, values in draws[name].items()
        ),
        differences=from_rows(
            {"method": name, "measure": measure, **estimated(values - baseline[measure])}
            for name in draws
            for measure, values in draws[name].items()
            if name in NAMES
        ),
        sweeps=from_rows(
            {"method": method.name, "strength": float(method.strength), "measure": measure, **estimated(values)}
            for method in mitigations
            for measure, values in judge.measures(runs[method].test, held_out).items()
        ),
        matrices=from_rows(
            {"method": name, "held_out": held_out[row], "tested": column, "f1": f1}
            for name, predicted in predictions.items()
            for (row, column), f1 in np.ndenumerate(judge.matrix(predicted)[0])
        ),
        verdicts=from_rows(
            [
                {
                    **cost,
                    # Unfamiliar wording costs something too, even where topics say nothing about labels.
                    "biased": bool(cost["low"] > 0 and cells["significant"].any()),
                    "mitigation": chosen.name,
                    "strength": float(chosen.strength),
                }
            ]
        ),
        examples=_examples(data, predictions, held_out, tested),
        predictions=stacked(
            pl.DataFrame({"text_id": data.text_ids, "topic": data.topics})
            .with_columns(
                method=pl.lit(name),
                held_out=topic,
                truth=class_lists(data.targets, data.layer),
                predicted=class_lists(labels, data.layer),
            )
            .filter(tested)
            for name, predicted in predictions.items()
            for topic, labels in zip(held_out, predicted, strict=True)
        ),
    )


def best_of_sweep(sweep: Sequence[HeldOutLabels], validator: Judge, held_out: Sequence[int]) -> np.ndarray:
    """Each held-out topic's strength is chosen on the validation texts of the other topics."""
    chosen = []
    for index, topic in enumerate(held_out):
        others = validator.only(validator.data.topics != topic)
        balanced = (
            [
                np.nansum(
                    [
                        others.f1(run.validation[index, validator.data.topics != topic], rows)[0]
                        for rows in (others.against, ~others.against)
                    ]
                )
                for run in sweep
            ]
            if len(sweep) > 1
            else [0]
        )
        chosen.append(sweep[int(np.argmax(balanced))].test[index])
    return np.stack(chosen)


def favoured(validated: Mapping[Mitigation, Mapping[str, np.ndarray]], tolerance: float) -> Mitigation:
    """The largest clear gain on new topics or against the topic, for no more than `tolerance` overall; or none."""
    merits = {BASELINE: 0.0}
    for mitigation, draws in validated.items():
        cross, inside, against = (
            Estimate.of(draws[measure] - validated[BASELINE][measure])
            for measure in ("cross_topic", "in_topic", "against_topic")
        )
        if min(cross.value, inside.value) >= -tolerance and any(
            gain.low > 0 and gain.value >= WORTH_HAVING for gain in (cross, against)
        ):
            merits[mitigation] = cross.value + inside.value + np.nan_to_num(against.value)
    return max(merits, key=merits.__getitem__)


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
            "topic": data.topics[rows[places]],
            "truth": class_lists(data.targets[rows[places]], data.layer),
        }
        | {name: class_lists(labels[places], data.layer) for name, labels in said.items()}
    )
