"""Careless readers, gold and how many readers a text needs. No reader is named."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import polars as pl

from emobias.core.estimates import Estimate, Unmeasured
from emobias.core.frames import estimate_in, where
from emobias.curation.careless import FLAGGED_FROM
from emobias.curation.reliability import LEVELS, READERS
from emobias.curation.study import NOT_FLAGGED, CurationTables
from emobias.files.dropped_readers import TOO_FEW
from emobias.readers.study import ReaderStudy
from emobias.reporting.blocks import Block, Section, Table, compared, counted, listed
from emobias.reporting.reader_findings import agreement_claim
from emobias.topics.study import TopicAudit
from emobias.topics.verdict import VERDICTS

TITLE = "Careless readers and gold"
QUESTION = "How far can the answers be trusted?"
HEADLINE_RELIABILITY = 0.8
WITHOUT = "without the flagged"
SCREENING = (
    "A reader is flagged when the probability that their answers ignore the text is at least "
    f"{FLAGGED_FROM:.0%}. Being stricter or more lenient is no reason, but a few readers with a view of their "
    "own may look careless. "
    "Nobody is removed: “emobias screen” lists the readers, and --drop-readers leaves out those you choose."
)
GOLD = (
    "Gold is a text's rating or label, allowing for each reader's offset and care. It comes in two kinds. One takes a "
    "model of the text as one more reader, and is the more accurate. The other is from the readers alone, and is the "
    "one to score a classifier against, as the topic audit does."
)
Row = tuple[str, Estimate | Unmeasured, Estimate | Unmeasured, bool]
"""A figure's name, its value with and without the flagged readers, and whether the finding changes."""


class Need(NamedTuple):
    """The readers that a text needs, or None for more than were tried, and those that it has on average."""

    question: str
    gold: int | None
    plain: int | None
    present: float


def curation_section(
    tables: CurationTables, study: ReaderStudy | None, audit: TopicAudit | None, texts: Sequence[Block] = ()
) -> Section:
    """Empty where every label is the text's own."""
    if tables.agreement.is_empty():
        return Section("", [], [])
    rows = [*(_reader_rows(study) if study else _agreement_rows(tables)), *(_topic_rows(audit) if audit else ())]
    blocks: list[Block] = [SCREENING, flags_table(tables)] if len(tables.flags) else []
    if rows:
        caption = (
            "The findings without the flagged readers. The reader model is scored on the others, and not trained "
            "again. The topic audit's gold gives them little weight already; it is run again if a label changes."
        )
        cells = [
            [name, whole, rest, "changes" if changes else "holds" if isinstance(rest, Estimate) else "unknown"]
            for name, whole, rest, changes in rows
        ]
        blocks.append(
            Table(
                caption,
                ["figure", "all readers", WITHOUT, "finding"],
                cells,
                decimals=2,
                name="without-flagged-readers",
            )
        )
    blocks += [GOLD, gold_table(tables), needed_table(tables)]
    findings = [*([_careless(tables, rows)] if len(tables.flags) else []), _readers_needed(tables)]
    return Section(TITLE, findings, texts, QUESTION, blocks)


def flags_table(tables: CurationTables) -> Table:
    return Table(
        "Readers, by what screening says of them.", ["flag", "readers"], tables.flags.rows(), name="reader-flags"
    )


def gold_table(tables: CurationTables) -> Table:
    table = tables.questions.select(
        "question",
        "texts",
        (pl.col("answers") / pl.col("texts")).alias("readers a text"),
        "tied",
        "overruled",
        pl.when("text_model").then(pl.lit("yes")).otherwise(pl.lit("no")).alias("text model"),
        pl.col("note").cast(pl.String).fill_null(""),
    )
    table = table.drop(name for name in ("tied", "overruled", "note") if not any(table[name]))
    caption = (
        "What gold rests on."
        + " A text whose votes are tied gets the likelier class." * ("tied" in table.columns)
        + " One is overruled if its gold isn't what most of its readers chose." * ("overruled" in table.columns)
    )
    return Table(caption, table.columns, table.rows(), folded=len(table) > 4, name="gold")


def needed_table(tables: CurationTables) -> Table:
    def readers(count: int | None) -> str:
        return f"over {READERS[-1]}" if count is None else str(count)

    rows: list[list[Any]] = []
    for (question,), own in tables.readers_needed.group_by("question", maintain_order=True):
        if reason := own["reason"][0]:
            rows.append([question, *[Unmeasured(reason)] * 2 * len(LEVELS)])
        else:
            plain = ("{} ({}–{})".format(*map(readers, ends)) for ends in own.select("^plain.*$").rows())
            rows.append([question, *map(readers, own["gold"]), *plain])
    caption = (
        "Readers that a text needs for each reliability. That is the share of the differences between texts that is "
        "got right; for labels, between the classes' shares among readers. A range follows from alpha's interval."
    )
    header = [f"{kind}, {level}" for kind in ("gold", "plain mean") for level in LEVELS]
    return Table(caption, ["question", *header], rows, folded=len(rows) > 4, name="readers-needed")


