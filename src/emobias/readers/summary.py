"""The reader study's predictions, turned into tidy tables of scores."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import polars as pl

from emobias.core.estimates import Estimate, Resampled, Unmeasured
from emobias.core.frames import Tables, estimate_in, estimated, from_rows, stacked, where
from emobias.core.validation import Validation
from emobias.curation.agreement import agreement
from emobias.readers import descriptions
from emobias.readers.checks import audience_check, calibration_check, interval_check
from emobias.readers.design import Design
from emobias.readers.groups import group_biases
from emobias.readers.measures import ERROR, F1, LOG_LOSS, MEASURES, R2, Predictions, tasks_for
from emobias.readers.models.reader_alone import READER
from emobias.readers.outside import ONLY_CLASSES, OUTSIDE, why_not_scored
from emobias.readers.predictions import question_table
from emobias.readers.profile.baselines import CONSENSUS, CONSENSUS_OFFSET, CONSENSUS_PEB
from emobias.readers.profile.evaluation import FORECAST, HIGH, LOW, NO_HISTORY, PROFILE, SPREAD
from emobias.readers.scores import Score, estimate_of, score, score_rows
from emobias.readers.significance import pairwise_tests
from emobias.readers.soft_labels import soft_label_scores
from emobias.readers.subgroups import figures_by_row, group_scores, reader_scores
from emobias.readers.support import HistorySupport

PAPERS = ("AVG", "TXT", "TXT+DEM", "PEB", "TXT+PEB", "ALL")
HEADLINE = (*PAPERS, READER, CONSENSUS_OFFSET, PROFILE)
BASELINES = (*PAPERS, READER, CONSENSUS, CONSENSUS_OFFSET, CONSENSUS_PEB)
CONSTANT = "Everybody gave the same answer there, to all the texts or all but one or two."
GAINS = (
    ("TXT+PEB", "TXT"),
    ("TXT+DEM", "TXT"),
    (PROFILE, NO_HISTORY),
    (CONSENSUS_PEB, "TXT+PEB"),
    (CONSENSUS_PEB, CONSENSUS),
    *((PROFILE, other) for other in (*BASELINES, OUTSIDE)),
)
BEFORE_FORMAT_3 = "An earlier release made this study. Run it again."


@dataclass(frozen=True, eq=False, repr=False)
class ReaderTables(Tables):
    """A table's `dimension` is a dimension or a layer, and null stands for the mean over them."""

    agreement: pl.DataFrame
    distributions: pl.DataFrame
    controversy: pl.DataFrame
    scores: pl.DataFrame
    """A row for each `task`, `scenario` and `dimension`, with `value`, `low` and `high`, or a `reason`."""
    fold_scores: pl.DataFrame
    gains: pl.DataFrame
    tests: pl.DataFrame
    correlations: pl.DataFrame
    sizes: pl.DataFrame
    intervals: pl.DataFrame
    audience: pl.DataFrame
    groups: pl.DataFrame
    histories: pl.DataFrame
    """How many test answers are by a reader with each number of past answers."""
    left_out: pl.DataFrame
    """The questions that the means leave out, and why."""
    questions: pl.DataFrame = field(default_factory=pl.DataFrame, kw_only=True)
    leads: pl.DataFrame = field(default_factory=pl.DataFrame, kw_only=True)
    """For each measure: the baseline that did best on the test answers, and PROFILE's score less its."""
    soft_labels: pl.DataFrame = field(default_factory=pl.DataFrame, kw_only=True)
    """How far each scenario's distribution of answers to a text lies from that of its readers."""
    calibration: pl.DataFrame = field(default_factory=pl.DataFrame, kw_only=True)
    reader_scores: pl.DataFrame = field(default_factory=pl.DataFrame, kw_only=True)
    """The model's score, gain and lead for each `reader_id`."""
    group_scores: pl.DataFrame = field(default_factory=pl.DataFrame, kw_only=True)
    """The model's score, gain and lead for each demographic group."""
    without_flagged: pl.DataFrame = field(default_factory=pl.DataFrame, kw_only=True)
    """If any reader is flagged: the mean alpha, `gain` and `lead` on the other readers' answers."""

    @property
    def r2(self) -> dict[str, Estimate | Unmeasured]:
        """R² by scenario: the percentage of the variation in held-out answers that it explains."""
        return self._overall(R2)

    @property
    def f1(self) -> dict[str, Estimate | Unmeasured]:
        """Macro-F1 by scenario, for picking the exact answer."""
        return self._overall(F1)

    @property
    def error(self) -> dict[str, Estimate | Unmeasured]:
        """By scenario, as in LeWiDi 2025: from 0 to 1, averaged within a text and then over texts."""
        return self._overall(ERROR)

    @property
    def log_loss(self) -> dict[str, Estimate | Unmeasured]:
        """Of a vote, by scenario. Lower is better."""
        return self._overall(LOG_LOSS)

    @property
    def alpha(self) -> dict[str, Estimate | Unmeasured]:
        """The readers' agreement, as Krippendorff's alpha, by dimension or layer."""
        found = {name: estimate_in(self.agreement, dimension=name) for name in self.agreement["dimension"].drop_nulls()}
        return found | {name: Unmeasured(reason) for name, reason in self.left_out.rows() if name not in found}

    @property
    def gain(self) -> Estimate | Unmeasured:
        """What a reader's history adds to the model's R²."""
        return estimate_in(self.gains, task=R2, scenario=PROFILE, over=NO_HISTORY)

    @property
    def answer_word(self) -> str:
        """What to call a reader's answer in this study."""
        kinds = {"vote" if row["classes"] else "rating" for row in self.questions.to_dicts()} or {"rating"}
        return kinds.pop() if len(kinds) == 1 else "answer"

    @property
    def baseline(self) -> str | None:
        """The baseline with the highest R²."""
        return str(where(self.leads, task=R2)["over"].item()) if self.leads.width else None

    @property
    def lead(self) -> Estimate | Unmeasured:
        """The model's R² less that of `baseline`."""
        return estimate_in(self.leads, task=R2) if self.leads.width else Unmeasured(BEFORE_FORMAT_3)

    def _overall(self, task: str) -> dict[str, Estimate | Unmeasured]:
        scores = where(self.scores, task=task, dimension=None)
        return {
            name: estimate_in(scores, scenario=name)
            if name in scores["scenario"]
            else Unmeasured(self.why_absent(name, task))
            for name in (*HEADLINE, *[OUTSIDE] * (OUTSIDE in self.scores["scenario"]))
        }

    def why_absent(self, scenario: str, task: str) -> str:
        return "It wasn't trained."


