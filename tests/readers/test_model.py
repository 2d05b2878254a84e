import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from polars.testing import assert_frame_equal
from support import corpus_of, rated_table

from benchmarks.designs import design_study, model_of, profile_outputs
from emobias.core.errors import EmobiasError
from emobias.core.stored import restore, store
from emobias.encoders.defaults import sentence_spec
from emobias.inference.predictor import Predictor
from emobias.inference.reader_model import ReaderModel
from emobias.readers.scores import score

NEW = ["The bus was late again.", "We won the cup!", "A letter came from the bank."]


def history(texts, reader="new", **ratings):
    return pl.DataFrame({"reader": reader, "text": texts, **ratings})


def test_a_longer_history_is_trusted_more_even_on_unseen_texts(predictor):
    texts = [f"Something happened on day {day}." for day in range(2000)]
    asked = history(NEW[:1])
    said = [predictor.predict(asked, history(texts[:n], joy=4) if n else None)["joy_predicted"][0] for n in (0, 1, 8)]
    assert said[0] < said[1] < said[2] < predictor.predict(asked, history(texts, joy=4))["joy_predicted"][0] <= 4


@given(seed=st.integers(0, 999))
def test_only_a_readers_own_history_counts_in_any_order(predictor, seed):
    table = rated_table().select("reader", "text", "joy", "fear").sample(60, seed=seed, shuffle=True)
    asked, reader = history(NEW, table["reader"][0]), table["reader"][0]
    answer = predictor.predict(asked, table, distribution=True)
    assert_frame_equal(answer, predictor.predict(asked, table.filter(reader=reader).reverse(), True), abs_tol=2e-4)
    probabilities = answer.select("^joy_probability_.*$").to_numpy()
    assert probabilities.sum(axis=1) == pytest.approx(1, abs=1e-3)
    assert probabilities @ np.arange(5) == pytest.approx(answer["joy_predicted"].to_numpy(), abs=2e-3)
    assert ((answer["joy_low"] <= answer["joy_median"]) & (answer["joy_median"] <= answer["joy_high"])).all()


def test_a_stored_model_answers_the_same(predictor, tmp_path, encoder):
    store(predictor.model, ReaderModel, tmp_path / "model")
    again, told = Predictor(restore(ReaderModel, tmp_path / "model"), encoder=encoder), history(NEW[:2], fear=[0, 4])
    assert_frame_equal(again.predict(history(NEW), told), predictor.predict(history(NEW), told), check_exact=True)


def test_no_consensus_is_stored_for_a_text_with_two_readers(encoder):
    table = rated_table()
    lonely = table["text"][0]
    table = table.filter((pl.col("text") != lonely) | (pl.int_range(pl.len()).over("text") < 2))
    corpus = corpus_of(table, ratings=("joy",))
    model = model_of(corpus, encoder(sentence_spec("en"), corpus.texts_in()))
    assert len(model.hashes) == (table["text"].value_counts()["count"] >= 3).sum() < 200


def test_ask_skips_copies_and_what_was_rated(predictor, corpus):
    candidates = pl.DataFrame({"text": [*NEW, *corpus.texts_in()[:4], corpus.texts_in()[1]]})
    chosen = predictor.ask(candidates, history(corpus.texts_in()[:1], joy=2), count=9)
    assert sorted(chosen["text"]) == sorted([*NEW, *corpus.texts_in()[1:4]])
    assert chosen["text"][0] in corpus.texts_in()
    with pytest.raises(EmobiasError, match="40 readers"):
        predictor.ask(candidates, rated_table())


def test_ask_and_audience_know_a_reader_in_any_capitals(predictor):
    told = history(NEW, ["Ann", "ANN", "bob"], joy=[0, 1, 4])
    assert predictor.ask(history(NEW), told, reader="ann")["text"].to_list() == NEW[2:]
    assert_frame_equal(
        predictor.audience(history(NEW), told),
        predictor.audience(history(NEW), history(NEW, ["ann", "ann", "bob"], joy=[0, 1, 4])),
    )
    with pytest.raises(EmobiasError, match="the same number"):
        predictor.ask(history(NEW), history(NEW, "007", joy=1), reader="7")


def test_readers_under_another_name_never_share_a_profile(predictor):
    told, asked = history(NEW, ["ann", "bob", "ann"], joy=[0, 4, 1]), history(NEW[:1], "bob")
    for rows, earlier in (
        (asked.rename({"reader": "annotator"}), told.filter(reader="ann")),
        (asked, told.filter(reader="ann").rename({"reader": "annotator"})),
        (asked.rename({"reader": "who"}), told.rename({"reader": "who"})),
    ):
        with pytest.raises(EmobiasError, match="knows readers by 'reader'"):
            predictor.predict(rows, earlier)
    with pytest.raises(EmobiasError, match="doesn't name them"):
        predictor.predict(history(NEW[:1], "1"), pl.DataFrame({f"{text} [joy]": [0, 4] for text in NEW}))
    numbered = predictor.predict(asked.select("text", row=9), told.drop("reader").with_row_index("row"))
    assert numbered["history_texts"].to_list() == [3]


def test_an_audience_of_opposites_is_more_divided(predictor, corpus):
    texts = corpus.texts_in()[:20]
    glad, glum = (history(texts, name, joy=rating) for name, rating in (("glad", 4), ("glum", 0)))
    alike, opposed = (predictor.audience(history(NEW), told) for told in (glum, pl.concat([glad, glum])))
    assert (opposed["joy_spread"] > alike["joy_spread"] + 0.5).all()


def test_a_slider_with_mostly_zeros(vectors):
    noise = np.random.default_rng(0).integers(0, 30, 2400)
    table = rated_table().with_columns(joy=((pl.col("joy") - 2) * 35 + pl.Series(noise) * (pl.col("joy") > 2)).clip(0))
    assert (table["joy"] == 0).mean() > 0.7
    design = design_study(corpus_of(table, ratings=("joy=0:100",)), folds=4, repeats=1)
    said = profile_outputs(design, vectors)
    scores = score(design, "regression", {"regression": said}, names=("PROFILE", "PROFILE, no history"))
    assert scores["PROFILE"].overall.value > scores["PROFILE, no history"].overall.value > 10
    assert 0 <= said["low"].min() <= said["high"].max() <= 100
