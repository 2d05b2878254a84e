from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import voted_table

import emobias
from benchmarks.replay import Replay, columns_of, plain_means
from benchmarks.validity.gold import correlations
from emobias.curation.frames import gold_frame
from emobias.curation.labels import gold_labels
from emobias.curation.text_prior import TextPrior
from emobias.curation.weighing import with_the_text
from emobias.settings import ReaderSettings
from emobias.text_model.basis import Encoded

COLUMNS = {"ratings": "joy=0:4", "labels": ["upset", "mood", "felt"]}


def table_of(texts, readers, **answers):
    return pl.DataFrame(
        {"text": [f"This is text {one}." for one in texts], "reader": [f"r{one}" for one in readers], **answers}
    )


def simulated(readers_of, texts=300, seed=0, sort=False):
    """Ratings from a known consensus. `readers_of` gives each text's readers."""
    random = np.random.default_rng(seed)
    truth = random.normal(size=texts)
    truth = np.sort(truth) if sort else truth
    what, who = np.array([(text, reader) for text in range(texts) for reader in readers_of(text, random)]).T
    offsets = 0.7 * random.normal(size=who.max() + 1)
    ratings = truth[what] + (offsets - offsets.mean())[who] + 0.8 * random.normal(size=len(who))
    return (
        emobias.read(table_of(what, who, x=ratings), ratings="x=-9:9"),
        truth,
        np.bincount(what, ratings) / np.bincount(what),
    )


def test_gold_allows_for_who_read_a_text_and_its_interval_holds():
    corpus, truth, plain = simulated(lambda _, random: random.choice(30, 3, replace=False), texts=1000)
    gold = emobias.gold(corpus, without_text=True)
    assert np.mean((gold["x_gold"].to_numpy() - truth) ** 2) < 0.65 * np.mean((plain - truth) ** 2)
    assert 0.76 < ((gold["x_low"].to_numpy() <= truth) & (truth <= gold["x_high"].to_numpy())).mean() < 0.84


@pytest.mark.parametrize(("batch", "readers"), [(30, 3), (100, 2), (150, 3), (30, 1)])
@pytest.mark.parametrize("seed", range(4))
def test_a_batch_of_high_texts_isnt_taken_for_its_readers_offsets(batch, readers, seed):
    corpus, truth, plain = simulated(lambda text, _: text // batch * readers + np.arange(readers), seed=seed, sort=True)
    gold = emobias.gold(corpus, without_text=True)["x_gold"].to_numpy()
    assert np.corrcoef(gold, truth)[0, 1] > np.corrcoef(plain, truth)[0, 1] - 0.02


def test_every_kind_of_question_gets_its_columns():
    table = voted_table(each=20).with_columns(item=pl.col("text").rank("dense"))
    gold = emobias.gold(emobias.read(table, text_id="item", **COLUMNS), "quick")
    assert gold.columns[:7] == [
        "item",
        "text",
        "joy_gold",
        "joy_readers",
        "joy_low",
        "joy_high",
        "joy_gold_without_text",
    ]
    assert gold["text"].to_list() == table["text"].unique(maintain_order=True).to_list()
    assert gold["joy_readers"].sum() == len(table)
    assert sorted(gold["send_back"]) == list(range(1, len(gold) + 1))
    assert (
        gold.select((pl.col("joy_low") <= pl.col("joy_gold")) & (pl.col("joy_gold") <= pl.col("joy_high")))
        .to_series()
        .all()
    )
    shares = gold.select("^mood_probability_.*$")
    assert np.allclose(shares.sum_horizontal(), 1, atol=1e-3)
    assert [shares.columns[at].rpartition("_")[2] for at in shares.to_numpy().argmax(axis=1)] == gold[
        "mood_gold"
    ].to_list()
    gold = gold.filter(pl.col("felt_probability_afraid") != 0.5)  # It is rounded.
    assert (gold["felt_gold"].str.contains("afraid") == (gold["felt_probability_afraid"] > 0.5)).all()


def test_the_order_of_rows_changes_no_gold():
    table = voted_table(each=20)
    golds = [
        emobias.gold(emobias.read(one, **COLUMNS), without_text=True).sort("text") for one in (table, table.reverse())
    ]
    assert golds[0].equals(golds[1])


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 3), st.sampled_from("abc")), min_size=1, max_size=24))
def test_without_the_text_every_text_gets_a_class_that_one_of_its_readers_chose(votes):
    texts, readers, said = zip(*votes, strict=True)
    corpus = emobias.read(table_of(texts, readers, label=said), labels="label", reader="reader", language="en")
    labels = gold_labels(corpus, "label")
    assert len(labels) == len(corpus.texts)
    assert labels.join(corpus.votes, ["text_id", "classes"], "anti").is_empty()
    assert sorted(emobias.gold(corpus, without_text=True)["label_gold"]) == sorted(labels["classes"].list.first())


