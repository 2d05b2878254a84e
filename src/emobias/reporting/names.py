"""Users' names, cut to fit a figure."""

from collections.abc import Sequence
from itertools import accumulate, takewhile
from unicodedata import east_asian_width


def short_names(names: Sequence[str], length: int) -> list[str]:
    """Distinct names stay distinct. A name loses its middle, or else what it shares with others, or gets a number."""
    cut = [_cut(name, length) for name in names]
    for short in {one for one in cut if cut.count(one) > 1}:
        places = [place for place, one in enumerate(cut) if one == short]
        for place, part in zip(places, _differing([names[place] for place in places]), strict=True):
            cut[place] = _cut(part, length)
    if len(set(cut)) == len(cut):
        return cut
    return [f"{place}. {_cut(name, length - 3)}" for place, name in enumerate(names, 1)]


def _cut(name: str, length: int) -> str:
    name = " ".join(name.split())
    widths = [2 if east_asian_width(character) in "WF" else 1 for character in name]
    if sum(widths) <= length:
        return name
    head, tail = (sum(used < length / 2 for used in accumulate(side)) for side in (widths, widths[::-1]))
    return f"{name[:head].rstrip()}…{name[-tail:].lstrip()}"


def _differing(names: Sequence[str]) -> list[str]:
    """The words in which they differ, with a word on either side."""
    words = [name.split() for name in names]
    before, after = (max(_shared_start([one[::step] for one in words]) - 1, 0) for step in (1, -1))
    return ["…" * bool(before) + " ".join(one[before : len(one) - after]) + "…" * bool(after) for one in words]


def _shared_start(words: Sequence[Sequence[str]]) -> int:
    return len(list(takewhile(lambda column: len(set(column)) == 1, zip(*words, strict=False))))