def summarise(
    design: Design, predictions: Predictions, demographics: pl.DataFrame, flagged: Sequence[int] = ()
) -> ReaderTables:
    support, names = HistorySupport.of(design), [name for name in predictions[R2] if not is_size(name)]
    scores = {task: _scores(design, task, predictions, names, support) for task in tasks_for(design.columns)}
    lengths = [name for name in predictions[R2] if is_size(name)]
    sizes = (
        {tuple(name.split("/")): one for name, one in score(design, R2, predictions, names=lengths).items()}
        if lengths
        else {}
    )
    alpha, deviations = agreement(design.ratings, design.columns, design.seed), descriptions.deviations(design)
    strongest = {task: _strongest(task, named) for task, named in scores.items()}
    by_row = figures_by_row(design, predictions, strongest[R2], scores[R2][PROFILE].averaged)
    hard = [OUTSIDE] * (OUTSIDE in names and ONLY_CLASSES in scores[R2][OUTSIDE].reasons)
    past, counts = np.unique(support.past_ratings[design.held_out["is_test"].to_numpy()], return_counts=True)

    def gain(task: str, name: str, other: str) -> dict[str, Any]:
        figure = estimate_of(task, _gain(scores[task], name, other, support))
        return {"task": task, "scenario": name, "over": other, **estimated(figure)}

    return ReaderTables(
        agreement=from_rows(
            {"dimension": name, **estimated(figure), "deviation": deviation}
            for name, figure, deviation in zip(
                [None, *design.columns.questions], alpha, [deviations.mean(), *deviations], strict=True
            )
        ),
        distributions=descriptions.distributions(design),
        controversy=descriptions.controversy(design),
        scores=from_rows(
            {"task": task, "scenario": name, **row}
            for task in scores
            for name, one in scores[task].items()
            for row in score_rows(design, task, one, scores[task][PROFILE])
        ),
        fold_scores=from_rows(
            {"task": task, "scenario": name, "dimension": dimension, "repeat": repeat, "fold": fold, "value": value}
            for task in scores
            for name, one in scores[task].items()
            for dimension, _, folds in one.by_question(design.columns)
            for (repeat, fold), value in np.ndenumerate(folds)
        ).fill_nan(None),
        gains=from_rows(gain(task, *pair) for task in scores for pair in GAINS if set(pair) <= set(names)),
        tests=stacked(
            pairwise_tests(
                {
                    name: named[name].overall_folds
                    for name in (*PAPERS, PROFILE)
                    if name in named and not named[name].reason
                }
            ).with_columns(task=pl.lit(task))
            for task, named in scores.items()
            if task in (R2, F1)
        ),
        correlations=from_rows(
            row
            for task, named in scores.items()
            if task in (R2, F1) and "PEB" in named and not support.why_no_peb
            for row in _correlations(task, named, alpha)
        ),
        sizes=from_rows(
            {"scenario": name, "rule": rule, "length": int(length), **row}
            for (name, rule, length), one in sizes.items()
            for row in score_rows(design, R2, replace(one, reason=_why_no_size(name, int(length), support)))
        ),
        intervals=interval_check(design, predictions[FORECAST][LOW], predictions[FORECAST][HIGH]),
        audience=audience_check(design, predictions[FORECAST][SPREAD]),
        groups=group_biases(design, demographics),
        histories=pl.DataFrame({"past_ratings": past, "test_ratings": counts}),
        left_out=_left_out(design, scores[R2][PROFILE]),
        questions=question_table(design.columns),
        leads=from_rows(gain(task, PROFILE, other) for task, other in strongest.items()),
        soft_labels=soft_label_scores(
            design, predictions, [name for name in names if _is_whole(name, scores[ERROR])], hard
        ),
        calibration=calibration_check(design, predictions[R2][PROFILE]),
        reader_scores=reader_scores(design, by_row),
        group_scores=group_scores(design, by_row, demographics),
        without_flagged=from_rows(_without(design, flagged, predictions, strongest[R2], support)),
    )


