"""A topic's name under plain DVC, which can change the topics without `emobias run`."""

import shutil
from itertools import permutations

import polars as pl
import pytest
from support import bring, cli, edit_params, repro

from emobias.corpus.demo.simulation import simulate_texts
from emobias.corpus.tables import Corpus
from emobias.pipeline.job import Job
from emobias.pipeline.params import Params
from emobias.pipeline.topic_names import name_topics
from emobias.topics.discovery import discover_topics
from emobias.topics.topics import Topics

STAGE = "check_inputs@study"


def named_topics(root):
    job = Job("study", Params.read(root), root)
    return Topics.load(job.work("topics")).renamed(name_topics(job))


def texts_named(root, name="mine"):
    topics, texts = named_topics(root), Corpus.load(root / "work/study/ingest").texts_in()
    return {text for text, own in zip(texts, topics.of_text, strict=True) if own == topics.names.index(name)}


@pytest.mark.slow
def test_a_number_given_with_new_texts_in_an_older_workspace(copied, study_file):
    first = named_topics(copied).names[0]
    shutil.rmtree(copied / "work/study/name_topics")
    table = pl.read_csv(study_file)
    texts = table.filter(planted_topic=first)["text"].unique().sort()
    study_file = copied.with_name("study.csv")
    table.filter(~pl.col("text").is_in(texts[:8].implode())).write_csv(study_file)
    (copied / ".emobias/local/origins.json").unlink()
    job = bring(study_file, copied, {"topic_names.study": {1: "mine"}})
    edit_params(copied, {"topic_names.study": {1: "mine"}})
    shutil.rmtree(copied / "work/study/name_topics")  # As `dvc checkout` does, now that its hash is forgotten.
    repro(copied, STAGE)
    assert Topics.load(job.work("topics")).names[0] != first
    assert texts_named(copied) == set(texts[8:])


def renumbering(job, encoder):
    """A seed, and the place of a topic that it gives another. Which that is depends on the processor."""
    before = named_topics(job.root).of_text
    for seed in range(1, 10):
        after = discover_topics(job.corpus, encoder, job.params.topics, seed).of_text
        for old, new in permutations(range(before.max() + 1), 2):
            if ((before == old) ^ (after == new)).sum() < (before == old).sum() / 5:
                return seed, old
    raise AssertionError("No seed numbers the topics in another order.")


@pytest.mark.slow
def test_a_name_follows_its_topic_through_seeds_experiments_and_the_run_cache(tmp_path, encoder):
    simulate_texts(300, 0.5, 0).select("text", "emotion", site=pl.int_range(300) % 3).write_csv(
        file := tmp_path / "study.csv"
    )
    job = bring(
        file, out := tmp_path / "out", {"topics.stability_seeds": 0, "topics.method": "kmeans"}, labels=["emotion"]
    )
    repro(out, STAGE)
    seed, place = renumbering(job, encoder)
    texts = texts_named(out, named_topics(out).names[place])

    edit_params(out, {"topic_names.study": {place + 1: "mine"}})
    cli("dvc", "exp", "run", "-S", f"seed={seed}", STAGE, cwd=out)
    assert named_topics(out).names[place] != "mine"
    assert len(texts_named(out) ^ texts) < len(texts) / 3

    edit_params(out, {"seed": 0})
    repro(out, STAGE)
    assert texts_named(out) == texts
    done = cli("dvc", "exp", "run", "--temp", "-S", "+corpora.study.topic=site", STAGE, cwd=out, fails=True)
    assert "the one that you named 'mine' is no longer among them" in done.stderr
