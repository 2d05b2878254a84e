"""Training on one corpus and testing on another."""

import polars as pl

from emobias.core.estimates import Estimate, Unmeasured, is_positive
from emobias.core.frames import estimate_in, where
from emobias.reporting.blocks import Section, Table, listed, signed, spoken

MEASURES = ("f1", "difference", "over_majority")


def transfer_section(scores: pl.DataFrame, train: str, test: str) -> Section:
    methods = {
        f"{spoken(method)} at {strength:g}" if strength else method: where(scores, method=method, strength=strength)
        for method, strength in scores.select("method", "strength").unique(maintain_order=True).rows()
    }
    figures = {name: [estimate_in(own, measure=one) for one in MEASURES] for name, own in methods.items()}
    rows = [[name, f1, gain] for name, (f1, gain, _) in figures.items()]
    helped = [
        f"{name} ({signed(gain)} points)"
        for name, (_, gain, lead) in figures.items()
        if isinstance(gain, Estimate) and gain.low > 0 and is_positive(lead)
    ]
    f1, _, lead = figures["baseline"]
    if isinstance(f1, Unmeasured):
        findings = [f"A classifier trained on {train} can't be scored on {test}. {f1.reason}"]
    else:
        weak = "" if is_positive(lead) else " It doesn't clearly beat always giving the commonest answer."
        findings = [
            f"A classifier trained on {train} has an F1 of {f1} on {test}.{weak}",
            f"It is clearly improved by {listed(helped)}." if helped else "No mitigation clearly improves on it.",
        ]
    caption = (
        f"Micro-F1 on {scores['texts'][0]:,} texts of {test}, over the shared classes: {listed(scores['classes'][0])}."
    )
    return Section("Across corpora", findings, [Table(caption, ["method", "F1", "less the baseline"], rows, name="f1")])
