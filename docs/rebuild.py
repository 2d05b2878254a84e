"""`python -m docs.rebuild [PART]...` makes the parts of the manual that aren't written by hand."""

import ast
import inspect
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import griffe
import numpy as np
import polars as pl

import emobias
from emobias.corpus.demo.simulation import CONSENSUS, simulate_ratings, simulate_texts

DOCS = Path(__file__).parent
CALLS = {
    "Reading": "read inspect",
    "The studies": "study_readers audit_topics report compare",
    "From answers to a corpus": "gold screen split curate publish",
    "Workspaces and models": "run load erase",
}
CLASSES = {
    "Corpus": "texts readers answers votes demographics counts save load",
    "ReaderStudy": "alpha r2 f1 error log_loss gain baseline lead model scores predictions soft_labels reader_scores "
    "group_scores skipped save load",
    "TopicAudit": "verdict model topics assignments by_layer scores associations advice samples skipped renamed save "
    "load",
    "Curation": "gold gold_without_text screen tables save load",
    "Predictor": "predict ask audience with_vectors card save",
    "Report": "summary findings methods html save export",
    "pipeline.results.Results": "report readers topics curation table model",
    "Estimate": "",
    "Unmeasured": "reason computed",
    "EmobiasError": "",
}


def reference():
    """The text of api.md."""
    package = griffe.load("emobias", search_paths=[Path(emobias.__file__).parent.parent])
    parts = [
        "# The Python API",
        "`make docs` writes this page from the docstrings. [The library](library.md) has examples.",
    ]
    for title, names in CALLS.items():
        parts.append(f"## {title}")
        for name in names.split():
            parts += [f"### {name}", f"```\n{_signature(package[name])}\n```", package[name].docstring.value]
    parts.append("## Results")
    for path, members in CLASSES.items():
        found = package[path]
        parts += [f"### {found.name}", found.docstring.value]
        rows = (
            f"| `{_signature(found[name])}` | {' '.join(found[name].docstring.value.split())} |"
            for name in members.split()
        )
        parts += ["\n".join(["| Member | Meaning |", "|---|---|", *rows])] * bool(members)
    return "\n\n".join(parts) + "\n"


def _signature(member):
    """With the defaults and without the types, which the docstring gives in words."""
    if not member.is_function:
        return member.name
    parameters = [
        inspect.Parameter(one.name, getattr(inspect.Parameter, one.kind.name.upper()), default=_as_written(one))
        for one in member.parameters
        if one.name not in ("self", "cls")
    ]
    return f"{member.name}{inspect.Signature(parameters)}"


def _as_written(parameter):
    is_required = parameter.default is None or parameter.kind.name.startswith("var_")
    return inspect.Parameter.empty if is_required else ast.literal_eval(str(parameter.default))


def api():
    (DOCS / "api.md").write_text(reference(), encoding="utf-8")


def export():
    """The tutorial's simulated batch from Mechanical Turk. Two workers answer at random, and one is rejected."""
    random, emotions = np.random.RandomState(0), list(CONSENSUS)
    table = simulate_ratings(simulate_texts(240, shortcut=0.55, seed=5), 30, 48, reader_effect=1, seed=5)
    worker, ratings = table["reader"].rank("dense").to_numpy(), table.select(emotions).to_numpy().copy()
    careless = worker <= 2
    ratings[careless] = random.randint(5, size=ratings[careless].shape)
    pl.DataFrame(
        {
            "HITId": "H" + table["text"].rank("dense").cast(pl.String),
            "WorkerId": table["reader"],
            "AssignmentStatus": np.where(worker == 3, "Rejected", "Approved"),
            "WorkTimeInSeconds": np.ceil(np.where(careless, 4, 25) * random.lognormal(0, 0.3, len(table))).astype(int),
            "Input.text": table["text"],
            "Answer.joy": ratings[:, emotions.index("joy")],
            "Answer.emotion": np.array(emotions)[(ratings + random.rand(*ratings.shape)).argmax(axis=1)],
        }
    ).write_csv(DOCS / "tutorial" / "simulated.csv", quote_style="necessary")


def pictures():
    """Of the report on the simulated demo."""
    from browsing import browser_page

    corpus = emobias.read("demo")
    with TemporaryDirectory() as folder, browser_page(viewport={"width": 1000, "height": 800}) as page:
        page.goto(emobias.report(emobias.study_readers(corpus), emobias.audit_topics(corpus)).save(folder).as_uri())
        page.screenshot(path=DOCS / "pictures" / "first-screen.png", clip=_down_to(page.locator(".next")))
        for name, caption in {
            "divisive": "The texts that divide readers most",
            "scenarios": "R² of each scenario",
            "history": "R² by the length of the history",
            "ties": "How far each topic stands in",
        }.items():
            page.locator("figure", has_text=caption).first.screenshot(path=DOCS / "pictures" / f"{name}.png")


def _down_to(element):
    box = element.bounding_box()
    return {"x": 0, "y": 0, "width": 1000, "height": box["y"] + box["height"] + 8}


if __name__ == "__main__":
    sys.path.append(str(DOCS.parent / "tests"))
    for part in sys.argv[1:] or ["api", "export", "pictures"]:
        globals()[part]()
