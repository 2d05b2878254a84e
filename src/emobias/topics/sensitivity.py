"""Whether the audit's verdict holds without the readers who were flagged."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import polars as pl

from emobias.core.estimates import Unmeasured
from emobias.core.frames import ESTIMATE_COLUMNS, estimated, from_rows
from emobias.corpus.schema import Layer
from emobias.corpus.tables import Corpus
from emobias.curation.choices import is_the_texts_own
from emobias.curation.labels import gold_labels, labelled_layers
from emobias.settings import Strengths, StudySettings
from emobias.topics.audit import Audit, audit_layer, why_no_audit
from emobias.topics.classifier import Classifier
from emobias.topics.fitting import why_no_classifier
from emobias.topics.labelled import labelled_texts
from emobias.topics.topics import Topics

TOO_SLOW = "Fine-tuning isn't run a second time. Run it with --drop-readers."


def without_flagged(
    corpus: Corpus,
    flagged: Sequence[int],
    audits: Mapping[str, Audit],
    topics: Topics,
    classifier: Classifier,
    settings: StudySettings,
) -> pl.DataFrame:
    if not len(flagged):
        return pl.DataFrame()
    rest = replace(corpus, answers=corpus.answers.filter(~pl.col("reader_id").is_in(list(flagged)).fill_null(False)))

    def verdict(audit: Audit) -> dict[str, Any]:
        return audit.verdicts.select("biased", *ESTIMATE_COLUMNS).row(0, named=True)

    def again(layer: Layer) -> dict[str, Any]:
        data = labelled_texts(rest, layer, topics, settings.seed)
        slow = TOO_SLOW if settings.audit.classifier == "finetune" else None
        if reason := slow or why_no_classifier(data) or why_no_audit(data, topics):
            return {"biased": None, **estimated(Unmeasured(reason))}
        unmitigated = settings.audit.model_copy(update=dict.fromkeys(Strengths.model_fields, ()))
        return verdict(audit_layer(data, topics, classifier, unmitigated, settings.seed))

    rows = []
    for whole, layer in zip(corpus.schema.layers, labelled_layers(rest), strict=True):
        if layer.name in audits and not is_the_texts_own(corpus, whole):
            before, after = (
                gold_labels(one, layer.name).with_columns(pl.col("classes").list.sort()) for one in (corpus, rest)
            )
            changed = (
                before.join(after, "text_id", "left")
                .select(pl.col("classes").ne_missing(pl.col("classes_right")).sum())
                .item()
            )
            rows.append(
                {"layer": layer.name, "changed": changed, **(again(layer) if changed else verdict(audits[layer.name]))}
            )
    return from_rows(rows)
