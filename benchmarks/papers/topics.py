"""The topic audit on real corpora, by the paper's protocol."""

import json
import time
from dataclasses import dataclass, replace

import numpy as np
import polars as pl
from sklearn.linear_model import LogisticRegression

import emobias
from benchmarks.common import OUT, write_table
from emobias.core.frames import estimate_in
from emobias.encoders.defaults import sentence_spec
from emobias.inference.topic_rule import unit_vectors
from emobias.pipeline.job import Job
from emobias.pipeline.params import Params
from emobias.settings import AuditSettings, FineTuning
from emobias.topics.audit import audit_layer
from emobias.topics.classifier import classifier_for
from emobias.topics.classifiers.datasets import Outcome
from emobias.topics.labelled import PARTS, labelled_texts
from emobias.topics.mitigations import NAMES
from emobias.topics.topics import Topics
from emobias.topics.verdict import VERDICTS

PAGE, WORKSPACE = "results.md", OUT / "topics"
# Table 2 of Wegge and Klinger (2024): CrossTopic and InTopic for the baseline, word removal and gradient reversal.
PAPER = {
    ("isear", "emotion"): ("59 / 68", "59 / 70", "65 / 71"),
    ("enisear", "emotion"): ("69 / 74", "54 / 69", "68 / 72"),
    ("ssec", "emotion"): ("46 / 47", "37 / 39", "23 / 25"),
    ("tales", "emotion"): ("84 / 85", "84 / 85", "82 / 83"),
    ("envent", "emotion"): ("51 / 55", "51 / 55", "54 / 57"),
    ("enisear", "appraisal"): ("70 / 75", "56 / 57", "54 / 56"),
    ("envent", "appraisal"): ("63 / 64", "61 / 61", "44 / 45"),
    ("appreddit", "appraisal"): ("66 / 68", "56 / 55", "56 / 56"),
}
UNMITIGATED = dict.fromkeys(NAMES, ()) | {"protocol": "paper"}
AS_THE_PAPER = {"audit.protocol": "paper", "topics.feeling_words": True}


@dataclass(frozen=True)
class SentenceVectors:
    """The usual quick classifier. It goes through the same protocol, calibration and thresholds as ours."""

    encoder: object
    spec = sentence_spec("en")
    rotations, control_draws = PARTS, 1

    def announce(self, dataset, partitions, times):
        pass

    def outcomes(self, dataset, partitions):
        vectors = unit_vectors(self.encoder(self.spec, dataset.texts))
        return [self._outcome(vectors, dataset, partition) for partition in partitions]

    def _outcome(self, vectors, dataset, partition):
        def scores(labels, strength):
            if len(set(labels[partition.train])) < 2:
                return np.zeros(len(vectors))
            model = LogisticRegression(C=strength, max_iter=300).fit(vectors[partition.train], labels[partition.train])
            if dataset.multi_label:
                return model.decision_function(vectors)
            logs = np.full(dataset.targets.shape, -20.0)
            logs[:, model.classes_] = model.predict_log_proba(vectors)
            return logs

        def accuracy(logits):
            said = logits > 0 if dataset.multi_label else logits == logits.max(axis=1, keepdims=True)
            return (said == dataset.targets)[partition.validation].mean()

        columns = dataset.targets.T if dataset.multi_label else [dataset.targets.argmax(axis=1)]
        tried = (np.column_stack([scores(labels, strength) for labels in columns]) for strength in (1, 10))
        return Outcome(max(tried, key=accuracy)[partition.scored], 0)


def topics_of(job):
    return Topics.load(job.work("topics"))


def labelled(name, layer, workspace=WORKSPACE):
    job = Job(name, Params(), workspace)
    (found,) = (one for one in job.corpus.schema.layers if one.name == layer)
    return job, labelled_texts(job.corpus, found, topics_of(job), 0)


def _pair(scores, method):
    return " / ".join(f"{estimate_in(scores, method=method, measure=m).value:.1f}" for m in ("cross_topic", "in_topic"))


