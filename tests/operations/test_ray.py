import json
import re
import secrets

import pytest
from huggingface_hub.constants import HF_HUB_CACHE
from support import MINILM, ONE_CORE, cli, started, wait_until

from emobias.core.errors import EmobiasError
from emobias.pipeline.cluster import RayMap
from emobias.pipeline.params import Compute

pytestmark = pytest.mark.slow

DRIVER = """
import json, os, signal, sys, time
from pathlib import Path
import numpy as np
from emobias.corpus.demo.simulation import simulate_texts
from emobias.encoders import hub
from emobias.encoders.encoder import CachedEncoder
from emobias.encoders.spec import EncoderSpec
from emobias.pipeline.cluster import RayMap
from emobias.pipeline.params import Compute
from emobias.topics.classifiers.finetune import FineTuner
from emobias.topics.classifiers.datasets import Dataset, Partition
from emobias.settings import FineTuning

def work(task):
    import ray
    number, attempts = task
    with open(attempts, "a") as stream:
        stream.write(f"{number} ")
    if number == 2 and Path(attempts).read_text().count("2") == 1:
        os.kill(os.getpid(), signal.SIGKILL)
    time.sleep(2)
    context = ray.get_runtime_context()
    share = context.get_assigned_resources().get("GPU")
    return number, context.get_node_id(), share, os.environ.get("EMOBIAS_CACHE"), os.getpid()

on_ray = RayMap(Compute(ray=sys.argv[1], gpu_share=0.5))
found = {"outcomes": list(on_ray(work, [(number, sys.argv[2]) for number in range(10)], "Trying"))}
spec, table = hub.pin(EncoderSpec(model=sys.argv[3])), simulate_texts(600, 0, 0)
texts, targets = table["text"].to_list(), table["emotion"].to_dummies().to_numpy() > 0
found["vectors"] = float(abs(CachedEncoder(map_tasks=on_ray)(spec, texts) - CachedEncoder()(spec, texts)).max())
dataset = Dataset(texts[:48], targets[:48], False, np.arange(48) % 3, 0.1, 0)
partitions = [Partition(np.arange(32), np.arange(32, 48), np.arange(32, 48), rotation=turn) for turn in (0, 1)]
tuners = FineTuner(spec, FineTuning(epochs=1)), FineTuner(spec, FineTuning(epochs=1), map_tasks=on_ray)
here, there = (np.array([one.scores for one in tuner.outcomes(dataset, partitions)]) for tuner in tuners)
found["scores"] = float(abs(here - there).max())
print(json.dumps(found))
"""

CLUSTER = """
import signal, sys
from ray.cluster_utils import Cluster
from emobias.pipeline.cluster import home_that_names_no_cloud

with home_that_names_no_cloud():
    cluster = Cluster()
    for _ in range(2):
        cluster.add_node(num_cpus=1, num_gpus=1, object_store_memory=100_000_000, include_dashboard=False)
signal.signal(signal.SIGTERM, lambda *_: sys.exit())
print("Ready at", cluster.address, flush=True)
signal.pause()
"""


def test_two_nodes_give_the_in_process_results_and_survive_a_killed_worker(tmp_path, monkeypatch):
    monkeypatch.setenv("RAY_AUTH_TOKEN", secrets.token_hex())
    log, attempts, elsewhere = tmp_path / "log", tmp_path / "attempts", tmp_path / "nodes"
    elsewhere.mkdir()
    # The nodes stay on loopback. They get the weights, as from the hub, and neither the driver's folder nor its cache.
    own = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0", "HF_HUB_CACHE": HF_HUB_CACHE, "EMOBIAS_CACHE": "/nowhere"}
    with started("python", "-c", CLUSTER, log=log, cwd=elsewhere, **own):
        address = wait_until(lambda: re.search(r"Ready at (127\S+)", log.read_text()), 90)[1]
        done = cli("python", "-c", DRIVER, address, attempts, MINILM, cwd=tmp_path)
    found = json.loads(done.stdout.splitlines()[-1])
    numbers, nodes, shares, caches, workers = zip(*found["outcomes"], strict=True)
    assert (numbers, len(set(nodes)), set(shares), set(caches)) == (tuple(range(10)), 2, {0.5}, {"/nowhere"})
    assert sorted(attempts.read_text().split()) == list("01223456789")
    assert len(set(workers)) <= 6
    assert max(found["vectors"], found["scores"]) < 1e-4


def test_a_stage_on_local_ray_gives_the_same_scores(copied):
    scores = copied / "work/study/studies/scenarios/scores.json"
    before, params = json.loads(scores.read_bytes()), copied / "params.yaml"
    params.write_text(params.read_text().replace("  ray:\n", "  ray: local\n"))
    assert "ray: local" in params.read_text()
    cli("dvc", "repro", "--force", "--single-item", "scenarios@study", cwd=copied)
    assert json.loads(scores.read_bytes())["regression"] == pytest.approx(before["regression"], abs=0.01)


def test_a_worker_on_each_core_gives_the_same_scores(copied):
    scores = copied / "work/study/studies/scenarios/scores.json"
    before, cores = json.loads(scores.read_bytes()), dict.fromkeys(ONE_CORE, "2")
    cli("dvc", "repro", "--force", "--single-item", "scenarios@study", cwd=copied, **cores)
    assert json.loads(scores.read_bytes())["regression"] == pytest.approx(before["regression"], abs=0.01)


def test_a_remote_cluster_needs_a_prefect_that_it_can_reach(monkeypatch):
    monkeypatch.setattr("ray.init", lambda *_, **__: pytest.fail("It tried to join."))
    with pytest.raises(EmobiasError, match="PREFECT_API_URL"):
        list(RayMap(Compute(ray="ray://cluster.invalid:10001"))(abs, [1], "Trying"))
