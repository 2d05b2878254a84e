"""The audit of one layer: what an unseen topic costs a classifier, and whether a mitigation helps."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import polars as pl

from emobias.core.errors import EmobiasError
from emobias.core.estimates import is_positive
from emobias.core.frames import Tables, estimated, from_rows
from emobias.inference.topic_rule import OUTLIER
from emobias.settings import AuditSettings
from emobias.topics.association import associations
from emobias.topics.classifier import Classifier
from emobias.topics.collecting import plan_table, replay
from emobias.topics.examples import changed_predictions, samples
from emobias.topics.labelled import PARTS, Labelled
from emobias.topics.mitigation import Mitigation
from emobias.topics.mitigations import mitigation, mitigations_in
from emobias.topics.paper import baseline_matrix, evaluate_as_the_paper
from emobias.topics.pooled import evaluate_pooled, whole_groups
from emobias.topics.scores import Measures
from emobias.topics.selection import changes, favoured
from emobias.topics.topics import MIN_TOPICS, Topics
from emobias.topics.verdict import TOPIC_ITSELF, why_no_all_clear, why_no_verdict

MIN_TEXTS = 2 * PARTS
POOLED, PAPER = "pooled", "paper"
# The share of texts that may take their group's topic in place of their own.
MOST_REGROUPED = 0.2
BUDGET_SHARE, MIN_TO_REPLAY = 0.25, 200


@dataclass(frozen=True, eq=False, repr=False)
class Audit(Tables):
    associations: pl.DataFrame
    """For each `topic` and `class`: its `texts`, its `npmi`, and whether the tie is `significant`."""
    advice: pl.DataFrame
    """The plan of what to collect."""
    scores: pl.DataFrame
    """F1 for each `method` and `measure`, such as baseline and cross_topic."""
    differences: pl.DataFrame
    """Each mitigation less the baseline (`over_majority`: less the majority), on texts that didn't choose one."""
    sweeps: pl.DataFrame
    matrices: pl.DataFrame
    gap_parts: pl.DataFrame
    verdicts: pl.DataFrame
    """What the topic itself costs, whether that is a bias (null with a reason), and the mitigation that was chosen."""
    examples: pl.DataFrame
    predictions: pl.DataFrame
    replay: pl.DataFrame = field(default_factory=pl.DataFrame, kw_only=True)
    """What following such a plan did on a part of the corpus, beside adding as many texts at random."""
    samples: pl.DataFrame = field(default_factory=pl.DataFrame, kw_only=True)
    """A few texts of each topic and class."""

    @property
    def is_pooled(self) -> bool:
        """Of one layer."""
        return POOLED in self.verdicts.get_column("protocol", default=pl.Series([PAPER]))

    @property
    def chosen(self) -> Mitigation:
        """Of one layer."""
        return mitigation(*self.verdicts.select("mitigation", "strength").row(0))


def why_no_audit(data: Labelled, topics: Topics) -> str | None:
    if topics.note:
        return topics.note
    if len(_large_topics(data)) < MIN_TOPICS:
        counted = "different texts" if len(set(data.texts)) == len(set(data.copies)) else "groups of texts"
        return f"Fewer than {MIN_TOPICS} topics have {MIN_TEXTS} or more {counted} labelled on '{data.layer.name}'."
    return None


def _large_topics(data: Labelled) -> list[int]:
    """Every topic counts the same, so one of a few texts would swing the scores by more than any interval shows."""
    sizes = (len(np.unique(data.copies[data.topics == topic])) for topic in range(data.topic_count))
    return [topic for topic, size in enumerate(sizes) if size >= MIN_TEXTS]


def as_pooled(data: Labelled, topics: Topics) -> Labelled:
    """With each outlier in the topic that it is nearest to, and the texts of a small topic in none."""
    nearest = data.topics if topics.nearest is None else topics.nearest[data.text_ids]
    return replace(data, topics=np.where(np.isin(nearest, _large_topics(data)), nearest, OUTLIER))


