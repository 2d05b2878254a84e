"""Curation: from a corpus to its gold, its screen of readers, and what may be said of both without naming anyone."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import polars as pl

from emobias.core.estimates import Estimate, Unmeasured
from emobias.core.frames import Tables, estimate_in, estimated, from_rows
from emobias.core.results import Result, in_words
from emobias.core.stored import Array
from emobias.corpus.columns import Columns
from emobias.corpus.scales import has_classes
from emobias.corpus.schema import Dimension
from emobias.corpus.tables import Corpus
from emobias.curation.agreement import agreement, mid_ranks
from emobias.curation.divisive import DIVISIVE, divisive_texts
from emobias.curation.frames import gold_frame, screen_frame
from emobias.curation.gold import choice_gold
from emobias.curation.majority import count_ties
from emobias.curation.reliability import readers_needed
from emobias.curation.text_prior import TextPrior
from emobias.curation.weighing import Fitted, Weighed, by_readers_alone, with_the_text
from emobias.encoders.provenance import Provenance
from emobias.encoders.runtime import Runtime
from emobias.encoders.spec import EncoderSpec
from emobias.files.dropped_readers import FLAG
from emobias.settings import StudySettings
from emobias.text_model.basis import Encoded

NOT_FLAGGED = "not flagged"
OWN_LABEL = "Each text has one label of its own, which is its gold. How sure that is can't be measured."
CONSTANT = "Everybody gave the same answer."
ASSUMED = (
    "No text has two readers, so how far readers agree can't be measured. A text model's weight in gold, the intervals "
    "and the probabilities assume what is usual in public corpora, and are no measurement."
)


@dataclass(frozen=True, eq=False, repr=False)
class CurationTables(Tables):
    """No reader's id is in these."""

    questions: pl.DataFrame
    """What each question's gold rests on, with a `note` where something couldn't be done."""
    agreement: pl.DataFrame
    """Krippendorff's alpha at the level that fits the question, of all readers and of those who aren't flagged."""
    readers_needed: pl.DataFrame
    flags: pl.DataFrame
    """How many readers have each flag."""
    divisive: pl.DataFrame = field(default_factory=DIVISIVE.to_frame)
    """The texts on which readers differ most, with how many gave each answer."""


@dataclass(frozen=True, eq=False, repr=False)
class Curation(Result):
    """A corpus's gold and its screen of readers."""

    provenance: Provenance
    gold: pl.DataFrame
    """As `emobias.gold` gives it."""
    gold_without_text: pl.DataFrame
    """The same from the readers alone."""
    screen: pl.DataFrame
    """As `emobias.screen` gives it, with the readers' own ids."""
    flagged: Array
    """Their `reader_id`s."""
    tables: CurationTables
    """`agreement`, `readers_needed`, `flags`, `questions`, and the `divisive` texts."""

    def headline(self) -> tuple[str, dict[str, str]]:
        figures = {f"readers: {flag}": f"{count:,}" for flag, count in self.tables.flags.rows()}
        for row in self.tables.agreement.to_dicts():
            if not row["without_flagged"]:
                found = estimate_in(
                    self.tables.agreement, question=row["question"], level=row["level"], without_flagged=False
                )
                figures[f"{row['question']}: {row['level']} alpha"] = in_words(found, 2)
        return f"Gold for {len(self.gold):,} texts of {self.provenance.title}", figures


def weigh(corpus: Corpus, settings: StudySettings, runtime: Runtime) -> tuple[Weighed, dict[str, EncoderSpec]]:
    """With the text as one more reader. Also gives the encoders, by their use."""
    alone = by_readers_alone(corpus)
    if not any(one.varies and not TextPrior.why_none(one, corpus.related) for one in alone.choices):
        return replace(alone), {}  # A copy, so that the table keeps its columns of gold without the text.
    encoded = Encoded.for_readers(corpus, settings.readers, runtime.encoder)
    specs = {
        f"gold, {'last part' if view.last_part else 'whole text'}{', by meaning' * bool(at)}": view.spec
        for at, (view, _) in enumerate(encoded.vectors)
    }
    return with_the_text(corpus, TextPrior.of(corpus, encoded, settings.seed)), specs


