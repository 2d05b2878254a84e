"""The manual against the product. `console` blocks start servers or install, which other tests do."""

import re

import polars as pl
import pytest
from ruamel.yaml import YAML
from support import ROOT, cli

from emobias.cli.columns import OPTIONS
from emobias.pipeline.params import Params

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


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
            assert anchor.replace("-", " ") in re.findall(r"(?m)^#+ (.*)", target.read_text().lower())


@pytest.mark.slow
def test_every_example_runs(copied, study_file, tmp_path):
    copied.rename(tmp_path / "my-study")
    table = pl.read_csv(study_file)
    (tmp_path / "study.csv").write_bytes(study_file.read_bytes())
    table.select("reader", "text").head(3).write_csv(tmp_path / "new.csv")
    table.tail(-3).head(5).write_csv(tmp_path / "history.csv")
    blocks = [block for page in PAGES for block in re.findall(r"(?s)```(sh|python)\n(.*?)```", page.read_text())]
    assert len(blocks) >= 6
    for language, code in blocks:
        assert cli(*(["sh", "-ec"] if language == "sh" else ["python", "-c"]), code, cwd=tmp_path).stdout
