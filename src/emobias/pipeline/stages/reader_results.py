"""readers.json and the tables beside it."""

from itertools import chain
from typing import Any

import polars as pl
import pyarrow.parquet

from emobias.core.frames import measured, rounded, where
from emobias.core.stored import Array, restore, store
from emobias.core.validation import Validation
from emobias.pipeline.job import Job, write_json
from emobias.pipeline.stages.features import design_of
from emobias.pipeline.stages.networks import network_predictions
from emobias.readers.folds import why_no_study, why_skipped
from emobias.readers.predictions import prediction_tables
from emobias.readers.profile.evaluation import PROFILE
from emobias.readers.summary import HEADLINE, ReaderStudy, summarise, validate, with_profile


def evaluate(job: Job) -> None:
    folder = job.results / "readers"
    folder.mkdir(parents=True, exist_ok=True)
    if reason := why_no_study(job.corpus):
        write_json({"skipped": {"all": reason}}, job.results / "readers.json")
        (folder / "skipped.txt").write_text(f"{reason}\n")
        (job.results / "history.csv").write_text("length,r2\n")
        return
    design, predictions = design_of(job), network_predictions(job)
    profile = restore(dict[str, Array], job.work("profile") / "predictions")
    study = summarise(design, predictions, profile, job.corpus.demographics)
    study.write(folder)
    pieces = prediction_tables(design, with_profile(predictions, profile))
    first = next(pieces)
    # Without Arrow's own schema, readers get plain strings for the codes.
    options = {"compression": "zstd", "store_schema": False, "use_dictionary": first.column_names[:-1]}
    with pyarrow.parquet.ParquetWriter(folder / "predictions.parquet", first.schema, **options) as writer:
        for piece in chain([first], pieces):
            writer.write_table(piece)
    store(
        validate(design, predictions["regression"]["AVG"], profile[PROFILE]),
        Validation,
        job.work("evaluate") / "validation",
    )
    write_json(_headline(study, why_skipped(job.corpus)), job.results / "readers.json")
    curves = study.sizes.filter(pl.col("dimension").is_null(), scenario=PROFILE, rule="random")
    measured(curves).select("length", r2="value").write_csv(job.results / "history.csv")


def _headline(study: ReaderStudy, skipped: dict[str, str]) -> dict[str, Any]:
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
