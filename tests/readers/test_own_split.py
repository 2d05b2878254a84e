"""The user's own split, groups, vectors and predictions, and the comparison of two runs. The answers are simulated."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from support import MINILM, cli, corpus_of, voted_table

import emobias
from benchmarks.designs import design_study
from emobias.core.errors import EmobiasError
from emobias.core.frames import estimate_in, where
from emobias.encoders.defaults import sentence_spec
from emobias.readers.peb import fold_peb, peb_rows
from emobias.topics.labelled import labelled_texts
from emobias.topics.topics import Topics

pytestmark = pytest.mark.slow
NUMBER, ROW = pl.col("text").rank("dense"), pl.int_range(pl.len())
TABLE = voted_table().select(
    "reader",
    "text",
    "joy",
    "mood",
    "gender",
    part=(NUMBER % 5).replace_strict({0: "Test", 1: "validation"}, default="train"),
    thread=NUMBER // 4,
    topic=0,
)
COLUMNS = {"reader": "reader", "ratings": ("joy=0:4",), "labels": ("mood",), "topic": "topic"}
GRID = {"readers.grid": True, "networks.min_steps": 20, "networks.epochs": 1}
ASKED = pl.DataFrame({"reader": TABLE["reader"][0], "text": TABLE["text"].unique().sort()})


def study_of(table, settings=None, seed=0, **columns):
    small = {"readers.encoder": MINILM, "readers.folds": 3, "readers.history_lengths": [2]}
    corpus = emobias.read(table, **COLUMNS | columns)
    return emobias.study_readers(corpus, "quick", seed=seed, settings=small | (settings or {}))


def changed(table, rows):
    other = pl.col("mood").replace({"dark": "bright", "bright": "flat", "flat": "dark"})
    return table.with_columns(
        joy=pl.when(rows).then(4 - pl.col("joy")).otherwise("joy"), mood=pl.when(rows).then(other).otherwise("mood")
    )


@pytest.fixture(scope="module")
def official():
    return study_of(TABLE, GRID, split="part")


def test_the_scores_are_on_the_users_own_test_rows(official):
    tested = official.predictions.filter(part="test", scenario="PROFILE", task="regression", dimension="joy").collect()
    assert sorted(tested["rating"]) == sorted(TABLE.filter(part="Test")["joy"])
    assert official.histories["past_ratings"].min() > 20
    assert official.gain.low > 0
    assert "test part of your own split" in emobias.report(official).html


SPLITS = {
    "three parts": (TABLE, {}),
    "no dev": (TABLE.with_columns(pl.col("part").replace("validation", "train")), {}),
    "by answer": (TABLE.with_columns(part=(ROW % 5).replace_strict({0: "Test"}, default="train")), {}),
    "groups too": (TABLE, {"group": "thread"}),
}


@pytest.mark.parametrize("split", SPLITS)
def test_changing_the_test_answers_changes_no_prediction(official, split):
    table, more = SPLITS[split]
    table = table.with_columns(thread=pl.col("text").hash(1) % 150) if more else table
    tables = table, changed(table, pl.col("part") == "Test")
    before = official if split == "three parts" else study_of(tables[0], GRID, split="part", **more)
    after = study_of(tables[1], GRID, split="part", **more)
    assert after.r2["PROFILE"].value < before.r2["PROFILE"].value - 20
    assert_frame_equal(*(one.predictions.drop("rating") for one in (before, after)), check_exact=True)
    assert_frame_equal(*(one.model.predict(ASKED, TABLE.head(30)) for one in (before, after)), check_exact=True)
    assert before.model.card.validation == after.model.card.validation


def test_classifiers_train_outside_the_test_part_and_are_scored_on_it():
    table = (
        voted_table()
        .unique("text", maintain_order=True)
        .select("text", "emotion", "planted_topic", part=(NUMBER % 4).replace_strict({0: "test"}, default="train"))
    )
    tested, audits = pl.col("part") == "test", []
    for labels in (pl.col("emotion"), pl.when(tested).then(pl.col("emotion").reverse()).otherwise("emotion")):
        corpus = emobias.read(
            table.with_columns(emotion=labels, guess="emotion"),
            labels="emotion",
            topic="planted_topic",
            split="part",
            predicted="guess",
        )
        audits.append(emobias.audit_topics(corpus, "quick"))
    assert_frame_equal(*(one.model.predict(table.select("text")) for one in audits), check_exact=True)
    (yours, ours), (yours_after, ours_after) = (where(one.outside.scores, measure="overall")["value"] for one in audits)
    assert yours == 100 > 50 > yours_after
    assert ours > ours_after + 20
    assert "No model trains on its test part" in emobias.report(audits[0]).html


def test_an_answer_that_is_in_train_and_in_test_is_only_tested():
    again = TABLE.filter(part="Test").head(30).with_columns(part=pl.lit("train"), joy=pl.lit(0, TABLE["joy"].dtype))
    plain, repeated = (emobias.read(table, **COLUMNS, split="part") for table in (TABLE, pl.concat([TABLE, again])))
    assert repeated.answers.equals(plain.answers)
    assert repeated.split.equals(plain.split)
    assert repeated.origin.dropped == {"same reader and text as in a later part of the split": 30}


def test_a_blind_test_part_is_no_vote_for_no_class():
    table = voted_table().select(
        "reader", "text", part=TABLE["part"], felt=pl.when(TABLE["part"] != "Test").then("felt")
    )
    assert design_study(corpus_of(table, labels=("felt",), split="part")).own_split.tested == "dev"


def test_no_answer_that_a_network_trains_on_is_in_its_own_peb():
    table = SPLITS["no dev"][0]
    design = design_study(corpus_of(table, **COLUMNS, split="part"))
    fold = design.folds_of(0)[-1]
    row = np.flatnonzero(fold.train)[0]
    kept = np.flatnonzero(fold.past) != row
    whole, without = (fold_peb(design, fold, own) for own in (True, kept))
    np.testing.assert_array_equal(whole[peb_rows(design)[row]], without[peb_rows(design)[row]])
    assert (whole[design.ratings.readers[row]] != without[design.ratings.readers[row]]).any()


@pytest.mark.parametrize(
    ("part", "fault"),
    [
        (pl.lit("train"), "needs train, and dev or test"),
        (pl.col("part").replace("Test", "later"), "no part of a split"),
    ],
)
def test_a_split_that_is_none_is_refused(part, fault):
    with pytest.raises(EmobiasError, match=fault):
        emobias.read(TABLE.with_columns(part=part), **COLUMNS, split="part")


def test_the_files_of_a_folder_can_be_the_split(tmp_path):
    for (part,), rows in TABLE.partition_by("part", as_dict=True).items():
        rows.drop("part").write_csv(tmp_path / f"study_{part}.csv")
    assert emobias.read(tmp_path, **COLUMNS, split="file name").split.equals(
        emobias.read(TABLE, **COLUMNS, split="part").split
    )


def test_related_texts_stay_on_one_side_of_every_split():
    # A text in two groups ties them together.
    table = TABLE.with_columns(thread=pl.when((NUMBER == 5) & (ROW % 2 == 0)).then(0).otherwise("thread"))
    corpus = corpus_of(table, **COLUMNS, group="thread")
    threads = np.maximum(np.arange(1, 201) // 4, 1)
    none = np.zeros(200, dtype=int)
    audited = labelled_texts(corpus, corpus.schema.layers[0], Topics(none, none), 0)
    sides = [(threads, split.text_parts) for split in design_study(corpus).splits]
    for groups, parts in (*sides, (threads[audited.text_ids], audited.parts)):
        assert len(set(zip(groups, parts, strict=True))) == len(set(groups))
    loose = design_study(corpus_of(table, **COLUMNS)).splits[0].text_parts
    assert len(set(zip(threads, loose, strict=True))) > 80


def test_with_a_split_a_group_takes_answers_out_of_training_and_not_out_of_the_test():
    table = TABLE.with_columns(thread=NUMBER // 2)
    design = design_study(corpus_of(table, **COLUMNS, split="part", group="thread"))
    (fold,), groups = design.folds_of(0), design.groups[design.ratings.texts]
    assert fold.test.sum() == len(table.filter(part="Test"))
    assert not set(groups[fold.learned]) & set(groups[fold.held_out])
    with pytest.raises(EmobiasError, match="that --group doesn't tie to dev or test"):
        design_study(corpus_of(TABLE.with_columns(thread=NUMBER // 5), **COLUMNS, split="part", group="thread"))


def test_cscs_contexts_are_its_groups(mirror):
    corpus = emobias.read("csc", split="split", group="context")
    parts = corpus.groups.join(corpus.split, "text_id").group_by("group").agg(pl.col("part").n_unique())
    assert (parts["part"] == 2).sum() == 71


@pytest.fixture(scope="module")
def texts(encoder):
    """With their vectors, in the order in which they first appear."""
    listed = TABLE["text"].unique(maintain_order=True)
    return listed, encoder(sentence_spec("en"), listed.to_list())


FILES = {
    "v.npy": lambda file, texts, vectors: np.save(file, vectors),
    "v.npz": lambda file, texts, vectors: np.savez(file, text=texts.to_list()[::-1], vector=vectors[::-1], model="e5"),
    "v.parquet": lambda file, texts, vectors: pl.DataFrame(
        {"text": texts, "embedding": vectors.tolist()}
    ).write_parquet(file),
    "v.csv": lambda file, texts, vectors: pl.DataFrame(vectors).with_columns(texts).to_pandas().to_csv(file),
    "other key.csv": lambda file, texts, vectors: (
        pl.DataFrame(vectors).with_columns(sentence=texts, joy=ROW)[::-1].write_csv(file)
    ),
    "index.csv": lambda file, texts, vectors: pd.DataFrame(vectors, texts.to_list())[::-1].to_csv(file),
    "v.jsonl": lambda file, texts, vectors: pl.DataFrame({"text": texts, "vector": vectors}).write_ndjson(file),
}


@pytest.mark.parametrize("name", FILES)
def test_vectors_reach_their_texts_from_any_file(texts, tmp_path, name):
    FILES[name](tmp_path / name, *texts)
    corpus = emobias.read(TABLE, **COLUMNS, vectors=tmp_path / name)
    np.testing.assert_allclose(corpus.vectors["vector"].to_numpy(), texts[1][texts[0].arg_sort()], atol=1e-6)


@pytest.mark.parametrize(
    ("spoil", "fault"),
    [
        (lambda texts, vectors: vectors[1:], "199 vectors for 200 texts"),
        (lambda texts, vectors: pl.DataFrame({"text": texts, "vector": vectors})[3:], "no vector for 3 of 200"),
        (lambda texts, vectors: TABLE.select("text", a=ROW % 2, b=1), "different vectors for one text"),
        (lambda texts, vectors: vectors * np.inf, "isn't finite"),
        (lambda texts, vectors: pl.DataFrame({"text": texts, "v": [[1.0], *vectors[1:].tolist()]}), "as long as"),
    ],
)
def test_vectors_that_do_not_fit_are_refused(texts, spoil, fault):
    with pytest.raises(EmobiasError, match=fault):
        emobias.read(TABLE, **COLUMNS, vectors=spoil(*texts))


def test_an_encoders_vectors_from_a_file_give_that_encoders_study_and_model(official, texts, tmp_path):
    own = study_of(TABLE, GRID, split="part", vectors=texts[1])
    assert emobias.compare(official, own)["value"].abs().max() < 1e-3
    model, expected = emobias.load(own.model.save(tmp_path / "model")), official.model.predict(ASKED, TABLE)
    with pytest.raises(EmobiasError, match="trained on your own vectors"):
        model.predict(ASKED)
    table = pl.DataFrame({"text": texts[0], "vector": texts[1]})
    assert_frame_equal(model.with_vectors(table).predict(ASKED, TABLE), expected, abs_tol=2e-4)
    both = pl.concat([TABLE.select("reader", "text", "joy", "mood"), ASKED], how="diagonal").join(
        table, "text", maintain_order="left"
    )
    assert_frame_equal(model.answer(both).drop("vector"), expected, abs_tol=2e-4)
    with pytest.raises(EmobiasError, match="has 3 numbers a text, and this model takes 384"):
        model.with_vectors(table.with_columns(vector=texts[1][:, :3])).predict(ASKED)


def test_another_models_predictions_are_scored_on_the_same_rows(official):
    """They are PROFILE's own here, so every score must come out the same."""
    rows = official.predictions.filter(part="test", scenario="PROFILE", task="regression").collect()
    corpus = emobias.read(TABLE, **COLUMNS)
    wide = rows.pivot("dimension", index=["reader_id", "text_id"], values="predicted").rename({"joy": "guess"})
    named = wide.join(corpus.readers, "reader_id").join(corpus.texts.select("text_id", "text"), "text_id")
    table = TABLE.join(named.drop("reader_id", "text_id"), ["reader", "text"], "left")
    study = study_of(table, split="part", predicted=["joy=guess", "mood=mood: *"])
    for scores in (study.r2, study.log_loss):
        assert scores["YOUR MODEL"].value == pytest.approx(scores["PROFILE"].value, abs=1e-4)
    assert "not clearly apart from your model" in emobias.report(study).html


