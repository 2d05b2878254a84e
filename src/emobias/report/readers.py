"""The paper's reader study: its Tables 1–4 and Figures 1 and 5–7."""

import math
from collections.abc import Mapping

import polars as pl

from emobias.core.frames import estimate_in, where
from emobias.readers.summary import HEADLINE, ReaderStudy
from emobias.report import figures
from emobias.report.blocks import Block, Figure, Section, Table, compared, number

MEASURES = {"regression": "R²", "classification": "macro-F1"}
SCENARIOS = (
    "AVG always gives the training average. TXT reads the text, DEM the reader's demographics, and PEB how far the "
    "reader's past ratings lay from everyone else's; ALL reads all three. PROFILE is the registered model. Every score "
    "is for readers and texts that training never saw."
)
RULES = {"random": "random texts", "controversial": "most controversial", "ask": "chosen by ask"}


def readers_section(study: ReaderStudy, skipped: Mapping[str, str]) -> Section:
    tasks = study.scores["task"].unique(maintain_order=True).to_list()
    names = [name for name in HEADLINE if name in study.scores["scenario"]]
    overall = where(study.scores, dimension=None).filter(pl.col("scenario").is_in(names))
    shares = study.distributions.select(panel="dimension", name="rating", value="share")
    blocks: list[Block] = [
        Figure(
            "How the ratings are spread over each scale (Figure 1 of the paper).",
            figures.histograms(shares, "rating", "% of ratings"),
        ),
        SCENARIOS,
        *(f"{name} was skipped. {reason}" for name, reason in skipped.items()),
        Figure(
            "R² of each scenario.",
            figures.intervals(overall.filter(task="regression").rename({"scenario": "name"}), "R² (%)"),
        ),
        Table(
            "Scores, averaged over dimensions (Tables 1 and 2).",
            ["", *names],
            [[MEASURES[task], *(estimate_in(overall, task=task, scenario=name) for name in names)] for task in tasks],
        ),
        *(_by_dimension(study, task, names) for task in tasks),
        *_history_figures(study),
        *_agreement_blocks(study),
        Table(
            "The paper's tests between scenarios, over folds and with Bonferroni's correction. Folds share their test "
            "texts, so these find differences more readily than the intervals do.",
            ["measure", "scenarios", "test", "p"],
            [
                [MEASURES[row["task"]], f"{row['first']} and {row['second']}", row["test"], row["p"]]
                for row in study.tests.to_dicts()
                if row.get("test")
            ],
            decimals=3,
            folded=True,
        ),
    ]
    return Section("Who read the text", _findings(study), blocks)


def _findings(study: ReaderStudy) -> list[str]:
    alpha = estimate_in(study.agreement, dimension=None)
    gain = estimate_in(study.gains, task="regression", scenario="TXT+PEB", over="TXT")
    text, personal = (
        estimate_in(study.scores, task="regression", scenario=name, dimension=None).value for name in ("TXT", "TXT+PEB")
    )
    verdict = compared(gain, "helps", "hurts", "makes no clear difference")
    if math.isnan(gain.value):
        return ["Too few test readers rated a test text to score any model. The study needs more ratings."]
    return [
        f"Readers' agreement (Krippendorff's alpha) is {alpha:.2f}, where 1 is unanimity and 0 is chance.",
        f"Knowing a reader's Personal Emotional Bias {verdict}: R² goes from {number(text)} on the text alone to "
        f"{number(personal)}, a change of {gain} points.",
    ]


def _by_dimension(study: ReaderStudy, task: str, names: list[str]) -> Table:
    rows = [
        [
            dimension,
            *(estimate_in(study.scores, task=task, scenario=name, dimension=dimension) for name in names),
            f"{deviation:.2f}",
            f"{alpha:.2f}",
        ]
        for dimension, deviation, alpha in study.agreement.drop_nulls("dimension")
        .select("dimension", "deviation", "value")
        .rows()
    ]
    caption = (
        f"{MEASURES[task]} for each dimension, with its standard deviation and alpha (Table "
        f"{4 if task == 'regression' else 3})."
    )
    return Table(caption, ["dimension", *names, "std", "alpha"], rows, folded=task != "regression")


def _history_figures(study: ReaderStudy) -> list[Block]:
    band = pl.when(rule="random").then(pl.col("low", "high"))
    sizes = study.sizes.select(
        "dimension", "value", band, x="length", series="scenario", style=pl.col("rule").replace(RULES)
    )
    text = (
        where(study.scores, task="regression", scenario="TXT")
        .select("dimension", "value")
        .join(sizes.select("x").unique(maintain_order=True), how="cross")
    )
    both = pl.concat([sizes, text.with_columns(series=pl.lit("TXT"), style=pl.lit(RULES["random"]))], how="diagonal")
    blocks: list[Block] = [
        Figure(
            "R² by the length of the history, and by how its texts are chosen (Figure 5). A reader with fewer past "
            "ratings uses them all. The bands are the intervals for random texts.",
            figures.curves(where(both, dimension=None), "ratings in the history", "R² (%)"),
        )
    ]
    if len(study.agreement) > 2:
        panels = both.drop_nulls("dimension").filter(style=RULES["random"]).drop("style").rename({"dimension": "panel"})
        blocks.append(
            Figure(
                "The same for each dimension, with random texts (Figure 6).",
                figures.curves(panels, "ratings", "R² (%)"),
            )
        )
    return blocks


def _agreement_blocks(study: ReaderStudy) -> list[Block]:
    peb = where(study.scores, task="regression", scenario="PEB").select("dimension", y="value")
    points = peb.join(study.agreement.select("dimension", x="value"), on="dimension", maintain_order="left").rename(
        {"dimension": "name"}
    )
    if len(points) < 2:
        return []
    blocks: list[Block] = [
        Figure(
            "What PEB alone explains, against how far readers agree (Figure 7).",
            figures.scatter(points, "Krippendorff's alpha", "R² of PEB (%)"),
        )
    ]
    if len(study.correlations):
        rows = [
            [MEASURES[task], between, r]
            for task, between, r in study.correlations.select("task", "between", "r").rows()
        ]
        blocks.append(
            Table(
                "Correlations across dimensions (section 7).",
                ["measure", "of", "Pearson's r"],
                rows,
                decimals=2,
                folded=True,
            )
        )
    return blocks
