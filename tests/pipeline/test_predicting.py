"""The saved models through the command line, Python and MLflow."""

import io
import json

import polars as pl
import pytest
from polars.testing import assert_frame_equal
from support import ROOT, cli

import emobias
from emobias.core.stored import FORMAT

ASKED = pl.DataFrame({"reader": ["007", "7", "007"], "text": ["We won the cup!", "We won the cup!", "NA"], "note": "x"})
HISTORY = pl.DataFrame({"reader": "007", "text": ["It rained.", "Lunch was late."], "joy": [4, 4], "fear": [0, None]})


@pytest.fixture
def files(tmp_path):
    ASKED.write_csv(tmp_path / "asked.csv")
    HISTORY.write_csv(tmp_path / "history.csv", separator=";", include_bom=True)
    return tmp_path / "asked.csv", tmp_path / "history.csv"


def printed(done):
    return pl.read_csv(io.StringIO(done.stdout), schema_overrides={"reader": pl.String})


def test_every_interface_gives_the_same_numbers(workspace, files):
    table = printed(cli("emobias", "predict", workspace / "models/study/readers", files[0], "--history", files[1]))
    assert table[:, :3].equals(ASKED)
    assert table.columns[3:7] == ["fear_predicted", "fear_median", "fear_low", "fear_high"]
    assert table["joy_predicted"][0] > table["joy_predicted"][1]

    champion = emobias.load("models:/study-readers@champion", workspace)
    assert_frame_equal(champion.predict(ASKED, HISTORY), table)
    assert_frame_equal(champion.predict(ASKED.to_pandas(), HISTORY.to_pandas()), table)

    script = (
        "import sys, mlflow, pandas; model = mlflow.pyfunc.load_model('models:/study-readers@champion');"
        "print(model.predict(pandas.read_json(sys.stdin, dtype=False)).to_csv(index=False), end='')"
    )
    records = json.dumps([*HISTORY.to_dicts(), *ASKED.drop("note").to_dicts()])
    served = cli("python", "-c", script, cwd=workspace, stdin=records, MLFLOW_TRACKING_URI="sqlite:///mlflow.db")
    assert_frame_equal(printed(served), table.drop("note"), check_column_order=False)


def test_labels_come_with_probabilities_and_the_topic(workspace, study_file):
    rows = pl.read_csv(study_file).unique("text", maintain_order=True)
    table = emobias.load(workspace / "models/study/labels").predict(rows)
    assert (table["emotion_predicted"] == rows["emotion"]).mean() > 0.7
    assert (table["text_topic"] == rows["planted_topic"]).mean() > 0.9
    assert table.select(pl.sum_horizontal("^emotion_probability_.*$")).to_numpy() == pytest.approx(1, abs=1e-3)
    assert table["text_unfamiliar"].mean() < 0.05
    sql = pl.DataFrame({"text": ["SELECT id FROM users WHERE age > 30;"]})
    assert emobias.load(workspace / "models/study/labels").predict(sql)["text_unfamiliar"].item() is True


def test_an_interview_writes_a_history_that_ask_then_skips(workspace, study_file, tmp_path):
    ask = "emobias", "ask", workspace / "models/study/readers", study_file, "--history", tmp_path / "me.csv"
    done = cli(*ask, "--interactive", "-n", 2, stdin="9\n1\n2\n-3\n0\n4\n3\n")
    history = pl.read_csv(tmp_path / "me.csv")
    assert "outside the scale" in done.stdout
    assert history.drop("text").rows() == [("me", 1, 2, -3), ("me", 0, 4, 3)]
    assert len({*history["text"], *printed(cli(*ask))["text"]}) == 2 + 3


def test_audience_prints_the_spread(workspace, study_file):
    table = printed(cli("emobias", "audience", workspace / "models/study/readers", study_file))
    assert table["controversy"].is_between(0.3, 2).all()


