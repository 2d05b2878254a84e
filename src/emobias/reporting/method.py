"""What was read, what was dropped, and with what."""

from collections.abc import Sequence

from emobias.corpus.tables import Origin
from emobias.encoders.provenance import Provenance
from emobias.reporting.blocks import Block, Section, Table, listed

INTERVALS = (
    "Intervals come from a bootstrap over texts, and over readers too where a model predicts their answers, and are "
    "widened where those are few. A label's share of a topic has Wilson's binomial interval."
)
OWN_SPLIT = (
    "Your own split is used. No model trains on its test part, or on its dev part if it has no test. A topic audit "
    "holds out topics among the other texts, and scores the saved classifier and yours on that part."
)


def counts_table(made: Provenance) -> Table:
    counts, dropped = made.counts, made.origin.dropped
    return Table(
        "What was read."
        + " Of a repeated reader–text pair, the last answer is kept." * bool(counts["ratings"] or counts["votes"])
        + " Nothing was dropped." * (not any(dropped.values())),
        ["what", "count"],
        [
            row
            for row in (counts | {f"dropped: {reason}": count for reason, count in dropped.items()}).items()
            if row[1]
        ],
        name="counts",
    )


def merged_in_words(origin: Origin) -> dict[str, str]:
    """By layer."""

    def one(name: str, sources: Sequence[str]) -> str:
        return f"'{name}' stands for {listed(f'“{source}”' for source in sources)}"

    return {
        layer: (
            f"Classes of '{layer}' were merged or renamed from the source's: "
            f"{'; '.join(one(*own) for own in merged.items())}."
        )
        for layer, merged in origin.merged.items()
    }


def method_section(made: Sequence[Provenance], checks: int) -> Section:
    """`checks` is the number that the pipeline's gates ran, if any."""
    first, origin = made[0], made[0].origin
    encoders = [
        [
            one.use,
            one.spec.model.rpartition("/")[2] + f" at {one.spec.revision!s:.8}" * bool(one.spec.revision),
            one.spec.cloze or "",
            one.truncated,
        ]
        for one in dict.fromkeys(encoding for own in made for encoding in own.encodings)
    ]
    blocks: list[Block] = [
        counts_table(first),
        *merged_in_words(origin).values(),
        *[f"Data: {origin.citation}. {origin.terms}"] * bool(origin.citation),
    ]
    details: list[Block] = [
        Table(
            "The language models that encode the texts. A cloze is a sentence added to each text, with a gap for the "
            "model to fill. A text that is too long for the model is cut, and keeps its cloze.",
            ["for", "model", "cloze", "texts cut"],
            encoders,
            name="encoders",
        ),
        *[f"All {checks} checks of the data, folds and models passed."] * bool(checks),
        *[OWN_SPLIT] * first.own_split,
        INTERVALS,
    ]
    return Section("Data and method", [], blocks, details=details)
