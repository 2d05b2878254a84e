"""What the reader study found, in words that need neither paper."""

import math

import polars as pl

from emobias.core.estimates import Estimate
from emobias.core.frames import estimate_in, where
from emobias.readers.profile.evaluation import NO_HISTORY, PROFILE
from emobias.readers.summary import ReaderStudy
from emobias.report.blocks import READER_PAPER, compared, number, signed

MOST = 0.75
# Krippendorff's own lower limit for drawing even tentative conclusions from a coding.
RELIABLE = 0.667


def reader_findings(study: ReaderStudy) -> list[str]:
    if math.isnan(_gain(study, "TXT+PEB", "TXT").value):
        return ["Too few test readers rated a test text to score any model. The study needs more ratings."]
    return [_agreement(estimate_in(study.agreement, dimension=None)), _history(study), _published_method(study)]


def helps(gain: Estimate) -> str:
    return compared(gain, "helps", "hurts", "makes no clear difference")


def history_gain(study: ReaderStudy) -> Estimate:
    return _gain(study, PROFILE, NO_HISTORY)


def _gain(study: ReaderStudy, scenario: str, over: str) -> Estimate:
    return estimate_in(study.gains, task="regression", scenario=scenario, over=over)


def _score(study: ReaderStudy, scenario: str) -> Estimate:
    return estimate_in(study.scores, task="regression", scenario=scenario, dimension=None)


def _agreement(alpha: Estimate) -> str:
    if alpha.high < RELIABLE:
        claim = "Readers often disagree"
    else:
        claim = "Readers largely agree" if alpha.low > RELIABLE else "It is unclear how far readers agree"
    return (
        f"{claim} about the same text. Their agreement is {alpha:.2f}, where 1 is unanimity and 0 is chance "
        "(Krippendorff's alpha)."
    )


def _history(study: ReaderStudy) -> str:
    gain, stranger = history_gain(study), _score(study, NO_HISTORY).value
    finding = (
        f"Knowing the reader {helps(gain)}. From the text alone, the emobias model explains {number(stranger)}% of the "
        f"variation in a new reader's ratings (R²). With their past ratings it explains "
        f"{number(_score(study, PROFILE).value)}%, a change of {signed(gain)} points."
    )
    if stranger < 0:
        finding += (
            f" Always guessing the average scores {number(_score(study, 'AVG').value)}%. Figures below 0 are common "
            "where few texts are tested."
        )
    curve = where(study.sizes, scenario=PROFILE, rule="random", dimension=None)
    if not gain.low > 0 or curve.is_empty():
        return finding
    enough = curve.filter(pl.col("value") >= stranger + MOST * gain.value)["length"].to_list()
    ratings = min(enough, default=max(curve["length"]))
    return (
        f"{finding} Getting {MOST:.0%} of that gain takes {'about' if enough else 'more than'} {ratings} "
        f"rating{'s' * (ratings != 1)}."
    )


def _published_method(study: ReaderStudy) -> str:
    gain, lead = _gain(study, "TXT+PEB", "TXT"), _gain(study, PROFILE, "TXT+PEB")
    text, personal = (number(_score(study, name).value) for name in ("TXT", "TXT+PEB"))
    return (
        f"The simpler Personal Emotional Bias {helps(gain)}. That is how far above or below others a reader rates "
        f"({READER_PAPER}). It takes that paper's model from {text}% to {personal}%, {signed(gain)} points. The "
        f"emobias model is {compared(lead, 'ahead of', 'behind', 'not clearly apart from')} it, at {signed(lead)} "
        "points."
    )
