"""`emobias erase`, judged by searching every byte of the workspace."""

import hashlib
import os
import shutil
import signal
import subprocess

import numpy as np
import polars as pl
import pytest
from support import bring, cli, edit_params, legible, rated_table, repro, started

import emobias
from emobias.corpus.tables import Corpus
from emobias.files.loading import load_corpus
from emobias.pipeline.erasure import dvc_cache, removal, request
from emobias.pipeline.params import Params
from emobias.pipeline.workspace import Workspace
from emobias.registry import retirement
from emobias.registry.tracking import connect

pytestmark = pytest.mark.slow
GONE, HOME, OWN_TEXT, STAYS = THEIRS_AND_ONE_MORE = "zqxgone", "zqxhamlet", "zqxalone", "zqxstays"
THEIRS = {GONE, HOME, OWN_TEXT}


def study(folder, **size):
    """One reader has an id, a home and a text that nobody else has."""
    table = rated_table(**size).select("reader", "text", "joy")
    first, second = table["reader"].unique().sort()[:2]
    table = table.with_columns(pl.col("reader").replace({first: GONE, second: STAYS}))
    table = pl.concat([table, table.filter(reader=GONE).head(1).with_columns(text=pl.lit(f"It was {OWN_TEXT}."))])
    table.write_csv(folder / "study.csv")
    people = table.select("reader", country=pl.when(reader=GONE).then(pl.lit(HOME)).otherwise(pl.lit("Peru")))
    people.unique(maintain_order=True).write_csv(folder / "people.csv")
    return folder / "study.csv", str(folder / "people.csv")


def found_in(root):
    contents = [legible(path) + str(path).encode() for path in root.rglob("*") if path.is_file()]
    git = "git", "cat-file", "--batch", "--batch-all-objects"
    contents += [subprocess.check_output(git, cwd=root)] if (root / ".git").exists() else []
    return {marker for marker in THEIRS_AND_ONE_MORE if any(marker.encode() in one for one in contents)}


def readers_in(root, name="study"):
    repro(root, f"ingest@{name}")
    return set(Corpus.load(root / f"work/{name}/ingest").readers["reader"])


@pytest.fixture(scope="module")
def prepared(tmp_path_factory):
    """Ingested, with an earlier version of its file, an option that named the reader, and a file of the user's."""
    folder = tmp_path_factory.mktemp("erasing")
    file, people = study(folder, texts=20, readers=5, each=15)
    bring(file, out := folder / "out", readers_file=people, skip=[f"reader={GONE}"])
    pl.read_csv(file).tail(-1).write_csv(file)
    bring(file, out, {"corpora.study.skip": []})
    (out / "mine.txt").write_text("First draft.")
    cli("dvc", "add", "mine.txt", cwd=out)
    cli("git", "add", "mine.txt.dvc", cwd=out)
    cli("git", "-c", "user.name=me", "-c", "user.email=me@localhost", "commit", "-m", "Keep my draft", cwd=out)
    (out / "mine.txt").write_text("Second draft.")
    assert GONE in readers_in(out)
    cli("dvc", "add", "mine.txt", cwd=out)
    return out, file, people


@pytest.fixture
def out(prepared, tmp_path, monkeypatch):
    monkeypatch.setattr(request, "reproduce_here", lambda *_: None)
    return shutil.copytree(prepared[0], tmp_path / "out", symlinks=True)


def test_nothing_of_theirs_is_left_and_they_stay_out(out, prepared, capsys):
    _, file, people = prepared
    assert found_in(out) == {*THEIRS, STAYS}
    original, erasure = file.read_bytes(), emobias.erase(out, GONE.upper())
    assert found_in(out) == {STAYS}
    assert (erasure.corpora, file.read_bytes()) == (("study",), original)
    assert [str(one) in repr(erasure) for one in (file, people, GONE, "Check it", "Delete it")] == [1, 1, 0, 0, 0]
    others = pl.read_csv(file).filter(pl.col("reader") != GONE)
    assert (out / "data/study/study.csv").read_text() == others.write_csv()
    (earlier,) = out.glob(".emobias/local/replaced/study/*")
    assert set(pl.read_csv(earlier)["reader"]) == set(others["reader"])
    assert "Keep my draft" in cli("git", "log", cwd=out).stdout
    assert b"First draft." in {path.read_bytes() for path in out.glob(".dvc/cache/files/md5/*/*")}
    assert hashlib.sha256(GONE.encode()).hexdigest() not in (out / ".emobias/erased.json").read_text()

    bring(file, out, readers_file=people)
    assert "They stay out" in capsys.readouterr().err
    bring(shutil.copyfile(file, out.with_name("renamed.csv")), out)
    assert readers_in(out) == set(others["reader"])
    assert found_in(out) == {STAYS}
    assert repr(emobias.erase(out, [GONE])).startswith("Already erased: 1 reader.")


