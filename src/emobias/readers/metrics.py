"""readers.json."""

from typing import Any

import polars as pl

from emobias.core.frames import rounded, where
from emobias.readers.profile.evaluation import PROFILE
from emobias.readers.summary import HEADLINE, ReaderTables


def reader_metrics(study: ReaderTables, skipped: dict[str, str]) -> dict[str, Any]:
    def by(table: pl.DataFrame, key: str) -> dict[str, float | None]:
        return {str(name): rounded(figure) for name, figure in table.select(key, "value").rows()}

    overall = study.scores.filter(pl.col("dimension").is_null())
    headline, others = (
        overall.filter(pl.col("scenario").is_in(HEADLINE)),
        overall.filter(~pl.col("scenario").is_in(HEADLINE)),
    )
    at_random = study.sizes.filter(pl.col("dimension").is_null(), rule="random")
    return {
        "r2": by(headline.filter(task="regression"), "scenario"),
        "f1": by(headline.filter(task="classification"), "scenario"),
        "alpha": {
            name: rounded(alpha, 6)
            for name, alpha in study.agreement.drop_nulls("dimension").select("dimension", "value").rows()
        }
        | {name: None for name in study.left_out["dimension"] if name not in study.agreement["dimension"]},
        "r2_by_history": {name: by(at_random.filter(scenario=name), "length") for name in ("TXT+PEB", PROFILE)},
        "r2_of_comparisons": by(others, "scenario"),
        "interval_coverage": rounded(study.intervals["coverage"][0]),
        "left_out": dict(study.left_out.rows()),
        "without_interval": {
            measure: dict(where(headline, task=task).drop_nulls("reason").select("scenario", "reason").rows())
            for measure, task in (("r2", "regression"), ("f1", "classification"))
        },
        "skipped": skipped,
    }
