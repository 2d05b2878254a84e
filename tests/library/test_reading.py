"""One table of answers, from any kind of source."""

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from polars.testing import assert_frame_equal
from support import rated_table

import emobias

TABLE = rated_table(texts=20, readers=4, each=15).select("reader", "text", "joy", "emotion")
CLASSES = st.lists(st.sampled_from(["awe", "joy", "woe"]), unique=True).map(sorted)


def answers(corpus):
    return corpus.answers.drop("row")


def test_a_file_a_folder_and_both_kinds_of_frame_give_one_corpus(tmp_path):
    TABLE.write_csv(file := tmp_path / "study.csv")
    (folder := tmp_path / "parts").mkdir()
    TABLE.head(25).write_parquet(folder / "first.parquet")
    TABLE.tail(-25).select(reversed(TABLE.columns)).write_csv(folder / "second.tsv", separator="\t")
    (folder / "README.md").write_text("Notes.")
    for source in (folder, TABLE, TABLE.lazy(), TABLE.to_pandas()):
        assert_frame_equal(answers(emobias.read(source)), answers(emobias.read(file)))
    texts = TABLE.select("text").unique().sort("text").with_row_index("id")
    by_id = TABLE.join(texts, on="text").drop("text")
    found = emobias.read(by_id, texts_file=texts, text_id="id", ratings="joy", labels="emotion")
    assert_frame_equal(answers(found), answers(emobias.read(file)))


def test_a_folder_that_could_be_misread_is_refused(tmp_path):
    for (reader,), own in TABLE.group_by("reader"):
        own.select("text", "emotion").write_csv(tmp_path / f"{reader}.csv")
    assert emobias.read(tmp_path).counts["votes"] == len(TABLE)
    for path, part in zip(sorted(tmp_path.iterdir()), ["train", "dev", "test"], strict=False):
        path.rename(path.with_stem(part))
    with pytest.raises(emobias.EmobiasError, match="pass --reader 'file name'"):
        emobias.read(tmp_path)
    assert emobias.read(tmp_path, reader="file name").counts["votes"] == len(TABLE)
    TABLE.write_csv(tmp_path / "whole.csv")
    with pytest.raises(emobias.EmobiasError, match=r"whole\.csv has other columns"):
        emobias.read(tmp_path)


@given(
    st.dictionaries(st.tuples(st.sampled_from("abc"), st.sampled_from("xyz")), st.tuples(CLASSES, st.integers(0, 4)))
)
def test_every_rating_and_vote_is_kept(said):
    said |= {("a", "w"): (["awe", "joy"], 0), ("b", "w"): ([], 4)}
    rows = [(reader, text, classes, rating) for (reader, text), (classes, rating) in said.items()]
    frame = pl.DataFrame(rows, ["reader", "text", "felt", "joy"], orient="row")
    corpus = emobias.read(frame, rating="joy=0:4", label="felt")
    readers, texts, ratings = corpus.readers["reader"], corpus.texts["text"], corpus.ratings
    votes = {(reader, text): classes for text, reader, _, _, classes in corpus.votes.rows()}
    found = {
        (readers[reader], texts[text]): (votes[reader, text], rating)
        for reader, text, (rating,) in zip(
            ratings.readers.tolist(), ratings.texts.tolist(), ratings.values, strict=True
        )
    }
    assert found == said
    assert corpus.counts["votes"] == len(said)


def test_inspect_counts_votes_beside_the_majoritys_labels():
    votes = pl.DataFrame({"reader": list("abcab"), "text": list("xxxyy"), "label": ["joy", "joy", "awe", "joy", "woe"]})
    found = emobias.inspect(votes)
    assert (found["texts"], found["readers"], found["votes"], found["tied"]) == (2, 3, 5, {"label": 1})
    assert (found["labels"], found["vote_counts"]) == ({"label": {"joy": 1}}, {"label": {"awe": 1, "joy": 3, "woe": 1}})
