"""A saved model of simulated votes, and the ways in which a history may hold them."""

import json

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from support import cli, corpus_of, voted_table

import emobias
from benchmarks.designs import model_of
from emobias.core.errors import EmobiasError
from emobias.encoders.ngrams import Ngrams
from emobias.inference.predictor import Predictor

LAYERS = ("upset", "mood", "felt")
TABLE = voted_table().select("reader", "text", *LAYERS)
ASKED = pl.DataFrame({"reader": TABLE["reader"][0], "text": ["The bus was late again.", "We won the cup!"]})
TOLD = TABLE.filter(reader=TABLE["reader"][0]).head(12)


@pytest.fixture(scope="module")
def model(vectors, encoder):
    return Predictor(model_of(corpus_of(TABLE, labels=LAYERS), vectors), encoder=encoder)


def test_each_layer_gets_a_label_and_its_probabilities(model):
    said = model.predict(TABLE.select("reader", "text"), TABLE)
    for layer, classes in {"upset": ["no", "yes"], "mood": ["bright", "dark", "flat"]}.items():
        probabilities = said.select(f"{layer}_probability_{name}" for name in classes).to_numpy()
        np.testing.assert_allclose(probabilities.sum(axis=1), 1, atol=1e-3)
        assert (np.array(classes)[probabilities.argmax(axis=1)] == said[f"{layer}_predicted"].to_numpy()).mean() > 0.999
        assert (said[f"{layer}_predicted"] == TABLE[layer]).mean() > 0.7
    assert (said["felt_predicted"].str.contains("glad") == (said["felt_probability_glad"] > 0.5)).mean() > 0.999
    assert repr(model) == "<A model of upset, mood, felt, from 'text' and 'reader'>"


def test_a_history_of_votes_moves_the_probabilities_its_way(model):
    def chance(count, vote):
        told = TOLD.select("reader", "text", mood=pl.lit(vote)).head(count)
        return model.predict(ASKED, told if count else None)[f"mood_probability_{vote}"][0]

    for vote in ("bright", "dark"):
        assert chance(0, vote) < chance(2, vote) < chance(12, vote)


def ticked(table):
    return table.with_columns(
        pl.col("felt").str.contains(name).cast(pl.Int8).alias(name) for name in ("glad", "afraid", "low")
    ).drop("felt")