def test_an_id_that_nobody_has_changes_nothing(out):
    before = {path: path.read_bytes() for path in out.glob("data/**/*.csv")}
    with pytest.raises(emobias.EmobiasError, match="id number 2 of those given, so nothing was erased"):
        emobias.erase(out, [GONE, "zqxgnoe"])
    assert before == {path: path.read_bytes() for path in before}
    assert not (out / ".emobias/erased.json").exists()


@pytest.mark.parametrize(
    ("owner", "step"),
    [(removal, "write_document"), (dvc_cache.DvcCache, "purge"), (removal, "rewrite_history"), (retirement, "retire")],
)
def test_after_a_stop_the_next_run_finishes_it_without_the_id(out, prepared, monkeypatch, owner, step):
    def stop(*_, **__):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(owner, step, stop)
        emobias.erase(out, GONE)
    assert len(pl.read_csv(out / "data/study/study.csv").filter(pl.col("reader") != GONE)) == 60
    if step == "purge":
        assert "An erasure was stopped" in cli("dvc", "repro", cwd=out, fails=True).stderr
    with (workspace := Workspace(out)).locked("a test"):
        removal.finish_stopped_erasure(workspace)
    assert found_in(out) == {STAYS}


def test_a_workbook_a_frame_and_a_corpus_that_was_removed(out, prepared):
    table = pl.read_csv(prepared[1])
    table.write_excel(workbook := out.with_name("book.xlsx"))
    bring(workbook, out)
    bring(table, out)
    edit_params(out, {"corpora": {"book": {"file": "book.xlsx"}, "corpus": {"file": "corpus.parquet"}}})
    assert emobias.erase(out, GONE).corpora == ("book", "corpus", "study")
    assert found_in(out) == {STAYS}
    assert bring(workbook, out).params.corpora["book"].file == "book.xlsx.parquet"
    assert len(readers_in(out, "book")) == 4
    assert found_in(out) == {STAYS}


def test_the_same_id_in_another_corpus_can_be_someone_else(out, prepared):
    bring(shutil.copyfile(prepared[1], out.with_name("other.csv")), out)
    (out / "data/study/codebook.txt").write_text("Mine.")
    erasure = emobias.erase(out, GONE, corpus="study")
    assert "codebook.txt, which you put there" in repr(erasure)
    assert (GONE in readers_in(out, "other"), found_in(out / "data/study")) == (True, {STAYS})


@pytest.fixture
def new(tmp_path, monkeypatch):
    monkeypatch.setattr(request, "reproduce_here", lambda *_: None)
    return tmp_path / "out"


def stored(job):
    return load_corpus(job.name, Params.read(job.root).corpora[job.name], job.data)[0]


NUMBERED = rated_table(texts=20, readers=5, each=15).select(pl.col("reader").rank("dense"), "text", "joy")


def test_vectors_stay_with_their_texts_and_a_small_number_means_one_reader(new, tmp_path):
    NUMBERED.write_csv(file := tmp_path / "study.csv")
    np.save(vectors := tmp_path / "vectors.npy", np.random.default_rng(0).random((20, 4)))
    job = bring(file, new, vectors=vectors)
    before = stored(job).texts.join(stored(job).vectors, "text_id").select("text", "vector")
    bring(NUMBERED, new)
    (new / "scored").mkdir()
    (scored := new / "scored/new.csv").write_text(written := "id,text,joy_predicted\n1,One.,2\n2,Two.,3\n")
    with pytest.raises(emobias.EmobiasError, match="may be different people"):
        emobias.erase(new, 1)
    emobias.erase(new, 1, corpus="study")
    for after in (stored(job), stored(bring(file, new))):
        assert (len(after.readers), scored.read_text()) == (4, written)
        assert after.texts.join(after.vectors, "text_id").select("text", "vector").equals(before)
    assert len(stored(bring(NUMBERED, new)).readers) == 5


