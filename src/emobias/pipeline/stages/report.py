"""All that results/<corpus> holds: the page, the headline scores, the tables and the corpus to publish."""

import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import polars as pl

from emobias.core.writing import write_whole
from emobias.curation.study import Curation
from emobias.encoders.provenance import Provenance
from emobias.pipeline.job import Job, read_json, write_json
from emobias.pipeline.plan import STAGES
from emobias.pipeline.stages.corpus import audit_of, study_of, why_no_study_of
from emobias.pipeline.topic_names import name_topics
from emobias.readers.metrics import reader_metrics
from emobias.readers.profile.evaluation import PROFILE
from emobias.readers.studied import why_no_study
from emobias.reporting.corpus import corpus_report
from emobias.reporting.dataset import write_dataset
from emobias.topics.metrics import topic_metrics
from emobias.topics.study import topic_assignments, why_no_labels
from emobias.topics.topics import Topics

NO_DATASET = "With report.quotations false, the results hold no text. `emobias publish` writes the corpus."


def run(job: Job) -> None:
    corpus, study, audit = job.corpus, study_of(job), audit_of(job)
    topics = Topics.load(job.work("topics")).renamed(name_topics(job))
    made = [one.provenance for one in (study, audit) if one] or [Provenance.of(corpus, job.params, {}, "topics")]
    checks = sum(len(read_json(job.work(stage) / "gate.json")) for stage in STAGES if stage.startswith("check_"))
    curation, quotations = Curation.load(job.work("curate")), job.params.report.quotations
    report = corpus_report(made, topics, study or why_no_study_of(corpus), audit, curation.tables, checks, quotations)
    if quotations:
        write_dataset(job.results / "dataset", corpus, curation, report)
    else:
        _skip(job.results / "dataset", NO_DATASET)
    report.save(job.results)
    report.export(job.results / "exports")
    write_json(report.findings, job.work("report") / "findings.json")

    readers: dict[str, Any] = (
        reader_metrics(study, study.skipped) if study else {"skipped": {"all": why_no_study(corpus)}}
    )
    _publish(job, "readers", "readers" if study else None, readers)
    curve = readers.get("r2_by_history", {}).get(PROFILE, {})
    _plot(job.results / "history.csv", ["length", "r2"], curve.items())

    skipped = audit.skipped if audit else {"all": why_no_labels(corpus) or ""}
    labels = topic_metrics(topics, audit.by_layer if audit else {}, skipped)
    _publish(job, "topics", "audit" if audit else None, labels)
    topic_assignments(corpus, topics).write_parquet(job.results / "topics" / "assignments.parquet")
    bars = (
        (f"{method} ({layer})", f1["cross_topic"]) for layer, own in labels["f1"].items() for method, f1 in own.items()
    )
    _plot(job.results / "cross_topic.csv", ["method", "f1"], bars)


def _publish(job: Job, name: str, stage: str | None, metrics: dict[str, Any]) -> None:
    write_json(metrics, job.results / f"{name}.json")
    (job.results / name).mkdir(exist_ok=True)
    for table in job.work(stage).glob("*.parquet") if stage else ():
        if not job.params.report.quotations and "text" in pl.scan_parquet(table, glob=False).collect_schema():
            pl.read_parquet(table, glob=False).drop("text").write_parquet(job.results / name / table.name)
        else:
            shutil.copyfile(table, job.results / name / table.name)
    if not stage:
        _skip(job.results / name, metrics["skipped"]["all"])


def _skip(folder: Path, reason: str) -> None:
    """DVC warns of an output that is empty."""
    write_whole(folder / "skipped.txt", f"{reason}\n")


def _plot(path: Path, columns: list[str], points: Iterable[tuple[str, float | None]]) -> None:
    pl.DataFrame([point for point in points if point[1] is not None], columns, orient="row").write_csv(path)
