"""Where a survey's headers are its texts: the columns that only look like ratings of a text."""

import re
from collections import defaultdict
from collections.abc import Mapping

import numpy as np
import polars as pl

from emobias.core.errors import EmobiasError
from emobias.corpus.source import Declared, Source
from emobias.files import cells, names
from emobias.files.roles import CODES, REPEATS, SLIDER_TOP
from emobias.files.shapes.operations import Cuts
from emobias.files.sheet import Sheet

_CONSENTING = frozenset(["agree", "consent", "confirm", "understood", "understand"])
_TO_A_STUDY = frozenset(["study", "survey", "research", "experiment", "participate", "participation", "informed", "18"])
_NUMBERED = re.compile(r"(?:\.|\.{3}|_duplicated_)\d+$")
"""How pandas, R and polars tell repeated headers apart."""


def is_consent(header: str, answers: pl.Series) -> bool:
    """All who took part gave one answer. So they may to a text, which is why the wording must fit too."""
    words = names.words(header)
    about_study = not _TO_A_STUDY.isdisjoint(words) or "take part" in " ".join(words) or words == ["i", "consent"]
    consenting = about_study and not _CONSENTING.isdisjoint(words)
    return consenting and 2 * answers.count() > len(answers) and answers.drop_nulls().n_unique() == 1


def refuse_repeated_headers(sheet: Sheet, asked: Cuts) -> None:
    """A text may be asked twice as a check, or once in each branch. A form that repeats its questions names no text."""
    present, alike = set(asked.values()), defaultdict(list)
    for column, (text, dimension) in asked.items():
        plain = (_NUMBERED.sub("", text), dimension)
        alike[plain if plain in present else (text, dimension)].append(column)
    if len(alike) == len(asked):
        return
    given = [np.sum([sheet[column].is_not_null().to_numpy() for column in same], axis=0) for same in alike.values()]
    if np.sum(given) >= REPEATS * np.count_nonzero(given) > 0:
        firsts = {same[0] for same in alike.values()}
        again = [column for column in asked if column not in firsts]
        raise EmobiasError(
            f"{sheet.name}: {len(again):,} columns ({sheet.listing(again, 5)}) repeat an earlier header, so it isn't "
            "clear which text they rate. Head each with its text and dimension, as in 'The text. [joy]', or with an id "
            "from --texts-file FILE. If the same texts were rated again, pass --ignore '* #N' for column no. N."
        )


def refuse_other_scales(sheet: Sheet, cuts: Cuts, source: Source) -> None:
    parser = cells.RatingParser(source.words, source.missing)
    declared = {cells.category(one.name): one.bounds for one in map(Declared.parse, source.ratings)}
    # A column of 99s is a text that few rated, which the scale reports.
    codes = [float(code) for code in CODES if abs(code) > cells.MOST_WORDS]
    codes += cells.RatingParser({}, [one.rpartition("=")[2] for one in source.missing]).codes
    questions: dict[str, dict[str, np.ndarray]] = {}
    for column, (_, question) in cuts.items():
        if (numbers := sheet[column].cast(pl.Float64, strict=False)).count() < sheet[column].count():
            numbers = cells.convert(sheet[column], parser.number, pl.Float64)
        if len(seen := numbers.filter(numbers.is_not_nan() & ~numbers.is_in(codes)).to_numpy()):
            questions.setdefault(cells.category(question), {})[column] = seen
    for question, answers in questions.items():
        if bounds := next(iter(declared.values())) if len(declared) == len(questions) == 1 else declared.get(question):
            odd = [name for name, seen in answers.items() if np.mean((seen < bounds[0]) | (seen > bounds[1])) > 0.5]
        else:
            mirrored = {name: -seen for name, seen in answers.items()}
            odd = _far_larger(answers) or _past_the_end(answers) or _past_the_end(mirrored)
        if 0 < len(odd) <= len(answers) / 3:
            raise EmobiasError(
                f"{sheet.name}: these columns aren't on the scale of the others, so they may be no texts: "
                f"{sheet.listing(odd)}. Pass --ignore COL or --demographic COL; if they are texts, declare the whole "
                "scale with --rating NAME=LOW:HIGH, or name a code for no answer with --missing NAME=CODE."
            )


def _far_larger(answers: Mapping[str, np.ndarray]) -> list[str]:
    """Such as ages beside a short scale, or years beside a slider. Nothing may lie between them and the rest."""
    for top in (cells.MOST_WORDS, SLIDER_TOP):
        beyond = [column for column, seen in answers.items() if np.abs(seen).max() > top]
        if 0 < len(beyond) <= len(answers) / 3 and all(np.median(np.abs(answers[column])) > top for column in beyond):
            return beyond
    return []


def _past_the_end(answers: Mapping[str, np.ndarray]) -> list[str]:
    """Where nearly all columns stop at one point, that is the scale's end, and a column well past it is on another."""
    ends, counts = np.unique([seen.max() for seen in answers.values() if len(seen) >= 10], return_counts=True)
    if counts.max(initial=0) < max(5, 0.75 * len(answers)):
        return []
    end = ends[counts.argmax()]
    reached = np.concatenate([seen for seen in answers.values() if seen.max() == end])
    if len(np.unique(reached)) < 4:  # Most texts may leave a dimension at or near zero.
        return []
    return [column for column, seen in answers.items() if seen.max() > end + 1 and np.mean(seen > end) >= 0.25]