def curate(corpus: Corpus, settings: StudySettings, runtime: Runtime) -> Curation:
    weighed, specs = weigh(corpus, settings, runtime)
    screen, flagged = screen_frame(corpus, weighed), weighed.screening.flagged
    agreements, needed = [], []
    for name, fitted in weighed.questions.items():
        alphas = list(_alphas(fitted, flagged, settings.seed))
        agreements += [
            {"question": name, "level": level, "without_flagged": without, **estimated(one)}
            for level, without, one in alphas
        ]
        needed += [{"question": name, **row} for row in readers_needed(alphas[0][-1], fitted)]
    flags = Counter(screen[FLAG].fill_null(NOT_FLAGGED)) if weighed.questions else {}
    return Curation(
        provenance=Provenance.of(corpus, settings, specs),
        gold=gold_frame(corpus, weighed),
        gold_without_text=gold_frame(corpus, by_readers_alone(corpus)),
        screen=screen,
        flagged=flagged,
        tables=CurationTables(
            questions=from_rows(question_rows(corpus, weighed)),
            agreement=from_rows(agreements),
            readers_needed=from_rows(needed),
            flags=pl.DataFrame(sorted(flags.items()), {FLAG: pl.String, "readers": pl.Int64}, orient="row"),
            divisive=divisive_texts(
                corpus, {name: [one.choice for one in own] for name, own in weighed.questions.items()}
            ),
        ),
    )


def question_rows(corpus: Corpus, weighed: Weighed) -> Iterator[dict[str, Any]]:
    ties = count_ties(corpus)
    for name in corpus.schema.questions:
        fitted, given = weighed.questions.get(name, []), corpus.answers.filter(question=name)
        notes = (
            [OWN_LABEL] if not fitted else [CONSTANT] if not any(one.fit for one in fitted) else _notes(corpus, fitted)
        )
        yield {
            "question": name,
            "texts": given["text_id"].n_unique(),
            "answers": len(fitted[0].choice.answers) if fitted else len(corpus.votes.filter(layer=name)),
            "tied": ties.get(name, 0),
            "overruled": _overruled(fitted),
            "text_model": any(one.has_text_model for one in fitted),
            "note": " ".join(notes) or None,
        }


def _overruled(fitted: list[Fitted]) -> int:
    """The texts whose gold has fewer votes than another answer."""
    each = (choice_gold(one) for one in fitted if not one.choice.is_rating)
    return int(np.sum(np.any([(one.votes * one.chosen).sum(axis=1) < one.votes.max(axis=1) for one in each], axis=0)))


def _notes(corpus: Corpus, fitted: list[Fitted]) -> list[str]:
    choice = next(one.choice for one in fitted if one.fit)
    return [*[ASSUMED] * (not choice.is_shared), *filter(None, [TextPrior.why_none(choice, corpus.related)])]


def _alphas(fitted: list[Fitted], flagged: np.ndarray, seed: int) -> Iterator[tuple[str, bool, Estimate | Unmeasured]]:
    """The first is of all readers, on the answers as they are."""
    question, first = fitted[0].choice.question, fitted[0].choice.answers
    columns = Columns((question,)) if isinstance(question, Dimension) else Columns((), (question,))
    # The first column of a choice between two says nothing that the second doesn't.
    each = (one.choice.answers.values for one in fitted)
    answers = replace(first, values=np.hstack([one[:, 1:] if one.shape[1] == 2 else one for one in each]))
    levels = ["interval", *["ordinal"] * has_classes(question)] if isinstance(question, Dimension) else ["nominal"]
    for level in levels:
        for without in (False, True)[: 1 + bool(len(flagged))]:
            own = answers[~np.isin(answers.readers, flagged)] if without else answers
            yield level, without, agreement(mid_ranks(own) if level == "ordinal" else own, columns, seed)[1]
