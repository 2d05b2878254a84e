"""How often the topic verdict is right, where the answer is known."""

from collections.abc import Callable
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from benchmarks.common import corpus, write_table
from benchmarks.validity.planting import one_layer, planted_shortcut, topics_apart_from_labels, topics_from_labels
from emobias.core.parallel import map_on_cores
from emobias.encoders.defaults import emotion_spec, sentence_spec
from emobias.encoders.encoder import CachedEncoder
from emobias.reporting.audit_findings import audit_findings
from emobias.settings import AuditSettings
from emobias.topics.audit import audit_layer
from emobias.topics.classifiers.probe import Probe
from emobias.topics.discovery import discover_topics
from emobias.topics.labelled import labelled_texts
from emobias.topics.mitigations import NAMES

ONE = (("enisear", "emotion"), ("isear", "emotion"), ("envent", "emotion"))
SEVERAL = (("enisear", "appraisal"), ("ssec", "emotion"), ("appreddit", "appraisal"))
UNMITIGATED = AuditSettings(**dict.fromkeys(NAMES, ()))
# The two that can gain by the labels' base rates alone.
BY_BASE_RATES = AuditSettings(word_removal=(), gradient_reversal=())


class Case(NamedTuple):
    name: str
    layers: tuple
    make: Callable
    corpora: int
    settings: AuditSettings = BY_BASE_RATES
    texts: int = 750


CASES = (
    Case("no bias: topics drawn from one label", ONE, topics_from_labels, 100),
    Case("no bias: topics drawn from several labels", SEVERAL, topics_from_labels, 100),
    Case("no bias: either, on 250 texts", ONE + SEVERAL, topics_from_labels, 100, texts=250),
    Case("no bias: real clusters, independent of one label", ONE[1:], topics_apart_from_labels, 50),
    *(
        Case(
            f"shortcut in {share:.0%} of texts, {kind}", layers, partial(planted_shortcut, share=share), 48, UNMITIGATED
        )
        for share in (0.2, 0.3, 0.4)
        for kind, layers in (("one label", ONE), ("several labels", SEVERAL))
    ),
)


def audited(made, probe, seed, settings=UNMITIGATED):
    """As `emobias run --topic` does it."""
    topics = discover_topics(made, probe.encoder, seed=seed)
    return audit_layer(labelled_texts(made, made.schema.layers[0], topics, seed), topics, probe, settings, seed)


def run():
    for name, layer in (*ONE, *SEVERAL):  # Once, before the workers would each do it.
        real, probe = _real(name, layer)
        for spec in (probe.spec, sentence_spec("en")):
            probe.encoder(spec, real.texts_in())
    rows = []
    for case in CASES:
        outcomes = map_on_cores(partial(_trial, case), range(case.corpora), case.name)
        biased, none, helps, *parts = np.array(outcomes, dtype=float).T
        counts = int(biased.sum()), int(none.sum()), None if case.settings == UNMITIGATED else int(helps.sum())
        rows.append([case.name, case.corpora, *counts, *map(float, np.nanmean(parts, axis=1))])
        print(rows[-1], flush=True)
    header = ["", "corpora", "called biased", "no verdict", "a mitigation helps"]
    write_table("results.md", "verdicts", [*header, "mix of labels", "topic itself"], rows)


def _trial(case, seed):
    real, probe = _real(*case.layers[seed % len(case.layers)])
    audit = audited(case.make(real, case.texts, probe.encoder, seed), probe, seed, case.settings)
    biased, findings = audit.verdicts["biased"].item(), audit_findings("", audit, [""] * 100)
    return biased is True, biased is None, "helps" in findings[-1], *audit.gap_parts["value"]


@cache
def _real(name, layer):
    real = corpus(name)
    return one_layer(real, layer), Probe(emotion_spec(real.schema), CachedEncoder.on_disk())
