"""Who can really reach each file of a workspace: every folder on the way counts."""

import os
import shutil
import stat

import pytest
from support import bring, cli, rated_table, repro

import emobias
from emobias.core.cache import Cache
from emobias.core.writing import replacing, write_whole
from emobias.pipeline import running

GROUP, OTHERS = 3, 0
TABLE = rated_table(texts=20, readers=5, each=15).select("reader", "text", "joy")


@pytest.fixture(autouse=True)
def _usual_umask():
    before = os.umask(0o022)
    yield
    os.umask(before)


def files_in(folder):
    return {path for path in folder.rglob("*") if path.is_file() and not path.is_symlink()}


def readable(root, who):
    """If the folders above `root` were open, which those of the tests aren't."""

    def reaches(file):
        folders = (parent for parent in file.parents if parent.is_relative_to(root))
        return file.stat().st_mode >> who & 4 and all(folder.stat().st_mode >> who & 1 for folder in folders)

    return set(filter(reaches, files_in(root)))


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def source(folder, file_mode=0o644, folder_mode=0o755, name="study.csv", table=TABLE):
    folder.mkdir(folder_mode)
    table.write_csv(folder / name)
    (folder / name).chmod(file_mode)
    return folder / name


@pytest.mark.parametrize(
    ("file_mode", "folder_mode", "group", "others"),
    [
        (0o644, 0o755, True, True),
        (0o644, 0o711, True, True),
        (0o640, 0o755, True, False),
        (0o644, 0o750, True, False),
        (0o600, 0o755, False, False),
        (0o644, 0o700, False, False),
    ],
)
def test_a_workspace_has_the_readers_of_its_source(tmp_path, file_mode, folder_mode, group, others):
    file, out = source(tmp_path / "in", file_mode, folder_mode), tmp_path / "out"
    (link := tmp_path / "study.csv").symlink_to(file)
    bring(link, out)
    everything = files_in(out)
    assert (readable(out, GROUP), readable(out, OTHERS)) == (
        everything if group else set(),
        everything if others else set(),
    )
    assert mode(out / "data/study/study.csv") == 0o600 | group * 0o040 | others * 0o004
    assert (mode(file), mode(file.parent)) == (file_mode, folder_mode)


def test_another_group_is_other_people(tmp_path):
    groups = {*os.getgroups(), *([12345] if os.geteuid() == 0 else [])} - {os.getegid()}
    if not groups:
        pytest.skip("needs a second group")
    os.chown(file := source(tmp_path / "in", 0o640), -1, groups.pop())
    assert not readable(bring(file, tmp_path / "out").root, GROUP)


def test_a_private_side_file_closes_a_whole_workspace_before_it_is_copied(copied, study_file, tmp_path, monkeypatch):
    for path in (copied, *(path for path in copied.rglob("*") if not path.is_symlink())):
        path.chmod(mode(path) | (0o055 if path.is_dir() else 0o044))
    assert readable(copied, OTHERS) == files_in(copied)
    people, copy = (
        source(tmp_path / "in", 0o600, name="people.csv", table=TABLE.select("reader").unique()),
        shutil.copyfile,
    )
    exposed = []
    monkeypatch.setattr(shutil, "copyfile", lambda *paths: (copy(*paths), exposed.append(readable(copied, GROUP))))
    bring(source(tmp_path / "public", name="other.csv"), copied, readers_file=str(people))
    assert exposed
    assert not any(exposed)
    shutil.rmtree(copied / "results")
    cli("dvc", "checkout", "--force", "report@study", cwd=copied)
    assert (copied / "results/study/report.html").exists()
    assert not readable(copied, GROUP) | readable(copied, OTHERS)


def test_plain_dvc_closes_a_workspace_that_was_left_open(tmp_path):
    file, out = source(tmp_path / "in"), tmp_path / "out"
    bring(file, out)
    file.chmod(0o600)
    assert readable(out, OTHERS)
    repro(out, "ingest@study")
    assert not readable(out, GROUP) | readable(out, OTHERS)
    assert {mode(path) for path in files_in(out / "work")} == {0o600}


def test_a_folder_that_is_also_the_users_keeps_its_mode(tmp_path):
    file = source(out := tmp_path / "project", 0o600)
    (out / "notes.txt").write_text("For all.")
    bring(file, out)
    repro(out, "ingest@study")
    shipped = {"dvc.yaml", ".gitignore", ".dvcignore", ".emobias/workspace.json", "data.dvc"}
    assert {str(path.relative_to(out)) for path in readable(out, OTHERS)} == {"notes.txt", *shipped}
    assert mode(out) == 0o755


def test_the_catalog_is_public(tmp_path, mirror):
    assert mode(bring("enisear", tmp_path / "out").root) == 0o755


def test_a_frame_is_private(tmp_path, monkeypatch):
    monkeypatch.setattr(running, "reproduce_here", lambda *_: None)
    emobias.run(TABLE, out := tmp_path / "out", name="survey")
    assert (out / "data/survey/survey.parquet").exists()
    assert not readable(out, GROUP) | readable(out, OTHERS)


@pytest.mark.parametrize(
    ("before", "origin", "after"),
    [(None, 0o644, 0o644), (None, 0o600, 0o600), (0o600, 0o644, 0o600), (0o664, 0o644, 0o664), (0o644, 0o640, 0o640)],
)
def test_a_history_or_a_scored_file_is_never_more_open_than_it_ends(tmp_path, before, origin, after):
    path = tmp_path / "history.csv"
    if before:
        write_whole(path, "old")
        path.chmod(before)
    (tmp_path / "history.csv.partial").write_text("A killed run left this.")
    with replacing(path, derived_from=[source(tmp_path / "in", origin)]) as partial:
        partial.write_text("new")
        assert not mode(partial) & ~after
    assert mode(path) == after


@pytest.mark.parametrize("old", [False, True])
def test_the_cache_is_private_in_any_folder(tmp_path, old):
    (folder := tmp_path / "cache").mkdir()
    if old:
        (folder / "cache.sqlite").touch()
    Cache(folder).put("scope", {"key": b"value"})
    assert ({mode(path) for path in files_in(folder)}, mode(folder)) == ({0o600}, 0o755)