def test_predictions_that_lack_rows_or_probabilities_say_so():
    table = TABLE.with_columns(guess=pl.when(ROW % 50 > 0).then("joy"), said="mood")
    study = study_of(table, split="part", predicted=["joy=guess", "mood=said"])
    theirs = where(study.scores, scenario="YOUR MODEL")
    assert "has no prediction" in estimate_in(theirs, task="error", dimension="joy").reason
    assert "needs probabilities" in estimate_in(theirs, task="log_loss", dimension="mood").reason
    assert estimate_in(theirs, task="error", dimension="mood").value == 0
    ours = estimate_in(study.scores, scenario="PROFILE", task="error", dimension="mood").value
    assert estimate_in(study.gains, task="error", over="YOUR MODEL").value == pytest.approx(ours)
    assert "is behind your model" in emobias.report(study).html


def test_a_mean_over_fewer_questions_stands_beside_no_other():
    unknown = pl.col("mood").replace("bright", "I cannot say")
    study = study_of(TABLE.with_columns(guess="joy", said=unknown), split="part", predicted=["joy=guess", "mood=said"])
    assert "unknown class" in estimate_in(study.scores, scenario="YOUR MODEL", task="error", dimension="mood").reason
    assert "Only some questions" in study.r2["YOUR MODEL"].reason
    assert "its R² on “joy” differs" in emobias.report(study).html