def flagged_count(tables: CurationTables) -> int:
    return sum(count for flag, count in tables.flags.rows() if flag not in (TOO_FEW, NOT_FLAGGED))


def _careless(tables: CurationTables, rows: list[Row]) -> str:
    counts = dict(tables.flags.rows())
    unknown, clear = counts.pop(TOO_FEW, 0), counts.pop(NOT_FLAGGED, 0)
    flagged = flagged_count(tables)
    if not flagged + clear:
        return (
            "Whether readers were careless can't be told. Each has too few answers that can be compared with others'."
        )
    rest = f" Another {counted(unknown, 'reader')} had too few answers that can be compared with others'." * bool(
        unknown
    )
    if not flagged:
        return f"No reader is flagged as careless. That is of {counted(clear, 'reader')}.{rest}"
    reasons = listed(f"{count:,} for {reason.replace(';', ' and')}" for reason, count in counts.items())
    changed = [name for name, *_, changes in rows if changes]
    measured = all(isinstance(without, Estimate) or isinstance(whole, Unmeasured) for _, whole, without, _ in rows)
    outcome = (
        f"the finding changes for {listed(changed)}"
        if changed
        else "no finding changes" + " that can be measured" * (not measured)
    )
    return (
        f"{flagged:,} of {counted(flagged + clear, 'reader')} seem{'s' * (flagged == 1)} to ignore the text. "
        f"The flags are {reasons}. Nobody was removed, and without them {outcome}.{rest}"
    )


def most_needed(tables: CurationTables) -> Need | None:
    if (known := where(tables.readers_needed, reason=None)).is_empty():
        return None
    known = where(known, reliability=HEADLINE_RELIABILITY)
    question, gold, plain = known.sort("gold", "plain", nulls_last=True).select("question", "gold", "plain").row(-1)
    texts, answers = where(tables.questions, question=question).select("texts", "answers").row(0)
    return Need(question, gold, plain, answers / texts)


def in_readers(count: int | None) -> str:
    return counted(count, "reader") if count else f"over {READERS[-1]} readers"


def _readers_needed(tables: CurationTables) -> str:
    if not (need := most_needed(tables)):
        return f"How many readers a text needs can't be measured. {tables.readers_needed['reason'][0]}"
    which = f" That is on “{need.question}”, which needs the most." * (tables.readers_needed["question"].n_unique() > 1)
    return (
        f"A text needs {in_readers(need.gold)} for a reliability of {HEADLINE_RELIABILITY}, and has {need.present:.1f} "
        f"on average.{which} Its gold, the best estimate of its answer, then gets {HEADLINE_RELIABILITY:.0%} of the "
        f"differences between texts right. A plain mean of the answers would need {in_readers(need.plain)}."
    )


def _agreement_row(name: str, whole: Estimate | Unmeasured, rest: Estimate | Unmeasured) -> Row:
    return name, whole, rest, len({agreement_claim(one) for one in (whole, rest) if isinstance(one, Estimate)}) > 1


def _agreement_rows(tables: CurationTables) -> Iterator[Row]:
    for name in where(tables.agreement, without_flagged=True)["question"].unique(maintain_order=True):
        own = where(tables.agreement, question=name).filter(pl.col("level") != "ordinal")
        yield _agreement_row(
            f"agreement on {name} (alpha)", *(estimate_in(own, without_flagged=one) for one in (False, True))
        )


def _reader_rows(study: ReaderStudy) -> Iterator[Row]:
    if study.without_flagged.is_empty():
        return
    alpha, gain, lead = (estimate_in(study.without_flagged, figure=one) for one in ("alpha", "gain", "lead"))
    yield _agreement_row("agreement (alpha)", estimate_in(study.agreement, dimension=None), alpha)
    for name, whole, rest in (
        ("the gain from a history", study.gain, gain),
        (f"the lead over {study.baseline}", study.lead, lead),
    ):
        sides = {compared(one, "+", "-", "0") for one in (whole, rest) if isinstance(one, Estimate)}
        yield f"{name} (R²)", whole, rest, len(sides) > 1


def _topic_rows(audit: TopicAudit) -> Iterator[Row]:
    for row in audit.without_flagged.to_dicts():
        whole, rest = audit.verdict[row["layer"]], estimate_in(audit.without_flagged, layer=row["layer"])
        then = f"{counted(row['changed'], 'label')} changed or lost; bias without them: {VERDICTS[row['biased']]}"
        name = f"what a new topic costs on {row['layer']} (F1; {then})"
        yield name, whole.cost, rest, row["biased"] not in (None, whole.biased)
