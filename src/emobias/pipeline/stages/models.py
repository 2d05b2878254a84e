"""Packaging a corpus's models, and the gate before they are registered."""

import zlib
from collections.abc import Iterator
from functools import partial

import numpy as np
import polars as pl

from emobias.core.stored import restore
from emobias.core.validation import Validation
from emobias.corpus.gates.rules import REBUILD, Rule
from emobias.corpus.gates.suites import run_gate
from emobias.corpus.rows import Rows
from emobias.corpus.storage import content_hash
from emobias.pipeline.job import Job, read_json, write_json
from emobias.pipeline.stages.audit import Fitted
from emobias.readers.folds import why_no_study
from emobias.readers.profile.model import ReaderModel
from emobias.registry.card import Card
from emobias.registry.packaging import save_model
from emobias.registry.saved import load_card, load_model, load_weights
from emobias.topics.labelled import PARTS
from emobias.topics.model import LabelModel

TEXTS_TRIED = 20


def package(job: Job) -> None:
    corpus, params = job.corpus, job.params
    job.models.mkdir(parents=True, exist_ok=True)
    card_with = partial(Card, job.name, len(corpus.texts), corpus.origin)
    if why_no_study(corpus) is None:
        card = card_with(
            data_hash=content_hash(corpus, "ratings"),
            split=f"seed {params.seed}, {params.readers.folds} folds, {params.readers.repeats or 'automatic'} repeats",
            validation={"ratings": restore(Validation, job.work("evaluate") / "validation")},
            results=read_json(job.results / "readers.json"),
        )
        save_model(restore(ReaderModel, job.work("profile") / "model"), card, job.models / "readers")
    if fitted := restore(Fitted, job.work("audit") / "layers"):
        rotations = PARTS if params.audit.classifier == "probe" else params.audit.finetune.rotations
        card = card_with(
            data_hash=content_hash(corpus, "labels"),
            split=f"seed {params.seed}, {rotations} rotations, topics {zlib.crc32(job.topics.of_text.tobytes()):x}",
            validation={model.layer.name: validation for model, validation in fitted},
            results=read_json(job.results / "topics.json"),
        )
        model = LabelModel(corpus.schema, tuple(model for model, _ in fitted), job.named_topics.rule)
        save_model(model.with_familiarity(corpus.texts_in(), job.encoder, params.seed), card, job.models / "labels")


def check_models(job: Job) -> None:
    write_json(run_gate(_model_rules(job)), job.work("check_models") / "gate.json")


def _model_rules(job: Job) -> Iterator[Rule]:
    """The saved files themselves must load and give sane answers."""
    texts = job.corpus.texts_in()[:TEXTS_TRIED]
    for folder in sorted(job.models.iterdir()):
        model, file = load_model(folder), str(folder)
        weights = np.array([np.isfinite(array).all() for array in load_weights(folder).values()])
        yield Rule(file, "weights", pl.Series(weights), 1, 1, "a weight that isn't finite", REBUILD)
        scores = pl.Series([validation.score for validation in load_card(folder).validation.values()])
        yield Rule(file, "validation score", scores, -np.inf, 100, "an impossible score", REBUILD, may_be_missing=True)
        if isinstance(model, LabelModel):
            table = model.predict(texts, job.encoder).select(pl.col(pl.Float64, pl.Float32))
            yield Rule(file, "probabilities", table.unpivot()["value"], 0, 1, "a value that is no probability", REBUILD)
            continue
        table = model.predict(Rows(texts, [None] * len(texts), np.empty((len(texts), 0))), None, job.encoder)
        for dimension in model.schema.dimensions:
            values = pl.concat(table[f"{dimension.name}_{part}"] for part in ("predicted", "median", "low", "high"))
            yield Rule(
                file,
                dimension.name,
                values,
                dimension.low - 1e-4,
                dimension.high + 1e-4,
                "a prediction off the scale",
                REBUILD,
            )