def _without(
    design: Design, readers: Sequence[int], predictions: Predictions, baseline: str, support: HistorySupport
) -> Iterator[dict[str, Any]]:
    """One answer throughout is easy to predict from a history, so such readers inflate its gain."""
    if len(readers):
        rest = design.ratings[~np.isin(design.ratings.readers, readers)]
        yield {"figure": "alpha", **estimated(agreement(rest, design.columns, design.seed)[0])}
        scores = score(replace(design, unscored=readers), R2, predictions, names=[PROFILE, NO_HISTORY, baseline])
        for figure, other in (("gain", NO_HISTORY), ("lead", baseline)):
            yield {"figure": figure, **estimated(_gain(scores, PROFILE, other, support))}


def _scores(
    design: Design, task: str, predictions: Predictions, names: list[str], support: HistorySupport
) -> dict[str, Score]:
    scores = score(design, task, predictions, names=names)
    if OUTSIDE in scores:
        scores[OUTSIDE] = scores[OUTSIDE].without(why_not_scored(design, task, predictions[R2][OUTSIDE]))
    return scores | {
        name: replace(scores[name], reason=support.why_no_peb) for name in names if "PEB" in name or name == "ALL"
    }


def _is_whole(name: str, scores: Mapping[str, Score]) -> bool:
    return not scores[name].reason and not any(scores[name].reasons)


def _strongest(task: str, scores: Mapping[str, Score]) -> str:
    """Chosen on the test answers, which can only work against PROFILE."""
    sign = -1 if MEASURES[task].lower_is_better else 1
    values = {
        name: sign * scores[name].overall.value for name in BASELINES if name in scores and not scores[name].reason
    }
    return max(values, key=lambda name: np.nan_to_num(values[name], nan=-np.inf))


def _gain(scores: Mapping[str, Score], name: str, other: str, support: HistorySupport) -> Resampled:
    gain = scores[name] - scores[other]
    if (name, other) in (("TXT+PEB", "TXT"), (CONSENSUS_PEB, CONSENSUS)):
        return support.gain_of_peb(gain)
    return support.gain_of_history(gain) if other == NO_HISTORY else gain


def _why_no_size(scenario: str, length: int, support: HistorySupport) -> str | None:
    return support.why_not_reached(length) or (None if scenario == PROFILE else support.why_no_peb)


def _left_out(design: Design, score: Score) -> pl.DataFrame:
    reasons = dict.fromkeys(design.constant, CONSTANT)
    for place, (name, figure, _) in enumerate(list(score.by_question(design.columns))[1:]):
        if name and score.averaged.any() and not score.averaged[place]:
            reasons[name] = f"That is for R² and F1. {estimated(figure)['reason']}"
    return pl.DataFrame(list(reasons.items()), {"dimension": pl.String, "reason": pl.String}, orient="row")


def is_size(name: str) -> bool:
    return name.startswith(("TXT+PEB/", f"{PROFILE}/"))


def validate(design: Design, predictions: Predictions) -> Validation:
    """On dev texts and dev readers."""
    scores, kind = (
        score(design, R2, predictions, "dev", ("AVG", PROFILE)),
        "answer" if design.columns.layers else "rating",
    )
    return Validation.of("R²", scores[PROFILE].overall, f"the average {kind}", scores["AVG"].overall)


def _correlations(
    task: str, scores: Mapping[str, Score], agreements: Sequence[Estimate | Unmeasured]
) -> Iterator[dict[str, Any]]:
    """Section 7 of the paper: Pearson's r across dimensions."""
    text, peb, both = (
        np.where(scores[name].averaged, scores[name].pooled, np.nan) for name in ("TXT", "PEB", "TXT+PEB")
    )
    alpha = np.array([one.value if isinstance(one, Estimate) else np.nan for one in agreements[1:]])
    compared = {
        "TXT with PEB": (text, peb),
        "the sum of TXT and PEB with TXT+PEB": (text + peb, both),
        "alpha with PEB": (alpha, peb),
        "alpha with TXT": (alpha, text),
    }
    for name, pair in compared.items():
        columns = np.stack(pair)[:, np.isfinite(pair).all(axis=0)]
        if columns.shape[1] >= 3 and np.ptp(columns, axis=1).all():
            yield {"task": task, "between": name, "r": np.corrcoef(columns)[0, 1], "dimensions": columns.shape[1]}
