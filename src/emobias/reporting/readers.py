"""The paper's reader study: its Tables 1–4 and Figures 1 and 5–7."""

from collections.abc import Mapping, Sequence
from typing import Any

import polars as pl

from emobias.core.estimates import Estimate, Unmeasured
from emobias.core.frames import estimate_in, measured, where
from emobias.readers.measures import ERROR, F1, LOG_LOSS, R2
from emobias.readers.outside import OUTSIDE
from emobias.readers.profile.evaluation import NO_HISTORY, PROFILE
from emobias.readers.study import PAPERS_SPLIT, SplitSummary
from emobias.readers.summary import HEADLINE, PAPERS, ReaderTables
from emobias.reporting import figures
from emobias.reporting.blocks import READER_PAPER, READER_QUESTION, Block, Figure, PValue, Section, Table
from emobias.reporting.reader_findings import reader_findings

TITLE = "Who read the text"
MEASURE_NAMES = {R2: "R²", F1: "macro-F1", ERROR: "error", LOG_LOSS: "log loss"}
EXPORTED = {R2: "r2", F1: "f1"}
SCENARIOS = (
    "Each scenario predicts a reader's {answer} from different inputs. AVG always gives the average. {papers}READER "
    "knows only the reader's history. CONSENSUS+OFFSET predicts the text's average {answer}, and adds how far above "
    "or below others the reader has been. PROFILE is the emobias model, the one that is saved. Every score is for "
    "{unseen} that training never saw."
)
PAPERS_SCENARIOS = (
    "TXT reads the text, DEM the reader's demographics, and PEB their Personal Emotional Bias; ALL reads all three. "
)
FOR_VOTES = " A vote counts as 1 for its class and 0 for the others, so its R² is Brier's skill score."
PAPERS_TESTS = (
    f"These are the tests of {READER_PAPER}, over the folds of one split and with Bonferroni's correction. They take "
    "folds as independent, though these share their test texts, so no finding rests on them."
)
WHAT_FINDINGS_REST_ON = (
    "Each finding rests on the interval of a difference between two scenarios, taken on the same answers. That can be "
    "clear although the scenarios' own intervals overlap, since much of their uncertainty is shared. A significance "
    "test of the paper's, in the tables below, may pass where the difference isn't clear: it sees how readers vary "
    "and not how texts do. Where the two disagree, go by the interval."
)
RULES = {"random": "random texts", "controversial": "most controversial texts", "ask": "texts that PROFILE asks for"}


def readers_section(
    study: ReaderTables, skipped: Mapping[str, str], split: SplitSummary = PAPERS_SPLIT, texts: Sequence[Block] = ()
) -> Section:
    """`texts` shows those that divide readers."""
    tasks, answer = [task for task in (R2, F1) if task in study.scores["task"]], study.answer_word
    names = [name for name in (*PAPERS, PROFILE) if name in study.scores["scenario"]]
    overall = where(study.scores, dimension=None).filter(pl.col("scenario").is_in([*HEADLINE, OUTSIDE]))
    overall = overall.sort(
        pl.col("scenario").replace_strict({name: at for at, name in enumerate([*HEADLINE, OUTSIDE])})
    )
    shares = study.distributions.select(panel="dimension", bin="rating", value="share")
    history = _history_figures(study)
    blocks: list[Block] = [
        *texts,
        SCENARIOS.format(
            answer=answer,
            papers=PAPERS_SCENARIOS * ("TXT" in names),
            unseen=f"{answer}s" if split.tested else "readers and texts",
        )
        + FOR_VOTES * (answer != "rating"),
        figures.of_measured(
            "R² of each scenario.",
            overall.filter(task="regression").rename({"scenario": "name"}),
            lambda rows: figures.intervals(rows, "scenario", "R² (%)"),
            "r2-by-scenario",
        ),
        WHAT_FINDINGS_REST_ON,
        history[0],
    ]
    details: list[Block] = [
        *(f"Skipped: {name}. {reason}" for name, reason in skipped.items()),
        Figure(
            f"How the {answer}s are spread over each {'scale' if answer == 'rating' else 'question'} (as Figure 1 in "
            f"{READER_PAPER}).",
            figures.histograms(shares, answer, f"% of {answer}s"),
            "answer-distributions",
        ),
        Table(
            f"Scores, averaged over dimensions (as Tables 1 and 2 in {READER_PAPER}). Each is computed once over all "
            f"folds' test {answer}s, where the paper averages the folds' own scores. Macro-F1 is a score out of 100 "
            f"for picking the exact {answer}, in which each possible {answer} counts alike.",
            ["measure", *names],
            [
                [MEASURE_NAMES[task], *(estimate_in(overall, task=task, scenario=name) for name in names)]
                for task in tasks
            ],
            name="paper-scores",
        ),
        *(_by_dimension(study, task, names) for task in tasks),
        *history[1:],
        *_agreement_blocks(study),
        _tests(study),
    ]
    return Section(TITLE, reader_findings(study, split), blocks, READER_QUESTION, details)


