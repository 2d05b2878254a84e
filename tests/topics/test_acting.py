"""The split, the plan of what to collect, and the words behind a label."""

import io
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import cli, rated_table

import emobias
from benchmarks.validity.verdicts import UNMITIGATED
from emobias.core.frames import estimate_in, where
from emobias.corpus.demo.phrases import FAVOURITE_EMOTION
from emobias.corpus.demo.simulation import simulate_texts
from emobias.reporting.collecting import plan_section
from emobias.topics.audit import audit_layer
from emobias.topics.collecting import DIFFERENCE, association, cell_counts, plan, plan_table

pytestmark = pytest.mark.slow
TABLE = simulate_texts(640, 0.3, 1)


def variation(split, part, column="emotion"):
    return (
        sum(
            abs((split.filter(part=part)[column] == one).mean() - (split[column] == one).mean())
            for one in split[column].unique()
        )
        / 2
    )


def test_parts_share_no_topic_text_or_group_and_have_their_sizes_and_the_labels():
    table = pl.concat([TABLE, TABLE.head(40)]).with_columns(thread=pl.col("text").str.head(25)).drop("planted_topic")
    split = emobias.split(emobias.read(table, labels="emotion", group="thread"), (60, 20, 20))
    assert split.select("text", "emotion").equals(table.select("text", "emotion"))
    for tie in ("topic", "text", "thread"):
        assert split.with_columns(table["thread"]).group_by(tie).agg(pl.col("part").n_unique())["part"].max() == 1
    for part, share in (("train", 0.6), ("dev", 0.2), ("test", 0.2)):
        assert (split["part"] == part).mean() == pytest.approx(share, rel=0.15)
        assert variation(split, part) < 0.1


def test_a_real_corpus_is_split_with_its_mix_of_labels(mirror):
    split = emobias.split("enisear")
    assert [(split["part"] == part).mean() for part in ("dev", "test")] == pytest.approx([0.1, 0.1], abs=0.02)
    assert max(variation(split, part) for part in ("train", "dev", "test")) <= 0.1


def test_the_command_splits_ratings_by_your_own_topics_into_a_file_that_split_takes(tmp_path):
    rated_table(texts=400).drop("emotion").with_columns(pl.col("joy").shuffle(0)).write_csv(
        file := tmp_path / "study.csv"
    )
    done = cli("emobias", "split", file, "--rating", "joy", "--topic", "planted_topic", "--sizes", "75:0:25")
    split = pl.read_csv(io.StringIO(done.stdout))
    assert split.columns == ["text", "joy", "topic", "part"]
    assert dict(split.group_by("part").agg(pl.col("topic").n_unique()).rows()) == {"train": 6, "test": 2}
    joined = pl.read_csv(file).join(split.select("text", "part"), "text")
    assert len(emobias.read(joined, ratings="joy", split="part").split) == len(joined)


@pytest.mark.parametrize(
    ("table", "columns", "sizes", "said"),
    [
        (
            TABLE.with_columns(topic="emotion"),
            {"topic": "topic"},
            (60, 20, 20),
            "labels go with the topics too closely",
        ),
        (TABLE, {"topic": "planted_topic"}, (98, 1, 1), "too large"),
        (
            TABLE.with_columns(by=pl.int_range(640) % 3),
            {"topic": "planted_topic", "group": "by"},
            (80, 10, 10),
            "tie into 1",
        ),
        (TABLE.with_columns(by=pl.int_range(640).shuffle(0) % 40), {"group": "by"}, (80, 10, 10), "groups span topics"),
        (TABLE.head(50), {}, (80, 10, 10), "at least 120"),
        (TABLE, {}, (100, 0, 0), "three numbers"),
        (TABLE, {}, (float("nan"), 10, 10), "three numbers"),
    ],
)
def test_where_there_is_no_such_split_it_says_why(table, columns, sizes, said):
    with pytest.raises(emobias.EmobiasError, match=said):
        emobias.split(emobias.read(table, labels="emotion", **columns), sizes)


