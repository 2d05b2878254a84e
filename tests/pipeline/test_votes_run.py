"""Simulated votes through the command, with the user's own split, vectors and predictions."""

import io
import json

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from support import IN_IDS, MINILM, cli, voted_table

import emobias
from emobias.encoders.defaults import sentence_spec

NUMBER = pl.col("text").rank("dense")
TABLE = voted_table().select(
    "text",
    "mood",
    "planted_topic",
    reader=IN_IDS + pl.col("reader"),
    part=(NUMBER % 5).replace_strict({0: "test", 1: "dev"}, default="train"),
    guess=pl.col("mood").mode().sort().first().over("reader"),
)
OPTIONS = ["--label", "mood", "--topic", "planted_topic", "--split", "part", "--predicted", "guess"]
OPTIONS += ["--effort", "quick", "--set", f"audit.encoder={MINILM}"]
# In a process of its own, since MLflow puts the model's code first on the path.
SERVED = """
import sys, mlflow.pyfunc, pandas
table = mlflow.pyfunc.load_model(sys.argv[1]).predict(pandas.read_json(sys.argv[2]))
table.drop(columns="vector").to_csv(sys.stdout, index=False)
"""

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def folder(tmp_path_factory, encoder):
    folder, texts = tmp_path_factory.mktemp("votes"), TABLE["text"].unique().sort()
    TABLE.write_csv(folder / "votes.csv")
    vectors = encoder(sentence_spec("en"), texts.to_list())
    pl.DataFrame({"text": texts, "vector": vectors}).write_parquet(folder / "vectors.parquet")
    np.savez(folder / "noise.npz", text=texts.to_list(), vector=np.random.default_rng(0).random((len(texts), 8)))
    for out, file in (("a", "noise.npz"), ("b", "vectors.parquet")):
        cli("emobias", "run", "votes.csv", "--out", out, "--vectors", file, *OPTIONS, cwd=folder)
    return folder


def test_votes_get_both_studies_and_both_models(folder):
    scores = json.loads((folder / "b/results/votes/readers.json").read_bytes())
    assert scores["log_loss"]["PROFILE"] < scores["baselines"]["log_loss"]["READER"] < scores["log_loss"]["AVG"]
    assert scores["error"]["PROFILE"] < scores["baselines"]["error"]["YOUR MODEL"]
    assert "mood" in repr(emobias.load("models:/votes-readers@champion", folder / "b"))
    assert (folder / "b/models/votes/labels").is_dir()
    assert (folder / "b/data/votes/vectors.parquet").exists()
    for file in (one for kind in ("models", "results") for one in (folder / "b" / kind).rglob("*") if one.is_file()):
        assert IN_IDS.encode() not in file.read_bytes(), file


def test_the_command_and_mlflow_predict_votes_alike(folder):
    told = TABLE.filter(part="train").select("reader", "text", "mood").head(40)
    asked, model = told.select("reader", "text").head(5), folder / "b/models/votes/readers"
    told.write_csv(folder / "history.csv")
    asked.write_csv(folder / "asked.csv")
    arguments = "emobias", "predict", model, "asked.csv", "--history", "history.csv"
    assert "--vectors FILE" in cli(*arguments, cwd=folder, fails=True).stderr
    printed = pl.read_csv(io.StringIO(cli(*arguments, "--vectors", "vectors.parquet", cwd=folder).stdout))
    both = pl.concat([told, asked], how="diagonal").join(
        pl.read_parquet(folder / "vectors.parquet"), "text", maintain_order="left"
    )
    both.write_json(folder / "request.json")
    served = pl.read_csv(io.StringIO(cli("python", "-c", SERVED, model, "request.json", cwd=folder).stdout))
    assert_frame_equal(served, printed)


def test_compare_finds_the_better_vectors_and_nothing_else(folder):
    table = pl.DataFrame(
        json.loads(cli("emobias", "compare", "a", "b/results/votes", "--json", cwd=folder).stdout),
        infer_schema_length=None,
    )
    assert table.filter(scenario="PROFILE", measure="r2")["low"].item() > 0
    unchanged = table.filter((pl.col("study") == "topics") | (pl.col("scenario") == "READER"))
    assert set(unchanged["study"]) == {"readers", "topics"}
    assert not unchanged["value"].abs().sum()
    audited = json.loads((folder / "a/results/votes/topics.json").read_bytes())["f1"]["mood"]["baseline"]
    assert table.filter(scenario="baseline", measure="cross_topic")["first"].item() == pytest.approx(
        audited["cross_topic"], abs=1e-3
    )