def test_a_tie_keeps_its_text_shows_in_its_probabilities_and_is_sent_back_first():
    said = ["a", "b", *"aabb" * 10]
    table = table_of(np.arange(42) // 2, np.arange(42) % 6, label=said)
    gold = emobias.gold(emobias.read(table, labels="label"), without_text=True)
    assert gold.row(0, named=True).items() >= {"label_votes": 1, "label_readers": 2, "send_back": 1}.items()
    assert gold["label_probability_a"][0] == pytest.approx(0.5, abs=0.1)
    assert gold["label_gold"][1:].to_list() == ["a", "b"] * 10


def test_a_rare_class_keeps_its_majorities():
    said = np.where(np.random.default_rng(0).random(3000) < 0.12, "rare", "common")
    gold = emobias.gold(
        emobias.read(table_of(np.arange(3000) // 3, np.arange(3000) % 7, label=said), labels="label"), without_text=True
    )
    assert gold["label_votes"].min() == 2 and (gold["label_gold"] == "rare").sum() > 20


def test_a_texts_own_label_is_never_overruled_and_claims_no_certainty(capsys):
    table = voted_table().unique("text", maintain_order=True).select("text", "emotion").with_row_index("id")
    table = table.with_columns(pl.col("emotion").shuffle(0))
    gold = emobias.gold(table)
    assert gold["emotion_gold"].to_list() == table["emotion"].to_list()
    assert gold["id"].cast(pl.UInt32).equals(table["id"])
    assert gold["emotion_probability_joy"].count() == 0
    assert "can't be measured" in capsys.readouterr().err
    with pytest.raises(emobias.EmobiasError, match="names no readers"):
        emobias.screen(table)


def test_votes_without_readers_get_gold():
    table = voted_table(each=30).select("text", "mood", item=pl.col("text").rank("dense"))
    gold = emobias.gold(emobias.read(table, labels="mood", text_id="item"), "quick")
    assert gold["item"].is_unique().all()
    assert gold["mood_readers"].sum() == len(table)
    assert gold["mood_probability_dark"].null_count() == 0


def test_unanswered_and_constant_questions_get_no_invented_figures(capsys):
    table = voted_table(each=20).with_columns(fear=2, joy=pl.when(pl.col("planted_topic") != "football").then("joy"))
    gold = emobias.gold(emobias.read(table, ratings=["joy=0:4", "fear=0:4"]), "quick")
    assert (gold["joy_gold"].is_null() == (gold["joy_readers"] == 0)).all() and gold["joy_gold"].has_nulls()
    assert set(gold["fear_gold"]) == {2} and gold["fear_low"].count() == 0
    assert "Everybody gave the same answer" in capsys.readouterr().err


def test_with_one_reader_a_text_the_uncertainty_is_said_to_be_assumed(capsys):
    table = voted_table().unique("text", maintain_order=True).with_columns(odd=pl.int_range(pl.len()).shuffle(0) < 15)
    gold = emobias.gold(emobias.read(table, ratings="joy=0:4", labels="odd"), "quick")
    assert gold["joy_gold_without_text"].to_list() == table["joy"].to_list()
    assert (gold["odd_gold"] == "true").sum() >= 12
    assert "no measurement" in capsys.readouterr().err


@pytest.fixture(scope="module")
def popquorn(mirror, encoder):
    corpus = emobias.read("popquorn")
    return Replay(
        corpus, TextPrior.of(corpus, Encoded.for_readers(corpus, ReaderSettings(encoder="small"), encoder), 0), 0
    )


def _correlation(replay, estimates):
    return correlations(estimates, plain_means(replay.after(5)), replay.readers >= 8).item()


def test_gold_of_two_real_readers_is_as_good_as_the_mean_of_four(popquorn):
    gold = columns_of(popquorn.gold(2), popquorn.whole.schema)
    assert _correlation(popquorn, gold) >= _correlation(popquorn, plain_means(popquorn.first(4)))


def test_texts_that_say_nothing_of_their_ratings_neither_help_nor_harm(popquorn):
    part, features = popquorn.first(2), popquorn.text.features
    shuffled = replace(popquorn.text, features=features[np.random.default_rng(0).permutation(len(part.texts))])
    gold = gold_frame(part, with_the_text(part, shuffled))
    assert np.corrcoef(gold["offensiveness_gold"], gold["offensiveness_gold_without_text"])[0, 1] > 0.98


def test_the_texts_that_are_sent_back_first_gain_most_from_another_reader(popquorn):
    truth, two = plain_means(popquorn.after(5)), popquorn.gold(2)
    before, after = ((columns_of(one, popquorn.whole.schema) - truth) ** 2 for one in (two, popquorn.gold(3)))
    first, _, last = np.array_split((before - after)[two["send_back"].arg_sort()], 3)
    assert np.nanmean(first) > 2 * max(np.nanmean(last), 0)


def test_no_text_of_envent_is_lost_to_a_tie(mirror):
    corpus = emobias.read("envent-readers")
    assert emobias.inspect("envent-readers")["tied"] == {"annotator_emotion": 134}
    assert len(gold_labels(corpus, "annotator_emotion")) == 1200
