"""The manual against the product. `console` blocks start servers or install, which other tests do."""

import re
import shutil

import polars as pl
import pytest
from ruamel.yaml import YAML
from support import ROOT, cli, free_port, started

import emobias
from docs.rebuild import CALLS, CLASSES, reference
from emobias.cli.columns import OPTIONS
from emobias.pipeline.params import Params

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
TUTORIAL = ROOT / "docs/tutorial.md"


def flat(settings, prefix=""):
    for key, value in settings.items():
        yield from flat(value, f"{prefix}{key}.") if isinstance(value, dict) and value else [(prefix + key, value)]


def test_every_setting_and_option_is_documented_with_its_default():
    rows = re.findall(r"(?m)^\| `([a-z_.]+)` \| `(.*?)` \|", (ROOT / "docs/settings.md").read_text())
    documented = {key: YAML(typ="safe").load(default) for key, default in rows}
    assert documented == dict(flat(Params().model_dump(mode="json")))
    manual = (ROOT / "docs/data.md").read_text()
    assert not [option for option, *_ in OPTIONS.values() if f"`{option.rpartition('/')[2]}" not in manual]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    text = page.read_text()
    assert "-->\n<!-- end" not in text
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / file if file else page
        assert target.exists()
        if anchor:
            assert anchor.replace("-", " ") in re.findall(
                r"(?m)^#+ (.*)", re.sub("[.,:']", "", target.read_text().lower())
            )


def test_the_reference_has_every_public_name_as_its_docstring_is_now():
    assert (ROOT / "docs/api.md").read_text(encoding="utf-8") == reference(), "Run `make docs PARTS=api`."
    assert set(emobias.__all__) <= {*" ".join(CALLS.values()).split(), *CLASSES}


@pytest.mark.slow
def test_the_tutorial_runs_and_prints_what_it_shows(tmp_path):
    shutil.copy(ROOT / "docs/tutorial/simulated.csv", tmp_path)
    commands, shown = (
        "".join(re.findall(rf"(?s)```{kind}\n(.*?)```", TUTORIAL.read_text())) for kind in ("sh", "text")
    )
    with started("sh", "-ec", commands.replace("5001", str(free_port())), log=tmp_path / "log", cwd=tmp_path) as shell:
        assert shell.wait(900) == 0, (tmp_path / "log").read_text()
    printed = (tmp_path / "log").read_text()
    assert [part for part in re.split("[\n…]", shown) if part not in printed] == []
    ann, bob = pl.read_csv(tmp_path / "predicted.csv")["Answer.joy_predicted"]
    assert ann > bob


@pytest.mark.slow
def test_the_notebook_runs_and_shows_progress_and_results(tmp_path):
    import nbformat
    from nbclient import NotebookClient

    folder = shutil.copytree(ROOT / "docs/tutorial", tmp_path / "tutorial")
    notebook = NotebookClient(
        nbformat.read(folder / "tutorial.ipynb", 4), resources={"metadata": {"path": folder}}
    ).execute()
    shown = [str(cell.outputs) for cell in notebook.cells if cell.cell_type == "code"]
    assert all("execute_result" in one for one in shown)
    for place, said in (
        (1, "Fitting the profile model"),
        (1, "gain from a history"),
        (3, "<iframe"),
        (4, "simulated-0001"),
    ):
        assert said in shown[place]
    assert all((folder / name).exists() for name in ("report.html", "my-corpus/gold.parquet", "my-model/README.md"))


@pytest.mark.slow
def test_every_example_runs(copied, study_file, tmp_path):
    copied.rename(tmp_path / "my-study")
    table = pl.read_csv(study_file)
    (tmp_path / "study.csv").write_bytes(study_file.read_bytes())
    table.select("reader", "text").head(3).write_csv(tmp_path / "new.csv")
    table.tail(-3).head(5).write_csv(tmp_path / "history.csv")
    pages = (page.read_text() for page in PAGES if page != TUTORIAL)
    blocks = [block for page in pages for block in re.findall(r"(?s)```(sh|python)\n(.*?)```", page)]
    assert len(blocks) >= 6
    for language, code in blocks:
        assert cli(*(["sh", "-ec"] if language == "sh" else ["python", "-c"]), code, cwd=tmp_path).stdout