def _tests(study: ReaderTables) -> Table:
    def difference(test: dict[str, Any]) -> Estimate | Unmeasured | None:
        found = where(study.gains, task=test["task"], scenario=test["second"], over=test["first"])
        return estimate_in(found) if len(found) else None

    rows = [
        [
            MEASURE_NAMES[row["task"]],
            f"{row['first']} and {row['second']}",
            row["test"],
            PValue(row["p"]),
            difference(row),
        ]
        for row in study.tests.to_dicts()
        if row.get("test")
    ]
    caption = f"Tests between scenarios. {PAPERS_TESTS} The last column has the differences that findings do rest on."
    header = ["measure", "scenarios", "test", "p", "the second less the first"]
    return Table(caption, header, rows, folded=True, column_decimals={"p": 3}, name="significance-tests")


def _by_dimension(study: ReaderTables, task: str, names: list[str]) -> Table:
    rows = [
        [
            dimension,
            *(estimate_in(study.scores, task=task, scenario=name, dimension=dimension) for name in names),
            deviation,
            estimate_in(study.agreement, dimension=dimension),
        ]
        for dimension, deviation in study.agreement.drop_nulls("dimension").select("dimension", "deviation").rows()
    ]
    caption = (
        f"{MEASURE_NAMES[task]} for each dimension (as Table {4 if task == 'regression' else 3} in {READER_PAPER}), "
        f"with the {study.answer_word}s' standard deviation (SD) and the readers' agreement (alpha)."
    )
    header = ["dimension", *names, "SD", "alpha"]
    return Table(
        caption,
        header,
        rows,
        folded=task != "regression",
        column_decimals={"SD": 2, "alpha": 2},
        name=f"{EXPORTED[task]}-by-dimension",
    )


def _history_figures(study: ReaderTables) -> list[Block]:
    if where(measured(study.sizes), dimension=None).is_empty():
        return [f"There is no curve of R² by the length of the history. {study.sizes['reason'][0]}"]
    sizes = measured(study.sizes).select(
        "dimension",
        "value",
        "low",
        "high",
        banded=pl.col("rule") == "random",
        x="length",
        series="scenario",
        style=pl.col("rule").replace(RULES),
    )
    stranger = "TXT" if "TXT" in study.scores["scenario"] else NO_HISTORY
    text = (
        where(measured(study.scores), task="regression", scenario=stranger)
        .select("dimension", "value", "low", "high")
        .join(sizes.select("x").unique(maintain_order=True), how="cross")
    )
    both = pl.concat([sizes, text.with_columns(series=pl.lit(stranger), style=pl.lit(RULES["random"]))], how="diagonal")
    blocks: list[Block] = [
        Figure(
            f"R² by the length of the history, and by how its texts are chosen (as Figure 5 in {READER_PAPER}). A "
            "reader with a shorter history uses it all, and a length that too few readers reach has no point. The "
            "bands are the intervals for random texts.",
            figures.curves(where(both, dimension=None), f"{study.answer_word}s in the history", "R² (%)"),
            "r2-by-history",
        )
    ]
    if len(study.agreement) > 2:
        panels = both.drop_nulls("dimension").filter(style=RULES["random"]).drop("style").rename({"dimension": "panel"})
        blocks.append(
            Figure(
                f"R² of each dimension by the length of a random history (as Figure 6 in {READER_PAPER}).",
                figures.curves(panels, f"{study.answer_word}s", "R² (%)"),
                "r2-by-history-and-dimension",
            )
        )
    return blocks


def _agreement_blocks(study: ReaderTables) -> list[Block]:
    peb = where(measured(study.scores), task="regression", scenario="PEB").select("dimension", y="value")
    points = peb.join(
        measured(study.agreement).select("dimension", x="value"), on="dimension", maintain_order="left"
    ).rename({"dimension": "name"})
    if len(points) < 2:
        return []
    header = ["question", "agreement (Krippendorff's alpha)", "R² of PEB (%)"]
    rows: list[list[Any]] = [
        [
            name,
            estimate_in(study.agreement, dimension=name),
            estimate_in(study.scores, task=R2, scenario="PEB", dimension=name),
        ]
        for name in points["name"]
    ]
    blocks: list[Block] = [
        Figure(
            f"What PEB alone explains, against how far readers agree (as Figure 7 in {READER_PAPER}).",
            figures.named_scatter(points, Table("", header, rows, column_decimals={header[1]: 2})),
            "peb-against-agreement",
        )
    ]
    if len(study.correlations):
        rows = [
            [MEASURE_NAMES[task], between, r]
            for task, between, r in study.correlations.select("task", "between", "r").rows()
        ]
        blocks.append(
            Table(
                f"Correlations across dimensions (as section 7 in {READER_PAPER}).",
                ["measure", "of", "Pearson's r"],
                rows,
                decimals=2,
                folded=True,
                name="correlations",
            )
        )
    return blocks
