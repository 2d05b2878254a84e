"""The registered reader model: where its gain comes from, and whether its intervals and audience view hold."""

from itertools import pairwise

import polars as pl

from emobias.core.frames import estimate_in, where
from emobias.readers.profile.baselines import CONSENSUS_PEB
from emobias.readers.profile.evaluation import PROFILE
from emobias.readers.summary import ReaderTables
from emobias.reporting.blocks import READER_PAPER, Block, Section, Table, number
from emobias.reporting.fairness import SHOWN

STEPS = {
    "TXT+PEB": f"The network of {READER_PAPER}",
    CONSENSUS_PEB: "PEB on PROFILE's own text model and training data",
    PROFILE: "The reader's profile in place of PEB",
}
NO_AUDIENCE_CHECK = "The predicted controversy isn't checked, since your split has test texts that are in train too."


def profile_section(study: ReaderTables, shared_texts: int = 0) -> Section:
    """`shared_texts` is how many test texts are in training too."""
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
    held = (
        f" Each predicted rating comes with an 80% interval, and these hold {coverage or 0:.0f}% of the ratings that "
        "training never saw."
    )
    others = [[name, estimate_in(scores, scenario=name)] for name in scores["scenario"] if name not in SHOWN]
    intervals = Table(
        "The 80% intervals on the test ratings. Their ends are points of the scale, and count as inside.",
        ["dimension", "ratings inside (%)", "mean width"],
        [[name or "all", *rest] for name, *rest in study.intervals.rows()],
        folded=True,
        name="interval-coverage",
    )
    blocks: list[Block] = [
        "PROFILE predicts a text's consensus, which is what readers give it on average, and then how far this reader "
        "will lie from it. A short history counts "
        "for less than a long one, and needs no retraining for a new reader." + held * (coverage is not None),
        Table(
            "Where the gain comes from: each row's gain is over the row above.",
            ["scenario", "what it is", "R²", "gain"],
            steps,
            name="sources-of-the-gain",
        ),
        *[Table("Other models and variants, on the same folds.", ["scenario", "R²"], others, name="other-scenarios")]
        * bool(others),
        *[intervals] * (study.answer_word != "vote"),
        *_calibration_blocks(study.calibration),
        *([NO_AUDIENCE_CHECK] if shared_texts else _audience_blocks(study.audience, study.answer_word)),
    ]
    return Section("The saved reader model", [], blocks[:1], details=blocks[1:])


def _calibration_blocks(calibration: pl.DataFrame) -> list[Block]:
    if calibration.is_empty():
        return []
    gap = calibration.select(
        (pl.col("predicted") - pl.col("observed")).abs().dot("votes") / pl.col("votes").sum()
    ).item()
    caption = (
        "Whether the probabilities of votes hold: for each range of them, how often the class was then chosen. The two "
        f"lie {100 * gap:.1f} points apart on average (the expected calibration error)."
    )
    rows = [[layer, 100 * predicted, 100 * observed, count] for layer, predicted, observed, count in calibration.rows()]
    return [
        Table(
            caption,
            ["layer", "predicted (%)", "observed (%)", "probabilities"],
            rows,
            folded=len(rows) > 10,
            name="calibration",
        )
    ]


def _audience_blocks(audience: pl.DataFrame, answer: str) -> list[Block]:
    if len(audience) < 5:
        return ["Too few test texts have three readers to check the predicted controversy."]
    if min(audience.select(pl.col("predicted", "observed").round(6).n_unique()).row(0)) < 2:
        return ["The predicted or the observed controversy is the same for every test text, so they can't be compared."]
    rank = audience.select(pl.corr("predicted", "observed", method="spearman")).item()
    fifths = audience.sort("predicted", maintain_order=True).group_by(
        fifth=pl.int_range(pl.len()) * 5 // pl.len(), maintain_order=True
    )
    rows = fifths.agg(pl.len(), pl.col("predicted", "observed").mean()).with_columns(pl.col("fifth") + 1).rows()
    caption = (
        f"Predicting which texts divide readers. On {len(audience):,} texts that training never saw, the spread of "
        f"{answer}s predicted from the text alone has a rank correlation of {number(rank, 2)} with the spread "
        "observed. Each row is a fifth of those texts, from the least predicted spread to the most."
    )
    header = ["fifth", "texts", "predicted standard deviation", "observed standard deviation"]
    return [Table(caption, header, rows, decimals=2, name="predicted-controversy")]
