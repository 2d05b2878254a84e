"""A row for each text, and a column for each reader or for each reader and question."""

import re
from collections import Counter
from dataclasses import replace
from itertools import combinations

from emobias.core.errors import EmobiasError
from emobias.corpus.source import Source
from emobias.files import cells, names
from emobias.files.roles import REPEATS, holds_prose, likely_texts
from emobias.files.shapes.operations import Cuts, hold_ratings, melt
from emobias.files.sheet import Sheet

_JOINT = r"[\s_.:#(\[-]"
_COUNTED, _CALLED = ("|".join(sorted(words)) for words in (names.NUMBERED_READER, names.READER))
_READER = rf"(?:{_COUNTED}){_JOINT}*\d+|(?:{_CALLED}){_JOINT}+[^\W_]+"
_NAMED = re.compile(rf"(?i)(?:(.*?){_JOINT}+)??({_READER})(?:{_JOINT}+(.*?))?[)\]]?")
_NUMBERED = re.compile(rf"(.*?[^\W\d_]){_JOINT}*(\d+)(?:{_JOINT}+(\D+))?")
_ABOUT = names.KNOWN | names.BOOKKEEPING | names.EMOTION | names.SUMMARY | {"name"}


def melt_readers(sheet: Sheet, source: Source) -> Sheet | None:
    if source.reader_columns:
        cuts = _as_named(sheet, sheet.matching(source.reader_columns, "--reader-columns"), source)
    elif any(sheet.find(name.rpartition("=")[2].split(",")[0]) or "*" in name for name in source.questions):
        return None
    else:
        free = [name for name in sheet.open_columns() if sheet.headers.get(name, name).strip() == name]
        free = [name for name in free if name not in map(sheet.find, source.text) and not holds_prose(sheet[name])]
        cuts = _shared(_by_words(free)) or _by_numbers(sheet, free)
    if not cuts:
        return None
    rest = sheet.with_columns({}, cuts)
    plain = "rating" if hold_ratings(sheet, cuts, source) else "vote" if rest.find("label") else "label"
    targets = {question: rest.unused_name(question or plain) for _, question in cuts.values()}
    # As in worker_1, label_1, worker_2, label_2: the numbers are places, and one column says who took each.
    ids = [name for name in targets.values() if names.fold(name) in names.READER]
    reader = rest.unused_name("place" if ids else "reader")
    longer = melt(sheet, {column: (who, targets[question]) for column, (who, question) in cuts.items()}, reader)
    answers = [*targets.values(), *rest.called(names.LABEL)]
    nameless = answers[0] if len(targets) == 1 and names.fold(answers[0]) in names.ANSWERS else None
    return replace(longer, roles={"reader": (ids or [reader])[0]}, answers=answers, nameless=nameless)


def melt_places(sheet: Sheet) -> Sheet | None:
    """`text1`, `joy1`, `text2`, `joy2`: a row holds several texts, each with its own answers."""
    cuts = {
        name: (cut[2], cut[1]) for name in sheet.open_columns() if (cut := _NUMBERED.fullmatch(name)) and not cut[3]
    }
    prose = {cuts[name][1] for name in cuts if holds_prose(sheet[name])}
    numbers = {stem: {number for number, other in cuts.values() if other == stem} for _, stem in cuts.values()}
    stems = [stem for stem in numbers if len(numbers[stem]) > 1 and all(numbers[stem] == numbers[one] for one in prose)]
    if len(prose) != 1 or len(stems) < 2 or sheet.called(names.TEXT):
        return None
    cuts = {name: cut for name, cut in cuts.items() if cut[1] in stems}
    longer = melt(sheet, cuts, place := sheet.unused_name("place"))
    aliases = {stem: re.sub(rf"{_JOINT}*\d+$", "", sheet.aliases.get(name, name)) for name, (_, stem) in cuts.items()}
    answers = sheet.answers and [cuts[name][1] if name in cuts else name for name in sheet.answers]
    return replace(longer, aliases=sheet.aliases | aliases, answers=answers, bookkeeping=sheet.bookkeeping | {place})


