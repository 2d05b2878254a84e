import os
from pathlib import Path

import pytest
from hypothesis import settings
from support import MINILM, ONE_CORE, RUN_OPTIONS, cli, copy_of, marked_study

import emobias  # noqa: F401  (turns telemetry off before any test imports a library)
from emobias.encoders.encoder import CachedEncoder

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


def pytest_configure(config):
    """Workers inherit this. Each has a core, and starting processes on a shared one would only cost their imports."""
    if config.getoption("numprocesses"):
        os.environ.update(ONE_CORE)


def pytest_itemcollected(item):
    """The workspace alone takes a minute to make."""
    if "first_run" in item.fixturenames:
        item.add_marker(pytest.mark.slow)


@pytest.fixture(scope="session", autouse=True)
def _apart_from_the_users_own_state(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("EMOBIAS_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("PREFECT_HOME", str(tmp_path_factory.mktemp("prefect")))
        patch.setenv("DVC_SITE_CACHE_DIR", str(tmp_path_factory.mktemp("dvc")))
        for name in ("MLFLOW_TRACKING_URI", "PREFECT_API_URL", "DEEPL_AUTH_KEY"):
            patch.delenv(name, raising=False)
        yield


@pytest.fixture(scope="session")
def mirror():
    if not os.environ.get("EMOBIAS_MIRROR"):
        pytest.skip("needs the real corpora: set EMOBIAS_MIRROR")
    return Path(os.environ["EMOBIAS_MIRROR"]).absolute()


@pytest.fixture(scope="session")
def encoder():
    return CachedEncoder.on_disk()


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory):
    """MiniLM's real tokenizer and first layer, as a folder."""
    from transformers import AutoModel, AutoTokenizer

    folder = tmp_path_factory.mktemp("tiny")
    AutoModel.from_pretrained(MINILM, num_hidden_layers=1).save_pretrained(folder)
    AutoTokenizer.from_pretrained(MINILM).save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="session")
def study_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("input") / "study.csv"
    marked_study().write_csv(path)
    return path


@pytest.fixture(scope="session")
def first_run(study_file, tmp_path_factory):
    """One real `emobias run`, inside someone else's git repository. Tests that change it take `copied`."""
    outer = tmp_path_factory.mktemp("someone elses")
    cli("git", "init", "--quiet", cwd=outer)
    return outer / "out", cli("emobias", "run", study_file, "--out", outer / "out", *RUN_OPTIONS)


@pytest.fixture(scope="session")
def workspace(first_run):
    return first_run[0]


@pytest.fixture
def copied(workspace, tmp_path):
    return copy_of(workspace, tmp_path / "copy")
