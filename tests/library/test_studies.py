"""The library, in memory."""

import json
from dataclasses import FrozenInstanceError

import polars as pl
import pytest
from polars.testing import assert_frame_equal
from support import IN_IDS, QUICK, cli, marked_study

import emobias
from emobias.readers.metrics import reader_metrics
from emobias.settings import StudySettings

TABLE = marked_study().drop("guess")
ASKED, HISTORY = TABLE.select("reader", "text").head(3), TABLE.tail(-3).head(20)


@pytest.fixture(scope="module")
def corpus():
    return emobias.read(TABLE, name="<survey>", ignore="planted_topic", label="emotion", rating=["joy", "fear"])


@pytest.fixture(scope="module")
def study(corpus):
    return emobias.study_readers(corpus, effort="quick")


@pytest.fixture(scope="module")
def audit(corpus):
    return emobias.audit_topics(corpus, effort="quick")


def test_a_quick_study_has_its_findings_and_says_what_it_left_out(study, audit):
    assert study.gain.low > 0
    assert study.r2["PROFILE"].value > study.r2["AVG"].high
    assert "quick effort" in study.r2["TXT+PEB"].reason
    assert "no demographics" in study.r2["ALL"].reason
    assert set(study.alpha) == {"joy", "fear"}
    assert audit.verdict["emotion"].cost.value > 0
    assert audit.topics is study.topics
    claims = [finding.partition(". ")[0] for finding in emobias.report(study, audit).findings]
    assert {"Knowing the reader helps", "The simpler Personal Emotional Bias helps"} <= set(claims)
    with pytest.raises(FrozenInstanceError):
        study.model = None


def test_results_and_models_come_back_from_disk_whole(corpus, study, audit, tmp_path):
    study.save(tmp_path / "study")
    loaded = emobias.ReaderStudy.load(emobias.ReaderStudy.load(tmp_path / "study").save(tmp_path / "study"))
    again = emobias.TopicAudit.load(audit.save(tmp_path / "audit"))
    assert emobias.report(again, loaded).html == emobias.report(study, audit).html
    assert_frame_equal(loaded.predictions.collect(), study.predictions.collect())
    assert (loaded.r2, again.verdict) == (study.r2, audit.verdict)
    for result, history in ((study, HISTORY), (audit, None)):
        expected = result.model.predict(ASKED, history=history)
        assert_frame_equal(emobias.load(result.model.save(tmp_path / "model")).predict(ASKED, history), expected)
    assert not [path for path in tmp_path.rglob("*.*") if IN_IDS.encode() in path.read_bytes()]
    assert_frame_equal(emobias.Corpus.load(corpus.save(tmp_path / "corpus")).answers, corpus.answers)


def test_saving_overwrites_nothing_of_the_users(study, tmp_path):
    (tmp_path / "README.md").write_text("Mine.")
    for saved in (study, study.model):
        with pytest.raises(emobias.EmobiasError, match="holds other files"):
            saved.save(tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["Mine."]


def test_names_stay_text_in_a_notebook(study, audit):
    for shown in (study, audit.renamed({1: "<i>mine</i>"}), emobias.report(audit)):
        html = shown._repr_html_()
        assert "survey" in html
        assert not [tag for tag in ("<survey>", "<i>", "<b>fear") if tag in html]


def test_a_renamed_topic_is_renamed_in_the_model_too(audit):
    said = [one.model.predict(TABLE)["text_topic"] for one in (audit, audit.renamed({1: "mine"}))]
    assert (said[0] == audit.topics.names[0]).equals(said[1] == "mine")
    assert "mine" in said[1]


def test_the_pipeline_gives_the_librarys_results(workspace, study_file):
    corpus = emobias.read(study_file, topic="planted_topic", predicted="guess", demographics="home")
    study, audit = (call(corpus, settings=QUICK) for call in (emobias.study_readers, emobias.audit_topics))
    results = workspace / "results/study"
    assert reader_metrics(study, study.skipped) == json.loads((results / "readers.json").read_bytes())
    assert_frame_equal(audit.scores, pl.read_parquet(results / "topics/scores.parquet"))
    assert emobias.report(study, audit).findings == json.loads(
        (workspace / "work/study/report/findings.json").read_text()
    )
    served = emobias.load("models:/study-readers@champion", workspace)
    assert_frame_equal(study.model.predict(ASKED, HISTORY), served.predict(ASKED, HISTORY))


@pytest.mark.slow
def test_it_writes_only_the_cache_and_imports_no_orchestration(study_file, tmp_path):
    script = (
        "import sys, emobias; corpus = emobias.read(sys.argv[1], rating='joy', label='emotion');"
        "emobias.report(emobias.study_readers(corpus, 'quick'), emobias.audit_topics(corpus, 'quick')).html;"
        "print(*{'dvc', 'mlflow', 'prefect', 'great_expectations', 'bertopic'} & set(sys.modules))"
    )
    done = cli("python", "-c", script, study_file, cwd=tmp_path, EMOBIAS_CACHE=str(tmp_path / "cache"))
    assert (done.stdout, done.stderr) == ("\n", "")
    assert [path.name for path in tmp_path.rglob("*")] == ["cache", "cache.sqlite"]


def test_a_setting_that_is_named_wins_over_the_effort():
    named = StudySettings.parse({"effort": "quick", "readers": {"folds": 10, "encoder": None}})
    assert (named.readers.folds, named.readers.encoder, named.readers.grid) == (10, "small", False)
    assert StudySettings.parse({"effort": "best"}).audit.encoder == "large"
    assert StudySettings.parse({"readers": {"folds": None}}) == StudySettings()


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: emobias.study_readers(TABLE.select("text", "emotion")), "has no ratings"),
        (lambda: emobias.audit_topics(TABLE.select("reader", "text", "joy")), "has no labels"),
        (lambda: emobias.study_readers("demo", effort="fast"), "effort: Input should be 'quick'"),
        (lambda: emobias.audit_topics("demo", settings={"audit.encodr": "x"}), "did you mean 'encoder'"),
        (lambda: emobias.read(TABLE, txt="text"), "did you mean 'text'"),
        (lambda: emobias.read(TABLE, rating="joy=0:1"), "the frame, column 'joy'"),
        (lambda: emobias.read([1]), "this is a list"),
        (lambda: emobias.report(TABLE), "A report takes"),
    ],
)
def test_a_wrong_call_names_its_cause(call, cause):
    with pytest.raises(emobias.EmobiasError, match=cause):
        call()


def test_results_of_two_corpora_make_no_report(study):
    other = emobias.audit_topics(TABLE.select("text", "emotion").head(4), "quick")
    with pytest.raises(emobias.EmobiasError, match="different corpora"):
        emobias.report(study, other)
    assert "at least 5 different texts" in other.verdict["emotion"].cost.reason
    with pytest.raises(emobias.EmobiasError, match="There is no model"):
        other.model.predict(ASKED)
