"""The registered reader model: where its gain comes from, and whether its intervals and audience view hold."""

import math

import polars as pl

from emobias.core.frames import estimate_in, where
from emobias.readers.profile.evaluation import CONSENSUS, CONSENSUS_PEB, NO_HISTORY, PROFILE
from emobias.readers.summary import HEADLINE, ReaderStudy
from emobias.report import figures
from emobias.report.blocks import Block, Figure, Section, Table, compared, number

STEPS = {
    "TXT+PEB": "The paper's network",
    CONSENSUS_PEB: "PEB on PROFILE's own text model and training data",
    PROFILE: "The reader's profile in place of PEB",
}
POINTS_SHOWN = 500
MOST = 0.75


def profile_section(study: ReaderStudy) -> Section:
    scores, gains = where(study.scores, task="regression", dimension=None), where(study.gains, task="regression")
    steps = [
        [name, STEPS[name], estimate_in(scores, scenario=name), estimate_in(gains, scenario=name, over=before)]
        for before, name in zip([None, *STEPS], STEPS, strict=False)
    ]
    others = [name for name in scores["scenario"] if name not in (*HEADLINE, CONSENSUS_PEB)]
    blocks: list[Block] = [
        "PROFILE predicts a text's consensus, and then how far this reader will lie from it. It trusts a short history "
        "less than a long one, and needs no retraining for a new reader.",
        Table(
            "Where the gain comes from: first the text model's share, then the profile's.",
            ["", "", "R²", "gain"],
            steps,
        ),
        Table(
            f"Other rows on the same folds. {CONSENSUS} is PROFILE's text model alone.",
            ["", "R²"],
            [[name, estimate_in(scores, scenario=name)] for name in others],
        ),
        Table(
            "The 80% intervals on held-out readers. Their ends are points of the scale, and count as inside.",
            ["dimension", "ratings inside (%)", "mean width"],
            [[name or "all", *rest] for name, *rest in study.intervals.rows()],
            folded=True,
        ),
        *_audience_blocks(study.audience),
    ]
    gain = estimate_in(gains, scenario=PROFILE, over="TXT+PEB")
    finding = (
        f"The registered model reaches R² {estimate_in(scores, scenario=PROFILE)}, "
        f"{compared(gain, 'ahead of', 'behind', 'not clearly apart from')} the paper's method ({gain} points). "
        f"Its 80% intervals hold {study.intervals['coverage'][0]:.0f}% of held-out ratings."
    )
    findings = [] if math.isnan(gain.value) else [finding, _history_finding(study)]
    return Section("The registered reader model", findings, blocks)


def _history_finding(study: ReaderStudy) -> str:
    gain = estimate_in(study.gains, task="regression", scenario=PROFILE, over=NO_HISTORY)
    finding = f"A reader's history {compared(gain, 'helps it', 'hurts it', 'makes no clear difference')}: {gain} points"
    stranger = estimate_in(study.scores, task="regression", scenario=NO_HISTORY, dimension=None).value
    curve = where(study.sizes, scenario=PROFILE, rule="random", dimension=None)
    enough = curve.filter(pl.col("value") >= stranger + MOST * gain.value)["length"]
    if not gain.low > 0:
        return f"{finding}."
    if enough.is_empty():
        return f"{finding}, which takes more than {curve['length'].to_numpy().max()} ratings to approach."
    ratings = enough.to_numpy().min()
    return f"{finding}. It gets {MOST:.0%} of that or more from {ratings} rating{'s' * int(ratings != 1)}."


def _audience_blocks(audience: pl.DataFrame) -> list[Block]:
    if len(audience) < 5:
        return ["Too few test texts have three readers to check the predicted controversy."]
    rank = audience.select(pl.corr("predicted", "observed", method="spearman")).item()
    shown = audience.gather_every(len(audience) // POINTS_SHOWN + 1).select(x="predicted", y="observed")
    caption = (
        f"The audience view on {len(audience):,} held-out texts: controversy as predicted from the text alone, and as "
        f"its readers showed it. Their rank correlation is {number(rank, 2)}."
    )
    return [Figure(caption, figures.scatter(shown, "predicted standard deviation", "observed standard deviation"))]
