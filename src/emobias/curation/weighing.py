"""Every question's consensus, with each reader weighted by the care that all their answers show."""

from collections.abc import Sequence
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np
import polars as pl

from emobias.corpus.schema import Layer
from emobias.corpus.tables import Corpus
from emobias.curation.careless import Screening, screen_readers
from emobias.curation.choices import Choice, choices_of, is_the_texts_own
from emobias.curation.crossed import Crossed, fit_crossed
from emobias.curation.text_prior import TextPrior

# With fewer times, a text's own median would be too much the reader's.
MIN_TIMES = 3


@dataclass(frozen=True)
class Fitted:
    choice: Choice
    fit: Crossed | None
    """None if every answer is the same."""
    has_text_model: bool = False


@dataclass(frozen=True)
class Weighed:
    questions: dict[str, list[Fitted]]
    """Without the layers that hold each text's own label."""
    screening: Screening

    @property
    def choices(self) -> list[Choice]:
        return [one.choice for own in self.questions.values() for one in own]


_alone: "WeakKeyDictionary[Corpus, Weighed]" = WeakKeyDictionary()


def by_readers_alone(corpus: Corpus) -> Weighed:
    if corpus not in _alone:
        questions = [
            one for one in corpus.schema.asked if not (isinstance(one, Layer) and is_the_texts_own(corpus, one))
        ]
        choices = [choice for question in questions for choice in choices_of(corpus, question)]
        varying = [one for one in choices if one.varies]
        screening = screen_readers(((one, _fit(one)) for one in varying), _fit, len(corpus.readers), pace_of(corpus))
        _alone[corpus] = _weighed(choices, [None] * len(choices), screening)
    return _alone[corpus]


def with_the_text(corpus: Corpus, text: TextPrior) -> Weighed:
    """The text sharpens the consensus that readers are screened against, so they are screened again."""
    alone = by_readers_alone(corpus)
    priors = [text(one.choice, one.fit) if one.fit else None for own in alone.questions.values() for one in own]
    fitted = (
        (one, _fit(one, alone.screening.care, prior))
        for one, prior in zip(alone.choices, priors, strict=True)
        if one.varies
    )
    screening = screen_readers(
        fitted, lambda one: _fit(one, None, text(one, _fit(one))), len(corpus.readers), pace_of(corpus)
    )
    return _weighed(alone.choices, priors, screening)


def _weighed(choices: Sequence[Choice], priors: Sequence[np.ndarray | None], screening: Screening) -> Weighed:
    questions: dict[str, list[Fitted]] = {}
    for choice, prior in zip(choices, priors, strict=True):
        fit = _fit(choice, screening.care, prior) if choice.varies else None
        questions.setdefault(choice.question.name, []).append(Fitted(choice, fit, prior is not None))
    return Weighed(questions, screening)


def _fit(choice: Choice, care: np.ndarray | None = None, prior: np.ndarray | None = None) -> Crossed:
    if care is not None:  # A vote without a reader counts in full.
        care = np.pad(care, (0, choice.answers.reader_count - len(care)), constant_values=1)
    return fit_crossed(choice.answers, care, prior)


def pace_of(corpus: Corpus) -> np.ndarray:
    """Each reader's usual time over a text, over the typical reader's on the same texts. NaN without times."""
    time = pl.col("value").log()
    usual = pl.when(pl.len().over("text_id") >= MIN_TIMES).then(time.median().over("text_id")).otherwise(time.median())
    readers = corpus.times.with_columns(time - usual).group_by("reader_id").agg(pl.col("value").median())
    pace = np.full(len(corpus.readers), np.nan)
    pace[readers["reader_id"].to_numpy()] = readers.select((pl.col("value") - pl.col("value").median()).exp())["value"]
    return pace
