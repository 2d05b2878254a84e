"""The topic audit of each layer, and its classifier."""

from typing import Any

import polars as pl

from emobias.core.frames import rounded
from emobias.core.stored import store
from emobias.core.validation import Validation
from emobias.pipeline.job import Job, write_json
from emobias.topics.audit import Audit, audit_layer, why_no_audit
from emobias.topics.classifiers.choice import classifier_for
from emobias.topics.fitting import fit_layer, why_no_classifier
from emobias.topics.labelled import labelled_texts
from emobias.topics.mitigations import BASELINE
from emobias.topics.model import LayerModel
from emobias.topics.topics import OUTLIER

Fitted = list[tuple[LayerModel, Validation]]


def audit(job: Job) -> None:
    corpus, topics, seed = job.corpus, job.topics, job.params.seed
    audits, fitted, skipped = {}, Fitted(), {} if corpus.schema.layers else {"all": "The corpus has no labels."}
    if corpus.schema.layers:
        classifier = classifier_for(corpus.schema, job.params.audit, job.encoder, job.cache, job.map)
        job.record_encoder("audit", classifier.spec, job.params.audit.encoder)
    for layer in corpus.schema.layers:
        data, mitigation = labelled_texts(corpus, layer, topics, seed), BASELINE
        if reason := why_no_classifier(data) or why_no_audit(data, topics):
            skipped[layer.name] = reason
        else:
            audits[layer.name] = audit_layer(data, topics, classifier, job.params.audit, seed)
            mitigation = audits[layer.name].mitigation
        if not why_no_classifier(data):
            fitted.append(fit_layer(data, topics, classifier, mitigation, seed))
    store(fitted, Fitted, job.work("audit") / "layers")
    Audit.joined(audits, "layer").write(job.results / "topics")
    assigned = corpus.texts.select("text_id", "key", "row", topic=pl.Series(topics.of_text))
    assigned.write_parquet(job.results / "topics" / "assignments.parquet")
    headline = {
        "count": len(topics.names),
        "outlier_share": round(float((topics.of_text == OUTLIER).mean()), 4),
        "stability": topics.stability,
        "f1": {name: _scores(one) for name, one in audits.items()},
        "verdict": {name: one.verdicts.row(0, named=True) for name, one in audits.items()},
        "gap_parts": {
            name: {part: rounded(value) for part, value in one.gap_parts.select("part", "value").rows()}
            for name, one in audits.items()
        },
        "skipped": skipped,
    }
    write_json(headline, job.results / "topics.json")
    plotted = [
        (f"{method} ({name})", f1["cross_topic"]) for name, one in audits.items() for method, f1 in _scores(one).items()
    ]
    pl.DataFrame(plotted, ["method", "f1"], orient="row").write_csv(job.results / "cross_topic.csv")


def _scores(one: Audit) -> dict[str, Any]:
    scores: dict[str, Any] = {}
    for method, measure, value in one.scores.select("method", "measure", "value").rows():
        scores.setdefault(method, {})[measure] = rounded(value)
    return scores
