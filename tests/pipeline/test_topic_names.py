"""A topic's name under plain DVC, which can change the topics without `emobias run`."""

import shutil

import polars as pl
import pytest
from support import bring, cli, edit_params, repro

from emobias.corpus.demo.simulation import simulate_texts
from emobias.pipeline.job import Job
from emobias.pipeline.params import parse, read_document

STAGE = "name_topics@study"


def texts_named(root, name="mine"):
    job = Job("study", parse(read_document(root / "params.yaml")), root)
    topic = job.named_topics.names.index(name)
    return {text for text, own in zip(job.corpus.texts_in(), job.topics.of_text, strict=True) if own == topic}


@pytest.mark.slow
def test_a_number_given_with_new_texts_in_an_older_workspace(copied, study_file):
    shutil.rmtree(copied / "work/study/name_topics")
    first = Job("study", parse(read_document(copied / "params.yaml")), copied).topics.names[0]
    table = pl.read_csv(study_file)
    texts = table.filter(planted_topic=first)["text"].unique().sort()
    study_file = copied.with_name("study.csv")
    table.filter(~pl.col("text").is_in(texts[:8].implode())).write_csv(study_file)
    (copied / ".emobias/local/origins.json").unlink()
    job = bring(study_file, copied, {"topic_names.study": {1: "mine"}})
    edit_params(copied, {"topic_names.study": {1: "mine"}})
    shutil.rmtree(copied / "work/study/name_topics")  # As `dvc checkout` does, now that its hash is forgotten.
    repro(copied, STAGE)
    assert job.topics.names[0] != first
    assert texts_named(copied) == set(texts[8:])


@pytest.mark.slow
def test_a_name_follows_its_topic_through_seeds_experiments_and_the_run_cache(tmp_path):
    simulate_texts(300, 0.5, 0).select("text", "emotion", site=pl.int_range(300) % 3).write_csv(
        file := tmp_path / "study.csv"
    )
    out = bring(file, tmp_path / "out", {"topics.stability_seeds": 0}, labels=["emotion"]).root
    repro(out, STAGE)
    seen = Job("study", parse(read_document(out / "params.yaml")), out)
    number, name = 3, seen.topics.names[2]
    texts = texts_named(out, name)

    edit_params(out, {"topic_names.study": {number: "mine"}})
    cli("dvc", "exp", "run", "-S", "seed=1", STAGE, cwd=out)
    assert Job("study", parse(read_document(out / "params.yaml")), out).named_topics.names[2] != "mine"
    assert len(texts_named(out) ^ texts) < len(texts) / 3

    edit_params(out, {"seed": 0})
    repro(out, STAGE)
    assert texts_named(out) == texts
    done = cli("dvc", "exp", "run", "--temp", "-S", "+corpora.study.topic=site", STAGE, cwd=out, fails=True)
    assert "the one that you named 'mine' is no longer among them" in done.stderr