LAYOUTS = {
    "other capitals": lambda table: table.with_columns(pl.col(LAYERS).str.to_uppercase()),
    "commas": lambda table: table.with_columns(pl.col("felt").str.replace_all("; ", ",")),
    "lists": lambda table: table.with_columns(pl.col("felt").str.extract_all(r"\w+")),
    "a column for each class": ticked,
    "pandas' lists": lambda table: table.with_columns(pl.col("felt").str.extract_all(r"\w+")).to_pandas(),
    "true and false": lambda table: table.with_columns(pl.col("upset") == "yes"),
    "stacked": lambda table: table.unpivot(index=["reader", "text"], variable_name="question", value_name="answer"),
    "corrected later": lambda table: pl.concat([table.with_columns(mood=pl.lit("flat")), table]),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_history_says_the_same_however_it_holds_its_votes(model, layout):
    assert_frame_equal(model.predict(ASKED, LAYOUTS[layout](TOLD)), model.predict(ASKED, TOLD))


def test_a_blank_is_no_class_as_in_training_but_never_in_one_table_with_the_rows(model, tmp_path):
    none = TOLD.select("reader", "text", felt=pl.lit("[]"))
    none.with_columns(felt=None).write_csv(tmp_path / "history.csv")
    expected = model.predict(ASKED, none)
    assert_frame_equal(model.predict(ASKED, tmp_path / "history.csv"), expected)
    assert_frame_equal(model.answer(pl.concat([none, ASKED], how="diagonal")), expected)
    beside_others = TOLD.with_columns(pl.col("felt").replace("", None))
    assert_frame_equal(model.answer(pl.concat([beside_others, ASKED], how="diagonal")), model.predict(ASKED, TOLD))
    assert expected["felt_probability_low"][0] < model.predict(ASKED)["felt_probability_low"][0]


def test_ratings_that_are_named_as_classes_are_no_votes(vectors, encoder):
    table = voted_table().select(
        "reader", "text", "joy", "fear", felt=pl.when(pl.col("joy") > 2).then(pl.lit("joy")).otherwise(pl.lit("fear"))
    )
    model = Predictor(model_of(corpus_of(table, ratings=("joy", "fear"), labels=("felt",)), vectors), encoder=encoder)
    assert np.isnan(model.read(table.drop("felt"), "history").rows.values[:, 2]).all()


def test_no_passage_that_texts_share_is_among_a_models_ngrams():
    passage, texts = "My neighbour Olga Kowalczyk was shouting again.", sorted(set(TABLE["text"]))
    with_it = Ngrams.fit([f"{passage} {text}" if place < 8 else text for place, text in enumerate(texts)])
    # Of the name's 41 n-grams, 10 are in other texts anyway.
    assert with_it(["Olga Kowalczyk"]).nnz < 15
    assert with_it(texts[:1]).nnz > 20


def test_a_vote_in_several_rows_is_one_vote(vectors, encoder):
    rows = TABLE.select("reader", "text", pl.col("felt").str.split("; ")).explode("felt").filter(pl.col("felt") != "")
    corpus = corpus_of(rows, labels=("felt",), label_separator="rows")
    model = Predictor(model_of(corpus, np.random.default_rng(0).random((len(corpus.texts), 384), "f")), encoder=encoder)
    joined = rows.group_by("reader", "text").agg(pl.col("felt").str.join(";"))
    assert_frame_equal(model.predict(ASKED, rows), model.predict(ASKED, joined))


@pytest.mark.parametrize(
    ("vote", "fault"), [("gloomy", "class that the model doesn't know"), ("dark; flat", "several classes")]
)
def test_a_vote_that_does_not_fit_is_refused(model, vote, fault):
    with pytest.raises(EmobiasError, match=fault):
        model.predict(ASKED, TOLD.with_columns(mood=pl.lit(vote)))


def test_ask_and_audience_take_votes(model, vectors, encoder):
    upset_alone = Predictor(model_of(corpus_of(TABLE, labels=("upset",)), vectors), encoder=encoder)
    assert model.ask(TABLE.select("text"), TOLD)["text"].is_in(TOLD["text"].implode()).to_list() == [False] * 3
    texts = TABLE.select("text").unique(maintain_order=True)
    chance = upset_alone.predict(upset_alone.ask(texts, count=5))["upset_probability_yes"]
    assert chance.is_between(0.25, 0.75).all()
    yes, no = (TOLD.select("text", reader=pl.lit(vote), upset=pl.lit(vote)) for vote in ("yes", "no"))
    alike, opposed = (model.audience(ASKED, told) for told in (no, pl.concat([yes, no])))
    assert (opposed["upset_spread"] > alike["upset_spread"]).all()


def test_the_terminal_asks_for_votes(model, tmp_path):
    model.save(tmp_path / "model")
    TOLD.select("text").write_csv(tmp_path / "texts.csv")
    arguments = "ask", tmp_path / "model", tmp_path / "texts.csv", "-i", "-n", 1, "--history", tmp_path / "me.csv"
    assert "none of the classes" in cli("emobias", *arguments, stdin="maybe\nYES\ndark\nlow;glad\n").stdout
    assert pl.read_csv(tmp_path / "me.csv").select(LAYERS).row(0) == ("yes", "dark", '["low", "glad"]')
    assert emobias.load(tmp_path / "model").predict(ASKED.drop("reader"), tmp_path / "me.csv")["history_texts"][0] == 1


def test_the_shared_tasks_files_serve_as_history_and_rows(encoder, tmp_path):
    """A record for each text, with the text in two parts and each reader's vote inside."""
    items = {
        str(place): {
            "text": {"post": "Yesterday:", "reply": text},
            "annotations": dict(zip(readers, votes, strict=True)),
        }
        for place, (text, readers, votes) in enumerate(
            TABLE.group_by("text", maintain_order=True).agg("reader", "upset").rows()
        )
    }
    (file := tmp_path / "train.json").write_text(json.dumps(items))
    settings = {"readers.folds": 3, "readers.history_lengths": [1], "topics.fewest": 3}
    model = emobias.study_readers(emobias.read(file, labels="upset"), "quick", settings=settings).model
    assert [view.last_part for view in model.model.other_views] == [True]
    flat = TABLE.select("reader", "upset", pl.lit("Yesterday:").alias("text.post"), pl.col("text").alias("text.reply"))
    nested, expected = model.predict(file, file), model.predict(flat, flat)
    assert (nested["history_texts"] == 60).all()
    np.testing.assert_allclose(
        nested["upset_probability_yes"].sort(), expected["upset_probability_yes"].sort(), atol=2e-4
    )