@given(st.integers(1, 600))
def test_a_plan_spends_its_budget_and_loosens_the_tie(planted, budget):
    (counts, sizes), added = cell_counts(planted[0]), plan(planted[0], budget)
    assert added.sum() == budget
    assert association(counts + added, sizes + added.sum(axis=1)) < association(counts, sizes)


@given(st.integers(0, 999))
def test_a_larger_plan_for_several_labels_does_no_worse(planted, seed):
    data, random = planted[0], np.random.default_rng(seed)
    rates = random.uniform(0.3, 0.8, data.targets.shape[1]) + random.normal(0, 0.08, (8, data.targets.shape[1]))
    layer = data.layer.model_copy(update={"multi_label": True})
    data = replace(data, layer=layer, targets=random.random(data.targets.shape) < rates[data.topics])
    small, large = (plan_table(data, budget) for budget in (160, 640))
    assert large["association_after"][0] < small["association_after"][0] < small["association_now"][0]


def test_parts_have_several_labels_as_often_as_the_corpus():
    seldom, random = TABLE["planted_topic"].rank("dense").to_numpy() <= 2, np.random.default_rng(0)
    ticks = {name: 1 * (random.random(640) < np.where(seldom, 0.06, 0.48)) for name in ("joy", "fear")}
    table = TABLE.select("text", "planted_topic", **ticks)
    corpus = emobias.read(table, labels="emotion=joy,fear", topic="planted_topic")
    rates = table.group_by(emobias.split(corpus, (50, 25, 25))["part"]).agg(pl.mean("joy"))["joy"]
    assert (rates - table["joy"].mean()).abs().max() < 0.2


def test_the_plan_asks_for_what_each_topic_lacks_and_beats_chance_in_the_replay(labelled, probe):
    data, topics = labelled(simulate_texts(1600, 0.55, 1))
    audit = audit_layer(data, topics, probe, UNMITIGATED.model_copy(update={"budget": 1200}))
    assert audit.advice["add"].sum() == 1200
    assert not [row for row in audit.advice.to_dicts() if row["class"] == FAVOURITE_EMOTION[topics.names[row["topic"]]]]
    assert where(audit.replay, way=DIFFERENCE)["association"][0] < -10
    assert estimate_in(audit.replay, way=DIFFERENCE, measure="against_topic").low > 0
    assert "it beat adding texts at random" in plan_section("emotion", audit, topics.names).findings[0]


def test_a_plan_that_helps_no_classifier_is_said_not_to_and_without_a_tie_there_is_none(labelled, planted, probe):
    data, topics = planted
    perfect = type(probe)(probe.spec, lambda spec, texts: np.float32(data.targets))
    assert (
        "didn't clearly beat"
        in plan_section("emotion", audit_layer(data, topics, perfect, UNMITIGATED), topics.names).findings[0]
    )
    assert audit_layer(*labelled(simulate_texts(320, 0, 4)), probe, UNMITIGATED).advice.is_empty()


def test_a_label_is_explained_by_the_words_that_it_rests_on(tmp_path):
    corpus = emobias.read(simulate_texts(640, 0.8, 1), labels="emotion", topic="planted_topic")
    audit = emobias.audit_topics(corpus, "quick", settings={"audit.reweighting": [], "audit.prior_correction": []})
    texts = pl.DataFrame({"text": ["It was in the restaurant.", "It happened then, and I was terrified.", "…"]})
    texts.write_csv(file := tmp_path / "new.csv")
    said = audit.model.predict(texts, explain=True)
    assert said["emotion_predicted"][:2].to_list() == ["disgust", "fear"]
    assert [words.split("; ")[0] for words in said["emotion_words"]] == ["restaurant", "terrified", ""]
    assert "terrified" not in said["emotion_topic_words"][1]
    assert said.drop("^emotion_.*words$").equals(audit.model.predict(texts))
    own = audit.model.predict(corpus.texts.select("text").gather_every(20), explain=True)
    assert 0 < (own["emotion_topic_words"] != "").sum() < len(own)
    assert cli("emobias", "predict", audit.model.save(tmp_path / "model"), file, "--explain").stdout == said.write_csv()