def protocol_for(data: Labelled, settings: AuditSettings) -> str:
    """Unless the user names one, the paper's where the pooled one would be too slow or can't hold a topic out."""
    if settings.protocol == POOLED and settings.held_out:
        raise EmobiasError("audit.held_out is for the paper's protocol. Leave it out, or set audit.protocol to paper.")
    groups_cross_topics = (whole_groups(data, data.topics) != data.topics).mean() > MOST_REGROUPED
    by_the_paper = settings.classifier == "finetune" or settings.held_out or groups_cross_topics
    return settings.protocol or (PAPER if by_the_paper else POOLED)


def audit_layer(
    data: Labelled, topics: Topics, classifier: Classifier, settings: AuditSettings | None = None, seed: int = 0
) -> Audit:
    settings, large = settings or AuditSettings(), _large_topics(data)
    protocol, mitigations = protocol_for(data, settings), mitigations_in(settings)
    held_out, clustered = (
        [number - 1 for number in sorted(set(settings.held_out))] or large,
        data[np.isin(data.topics, large)],
    )
    if not set(held_out) <= set(large):
        numbers = ", ".join(str(topic + 1) for topic in large)
        raise EmobiasError(f"audit.held_out names a topic that isn't there, or is too small. It may name {numbers}.")
    if protocol == PAPER:
        data = inside = clustered
        found = evaluate_as_the_paper(data, classifier, mitigations, topics.words, held_out, seed)
    else:
        data = as_pooled(data, topics)
        # The user's own topics are the same in every draw, so that only each fifth's turn to validate differs.
        draws = np.tile(data.topics, (PARTS, 1)) if topics.draws is None else topics.draws[:, data.text_ids]
        found, inside = (
            evaluate_pooled(data, draws, classifier, mitigations, topics.words, seed),
            data[data.topics != OUTLIER],
        )
        found = replace(found, matrices=baseline_matrix(clustered, classifier, held_out, seed))

    cells, cost = associations(inside), found.gap_parts[TOPIC_ITSELF]
    # Unfamiliar wording costs something too, even where topics say nothing about labels.
    biased = is_positive(cost.estimate()) and cells["significant"].any()
    no_verdict = why_no_verdict(found.scores, found.never_leaves_the_majority)
    no_verdict = no_verdict or (None if biased else why_no_all_clear(inside, held_out, seed))
    chosen, verdict = favoured(found.choosing, settings.tolerance), estimated(cost.unless(no_verdict))
    verdict |= {"biased": None if verdict["reason"] else biased, "mitigation": chosen.name, "strength": chosen.strength}
    budget = (settings.budget or round(BUDGET_SHARE * len(inside))) * bool(cells["significant"].any())
    can_replay = budget and settings.classifier != "finetune" and len(inside) >= MIN_TO_REPLAY
    return Audit(
        associations=cells,
        advice=plan_table(inside, budget),
        replay=replay(inside, classifier, budget / len(inside), seed) if can_replay else pl.DataFrame(),
        scores=from_rows(
            {"method": name, "measure": measure, **estimated(one)}
            for name, own in found.scores.items()
            for measure, one in own.items()
        ),
        differences=_by_strength({one: changes(found.reporting, one) for one in mitigations}),
        sweeps=_by_strength(found.sweeps),
        matrices=found.matrices,
        gap_parts=from_rows(
            {"part": name, **estimated(one.unless(no_verdict))} for name, one in found.gap_parts.items()
        ),
        verdicts=from_rows([verdict | {"protocol": protocol}]).cast({"biased": pl.Boolean, "strength": pl.Float64}),
        samples=samples(inside, seed),
        examples=changed_predictions(data, found.on_a_new_topic, found.tested & (data.topics != OUTLIER)),
        predictions=found.predictions,
    )


def _by_strength(scores: Mapping[Mitigation, Measures]) -> pl.DataFrame:
    return from_rows(
        {"method": method.name, "strength": float(method.strength), "measure": measure, **estimated(one)}
        for method, own in scores.items()
        for measure, one in own.items()
    )
