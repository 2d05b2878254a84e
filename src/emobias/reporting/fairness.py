"""The comparison that a reviewer asks for: every measure, the strongest baseline, and whom the model serves."""

import polars as pl

from emobias.core.estimates import LEVEL, Estimate
from emobias.core.frames import estimate_in, measured, where
from emobias.readers.measures import ERROR, LOG_LOSS, MEASURES, R2
from emobias.readers.models.reader_alone import READER
from emobias.readers.outside import OUTSIDE
from emobias.readers.profile.baselines import CONSENSUS, CONSENSUS_OFFSET, CONSENSUS_PEB
from emobias.readers.profile.evaluation import NO_HISTORY, PROFILE
from emobias.readers.study import ReaderStudy, SplitSummary
from emobias.readers.subgroups import GAIN, LEAD, MIN_TEXTS, MISTAKES, SCORE
from emobias.readers.summary import PAPERS
from emobias.reporting import figures
from emobias.reporting.blocks import READER_QUESTION, Block, Figure, Section, Table, compared, listed, signed
from emobias.reporting.readers import MEASURE_NAMES

SHOWN = (*PAPERS, READER, CONSENSUS, CONSENSUS_PEB, CONSENSUS_OFFSET, NO_HISTORY, PROFILE, OUTSIDE)
IN_WORDS = {
    "AVG": "guessing the average",
    READER: "the reader's own history without the text",
    CONSENSUS: "its own model of the text",
    CONSENSUS_OFFSET: "its own model of the text plus a shrunk offset for each reader",
    CONSENSUS_PEB: "its own model of the text plus the Personal Emotional Bias",
}
BASELINES = (
    f"{READER} ignores the text. It bets on the reader's most frequent answer, and expects their mean, shrunk towards "
    f"everyone's. {CONSENSUS} is PROFILE's own model of the text; {CONSENSUS_OFFSET} adds how far the reader's history "
    "lay from the consensus, shrunk for a short history, and CONSENSUS+PEB adds the Personal Emotional Bias (PEB). "
    "For votes these go through a logistic regression. Error is the share of wrong votes (with several labels, of "
    "wrong ticks), or a rating's distance over the number of its scale's points. As in LeWiDi 2025, it is averaged "
    "within a text and then over texts. Log loss scores the probability given to a reader's vote. For both, lower is "
    "better."
)
DECIMALS = {MEASURE_NAMES[ERROR]: 3, MEASURE_NAMES[LOG_LOSS]: 3, MISTAKES: 3}
READERS_DRAWN = 20


def comparison_section(study: ReaderStudy) -> Section:
    if not study.leads.width:
        return Section("A fair comparison", [], [])
    overall, tasks = where(study.scores, dimension=None), study.leads["task"].to_list()
    names, measures = [name for name in SHOWN if name in overall["scenario"]], [MEASURE_NAMES[task] for task in tasks]
    rows = [[name, *(estimate_in(overall, task=task, scenario=name) for task in tasks)] for name in names]
    against = {
        "the strongest baseline": study.leads,
        **({OUTSIDE: where(study.gains, over=OUTSIDE)} if OUTSIDE in names else {}),
    }
    leads = [[name, *(estimate_in(table, task=task) for task in tasks)] for name, table in against.items()]
    by_baseline = study.leads.group_by("over", maintain_order=True).agg(pl.col("task").replace(MEASURE_NAMES))
    strongest = "; ".join(f"{other} for {listed(own)}" for other, own in by_baseline.rows())
    blocks: list[Block] = [
        *filter(None, [_split(study.split)]),
        BASELINES,
        Table(
            "Every scenario on the same test answers.",
            ["scenario", *measures],
            rows,
            column_decimals=DECIMALS,
            name="scores-by-scenario",
        ),
        Table(
            "PROFILE's score less another's, on the questions that both predict and with the paired interval. The "
            f"strongest baseline is {strongest}.",
            ["less", *measures],
            leads,
            column_decimals=DECIMALS,
            name="lead-over-baselines",
        ),
        *_soft_labels(study.soft_labels, names),
        *_by_reader(study),
        *_by_group(study),
    ]
    findings = _lead(study), _outside(study) if OUTSIDE in names else "", losing_groups(study.group_scores)
    return Section("A fair comparison", [one for one in findings if one], [], READER_QUESTION, blocks)


def _split(split: SplitSummary) -> str:
    grouped = "Related texts stay on one side, and are drawn together for the intervals. " * split.grouped
    if not split.tested:
        return grouped.strip()
    return "".join(
        [
            f"The scores are on the {split.tested} part of your own split, and a reader's history is their answers in "
            "train. The saved model never saw that part. ",
            "The intervals are over texts, and speak of these readers. " * split.known_readers,
            "A sample of train stands in for validation data. " * split.dev_is_from_train,
            grouped,
            f"For that, {split.left_out:,} answers were left out of train and dev. " * bool(split.left_out),
            f"Of the tested texts, {split.shared_texts:,} are in train too. " * bool(split.shared_texts),
        ]
    ).strip()


