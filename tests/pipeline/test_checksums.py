"""A model whose files aren't those that were saved gives no prediction."""

import shutil

import pytest
from support import ROOT, cli

import emobias
from emobias.core.stored import FORMAT
from emobias.inference.checksums import CHECKSUMS, STATE, write_checksums
from emobias.inference.saved import load_card
from emobias.registry.promotion import register_model
from emobias.registry.tracking import connect, record_run

WEIGHTS = STATE / "readers.safetensors"


@pytest.fixture
def model(workspace, tmp_path):
    return shutil.copytree(workspace / "models/study/readers", tmp_path / "readers")


def zero_the_end(file):
    file.write_bytes(file.read_bytes()[:-8] + bytes(8))


@pytest.mark.parametrize(
    "name",
    [WEIGHTS, STATE / "readers.json", STATE / "card.json", "README.md", "code/emobias/core/logit.py", CHECKSUMS],
)
@pytest.mark.parametrize("fault", ["zeroed", "missing", "edited"])
def test_any_changed_file_is_named(model, name, fault):
    file = model / name
    if fault == "edited":  # Still valid as JSON.
        file.write_bytes(file.read_bytes().replace(b"4", b"5").replace(b"e", b"a", file.suffix != ".json"))
    else:
        (zero_the_end if fault == "zeroed" else type(file).unlink)(file)
    with pytest.raises(emobias.EmobiasError, match=f"damaged: {'' if name == CHECKSUMS else name}"):
        emobias.load(model)


def test_another_models_files_are_refused(model, workspace):
    shutil.copytree(workspace / "models/study/labels" / STATE, model / STATE, dirs_exist_ok=True)
    for loading in (emobias.load, load_card):
        with pytest.raises(emobias.EmobiasError, match=r"card\.json is not the file that was saved"):
            loading(model)
    write_checksums(model)
    shutil.copytree(ROOT / "tests/fixtures/format-1/readers", model, dirs_exist_ok=True)
    with pytest.raises(emobias.EmobiasError, match=r"readers\.json is not"):
        emobias.load(model)


def test_a_newer_format_is_told_from_damage(model):
    state = model / STATE / "readers.json"
    state.write_text(state.read_text().replace(f'"format": {FORMAT}', f'"format": {FORMAT + 1}'))
    with pytest.raises(emobias.EmobiasError, match=rf"format {FORMAT + 1}.*Upgrade emobias"):
        emobias.load(model)


def test_mlflow_refuses_damaged_weights(model):
    zero_the_end(model / WEIGHTS)
    done = cli("python", "-c", "import sys, mlflow; mlflow.pyfunc.load_model(sys.argv[1])", model, fails=True)
    assert f"damaged: {WEIGHTS}" in done.stderr


@pytest.mark.parametrize("stored", [1, FORMAT])
def test_a_registered_model_of_any_format_is_checked(model, workspace, tmp_path, stored):
    if stored == 1:
        (model / CHECKSUMS).unlink()
        shutil.copytree(ROOT / "tests/fixtures/format-1/readers", model, dirs_exist_ok=True)
        card = model / STATE / "card.json"
        card.write_text(card.read_text().replace(f'"format": {FORMAT}', '"format": 1'))
    with connect(tmp_path) as client:
        run = record_run(client, tmp_path, "study", {}, {}, workspace / "results/study/report.html", [model])
        register_model(client, "study-readers", model, run, False)
    assert "joy" in repr(emobias.load("models:/study-readers/1", tmp_path))
    zero_the_end(next(tmp_path.glob(f"mlruns/**/{WEIGHTS}")))
    with pytest.raises(emobias.EmobiasError, match="damaged"):
        emobias.load("models:/study-readers/1", tmp_path)
