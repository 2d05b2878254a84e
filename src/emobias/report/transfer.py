"""Training on one corpus and testing on another."""

import polars as pl

from emobias.core.frames import estimate_in
from emobias.report.blocks import Section, Table, listed, signed, spoken


def transfer_section(scores: pl.DataFrame, train: str, test: str) -> Section:
    rows = [
        [
            f"{spoken(method)} at {strength:g}" if strength else method,
            *(estimate_in(scores, method=method, strength=strength, measure=m) for m in ("f1", "difference")),
        ]
        for method, strength in scores.select("method", "strength").unique(maintain_order=True).rows()
    ]
    gains = scores.filter(pl.col("low") > 0, pl.col("method") != "majority", measure="difference")
    best = gains.sort("value", descending=True).unique("method", keep="first", maintain_order=True)
    helped = [f"{spoken(name)} ({signed(estimate_in(best, method=name))} points)" for name in best["method"]]
    findings = [
        f"A classifier trained on {train} has an F1 of {estimate_in(scores, method='baseline', measure='f1')} on "
        f"{test}.",
        f"It is clearly improved by {listed(helped)}." if helped else "No mitigation clearly improves on it.",
    ]
    caption = (
        f"Micro-F1 on {scores['texts'][0]:,} texts of {test}, over the shared classes: {listed(scores['classes'][0])}."
    )
    return Section("Across corpora", findings, [Table(caption, ["method", "F1", "less the baseline"], rows)])