@pytest.mark.parametrize(
    ("classes", "column", "chance"),
    [
        (("no", "yes"), "p", 0.2),
        (("no", "yes"), "p_no", 0.8),
        (("ironic", "not ironic"), "p_not_ironic", 0.2),
        (("ironic", "not ironic"), "P(ironic)", 0.8),
        (("0", "1"), "prob_0", 0.8),
        (("0", "1"), "gpt-4.0", 0.2),
        (("-1", "1"), "p_-1", 0.8),
    ],
)
def test_one_probability_serves_a_binary_layer(classes, column, chance):
    table = voted_table().select(
        "reader", "text", pl.col("upset").replace(["no", "yes"], classes), pl.lit(chance).alias(column)
    )
    corpus = corpus_of(table, labels=("upset",), predicted=(column,))
    assert corpus.predicted.select("column", pl.col("value").round(6)).unique().rows() == [
        (f"upset: {classes[1]}", 0.2)
    ]


def test_compare_pairs_two_runs_and_refuses_other_rows(official, tmp_path):
    in_train = pl.col("part") == "train"
    less = study_of(changed(TABLE.filter(~in_train | (NUMBER > 50)), in_train & (ROW % 2 == 0)), seed=3, split="part")
    rows = emobias.compare(official, less).filter(scenario="PROFILE", measure="r2")
    assert rows.select("first", "second").row(0) == pytest.approx(
        [one.r2["PROFILE"].value for one in (official, less)], abs=1e-3
    )
    assert rows["high"].item() < 0
    folders = [one.save(tmp_path / name) for name, one in {"a": official, "b": less}.items()]
    assert f"{rows['value'].item():.1f}".replace("-", "−") in cli("emobias", "compare", *folders).stdout
    for other in (study_of(TABLE), study_of(changed(TABLE, TABLE["part"].index_of("Test") == ROW), split="part")):
        with pytest.raises(EmobiasError, match="tested on different rows"):
            emobias.compare(official, other)
