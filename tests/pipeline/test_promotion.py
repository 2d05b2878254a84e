import shutil
from dataclasses import replace

import numpy as np
import pytest

from emobias.core.errors import EmobiasError
from emobias.core.estimates import Resampled
from emobias.core.stored import store
from emobias.core.validation import Validation
from emobias.inference.card import Card
from emobias.inference.checksums import STATE, write_checksums
from emobias.inference.description import CAUTION
from emobias.inference.saved import load_card
from emobias.registry.promotion import register_model, roll_back
from emobias.registry.tracking import connect, record_run


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    return tmp_path_factory.mktemp("registry")


@pytest.fixture
def client(root):
    with connect(root) as client:
        yield client


@pytest.fixture
def offer(workspace, client, root, tmp_path):
    """Registers the real model again, as if it had scored otherwise."""

    def offer(score, data="same", experiment=False):
        folder = tmp_path / f"{score}{data}" / "readers"
        shutil.copytree(workspace / "models/study/readers", folder, dirs_exist_ok=True)
        card, draws = load_card(folder), score + np.r_[0, np.random.default_rng(score).normal(size=400)]
        validation = Validation.of("R²", Resampled(draws, 100), "the average rating", Resampled(np.full(401, 5), 100))
        store(replace(card, data_hash=data, validation={"ratings": validation}), Card, folder / STATE / "card")
        (folder / "code" / "other.py").write_text(f"# {score} {data}")
        write_checksums(folder)
        run = record_run(client, root, "study", {}, {}, workspace / "results/study/report.html", [folder])
        outcome = register_model(client, tmp_path.name, folder, run, experiment)
        return outcome.version, outcome.standing, outcome.reason

    return offer


def test_only_a_version_that_earns_it_is_champion(offer, client, tmp_path):
    assert (ahead_by_chance := offer(6))[:2] == (1, "challenger")
    assert ahead_by_chance[2].startswith(
        "for ratings, it doesn't clearly beat the average rating. On validation data, its R² differs from that by 1.0"
    )
    assert offer(30)[:2] == (2, "champion")
    assert "differs from the champion's by −10.0" in offer(20)[2]
    assert offer(29)[:2] == (4, "champion")
    assert offer(40, experiment=True)[:2] == (5, "challenger")
    assert offer(10, data="changed")[:2] == (6, "champion")
    assert offer(10, data="changed")[:2] == (6, "champion")
    assert CAUTION in client.get_model_version_by_alias(tmp_path.name, "champion").description


def test_a_rollback_holds_when_the_pipeline_runs_again(offer, client, tmp_path):
    offer(30)
    with pytest.raises(EmobiasError, match="none to go back to"):
        roll_back(client, tmp_path.name)
    offer(31)
    assert roll_back(client, tmp_path.name) == 1
    assert offer(31) == (2, "challenger", "it was rolled back. Version 1 stays champion.")
    assert int(client.get_model_version_by_alias(tmp_path.name, "champion").version) == 1


def test_one_workspaces_registry_does_not_become_the_nexts(workspace, tmp_path):
    with connect(workspace) as first, connect(tmp_path) as second:
        assert (len(first.search_registered_models()), len(second.search_registered_models())) == (2, 0)


def test_a_run_records_settings_scores_hashes_and_the_report(workspace):
    with connect(workspace) as client:
        run = client.get_run(client.get_model_version_by_alias("study-readers", "champion").run_id)
        assert "report.html" in [file.path for file in client.list_artifacts(run.info.run_id)]
    assert run.data.params["readers.folds"] == "3"
    assert run.info.run_name.startswith("study, standard, readers.encoder=all-MiniLM-L6-v2, readers.folds=3")
    assert run.data.metrics["readers.r2.PROFILE"] > run.data.metrics["readers.r2.AVG"]
    assert run.data.tags["data_hash.labels"] == load_card(workspace / "models/study/labels").data_hash
