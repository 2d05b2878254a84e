"""The default audit on three corpora of emotions: its spread over seeds, its encoders, its plan and the split."""

import re
from dataclasses import replace
from functools import cache

import numpy as np
import polars as pl
from sklearn.metrics import adjusted_mutual_info_score

import emobias
from benchmarks.common import corpus, write_table
from emobias.core.frames import estimate_in, where
from emobias.core.parallel import one_blas_thread
from emobias.encoders.runtime import Runtime
from emobias.settings import AuditSettings, TopicSettings
from emobias.topics.audit import audit_layer
from emobias.topics.classifier import classifier_for
from emobias.topics.collecting import DIFFERENCE
from emobias.topics.discovery import discover_topics
from emobias.topics.labelled import labelled_texts
from emobias.topics.mitigations import NAMES

PAGE, CORPORA, SEEDS = "results.md", ("enisear", "isear", "envent"), range(5)
RUNTIME = Runtime()


@cache
def found(name, seed):
    read = corpus(name)
    topics = discover_topics(read, RUNTIME.encoder, seed=seed)
    return read, topics, labelled_texts(read, read.schema.layers[0], topics, seed)


@cache
def audited(name, seed=0, encoder="base", protocol="pooled"):
    (read, topics, data), settings = (
        found(name, seed),
        AuditSettings(**dict.fromkeys(NAMES, ()), encoder=encoder, protocol=protocol),
    )
    with one_blas_thread():
        return audit_layer(data, topics, classifier_for(read.schema, settings, RUNTIME), settings, seed)


def cross_topic(audit):
    return estimate_in(audit.scores, method="baseline", measure="cross_topic")


def seeds():
    rows = []
    for name in CORPORA:
        audits = [audited(name, seed) for seed in SEEDS]
        scores, costs = [cross_topic(one).value for one in audits], [estimate_in(one.verdicts) for one in audits]
        biased = sum(one.verdicts["biased"].item() is True for one in audits)
        rows.append(
            [
                name,
                ", ".join(f"{one:.1f}" for one in scores),
                float(np.ptp(scores)),
                ", ".join(f"{one.value:.1f}" for one in costs),
                f"{biased} of {len(audits)}",
            ]
        )
        print(rows[-1], flush=True)
    write_table(PAGE, "seeds", ["", "CrossTopic", "range", "the topic itself", "called biased"], rows)


def efforts():
    cases = [(encoder, protocol) for protocol in ("paper", "pooled") for encoder in ("base", "large")]
    rows = [[name, *(cross_topic(audited(name, 0, *case)) for case in cases)] for name in CORPORA]
    write_table(PAGE, "efforts", ["", *(f"{protocol}: roberta-{encoder}" for encoder, protocol in cases)], rows)


def plans():
    rows = []
    for name in CORPORA:
        replay = audited(name).replay
        tied = [where(replay, way=way)["association"][0] for way in ("none", "at random", "by the plan")]
        rows.append(
            [name, *tied, *(estimate_in(replay, way=DIFFERENCE, measure=one) for one in ("against_topic", "in_topic"))]
        )
    header = [
        *(f"% explained: {way}" for way in ("before", "at random", "by the plan")),
        "gain against the topic",
        "gain overall",
    ]
    write_table(PAGE, "plans", ["", *header], rows)


def splits():
    rows = []
    for name in CORPORA:
        split = emobias.split(corpus(name))
        parts = [split.filter(part=part) for part in ("train", "dev", "test")]
        mixes = np.array(
            [[(one["emotion"] == label).mean() for label in sorted(set(split["emotion"]))] for one in (split, *parts)]
        )
        sizes = " / ".join(f"{100 * len(one) / len(split):.0f}" for one in parts)
        rows.append(
            [
                name,
                split["topic"].n_unique(),
                sizes,
                " / ".join(f"{one:.2f}" for one in np.abs(mixes[1:] - mixes[0]).sum(axis=1) / 2),
            ]
        )
    write_table(PAGE, "splits", ["", "topics", "% in train / dev / test", "total variation of emotions"], rows)


def feelings():
    """enISEAR hides each text's emotion word. Putting its label there makes texts that say how they feel."""
    read = corpus("enisear")
    labels = read.votes.filter(layer="emotion").sort("text_id")["classes"].list.first()
    words = {
        "anger": "angry",
        "disgust": "disgusted",
        "fear": "afraid",
        "joy": "happy",
        "sadness": "sad",
        "shame": "ashamed",
    }
    saying = [
        re.sub(r"\.\.\.|…", words[label], text, count=1) for text, label in zip(read.texts_in(), labels, strict=True)
    ]
    rows = []
    for title, own in (
        ("as it is", read),
        ("with the word put back", replace(read, texts=read.texts.with_columns(text=pl.Series(saying)))),
    ):
        settings = (TopicSettings(feeling_words=kept, stability_seeds=0) for kept in (True, False))
        each = [[discover_topics(own, RUNTIME.encoder, one, seed).nearest for seed in range(3)] for one in settings]
        rows.append(
            [
                f"enisear, {title}",
                *(float(np.mean([100 * adjusted_mutual_info_score(labels, one) for one in runs])) for runs in each),
            ]
        )
    write_table(PAGE, "feelings", ["", "with feeling words", "without"], rows)
