"""Every stage up to the report, in one process, on corpora at the edges of what is accepted."""

import re

import numpy as np
import polars as pl
import pytest
from support import QUICK, rated_table

import emobias
from emobias.pipeline.execution import Order, run_stage
from emobias.pipeline.params import as_yaml
from emobias.settings import assign

pytestmark = pytest.mark.slow
ROW = pl.int_range(pl.len())
TABLE = rated_table().with_columns(nth=ROW.over("reader"), reader=pl.col("reader").str.slice(-2))
TEXTS = TABLE.unique("text", maintain_order=True)
RATED = "reader", "text", "joy"
CASES = {
    "one busy reader": TABLE.filter(
        (pl.col("reader") <= "02") & (pl.col("nth") < pl.when(reader="00").then(12).otherwise(1))
    ).select(RATED),
    "one rating each": TEXTS.select("text", "joy", reader=ROW).head(40),
    "one reader a text": TEXTS.select(*RATED, topic="planted_topic"),
    "one rating a reader, in topics": TABLE.select("text", "joy", reader=ROW, topic="planted_topic").head(600),
    "ten texts of noise": TABLE.select(
        reader=ROW // 10, text=TEXTS["text"].gather(np.arange(len(TABLE)) % 10), joy=(ROW * 37 % 11) % 5
    ).head(120),
    "constant and sparse": TABLE.select(*RATED, fear=pl.lit(2), valence=pl.when(ROW < 3).then("valence")).head(400),
    "continuous": TABLE.select("reader", "text", joy=pl.col("joy") * 0.9 + (ROW % 97) / 500).head(400),
    "too few readers": TABLE.select(RATED).head(100),
    "six texts": TEXTS.select("text", "emotion").head(6),
    "one class": TEXTS.select("text", emotion=pl.lit("joy")).head(30),
    "a class of one, in uneven topics": TEXTS.select(
        "text", emotion=pl.when(ROW == 0).then(pl.lit("awe")).when(ROW < 190).then("emotion"), topic="planted_topic"
    ),
    "several labels or none": TEXTS.select(
        "text",
        emotion=pl.when(ROW % 3 == 0).then(pl.col("emotion") + ";odd").when(ROW % 3 == 1).then("emotion"),
        topic="planted_topic",
    ),
}
EXPECTED = {
    "one rating each": ["How far readers agree can't be measured", "knowing the reader helps can't be measured"],
    "one reader a text": ["No text has answers from two readers", "Emotional Bias can't be measured"],
    "one rating a reader, in topics": ["helps on a new topic can't be measured"],
    "ten texts of noise": ["can't judge any model", "not fit to be promoted"],
    "constant and sparse": ["The means leave out “fear” and “valence”"],
    "six texts": ["not fit to be promoted"],
}
SCALES = {"joy": "joy=0:4", "fear": "fear=0:4", "valence": "valence=-3:3"}


@pytest.mark.parametrize("case", CASES)
def test_it_ends_in_a_report_and_models_that_answer(case, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "data/odd").mkdir(parents=True)
    (table := CASES[case]).write_csv("data/odd/odd.csv")
    source = {"file": "odd.csv", "ratings": [scale for name, scale in SCALES.items() if name in table.columns]}
    source |= {"labels": ["emotion"]} if "emotion" in table.columns else {"reader": "reader"}
    document = {"corpora": {"odd": source | ({"topic": "topic"} if "topic" in table.columns else {})}}
    assign(document, QUICK | {"readers.folds": 10, "networks.min_steps": 5, "networks.epochs": 1})
    (tmp_path / "params.yaml").write_text(as_yaml(document))
    # Of the stages that depend on the plan, none is named: the others must find them, as after an edit by hand.
    first = "ingest", "check_corpus", "curate", "topics", "check_inputs"
    for stage in (*first, "package", "check_models", "report", "overview"):
        run_stage(Order(stage, "odd" * (stage != "overview"), "."))
    findings = (tmp_path / "work/odd/report/findings.json").read_text()
    assert len(findings) > 40
    assert not re.search(r"\bnan\b|None|undefined|– ", findings)
    assert not re.search(r">[^<]*\b(nan|None)\b", (tmp_path / "results/odd/report.html").read_text())
    for said in EXPECTED.get(case, ()):
        assert said in findings
    models = list((tmp_path / "models/odd").iterdir())
    assert len(models) == (case not in ("too few readers", "one class"))
    for folder in models:
        assert np.isfinite(emobias.load(folder).predict(TEXTS.select("text").head(2)).select(pl.col(pl.Float64))).all()
