"""The registered reader model: where its gain comes from, and whether its intervals and audience view hold."""

from itertools import pairwise

import polars as pl

from emobias.core.frames import estimate_in, where
from emobias.readers.profile.evaluation import CONSENSUS, CONSENSUS_PEB, PROFILE
from emobias.readers.summary import HEADLINE, ReaderTables
from emobias.reporting import figures
from emobias.reporting.blocks import READER_PAPER, Block, Figure, Section, Table, number

STEPS = {
    "TXT+PEB": f"The network of {READER_PAPER}",
    CONSENSUS_PEB: "PEB on PROFILE's own text model and training data",
    PROFILE: "The reader's profile in place of PEB",
}
POINTS_SHOWN = 500


def profile_section(study: ReaderTables) -> Section:
    scores, gains = where(study.scores, task="regression", dimension=None), where(study.gains, task="regression")
    steps = [
        [
            name,
            STEPS[name],
            estimate_in(scores, scenario=name),
            before and estimate_in(gains, scenario=name, over=before),
        ]
        for before, name in pairwise([None, *(name for name in STEPS if name in scores["scenario"])])
        if name
    ]
    coverage = study.intervals["coverage"][0]
    held = "" if coverage is None else f", and these hold {coverage:.0f}% of the ratings that training never saw"
    others = [name for name in scores["scenario"] if name not in (*HEADLINE, CONSENSUS_PEB)]
    blocks: list[Block] = [
        "PROFILE predicts a text's consensus, and then how far this reader will lie from it. A short history counts "
        "for less than a long one, and needs no retraining for a new reader. Each prediction comes with an 80% interval"
        f"{held}.",
        Table(
            "Where the gain comes from: each row's gain is over the row above.",
            ["scenario", "what it is", "R²", "gain"],
            steps,
        ),
        Table(
            f"Other models and variants, on the same folds. {CONSENSUS} is PROFILE's text model alone.",
            ["scenario", "R²"],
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
    return Section("The saved reader model", [], blocks)


def _audience_blocks(audience: pl.DataFrame) -> list[Block]:
    if len(audience) < 5:
        return ["Too few test texts have three readers to check the predicted controversy."]
    if min(audience.select(pl.col("predicted", "observed").round(6).n_unique()).row(0)) < 2:
        return ["The predicted or the observed controversy is the same for every test text, so they can't be compared."]
    rank = audience.select(pl.corr("predicted", "observed", method="spearman")).item()
    shown = audience.gather_every(len(audience) // POINTS_SHOWN + 1).select(x="predicted", y="observed")
    caption = (
        f"Predicting which texts divide readers. On {len(audience):,} texts that training never saw, the spread of "
        f"ratings predicted from the text alone has a rank correlation of {number(rank, 2)} with the spread observed."
    )
    return [Figure(caption, figures.scatter(shown, "predicted standard deviation", "observed standard deviation"))]
