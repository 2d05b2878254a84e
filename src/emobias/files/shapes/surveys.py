"""Surveys: a row for each reader, and a column for each text or for each text and question."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from emobias.core.errors import EmobiasError
from emobias.corpus.source import Source
from emobias.files import cells, names
from emobias.files.demographics import demographic_columns
from emobias.files.roles import REPEATS, holds_prose
from emobias.files.shapes import wording
from emobias.files.shapes.operations import Cuts, hold_ratings, melt
from emobias.files.shapes.survey_checks import refuse_other_scales, refuse_repeated_headers
from emobias.files.sheet import Sheet
from emobias.files.texts import TextColumn, ranks


def melt_texts(sheet: Sheet, source: Source, listed: TextColumn | None) -> Sheet | None:
    """`listed` are the texts of a texts file, whose ids the headers then have."""
    named = sheet.find(source.reader) or sheet.roles.get("reader")
    readers = [named] if named else sheet.called(names.READER)
    if not (source.text_columns or _may_be_survey(sheet, source, readers)):
        return None
    taken = {*demographic_columns(sheet), *sheet.called(names.READER), *readers}
    free = [name for name in sheet.open_columns() if name not in taken]
    columns = [name for name in sheet.matching(source.text_columns, "--text-columns") if name not in readers] or free
    cuts = _by_id(sheet, columns, listed) if listed else wording.cut_headers(sheet, columns, source)
    if len(cuts) < 2:
        return None
    if not listed:
        sheet = replace(sheet, private=wording.may_be_texts(sheet))
        refuse_repeated_headers(sheet, cuts)
        refuse_other_scales(sheet, cuts, source)

    rest, usual = sheet.with_columns({}, cuts), cells.usual_spellings((asked, 1) for _, asked in cuts.values())
    targets = {key: rest.unused_name(name) for key, name in usual.items()}
    targets = targets or {"": rest.unused_name("rating" if hold_ratings(sheet, cuts, source) else "label")}
    role, key = ("text_id", source.text_id or "text id") if listed else ("text", rest.unused_name("text"))
    if not (readers := readers or rest.called({"id"})):
        # Ranked by their answers, so that the order of the rows changes nothing.
        readers, numbers = ["reader"], ranks([sheet[name] for name in sorted(sheet.columns)])
        sheet = replace(sheet.with_columns({"reader": numbers}), places=sheet.places.with_columns(anonymous=True))
    longer = melt(sheet, {name: (text, targets[cells.category(asked)]) for name, (text, asked) in cuts.items()}, key)
    roles, answers = {role: key} | ({"reader": readers[0]} if len(readers) == 1 else {}), list(targets.values())
    return replace(longer, roles=roles, answers=answers, nameless=answers[0] if len(answers) == 1 else None)


def _may_be_survey(sheet: Sheet, source: Source, readers: list[str]) -> bool:
    named = [*source.text, source.text_id, *source.questions]
    if sheet.called(names.TEXT | names.TEXT_ID) or any(map(sheet.find, named)) or sheet.answers:
        return False
    if readers:
        return all(len(sheet) <= 2 * sheet[column].n_unique() for column in readers)
    # Free comments are all different; texts that come up again and again are those of a long file.
    return not any(
        cells.MOST_WORDS < column.n_unique() <= column.count() / REPEATS and holds_prose(column)
        for column in sheet.columns.values()
    )


def _by_id(sheet: Sheet, columns: list[str], texts: TextColumn) -> Cuts:
    """Headers such as `t1`, `t1_joy` or `joy.t1`, where `t1` is an id in the texts file."""
    ids = {cells.category(key): key for key in texts.keys.drop_nulls().sort()}
    whole = {name: (ids[key], "") for name in columns if (key := cells.category(name)) in ids}
    first, last = (
        {name: (ids[key], asked) for name in columns for key, asked in _parts(name, flip) if key in ids}
        for flip in (False, True)
    )
    found, alike = max(whole, first, last, key=len), Counter(map(cells.category, texts.keys.drop_nulls().unique()))
    if ambiguous := [name for name, (key, _) in found.items() if alike[cells.category(key)] > 1]:
        raise EmobiasError(
            f"{sheet.name}: the columns {sheet.listing(ambiguous, 5)} each fit several ids of {texts.sheet.name}, "
            "since headers match in any case and spacing. Give the texts ids that differ in more than that."
        )
    asked, shapes = {cells.category(question) for _, question in found.values()}, set(map(_shape, found))

    def looks_alike(name: str) -> bool:
        return _shape(name) in shapes or any(cells.category(part) in asked for _, part in _parts(name, found is last))

    if unlisted := [name for name in columns if name not in found and looks_alike(name)]:
        raise EmobiasError(
            f"{sheet.name}: {len(unlisted):,} columns ({sheet.listing(unlisted, 5)}) look like ratings of texts that "
            f"{texts.sheet.name} doesn't have. Add those texts, or leave the columns out with --ignore, as in 'trial*'."
        )
    return found


def _shape(header: str) -> str:
    return re.sub(r"\d+", "0", header.casefold())


def _parts(header: str, flip: bool) -> Iterator[tuple[str, str]]:
    """Every way to read a header as an id and a question, the longest id last."""
    joints = list(re.finditer(r"[\s_.:|\[(\-]+", header))
    for joint in reversed(joints) if flip else joints:
        first, second = header[: joint.start()], header[joint.end() :]
        second = second.rstrip("])") if joint[0].strip()[-1:] in ("[", "(") else second
        yield (cells.category(second), first) if flip else (cells.category(first), second)
