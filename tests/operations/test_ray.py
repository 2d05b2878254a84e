import json
import os
import secrets
import tempfile

import pytest
from huggingface_hub.constants import HF_HUB_CACHE
from support import MINILM, cli, free_port, started, wait_until

from emobias.core.errors import EmobiasError
from emobias.pipeline.cluster import RayMap, home_that_names_no_cloud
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
from emobias.topics.classifiers.lessons import Course, Lesson
from emobias.topics.settings import FineTuning

def work(task):
    import ray
    number, attempts = task
    with open(attempts, "a") as stream:
        stream.write(f"{number} ")
    if number == 2 and Path(attempts).read_text().count("2") == 1:
        os.kill(os.getpid(), signal.SIGKILL)
    time.sleep(3)
    context = ray.get_runtime_context()
    return number, context.get_node_id(), context.get_assigned_resources().get("GPU"), os.environ.get("EMOBIAS_CACHE")

on_ray = RayMap(Compute(ray=sys.argv[1], gpu_share=0.5))
found = {"outcomes": list(on_ray(work, [(number, sys.argv[2]) for number in range(6)], "Trying"))}
spec, table = hub.pin(EncoderSpec(model=sys.argv[3])), simulate_texts(600, 0, 0)
texts, targets = table["text"].to_list(), table["emotion"].to_dummies().to_numpy() > 0
found["vectors"] = float(abs(CachedEncoder(map_tasks=on_ray)(spec, texts) - CachedEncoder()(spec, texts)).max())
course = Course(texts[:48], targets[:48], False, np.arange(48) % 3, 0.1, 0)
lessons = [Lesson(np.arange(32), np.arange(32, 48), np.arange(32, 48), rotation=turn) for turn in (0, 1)]
tuners = FineTuner(spec, FineTuning(epochs=1)), FineTuner(spec, FineTuning(epochs=1), map_tasks=on_ray)
here, there = (np.array([one.scores for one in tuner.outcomes(course, lessons)]) for tuner in tuners)
found["scores"] = float(abs(here - there).max())
print(json.dumps(found))
"""


def test_two_nodes_give_the_in_process_results_and_survive_a_killed_worker(tmp_path, monkeypatch):
    monkeypatch.setenv("RAY_AUTH_TOKEN", secrets.token_hex())
    port, logs = free_port(), [tmp_path / name for name in ("head", "second")]
    address, attempts = f"127.0.0.1:{port}", tmp_path / "attempts"

    # The nodes get the weights, as from the hub, and neither the driver's folder nor its cache.
    own = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0", "HF_HUB_CACHE": HF_HUB_CACHE, "EMOBIAS_CACHE": "/nowhere"}
    node = "ray", "start", "--block", "--num-cpus=1", "--num-gpus=1", "--object-store-memory=100000000"
    # Ray's socket paths must be short.
    with tempfile.TemporaryDirectory(dir="/tmp") as scratch:
        with home_that_names_no_cloud():
            own["HOME"] = os.environ["HOME"]
        head = "--head", f"--port={port}", "--include-dashboard=false", f"--temp-dir={scratch}"
        with started(*node, *head, log=logs[0], cwd=scratch, PYTHONUNBUFFERED="1", **own):
            wait_until(lambda: "Ray runtime started" in logs[0].read_text(), 90)
            with started(*node, f"--address={address}", log=logs[1], cwd=scratch, PYTHONUNBUFFERED="1", **own):
                wait_until(lambda: "Ray runtime started" in logs[1].read_text(), 90)
                done = cli("python", "-c", DRIVER, address, attempts, MINILM, cwd=tmp_path)
    found = json.loads(done.stdout)
    numbers, nodes, shares, caches = zip(*found["outcomes"], strict=True)
    assert (numbers, len(set(nodes)), set(shares), set(caches)) == (tuple(range(6)), 2, {0.5}, {"/nowhere"})
    assert sorted(attempts.read_text().split()) == list("0122345")
    assert max(found["vectors"], found["scores"]) < 1e-4


def test_a_stage_on_local_ray_gives_the_same_scores(copied):
    scores = copied / "work/study/scenarios/scores.json"
    before, params = json.loads(scores.read_bytes()), copied / "params.yaml"
    params.write_text(params.read_text().replace("  ray:\n", "  ray: local\n"))
    assert "ray: local" in params.read_text()
    cli("dvc", "repro", "--force", "--single-item", "scenarios@study", cwd=copied)
    assert json.loads(scores.read_bytes())["regression"] == pytest.approx(before["regression"], abs=0.01)


def test_a_remote_cluster_needs_a_prefect_that_it_can_reach(monkeypatch):
    monkeypatch.setattr("ray.init", lambda *_, **__: pytest.fail("It tried to join."))
    with pytest.raises(EmobiasError, match="PREFECT_API_URL"):
        list(RayMap(Compute(ray="ray://cluster.invalid:10001"))(abs, [1], "Trying"))
