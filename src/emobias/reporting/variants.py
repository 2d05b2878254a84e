"""Encoders and languages side by side: Tables 1, 2, 5 and 6 of the reader paper."""

from emobias.core.frames import estimate_in, measured, where
from emobias.readers.variants import Comparison
from emobias.reporting.blocks import READER_QUESTION, Block, PValue, Section, Table
from emobias.reporting.readers import EXPORTED, MEASURE_NAMES, PAPERS_TESTS


def comparison_sections(comparison: Comparison) -> list[Section]:
    kinds = comparison.scores["varies"].unique(maintain_order=True)
    return [_section(comparison.part("varies", kind), kind) for kind in kinds]


def _section(comparison: Comparison, kind: str) -> Section:
    scores = where(comparison.scores, dimension=None)
    tasks, variants, scenarios = (
        scores[name].unique(maintain_order=True).to_list() for name in ("task", "variant", "scenario")
    )
    encoder = f", and {scores['encoder'][0]} as its encoder" if kind == "language" else ""
    blocks: list[Block] = [f"Every row has the same ratings and folds{encoder}."]
    for task in tasks:
        rows = [
            [name, *(estimate_in(scores, task=task, variant=name, scenario=s) for s in scenarios)] for name in variants
        ]
        blocks.append(Table(f"{MEASURE_NAMES[task]} by {kind}.", [kind, *scenarios], rows, name=EXPORTED[task]))
        blocks += [
            f"Across {kind}s, the sum of TXT and PEB correlates with TXT+PEB at r = {row['r']:.2f}."
            for row in where(comparison.correlations, task=task).to_dicts()
        ]
    tests = [row for row in comparison.tests.to_dicts() if row.get("test")]
    rows = [
        [
            MEASURE_NAMES[row["task"]],
            row["scenario"],
            f"{row['first']} and {row['second']}",
            row["test"],
            PValue(row["p"]),
        ]
        for row in tests
    ]
    caption = (
        f"Tests between {kind}s: {sum(row['significant'] for row in tests)} of {len(tests)} are significant. "
        f"{PAPERS_TESTS}"
    )
    blocks.append(
        Table(
            caption,
            ["measure", "scenario", f"{kind}s", "test", "p"],
            rows,
            decimals=3,
            folded=True,
            name="significance-tests",
        )
    )
    personal = where(scores, task="regression", scenario="TXT+PEB").sort("value")
    if measured(personal).is_empty():
        finding = f"The {kind}s can't be compared. {personal['reason'][0]}"
    else:
        worst, best = (
            f"{estimate_in(personal, variant=name)} ({name})" for name in personal["variant"].gather([0, -1])
        )
        finding = f"Across {kind}s, R² with the Personal Emotional Bias runs from {worst} to {best}."
    return Section(f"Other {kind}s", [finding], [], READER_QUESTION, blocks, f"{kind}s")