def six_corpora():
    runs = {
        name: emobias.run(name, WORKSPACE, settings=AS_THE_PAPER) for name in dict.fromkeys(name for name, _ in PAPER)
    }
    beside, ours, gaps, mitigated = [], [], [], []
    for (name, layer), paper in PAPER.items():
        scores, differences, verdicts = (
            runs[name].table(f"topics/{table}").filter(layer=layer) for table in ("scores", "differences", "verdicts")
        )
        job, data = labelled(name, layer)
        usual = audit_layer(
            data, topics_of(job), SentenceVectors(job.runtime.encoder), AuditSettings(**UNMITIGATED)
        ).scores
        title, methods = f"{name}, {layer}", ("baseline", "word_removal", "gradient_reversal")
        beside.append([title, *paper, *(_pair(scores, method) for method in methods)])
        ours.append(
            [
                title,
                f"{runs[name].topics['count']} ({runs[name].topics['outlier_share']:.0%})",
                _pair(scores, "majority"),
                _pair(usual, "baseline"),
                *(estimate_in(scores, method="baseline", measure=measure) for measure in ("cross_topic", "in_topic")),
            ]
        )
        parts = runs[name].table("topics/gap_parts").filter(layer=layer)
        gaps.append(
            [
                title,
                estimate_in(scores, method="baseline", measure="gap").value,
                *parts["value"][:2],
                estimate_in(verdicts),
                VERDICTS[verdicts["biased"].item()],
                estimate_in(scores, method="baseline", measure="shortcut"),
            ]
        )
        changes = (
            " / ".join(
                f"{estimate_in(differences, method=method, measure=measure).value:+z.1f}".replace("-", "−")
                for measure in ("against_topic", "in_topic", "cross_topic")
            )
            for method in NAMES
        )
        mitigated.append([title, *changes, verdicts["mitigation"].item().replace("baseline", "none").replace("_", " ")])
    spoken = [name.replace("_", " ") for name in ("baseline", *NAMES)]
    write_table(PAGE, "table-2", ["", *(f"{who}: {name}" for who in ("paper", "ours") for name in spoken[:3])], beside)
    header = ["", "topics (outliers)", "majority", "MiniLM + logistic", "CrossTopic", "InTopic"]
    write_table(PAGE, "probe", header, ours)
    write_table(PAGE, "gaps", ["", "gap", "fewer texts", "mix of labels", "topic itself", "biased", "shortcut"], gaps)
    write_table(PAGE, "mitigations", ["", *spoken[1:], "registered"], mitigated)


def sweeps():
    job, data = labelled("isear", "emotion")
    settings = AuditSettings(
        protocol="paper",
        gradient_reversal=(0, 0.1, 0.3, 0.5, 1, 3),
        reweighting=(0.5, 1),
        prior_correction=(0.5, 0.75, 1, 1.5),
    )
    audit = audit_layer(data, topics_of(job), classifier_for(job.corpus.schema, settings, job.runtime), settings)
    measures = ("cross_topic", "in_topic", "against_topic")
    rows = [["baseline", *(estimate_in(audit.scores, method="baseline", measure=measure) for measure in measures)]]
    rows += [
        [
            f"{method.replace('_', ' ')}, {strength:g}",
            *(estimate_in(audit.sweeps, method=method, strength=strength, measure=measure) for measure in measures),
        ]
        for method, strength in audit.sweeps.select("method", "strength").unique(maintain_order=True).rows()
    ]
    write_table(PAGE, "sweeps", ["", "CrossTopic", "InTopic", "against the topic"], rows)


def transfers():
    pairs = (("isear", "enisear"), ("envent", "enisear"))
    wanted = {f"{train}-to-{test}": {"train": train, "test": test} for train, test in pairs}
    emobias.run("isear", WORKSPACE, settings={"transfers": wanted})
    rows = []
    for name in wanted:
        scores = pl.DataFrame(json.loads((WORKSPACE / "transfers" / name / "scores.json").read_bytes()))
        rows.append(
            [
                name.replace("-to-", " → "),
                estimate_in(scores, method="baseline", measure="f1"),
                *(estimate_in(scores, method=method, measure="difference") for method in NAMES),
            ]
        )
    write_table(PAGE, "transfers", ["", "baseline", *(name.replace("_", " ") for name in NAMES)], rows)


def finetuning():
    """The largest topic of enISEAR held out, on one rotation."""
    job, data = labelled("enisear", "emotion")
    base = AuditSettings(**UNMITIGATED | {"gradient_reversal": (0.1,)}, held_out=(1,), finetune=FineTuning(rotations=1))
    probe, tuner = (
        classifier_for(job.corpus.schema, base.model_copy(update={"classifier": kind}), job.runtime)
        for kind in ("probe", "finetune")
    )
    rows = []
    for name, classifier in (("probe", replace(probe, rotations=1)), ("fine-tuned", tuner)):
        started = time.monotonic()
        audit = audit_layer(data, topics_of(job), classifier, base)
        tested = audit.predictions.filter(method="baseline")["topic"]
        print(f"{name}: {time.monotonic() - started:.0f} s")
        rows += [
            [
                f"{name}, {method.replace('_', ' ')}",
                *(estimate_in(audit.scores, method=method, measure=measure) for measure in ("cross_topic", "in_topic")),
            ]
            for method in ("baseline", "gradient_reversal")
        ]
    header = ["", f"CrossTopic ({(tested == 0).sum()} texts)", f"InTopic ({(tested != 0).sum()} texts)"]
    write_table(PAGE, "finetuning", header, rows)
