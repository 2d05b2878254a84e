"""The headline scores, for readers.json and for the model's card."""

import re
from typing import Any

import polars as pl

from emobias.core.frames import estimate_in, rounded, where
from emobias.inference.card import Score
from emobias.readers.measures import ERROR, KEYS, LOG_LOSS, R2
from emobias.readers.models.reader_alone import READER
from emobias.readers.outside import OUTSIDE
from emobias.readers.profile.baselines import CONSENSUS_OFFSET
from emobias.readers.profile.evaluation import PROFILE
from emobias.readers.summary import BASELINES, PAPERS, ReaderTables

ON_THE_CARD = {
    PROFILE: "this model",
    CONSENSUS_OFFSET: "the text model plus the reader's offset",
    "TXT+PEB": "the paper's TXT+PEB",
    READER: "the reader alone",
    "AVG": "the average answer",
}
MEASURES_ON_THE_CARD = {R2: "R² in %", ERROR: "error", LOG_LOSS: "log loss"}


def card_scores(study: ReaderTables) -> tuple[Score, ...]:
    overall = where(study.scores, dimension=None)
    return tuple(
        Score(name, measure, estimate_in(found))
        for scenario, name in ON_THE_CARD.items()
        for task, measure in MEASURES_ON_THE_CARD.items()
        if len(found := where(overall, scenario=scenario, task=task))
    )


def reader_metrics(study: ReaderTables, skipped: dict[str, str]) -> dict[str, Any]:
    def by(table: pl.DataFrame, key: str) -> dict[str, float | None]:
        return {str(name): rounded(figure) for name, figure in table.select(key, "value").rows()}

    overall = study.scores.filter(pl.col("dimension").is_null())
    in_headline = pl.col("scenario").is_in([*PAPERS, PROFILE])
    headline, others, soft = (
        overall.filter(in_headline),
        overall.filter(~in_headline),
        where(study.soft_labels, dimension=None),
    )
    simple = others.filter(pl.col("scenario").is_in([*BASELINES, OUTSIDE]))
    at_random = study.sizes.filter(pl.col("dimension").is_null(), rule="random")
    return {
        **{key: by(headline.filter(task=task), "scenario") for task, key in KEYS.items()},
        "baselines": {key: by(simple.filter(task=task), "scenario") for task, key in KEYS.items()},
        "lead": {
            KEYS[row["task"]]: {"over": row["over"]} | {end: rounded(row[end]) for end in ("value", "low", "high")}
            for row in study.leads.to_dicts()
        },
        "soft_labels": {
            re.sub(r"\W", "_", measure.lower().removesuffix(" distance")): by(soft.filter(measure=measure), "scenario")
            for measure in dict.fromkeys(row["measure"] for row in soft.to_dicts())
        },
        "alpha": {
            name: rounded(alpha, 6)
            for name, alpha in study.agreement.drop_nulls("dimension").select("dimension", "value").rows()
        }
        | {name: None for name in study.left_out["dimension"] if name not in study.agreement["dimension"]},
        "r2_by_history": {name: by(at_random.filter(scenario=name), "length") for name in ("TXT+PEB", PROFILE)},
        "r2_of_comparisons": by(others.filter(task=R2), "scenario"),
        "interval_coverage": rounded(study.intervals["coverage"][0]),
        "left_out": dict(study.left_out.rows()),
        "without_interval": {
            measure: dict(where(headline, task=task).drop_nulls("reason").select("scenario", "reason").rows())
            for task, measure in KEYS.items()
        },
        "skipped": skipped,
    }
