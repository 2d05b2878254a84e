"""What the held-out ratings can support: how many texts and readers a figure rests on, and when it has none."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from emobias.core.estimates import MIN_SAMPLE, TOO_FEW, Resampled
from emobias.readers.design import Design, HeldOut, Part
from emobias.readers.peb import fold_peb


def sample_size(design: HeldOut, rows: np.ndarray, over_readers: bool = False) -> int:
    """The different texts or readers among these rows of the ratings, whichever are fewer and are resampled."""
    texts, readers = design.groups[design.ratings.texts[rows]], design.ratings.readers[rows]
    return min(
        int(np.count_nonzero(np.bincount(ids)))
        for ids in (texts, *[readers] * (over_readers or not design.known_readers))
    )


def sample_of_a_split(design: HeldOut, part: Part, among: np.ndarray) -> int:
    """`among` marks rows of `design.held_out`. Repeats reuse the same texts, so their samples don't add up."""
    rows = design.held_out["row"].to_numpy()
    splits = (design.places(repeat, part) for repeat in design.repeats)
    return round(np.mean([sample_size(design, rows[places[among[places]]]) for places in splits]))


@dataclass(frozen=True)
class HistorySupport:
    """A history can show its worth only on the ratings of readers who have one. Arrays follow `design.held_out`."""

    design: Design
    past_ratings: np.ndarray
    has_peb: np.ndarray

    @classmethod
    def of(cls, design: Design) -> "HistorySupport":
        ratings, counts, has_peb = design.ratings, [], []
        for fold in design.folds():
            readers = ratings.readers[fold.held_out]
            counts.append(np.bincount(ratings.readers[fold.past], minlength=ratings.reader_count)[readers])
            has_peb.append(fold_peb(design, fold)[readers].any(axis=1))
        return cls(design, np.concatenate(counts), np.concatenate(has_peb))

    def why_not_reached(self, length: int) -> str | None:
        if sample_of_a_split(self.design, "test", self.past_ratings >= length) >= MIN_SAMPLE:
            return None
        if sample_of_a_split(self.design, "test", self.past_ratings >= 0) < MIN_SAMPLE:
            return TOO_FEW
        wanted = "a past answer" if length == 1 else f"{length} past answers"
        return f"Too few test answers are by readers with {wanted}."

    def gain_of_history(self, gain: Resampled) -> Resampled:
        return self._resting_on(gain, self.past_ratings > 0).unless(self.why_not_reached(1))

    def gain_of_peb(self, gain: Resampled) -> Resampled:
        return self._resting_on(gain, self.has_peb).unless(self.why_no_peb)

    @cached_property
    def why_no_peb(self) -> str | None:
        if sample_of_a_split(self.design, "test", self.has_peb) >= MIN_SAMPLE:
            return None
        return self.why_not_reached(1) or (
            "It sets a reader's past answers beside other readers' on the same texts, and too few are shared."
        )

    def _resting_on(self, gain: Resampled, among: np.ndarray) -> Resampled:
        return replace(gain, sample=min(gain.sample, sample_of_a_split(self.design, "test", among)))
