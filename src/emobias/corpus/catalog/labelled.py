"""Corpora with labels, mapped to the unified schemes by schemes.toml."""

import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import polars as pl

from emobias.corpus.assemble import Keyed
from emobias.corpus.catalog.rated import Loaded, read_strings
from emobias.corpus.schema import Layer, Schema

SSEC_EMOTIONS = ["anger", "anticipation", "disgust", "fear", "joy", "sadness", "surprise", "trust"]


def _schemes(name: str) -> dict[str, Any]:
    """By layer."""
    return dict(tomllib.loads(Path(__file__).with_name("schemes.toml").read_text(encoding="utf-8")).get(name, {}))


def merged_classes(name: str) -> dict[str, dict[str, tuple[str, ...]]]:
    """For `Origin.merged`. A change of capitals is none."""
    merged: dict[str, dict[str, tuple[str, ...]]] = {}
    for layer, scheme in _schemes(name).items():
        for label, rule in scheme["classes"].items():
            sources = tuple(rule if "column" in scheme else rule["columns"])
            if [source.lower() for source in sources] != [label]:
                merged.setdefault(layer, {})[label] = sources
    return merged


def _mapped(name: str, table: pl.DataFrame, file: str, dropped: dict[str, int], blank: str | None = None) -> Loaded:
    table = table.with_columns(key=pl.int_range(pl.len()).cast(pl.String))
    layers, labels = [], []
    for layer, scheme in _schemes(name).items():
        layers.append(Layer(name=layer, classes=tuple(scheme["classes"]), multi_label="column" not in scheme))
        held = [pl.when(_holds(scheme, rule)).then(pl.lit(label)) for label, rule in scheme["classes"].items()]
        labels.append(table.select("key", "row", layer=pl.lit(layer), classes=pl.concat_list(held).list.drop_nulls()))
    keyed = Keyed(texts=table.select("key", "text", "row"), votes=pl.concat(labels), dropped=dropped)
    return keyed, Schema(layers=tuple(layers), blank=blank), dict.fromkeys(("texts", "labels"), file)


def _holds(scheme: dict[str, Any], rule: Any) -> pl.Expr:
    if "column" in scheme:
        return pl.col(scheme["column"]).is_in(rule)
    numbers = pl.col(rule["columns"]).cast(pl.Float64)
    if "one_of" in rule:
        return pl.any_horizontal(numbers.is_in([float(value) for value in rule["one_of"]]))
    return pl.any_horizontal(numbers >= scheme["at_least"])


def _lines(path: Path) -> list[str]:
    return [line for line in path.read_text(encoding="utf-8").split("\n") if line]


def isear(folder: Path) -> Loaded:
    header, *lines = (line.split("|") for line in _lines(folder / "isear.csv"))
    label, text = header.index("Field1"), header.index("SIT")
    # Some texts contain the separator, so a text runs up to the fixed columns at the line's end.
    rows = [(row, cells[label], " ".join(cells[text : text + 1 - len(header)])) for row, cells in enumerate(lines, 2)]
    # "á" marks a line wrap, and backslashes are left over from an earlier export.
    clean = pl.col("text").str.replace_all(r"[á\\\s]+", " ").str.strip_chars()
    table = pl.DataFrame(rows, ["row", "Field1", "text"], orient="row").with_columns(clean)
    return _mapped("isear", table, "isear.csv", {})


def enisear(folder: Path) -> Loaded:
    file = "enISEAR_appraisal_majority.tsv"
    table = read_strings(folder / file, separator="\t").with_columns(
        text=pl.col("Sentence").str.replace_all("…", "...")
    )
    return _mapped("enisear", table, file, {}, blank="...")


def envent(folder: Path) -> Loaded:
    file = "crowd-enVent_generation.tsv"
    # The texts as they were written often name their own label.
    table = read_strings(folder / file, separator="\t").with_columns(text="hidden_emo_text")
    return _mapped("envent", table, file, {})


def ssec(folder: Path) -> Loaded:
    files = ["train-combined-0.5.csv", "test-combined-0.5.csv"]
    lines = [(row, line.split("\t")) for file in files for row, line in enumerate(_lines(folder / file), 1)]
    rows = [
        (row, *(int(cell != "---") for cell in cells[:8]), " ".join(cells[8:]).strip())
        for row, cells in lines
        if len(cells) > 8 and not cells[0].startswith("XX")
    ]
    table = pl.DataFrame(rows, ["row", *SSEC_EMOTIONS, "text"], orient="row")
    table = table.with_columns(none=pl.sum_horizontal(SSEC_EMOTIONS) == 0)
    return _mapped("ssec", table, " and ".join(files), {"placeholder line": len(lines) - len(rows)})


def tales(folder: Path) -> Loaded:
    # No quoting: the tales' own quotation marks are unbalanced, and would swallow later lines.
    files = sorted(folder.glob("*/emmood/*.txt"))
    lines = [(row, line.split("\t")) for file in files for row, line in enumerate(_lines(file), 1)]
    rows = [
        (row, cells[1].split(":")[0], cells[3].strip()) for row, cells in lines if len(set(cells[1].split(":"))) == 1
    ]
    table = pl.DataFrame(rows, ["row", "emotion", "text"], orient="row")
    return _mapped("tales", table, "*/emmood/*.txt", {"the two labels disagree": len(lines) - len(rows)})


def appreddit(folder: Path) -> Loaded:
    appraisals = pl.col("Unexpectedness", "Certainty", "Consistency", "Control", "Responsibility")
    table = read_strings(folder / "AppReddit.csv").with_columns(appraisals.str.replace(",", ".").cast(pl.Float64))
    complete = table.filter(pl.all_horizontal(appraisals != -1))
    return _mapped("appreddit", complete, "AppReddit.csv", {"an appraisal is missing": len(table) - len(complete)})


LOADERS: dict[str, Callable[[Path], Loaded]] = {
    loader.__name__: loader for loader in (isear, enisear, envent, ssec, tales, appreddit)
}