def test_inspect_is_the_same_for_a_file_and_a_frame(study_file):
    table, told = pl.read_csv(study_file), json.loads(cli("emobias", "inspect", study_file, "--json").stdout)
    assert (told["texts"], told["readers"], told["ratings"]) == (200, 40, 2400)
    assert told["means"]["joy"] == pytest.approx(table["joy"].mean())
    for frame in (table, table.to_pandas()):
        assert emobias.inspect(frame) | {"read_as": None} == told | {"read_as": None}
    with pytest.raises(emobias.EmobiasError, match="did you mean 'ratings'"):
        emobias.inspect(table, raitings=["joy"])


def test_help_and_predict_start_no_orchestration(workspace, files):
    for arguments, unwanted in (
        (["--help"], ("polars", "numpy", "torch")),
        (["predict", workspace / "models/study/labels", files[0]], ("dvc", "prefect", "mlflow", "great_expectations")),
    ):
        imports = cli("emobias", *arguments, PYTHONPROFILEIMPORTTIME="1").stderr.split()
        assert "typer" in imports
        assert not set(unwanted) & set(imports)


@pytest.mark.parametrize("kind", ["readers", "labels"])
@pytest.mark.parametrize("stored", range(1, FORMAT + 1))
def test_a_model_of_any_format_still_gives_its_answers(kind, stored):
    folder = ROOT / f"tests/fixtures/format-{stored}"
    expected = pl.read_csv(folder / f"{kind}.csv", schema_overrides={"reader": pl.String})
    if stored == 1:
        known = {"history_texts": pl.Series([2, 0, 2]), "text_known": False} if kind == "readers" else {}
        expected = expected.with_columns(**known, text_unfamiliar=pl.lit(None, pl.Boolean))
    table = emobias.load(folder / kind).predict(ASKED, HISTORY if kind == "readers" else None)
    assert_frame_equal(table, expected, abs_tol=2e-3, check_dtypes=False)


def test_a_stacked_training_file_predicts_as_the_long_form(workspace, study_file, files, tmp_path):
    long = pl.read_csv(study_file).select("reader", "text", "joy", "fear", "valence")
    texts = long.select("text").unique().with_row_index("item")
    texts.write_csv(tmp_path / "texts.csv")
    stacked = long.join(texts, on="text").unpivot(
        ["joy", "fear", "valence"], index=["reader", "item"], variable_name="asked", value_name="said"
    )
    stacked.write_csv(files[1])
    long.select("reader", "text").head(5).write_csv(files[0])
    model = workspace / "models/study/readers"
    table = printed(
        cli("emobias", "predict", model, files[0], "--history", files[1], "--texts-file", tmp_path / "texts.csv")
    )
    assert_frame_equal(table, emobias.load(model).predict(files[0], long))
    assert table["history_texts"].to_list() == [60] * 5


def test_a_history_reaches_its_reader_however_its_rows_are_laid_out(capsys):
    model = emobias.load(ROOT / "tests/fixtures/format-1/readers")
    apart = pl.concat([HISTORY.with_columns(joy=0), HISTORY.drop("fear"), HISTORY.drop("joy")], how="diagonal_relaxed")
    assert_frame_equal(model.predict(ASKED, apart), model.predict(ASKED, HISTORY))
    assert model.ask(HISTORY, HISTORY.with_columns(reader=7), reader=7).is_empty()

    with pytest.raises(emobias.EmobiasError, match="names no reader"):
        model.predict(ASKED.drop("reader"), apart.rename({"reader": "name"}))

    anns = HISTORY.with_columns(reader=pl.lit("Ann"))
    assert_frame_equal(
        model.predict(ASKED.with_columns(reader=pl.lit("ANN")), anns)[:1, 1:], model.predict(ASKED, HISTORY)[:1, 1:]
    )
    assert not capsys.readouterr().err
    assert_frame_equal(model.predict(ASKED, anns), model.predict(ASKED))
    assert "none of these readers" in capsys.readouterr().err


def test_a_registered_model_is_found_from_outside_its_workspace(workspace, files, tmp_path):
    command = "emobias", "predict", "models:/study-labels@champion", files[0]
    assert "--workspace" in cli(*command, cwd=tmp_path, fails=True).stderr
    assert len(printed(cli(*command, "--workspace", workspace, cwd=tmp_path))) == 3