def test_in_a_form_without_ids_nobody_inherits_the_number(new, tmp_path):
    form = NUMBERED.pivot("text", index="reader", values="joy").drop("reader")
    form.write_csv(file := tmp_path / "form.csv")
    job = bring(file, new)
    theirs = stored(job).answers.filter(reader_id=2)["row"][0] - 2
    emobias.erase(new, stored(job).readers["reader"][2])
    assert len(stored(bring(file, new)).readers) == 4
    form.filter(pl.int_range(5) != theirs).write_csv(file)
    assert len(stored(bring(file, new)).readers) == 4


def test_no_option_brings_them_back_and_a_corpus_of_theirs_alone_goes(out, prepared):
    table = pl.read_csv(prepared[1]).with_columns(
        mood=pl.when(pl.col("joy") > 1).then(pl.lit("up")).otherwise(pl.lit("down"))
    )
    table.drop("joy").write_csv(votes := out.with_name("isear.csv"))
    table.filter(reader=GONE).write_csv(pilot := out.with_name("pilot.csv"))
    bring(votes, out, labels=["mood"])
    bring(pilot, out, ratings=["joy=0:4"])
    assert "data/pilot/pilot.csv had no other reader" in repr(emobias.erase(out, GONE))
    assert list(bring(votes, out, ignore=["reader"]).params.corpora) == ["study", "isear"]
    assert found_in(out) == {STAYS}


def test_a_whole_study_is_erased_through_a_kill_and_rebuilt(tmp_path):
    file, people = study(tmp_path)
    out, remote = tmp_path / "out", tmp_path / "remote"
    cli("emobias", "run", file, "--readers-file", people, "--out", out, "--effort", "quick")
    with (out / "dvc.yaml").open("a") as graph:
        graph.write(
            "  mine:\n    cmd: cp data/study/people.csv mine.csv\n    deps: [data/study]\n    outs: [mine.csv]\n"
        )
    cli("dvc", "repro", "mine", cwd=out)
    cli("dvc", "exp", "run", "--temp", "--name", "other", "-S", "+corpora.study.language=de", "ingest@study", cwd=out)
    cli("dvc", "remote", "add", "backup", remote, cwd=out)
    with connect(out) as client:
        client.rename_experiment(client.get_experiment_by_name("emobias-study").experiment_id, "My pilot")
        client.delete_experiment(binned := client.create_experiment("Someone else's"))
    (out / "scored").mkdir()
    emobias.load(out / "models/study/readers").predict(file).write_csv(out / "scored/all.csv")

    command = "emobias", "erase", out, "--reader", GONE, pl.read_csv(people)["reader"].sort()[0]
    with started(*command, log=tmp_path / "log") as process:
        while process.poll() is None and (out / "work/study/ingest").exists():
            pass
        os.killpg(process.pid, signal.SIGKILL)
    done = cli(*command)
    assert found_in(out) == {STAYS}
    assert "Erased 2 readers from study.\nRetired, with their files deleted:\n- study-readers version 1" in done.stdout
    assert "The DVC remote 'backup'" in done.stdout
    assert GONE not in done.stdout + done.stderr
    assert len(pl.read_csv(out / "scored/all.csv")) == len(pl.read_csv(out / "data/study/study.csv")) == 38 * 60
    assert len(pl.read_csv(out / "mine.csv")) == 38
    assert "38 readers" in (out / "models/study/readers/README.md").read_text()
    assert not cli("dvc", "exp", "list", "--all-commits", cwd=out).stdout
    assert "Running stage" not in cli("dvc", "repro", cwd=out).stdout

    with connect(out) as client:
        assert int(client.get_model_version_by_alias("study-readers", "champion").version) == 2
        assert client.get_experiment(binned).lifecycle_stage == "deleted"
    assert len(list(out.glob("mlruns/**/MLmodel"))) == 1
    with pytest.raises(emobias.EmobiasError, match="was retired"):
        emobias.load("models:/study-readers/1", out)
