"""The topic audit: from a corpus to its result."""

import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any

import polars as pl

from emobias.core.errors import EmobiasError
from emobias.core.estimates import Estimate, Unmeasured
from emobias.core.frames import estimate_in
from emobias.core.results import Result, in_words
from emobias.corpus.tables import Corpus
from emobias.curation.description import labels_hash
from emobias.curation.labels import gold_labels, labelled_layers
from emobias.curation.study import CurationTables
from emobias.encoders.provenance import Provenance
from emobias.encoders.runtime import Runtime
from emobias.inference.card import Card
from emobias.inference.label_model import LabelModel
from emobias.inference.predictor import Predictor
from emobias.settings import StudySettings
from emobias.topics.audit import Audit, as_pooled, audit_layer, why_no_audit
from emobias.topics.classifier import classifier_for
from emobias.topics.fitting import fit_familiar_texts, fit_layer, why_no_classifier
from emobias.topics.labelled import labelled_texts
from emobias.topics.metrics import card_scores, topic_metrics
from emobias.topics.mitigation import BASELINE
from emobias.topics.outside import OutsideAudit, audit_model, audit_outside
from emobias.topics.sensitivity import without_flagged
from emobias.topics.topics import Topics
from emobias.topics.verdict import VERDICTS

SECTIONS = "topics", "audit", "outside", "report"


@dataclass(frozen=True)
class Verdict:
    biased: bool | None
    """None where the cost is unmeasured."""
    cost: Estimate | Unmeasured
    """The points of F1 that a new topic itself costs."""


@dataclass(frozen=True, eq=False, repr=False)
class TopicAudit(Audit, Result):
    """Whether topics stand in for labels. Each table has a column `layer`, and F1 is in percent."""

    provenance: Provenance
    topics: Topics
    """Their `names`, their top `words` and their `typical` texts."""
    assignments: pl.DataFrame
    """Each text's topic, or -1 for an outlier."""
    layers: tuple[str, ...]
    skipped: dict[str, str]
    """The layers that have no audit, and why."""
    classifier: str
    """What kind it is, in words."""
    fitted: Predictor | None
    outside: OutsideAudit | None
    """The audit of someone else's classifier, if one was given."""
    without_flagged: pl.DataFrame = field(default_factory=pl.DataFrame)
    """For each audited layer, if any reader is flagged: how many labels change without them, and the verdict then."""
    curation: CurationTables | None = None

    @property
    def model(self) -> Predictor:
        """The classifier, fitted on all the texts with the mitigation that validation favoured."""
        if self.fitted is None:
            raise EmobiasError(f"There is no model. {' '.join(self.skipped.values())}")
        return self.fitted

    @property
    def verdict(self) -> dict[str, Verdict]:
        """By layer: `biased`, which is None without a verdict, and `cost`, the F1 that a new topic itself takes."""
        found = {
            name: Verdict(one.verdicts["biased"].item(), estimate_in(one.verdicts))
            for name, one in self.by_layer.items()
        }
        return {name: found.get(name) or Verdict(None, Unmeasured(self.skipped[name])) for name in self.layers}

    @property
    def by_layer(self) -> dict[str, Audit]:
        """The tables of each layer that has an audit."""
        whole = Audit(**{one.name: getattr(self, one.name) for one in fields(Audit)})
        return {name: whole.part("layer", name) for name in self.layers if name not in self.skipped}

    def renamed(self, names: Mapping[Any, str]) -> "TopicAudit":
        """A copy with your names for topics. `names` is keyed by a topic's number, from 1, or by its present name."""
        topics, fitted = self.topics.renamed({str(key): name for key, name in names.items()}), self.fitted
        if fitted and isinstance(fitted.model, LabelModel):
            fitted = replace(fitted, model=replace(fitted.model, topic_rule=topics.rule))
        return replace(self, topics=topics, fitted=fitted)

    def headline(self) -> tuple[str, dict[str, str]]:
        figures, audits = {"topics": "; ".join(self.topics.names) or "none"}, self.by_layer
        for name, verdict in self.verdict.items():
            for measure, said in (("in_topic", "known topics"), ("cross_topic", "a new topic")) * (name in audits):
                figures[f"{name}: F1 on {said}"] = in_words(
                    estimate_in(audits[name].scores, method=BASELINE.name, measure=measure)
                )
            figures[f"{name}: the topic itself costs"] = in_words(verdict.cost)
            figures[f"{name}: topic bias"] = VERDICTS[verdict.biased]
        return f"Topic audit of {self.provenance.title}", figures


def why_no_labels(corpus: Corpus) -> str | None:
    return None if corpus.schema.layers else "The corpus has no labels."


def audit_topics(
    corpus: Corpus, topics: Topics, settings: StudySettings, runtime: Runtime, flagged: Sequence[int] = ()
) -> TopicAudit:
    """`flagged` are the readers whose answers seem to ignore the text."""
    whole, (corpus, tested) = corpus, corpus.parted()
    classifier, seed = classifier_for(corpus.schema, settings.audit, runtime), settings.seed
    outside = audit_outside(tested, topics, settings.outside, seed)
    audits, models, validation, skipped = {}, [], {}, {}
    for layer in labelled_layers(corpus):
        data = labelled_texts(corpus, layer, topics, seed)
        if reason := why_no_classifier(data) or why_no_audit(data, topics):
            skipped[layer.name] = reason
        else:
            audits[layer.name] = audit_layer(data, topics, classifier, settings.audit, seed)
        if not why_no_classifier(data):
            audit = audits.get(layer.name)
            mitigation = audit.chosen if audit else BASELINE
            data = as_pooled(data, topics) if audit and audit.is_pooled else data  # As the mitigation was judged.
            model, validation[layer.name] = fit_layer(data, topics, classifier, mitigation, seed)
            models.append(model)
            if tested is not corpus and (on_test := audit_model(tested, model, topics, runtime.encoder, seed)):
                outside[f"the saved model of {layer.name}, on your split's test texts"] = on_test
    fitted = None
    if models:
        card = Card(
            corpus=corpus.name,
            texts=len(corpus.texts),
            origin=corpus.origin,
            data_hash=labels_hash(corpus, {one.name: gold_labels(corpus, one.name) for one in corpus.schema.layers}),
            split=f"seed {seed}, {classifier.rotations} rotations, topics {zlib.crc32(topics.of_text.tobytes()):x}",
            validation=validation,
            results=topic_metrics(topics, audits, skipped),
            counts=corpus.counts,
            scores={name: card_scores(one) for name, one in audits.items()},
        )
        familiar = fit_familiar_texts(corpus, models[0], topics, runtime.encoder, seed)
        fitted = Predictor(
            LabelModel(corpus.schema, tuple(models), topics.rule, familiar, topics.words), card, runtime.encoder
        )
    return TopicAudit(
        **vars(Audit.stacked(audits, "layer")),
        provenance=Provenance.of(whole, settings, {"topics": topics.encoder, "classifier": classifier.spec}, *SECTIONS),
        topics=topics,
        assignments=topic_assignments(corpus, topics),
        layers=tuple(layer.name for layer in corpus.schema.layers),
        skipped=skipped,
        classifier=classifier.description,
        fitted=fitted,
        outside=OutsideAudit.stacked(outside, "classifier") if outside else None,
        without_flagged=without_flagged(corpus, flagged, audits, topics, classifier, settings),
    )


def topic_assignments(corpus: Corpus, topics: Topics) -> pl.DataFrame:
    return corpus.texts.select("text_id", "key", "row", topic=pl.Series(topics.of_text))
