"""What a second `emobias run` takes over from the first."""

import polars as pl
import pytest
from support import bring, rated_table

import emobias
from emobias.topics.topics import Topics


def test_a_second_file_is_read_anew_and_an_option_can_be_undone(tmp_path, capsys):
    table, file, people = rated_table(), tmp_path / "study.csv", tmp_path / "people.csv"
    table.select("reader", "text", "joy").write_csv(file)
    table.select("reader", "age").unique().write_csv(people)
    bring(file, tmp_path / "out", readers_file=str(people), quotes=True)
    pl.read_csv(people).with_columns(pl.col("age") + 1).write_csv(people)

    job = bring(file, tmp_path / "out")
    assert (job.data / "people.csv").read_bytes() == people.read_bytes()
    assert "params.yaml: readers_file, quotes." in capsys.readouterr().err

    table.select("reader", pl.col("text").str.replace_all(",", ""), "joy").write_csv(file)
    assert not bring(file, tmp_path / "out", quotes=False).params.corpora["study"].quotes
    assert bring(file, tmp_path / "out", quotes=True).params.corpora["study"].quotes


def test_a_name_stays_with_the_topic_that_had_its_number(copied, study_file):
    job = bring(study_file, copied, {"topic_names.study": {2: "mine"}, "seed": 1})
    assert job.params.topic_names == {"study": {Topics.load(job.work("topics")).names[1]: "mine"}}


def test_python_gets_the_topics_names_and_a_stages_reason(copied, study_file):
    results = emobias.run(study_file, copied)
    advice = results.table("topics/advice")
    assert advice["topic_name"].is_in(pl.read_csv(study_file)["planted_topic"].implode()).all()
    assert len(advice) > 0
    assert repr(results.model("labels")) == "<A model of emotion, from 'text'>"
    with pytest.raises(emobias.EmobiasError, match=r"renames 'golf', which isn't there"):
        emobias.run(study_file, copied, settings={"topic_names.study.golf": "sport"})