def _lead(study: ReaderStudy) -> str:
    if not isinstance(lead := study.lead, Estimate):
        return ""
    standing = compared(lead, "beats", "is behind", "isn't clearly apart from")
    what = IN_WORDS.get(name := study.baseline or "", "a network of the paper's")
    return (
        f"The emobias model {standing} the strongest baseline. That is {what} ({name}), and the difference in R² is "
        f"{signed(lead)} points."
    )


def _outside(study: ReaderStudy) -> str:
    for task in (R2, ERROR):
        if isinstance(lead := estimate_in(study.gains, task=task, over=OUTSIDE), Estimate):
            better, worse = ("ahead of", "behind")[:: -1 if MEASURES[task].lower_is_better else 1]
            scored = where(study.scores, task=task, scenario=OUTSIDE).drop_nulls(["dimension", "value"])["dimension"]
            which = f" on {listed(f'“{name}”' for name in scored)}" * (len(scored) < len(study.questions))
            return (
                f"The emobias model is {compared(lead, better, worse, 'not clearly apart from')} your model. On the "
                f"same test answers, its {MEASURE_NAMES[task]}{which} differs from yours by "
                f"{lead:.{1 if task == R2 else 3}f}. That is fair only if your model never trained on them."
            )
    return f"Your model can't be compared. {where(study.gains, task=ERROR, over=OUTSIDE)['reason'].item()}"


def losing_groups(scores: pl.DataFrame) -> str:
    if (groups := measured(scores)).is_empty():
        return ""
    losing = groups.filter(pl.col("figure").is_in([GAIN, LEAD]), pl.col("high") < 0).unique(
        ["field", "group"], maintain_order=True
    )
    count = groups.n_unique(["field", "group"])
    if losing.is_empty():
        return (
            f"No group of readers clearly loses. In none of {count} demographic groups is the emobias model clearly "
            "worse than the strongest baseline, or than itself without a history. A small group's loss may go unseen."
        )
    named = listed(f"“{field}: {group}”" for field, group in losing.select("field", "group").rows())
    return (
        f"Some groups of readers lose. For {named}, the emobias model is clearly worse than the strongest baseline, or "
        "than itself without a history."
    )


def _soft_labels(table: pl.DataFrame, names: list[str]) -> list[Block]:
    if (overall := where(table, dimension=None)).is_empty():
        return []
    measures = overall["measure"].unique(maintain_order=True).to_list()
    rows = [
        [
            name,
            *(estimate_in(own) if len(own := where(overall, scenario=name, measure=one)) else None for one in measures),
        ]
        for name in names
        if name in overall["scenario"]
    ]
    caption = (
        "Soft labels, as in LeWiDi: how far a test text's predicted distribution of answers lies from that of its "
        "readers. Lower is better. Ratings need a model that gives a distribution."
    )
    return [Table(caption, ["scenario", *measures], rows, decimals=3, folded=True, name="soft-labels")]


def _by_reader(study: ReaderStudy) -> list[Block]:
    if (scores := measured(study.reader_scores)).is_empty():
        return [f"No reader has the {MIN_TEXTS} test texts that a score of their own needs."]
    count, about = scores["reader_id"].n_unique(), {GAIN: "itself without a history", LEAD: study.baseline}
    own = {figure: scores.filter(figure=figure) for figure in about}
    rows = [
        [
            about[figure],
            *(
                int(found.sum())
                for found in (table["value"] > 0, table["low"] > 0, table["value"] < 0, table["high"] < 0)
            ),
        ]
        for figure, table in own.items()
    ]
    caption = (
        f"PROFILE's R² for each of the {count:,} readers with at least {MIN_TEXTS} test texts, against another "
        f"model's. By chance alone, about {count * (1 - LEVEL) / 2:.0f} would be clearly better and as many clearly "
        "worse."
    )
    blocks: list[Block] = [
        Table(caption, ["against", "better", "clearly better", "worse", "clearly worse"], rows, name="scores-by-reader")
    ]
    if count <= READERS_DRAWN:
        ranked = (
            own[GAIN]
            .sort("value", descending=True)
            .with_columns(name=pl.format("reader {}", pl.int_range(1, pl.len() + 1)))
        )
        drawing = figures.intervals(ranked, "reader", "points of R²", mark_zero=True)
        blocks.append(
            Figure("What their history adds for each reader, from the most to the least.", drawing, "gain-by-reader")
        )
    return blocks


def _by_group(study: ReaderStudy) -> list[Block]:
    if study.group_scores.is_empty():
        return []
    rows = [
        [*key, *(estimate_in(own, figure=figure) for figure in (SCORE, MISTAKES, GAIN, LEAD))]
        for key, own in study.group_scores.group_by("field", "group", "readers", maintain_order=True)
    ]
    header = ["field", "group", "readers", "R²", MISTAKES, "gain from a history", f"lead over {study.baseline}"]
    caption = (
        "PROFILE for each demographic group. R² is against the variance of everyone's answers, and the intervals hold "
        "for all the groups together."
    )
    return [Table(caption, header, rows, folded=len(rows) > 12, column_decimals=DECIMALS, name="scores-by-group")]
