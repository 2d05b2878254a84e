"""Simulated result tables of any shape, for the report alone."""

from itertools import product

import numpy as np
import polars as pl

from emobias.core.frames import from_rows
from emobias.readers.joined import Joined
from emobias.readers.profile.baselines import CONSENSUS, CONSENSUS_PEB
from emobias.readers.profile.evaluation import NO_HISTORY, PROFILE
from emobias.readers.summary import GAINS, HEADLINE, ReaderTables
from emobias.reporting.audit import MEASURES, audit_section
from emobias.reporting.collecting import plan_section
from emobias.reporting.joined import joined_section
from emobias.reporting.profile import profile_section
from emobias.reporting.readers import readers_section
from emobias.topics.audit import Audit
from emobias.topics.classifiers.probe import Probe
from emobias.topics.collecting import DIFFERENCE, WAYS
from emobias.topics.mitigations import NAMES
from emobias.topics.verdict import GAP_PARTS

AWKWARD = (
    '50% & $5 #1 a_b {x} \\input{x} ~^ <b>|</b> [1] *2* "it\'s" `so` -- !` “żółć ąę ñ ß” … – → ≥ é 😀 радость 喜び '
    "https://example.org/a/very/long/address/that/has/no/space/to/break/at"
)
TASKS = ("regression", "classification")


def names(count):
    """Short, non-Latin and long ones, of which some differ only at the end and some only in the middle."""
    kinds = (
        "joy {}",
        "How strongly did this text make you feel emotion {}",
        "радость и удивление {}",
        "How strongly did you feel emotion {} while you were reading this text",
        "悲しみと怒りと驚きを感じた度合いについての質問 {}",
    )
    return [kinds[place % len(kinds)].format(place) for place in range(count)]


def around(value, spread=2.0):
    return {"value": float(value), "low": float(value - spread), "high": float(value + spread), "reason": None}


def study_of(dimensions):
    random, every = np.random.default_rng(0), [None, *dimensions]
    scenarios = (*HEADLINE, CONSENSUS, CONSENSUS_PEB, NO_HISTORY)
    return ReaderTables(
        agreement=from_rows(
            {"dimension": name, **around(random.normal(0.1, 0.1), 0.05), "deviation": 1.234} for name in every
        ),
        distributions=from_rows(
            {"dimension": name, "rating": str(rating), "share": share}
            for name in dimensions
            for rating, share in enumerate(100 * random.dirichlet([3] * 7))
        ),
        scores=from_rows(
            {"task": task, "scenario": scenario, "dimension": name, **around(random.normal(4 * place - 12, 1))}
            for task, (place, scenario), name in product(TASKS, enumerate(scenarios), every)
        ),
        gains=from_rows({"task": TASKS[0], "scenario": one, "over": other, **around(5)} for one, other in GAINS),
        tests=from_rows([{"task": TASKS[0], "first": "AVG", "second": "TXT", "test": "t-test", "p": 2e-8}]),
        sizes=from_rows(
            {"scenario": scenario, "rule": rule, "length": length, "dimension": name}
            | around(8 * place + 3 * np.log(length) + random.normal())
            for (place, scenario), rule, length, name in product(
                enumerate(["TXT+PEB", PROFILE]), ["random", "controversial"], [1, 2, 3, 5, 10], every
            )
        ),
        intervals=from_rows({"dimension": name, "coverage": 80.0, "width": 1.5} for name in every),
        audience=pl.DataFrame({"predicted": random.random(50), "observed": random.random(50)}),
        histories=pl.DataFrame({"past_ratings": [0, 12], "test_ratings": [5, 95]}),
        left_out=pl.DataFrame(schema={"dimension": pl.String, "reason": pl.String}),
        **dict.fromkeys(("controversy", "fold_scores", "correlations", "groups"), pl.DataFrame()),
    )


def audit_of(topics, classes, cost=5, tied=True, change=5, **others):
    """`change` is what every mitigation adds to each measure that isn't named."""
    changes = {"shortcut": -change, "over_majority": 20} | others
    random, methods = np.random.default_rng(0), ("majority", "baseline", "control", "label_control", *NAMES)
    cells = from_rows(
        {"topic": topic, "class": name, "texts": 10, "topic_texts": 40, "different_texts": 40, "corpus_share": 0.1}
        for topic, name in product(range(topics), classes)
    )
    npmi = np.array([-0.001, 0.5, -0.2, *random.normal(0, 0.15, len(cells) - 3)])
    return Audit(
        associations=cells.with_columns(npmi=npmi, significant=(abs(npmi) > 0.25) & tied),
        advice=cells.head(20).with_columns(add=7, association_now=12.0, association_after=4.0),
        scores=from_rows(
            {"method": method, "measure": measure, **around(random.normal(70, 5))}
            for method, measure in product(methods, MEASURES)
        ),
        differences=from_rows(
            {"method": one, "strength": 1.0, "measure": measure, **around(changes.get(measure, change))}
            for one, measure in product(NAMES, (*MEASURES, "over_majority"))
        ),
        gap_parts=from_rows({"part": part, **around(cost)} for part in GAP_PARTS),
        sweeps=from_rows({"method": one, "strength": 1.0, "measure": "gap", **around(1)} for one in NAMES),
        matrices=from_rows(
            {"method": "baseline", "held_out": row, "tested": column, "f1": min(100.0, random.normal(75, 9))}
            for row, column in product(range(topics), repeat=2)
        ),
        verdicts=from_rows([around(cost) | {"biased": cost > 2 and tied, "mitigation": NAMES[2], "strength": 1.0}]),
        examples=from_rows(
            {"text": AWKWARD, "topic": place % topics, "truth": classes[:2], "baseline": classes[:1]}
            | {name: [classes[0 if name == NAMES[0] else 1]] for name in NAMES}
            for place in range(12)
        ),
        predictions=pl.DataFrame(),
        samples=cells.select("topic", "class", text=pl.format("{} on {}: ", "class", "topic") + AWKWARD),
        replay=from_rows(
            {"way": way, "association": 5.0, "measure": measure, **around(2)}
            for way, measure in product((*WAYS, DIFFERENCE), ("in_topic", "against_topic"))
        ),
    )


def sections_of(dimensions, topics, classes):
    study, random = study_of(names(dimensions)), np.random.default_rng(0)
    sources = ("topic", "text", "reader", "reader × topic", "rest")
    joined = Joined(
        variance=from_rows(
            {"dimension": name, "source": source, "share": share}
            for name in names(dimensions)
            for source, share in zip(sources, 100 * random.dirichlet([4] * 5), strict=True)
        ),
        divisive_topics=from_rows({"topic": topic, **around(random.random(), 0.1)} for topic in range(topics)),
        new_topics=from_rows(
            {"topic": topic, "text_alone": 10.0, "with_history": 15.0, **around(5)} for topic in [None, *range(topics)]
        ),
    )
    audit = audit_of(topics, names(classes))
    return [
        readers_section(study, {}),
        profile_section(study),
        joined_section(joined, names(topics)),
        audit_section("emotion", audit, names(topics), Probe.description),
        plan_section("emotion", audit, names(topics)),
    ]