def _as_named(sheet: Sheet, columns: list[str], source: Source) -> Cuts:
    """The columns may still be a grid of readers and questions, as `joy_ann`, `fear_ann`, `joy_bob`, `fear_bob`."""
    if len(cuts := _by_words(columns)) == len(columns):
        return cuts
    halves = {name: (cut[1], cut[2]) for name in columns if (cut := re.fullmatch(rf"(.+?){_JOINT}+(.+?)[)\]]?", name))}
    sides = [set(side) for side in zip(*halves.values(), strict=True)]
    if not sides or min(map(len, sides)) < 2 or len(sides[0]) * len(sides[1]) != len(columns):
        return {column: (column, "") for column in columns}
    known = {*names.EMOTION, *map(names.fold, source.questions)}
    first_asks, second_asks = (not known.isdisjoint(map(names.fold, side)) for side in sides)
    if first_asks == second_asks:
        raise EmobiasError(
            f"{sheet.name}: each of {sheet.listing(columns, 4)} names two things, and it isn't clear which is the "
            "reader. Name the others with --rating NAME or --label NAME."
        )
    return {name: (second, first) if first_asks else (first, second) for name, (first, second) in halves.items()}


def _by_words(columns: list[str]) -> Cuts:
    """`Rater A`, `annotator_2_joy` or `joy.coder1`. Beside those, `rater_mean` is no reader."""
    found = {column: cut for column in columns if (cut := _NAMED.fullmatch(column))}
    ids = {column: names.words(cut[2])[-1] for column, cut in found.items()}
    counted = [name for name in found if len(ids[name]) == 1 or any(map(str.isdigit, found[name][2]))]
    readers = counted if 2 * len(counted) > len(found) else [name for name in found if ids[name] not in _ABOUT]
    cuts = {column: (found[column][2], found[column][1] or found[column][3] or "") for column in readers}
    places = [cut[1] for column in columns if column not in cuts and (cut := _NUMBERED.fullmatch(column))]
    return cuts if names.ANSWERS.isdisjoint(map(names.fold, places)) else {}


def _by_numbers(sheet: Sheet, columns: list[str]) -> Cuts:
    """`Valence1` and `Valence2`, `r1_joy` and `joy_r2`, or ids such as `A0001`. Numbers say less than words do."""
    found = {}
    for column, cut in ((column, cut) for column in columns if (cut := _NUMBERED.fullmatch(column))):
        question, last = _last_word(cut[1])
        if names.fold(last) not in names.NO_READER | names.BOOKKEEPING | names.TEXT:
            is_id = len(last) == 1 or cut[3]
            found[column] = (last + column[cut.end(1) : cut.end(2)], cut[3] or question) if is_id else (cut[2], cut[1])
    if not (cuts := _shared(found)) or sheet.called(names.READER):
        return {}
    # Where a text has several rows, and they aren't its questions, the readers are in the rows.
    repeated = len(sheet) >= REPEATS * likely_texts(sheet).n_unique()
    if not sheet.called(names.DIMENSION) if repeated else sheet.called(names.LABEL):
        return {}
    questions = {question for _, question in cuts.values() if names.fold(question) not in names.READER}
    asked = [[name for name in cuts if cuts[name][1] == one] for one in questions]
    return cuts if all(_could_be_readers(sheet, own) for own in asked) else {}


def _last_word(stem: str) -> tuple[str, str]:
    *start, last = re.split(f"({_JOINT}+)", stem)
    return "".join(start[:-1]), last


def _shared(cuts: Cuts) -> Cuts:
    readers = Counter(question for _, question in cuts.values())
    return {column: cut for column, cut in cuts.items() if readers[cut[1]] > 1}


def _could_be_readers(sheet: Sheet, columns: list[str]) -> bool:
    """Readers agree at least by chance. A text's first and second class hardly ever do."""
    if all(cells.RatingParser({}).fits(sheet[name]) for name in columns if sheet[name].count()):
        return True
    rows = [list(filter(None, row)) for row in zip(*(sheet[name].head(500) for name in columns), strict=True)]
    alike = [one == other for row in rows for one, other in combinations(row, 2)]
    classes = Counter(one for row in rows for one in row)
    chance = sum((count / classes.total()) ** 2 for count in classes.values())
    return 2 * sum(alike) > chance * len(alike)
