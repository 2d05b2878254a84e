"""What the reader study found, in words that need neither paper."""

import numpy as np
import polars as pl

from emobias.core.estimates import Estimate, Unmeasured
from emobias.core.frames import estimate_in, measured, where
from emobias.readers.profile.baselines import CONSENSUS, CONSENSUS_PEB
from emobias.readers.profile.evaluation import NO_HISTORY, PROFILE
from emobias.readers.study import PAPERS_SPLIT, SplitSummary
from emobias.readers.summary import ReaderTables
from emobias.reporting.blocks import READER_PAPER, compared, counted, listed, number, signed

MOST = 0.75
# Krippendorff's own lower limit for drawing even tentative conclusions from a coding.
RELIABLE = 0.667
OUR_TEXT_MODEL = "the emobias model of the text"
PEB = f"how far above or below others a reader rates ({READER_PAPER})"


def reader_findings(study: ReaderTables, split: SplitSummary = PAPERS_SPLIT) -> list[str]:
    findings = [_agreement(estimate_in(study.agreement, dimension=None))]
    overall, answers = where(study.scores, task="regression", dimension=None), f"{study.answer_word}s"
    if isinstance(score := estimate_in(overall, scenario=PROFILE), Unmeasured):
        findings.append(f"The test {answers} can't judge any model. {score.reason} The study needs more {answers}.")
    else:
        # Every scenario is scored on the same rows, so one that has no score has a reason of its own.
        r2 = dict(overall.select("scenario", "value").rows())
        findings += [_history(study, r2, split), _published_method(study, r2)]
    return findings + _left_out(study.left_out)


def helps(gain: Estimate) -> str:
    return compared(gain, "helps", "hurts", "makes no clear difference")


def _gain(study: ReaderTables, scenario: str, over: str) -> Estimate | Unmeasured:
    return estimate_in(study.gains, task="regression", scenario=scenario, over=over)


def agreement_claim(alpha: Estimate) -> str:
    if alpha.high < RELIABLE:
        return "Readers often disagree"
    return "Readers largely agree" if alpha.low > RELIABLE else "It is unclear how far readers agree"


def _agreement(alpha: Estimate | Unmeasured) -> str:
    if isinstance(alpha, Unmeasured):
        return f"How far readers agree can't be measured. {alpha.reason}"
    return (
        f"{agreement_claim(alpha)} about the same text. Their agreement is {alpha:.2f}, where 1 is unanimity "
        "and 0 is chance (Krippendorff's alpha)."
    )


def _history(study: ReaderTables, r2: dict[str, float], split: SplitSummary) -> str:
    gain, stranger, answer = _gain(study, PROFILE, NO_HISTORY), r2[NO_HISTORY], study.answer_word
    source = "the text and other readers' answers" if split.shared_texts else "the text alone"
    from_text = (
        f"From {source}, the emobias model explains {number(stranger)}% of the variation in "
        f"a{' new' * (not split.known_readers)} reader's {answer}s (R²)."
    )
    if isinstance(gain, Unmeasured):
        sentences = [f"Whether knowing the reader helps can't be measured. {gain.reason}", from_text]
    else:
        sentences = [
            f"Knowing the reader {helps(gain)}. {from_text} With their past {answer}s, or history, it explains "
            f"{number(r2[PROFILE])}%, a change of {signed(gain)} points.",
            history_lengths(study.histories, answer),
            (needed := answers_needed(study)) and f"Getting {MOST:.0%} of the gain takes {needed}.",
        ]
    if stranger < 0:
        sentences.append(
            f"Always guessing the average scores {number(r2['AVG'])}%. R² is 0 for the test {answer}s' own average, "
            "which no model knows."
        )
    if isinstance(lead := _gain(study, PROFILE, "AVG"), Estimate) and lead.low <= 0:
        sentences.append(f"The model doesn't clearly beat guessing the average, at {signed(lead)} points.")
    return " ".join(filter(None, sentences))


def history_lengths(histories: pl.DataFrame, answer: str) -> str:
    lengths = np.repeat(histories["past_ratings"], histories["test_ratings"])
    median, without = int(np.quantile(lengths, 0.5, method="lower")), np.mean(lengths == 0)
    if not median:
        return f"That is over all test {answer}s, of which {without:.0%} are by readers with no past {answer}."
    return f"The typical reader here has {counted(median, f'past {answer}')}."


def answers_needed(study: ReaderTables) -> str:
    """For most of a clear gain from a history, such as "about 3 ratings". Empty if that is unknown."""
    curve, gain = measured(where(study.sizes, scenario=PROFILE, rule="random", dimension=None)), study.gain
    if curve.is_empty() or not isinstance(gain, Estimate) or gain.low <= 0:
        return ""
    without = where(study.scores, task="regression", dimension=None, scenario=NO_HISTORY)["value"].item()
    enough = curve.filter(pl.col("value") >= without + MOST * gain.value)["length"].to_list()
    needed = counted(min(enough, default=max(curve["length"])), study.answer_word)
    return f"{'about' if enough else 'more than'} {needed}"


def _published_method(study: ReaderTables, r2: dict[str, float]) -> str:
    """Without the paper's networks, on the emobias model of the text."""
    text, both, whose = (
        ("TXT", "TXT+PEB", "that paper's model") if "TXT" in r2 else (CONSENSUS, CONSENSUS_PEB, OUR_TEXT_MODEL)
    )
    gain, lead = _gain(study, both, text), _gain(study, PROFILE, both)
    if isinstance(gain, Unmeasured):
        return f"The simpler Personal Emotional Bias can't be measured. That is {PEB}. {gain.reason}"
    finding = (
        f"The simpler Personal Emotional Bias {helps(gain)}. That is {PEB}. It takes {whose} from "
        f"{number(r2[text])}% to {number(r2[both])}%, {signed(gain)} points."
    )
    if isinstance(lead, Estimate) and isinstance(alike := _gain(study, PROFILE, CONSENSUS_PEB), Estimate):
        standing = compared(lead, "ahead of", "behind", "not clearly apart from")
        same_text_model = f", or {signed(alike)} when both have the same model of the text" * (both != CONSENSUS_PEB)
        finding += f" The emobias model is {standing} it, at {signed(lead)} points{same_text_model}."
    return finding


def _left_out(dimensions: pl.DataFrame) -> list[str]:
    return [
        f"The means leave out {listed(f'“{name}”' for name in rows['dimension'])}. {reason}"
        for (reason,), rows in dimensions.group_by("reason", maintain_order=True)
    ]
