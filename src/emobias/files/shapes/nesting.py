"""Cells that hold several things: an object, or the answers of all of a text's readers."""

from dataclasses import replace
from typing import Any

from emobias.core.errors import EmobiasError
from emobias.files import cells, names
from emobias.files.shapes.operations import drop, explode, split, unnest
from emobias.files.sheet import Sheet

SAMPLE = 200


def _sample(sheet: Sheet, column: str) -> list[Any]:
    """Empty unless the column holds lists or objects."""
    nested = sheet[column].head(10 * SAMPLE).str.contains(r"^\s*[\[{]").all()
    return [cells.parsed(cell) for cell in sheet[column].drop_nulls().head(SAMPLE)] if nested else []


def _objects(sheet: Sheet, column: str) -> list[dict[str, Any]]:
    sample = _sample(sheet, column)
    return sample if all(isinstance(one, dict) for one in sample) else []


def unnest_all(sheet: Sheet) -> Sheet:
    while nested := [name for name in sheet.open_columns() if _objects(sheet, name)]:
        sheet = unnest(sheet, nested)
    return sheet


def explode_readers(sheet: Sheet, named: str | None) -> Sheet | None:
    """A row for each reader, if a text's row has them all: in an object, in a list of objects, or in parallel lists."""
    if reader := named or next(iter(sheet.called(names.READER)), None):
        return _parallel(sheet, reader) if may_list_readers(sheet, reader) else _listing(sheet, names.TEXT)
    if keyed := [name for name in sheet.called(names.ANSWERS) if _is_keyed_by_reader(sheet, name)]:
        reader, column = sheet.unused_name("reader"), _single(sheet, keyed)
        sheet = replace(explode(sheet, [column], reader), roles={"reader": reader})
        longer = unnest(sheet, [column], prefix="") if _objects(sheet, column) else None
        return unnest_all(longer or replace(sheet, answers=[column], nameless=column))
    sheet = unnest_all(sheet)
    readers = [name for name in sheet.open_columns() if _last_part(name) in names.READER | names.READERS]
    readers = [name for name in readers if may_list_readers(sheet, name)]
    return _listing(sheet, names.READER) or (_parallel(sheet, readers[0]) if len(readers) == 1 else None)


def _listing(sheet: Sheet, known: frozenset[str]) -> Sheet | None:
    """A row for each object of a list, if those have a field of a known name that the table lacks."""

    def has_field(column: str) -> bool:
        items = [item for one in _sample(sheet, column) if isinstance(one, list) for item in one]
        return names.most(isinstance(item, dict) and known.intersection(map(names.fold, item)) for item in items)

    if sheet.called(known) or not (listed := list(filter(has_field, sheet.open_columns()))):
        return None
    sheet = unnest_all(unnest(explode(sheet, [_single(sheet, listed)]), listed, prefix=""))
    return drop(sheet, sheet.called({"status"}), "discarded|draft", "unfinished annotation")


def _last_part(column: str) -> str:
    return names.fold(column.rpartition(".")[2])


def may_list_readers(sheet: Sheet, column: str) -> bool:
    first = cells.as_strings(sheet[column].head(SAMPLE).drop_nulls())
    return _last_part(column) in names.READERS or names.most(cell.startswith("[") for cell in first)


def _single(sheet: Sheet, columns: list[str]) -> str:
    if len(columns) > 1:
        raise EmobiasError(
            f"{sheet.name}: {sheet.listing(columns)} each hold readers. Leave out all but one with --ignore."
        )
    return columns[0]


def _is_keyed_by_reader(sheet: Sheet, column: str) -> bool:
    """Under a name such as `labels`, the keys may as well be layers. Readers' ids have digits."""
    keys = {str(key) for one in _objects(sheet, column) for key in one}
    ids = names.fold(column) in names.VOTES or names.most(any(map(str.isdigit, key)) for key in keys)
    return bool(keys) and ids and (names.KNOWN | names.EMOTION | names.READERS).isdisjoint(map(names.fold, keys))


def _parallel(sheet: Sheet, readers: str) -> Sheet | None:
    """The columns that have as many items as the readers' column, row by row."""
    top = sheet.take(sheet[readers].is_not_null().arg_true().head(SAMPLE))
    mark = max(",;|", key=lambda mark: top[readers].str.count_matches(mark, literal=True).sum())
    top = split(top, top.open_columns(), mark)
    counts = {name: [len(cells.parsed(cell) or ()) for cell in top[name]] for name in top.open_columns()}
    several = [at for at, count in enumerate(counts[readers]) if count > 1]
    beside = [name for name in counts if names.most(counts[name][at] == counts[readers][at] for at in several)]
    beside = [name for name in beside if name not in (readers, *sheet.called(names.TEXT))]
    if not beside:
        return None
    answers = [name for name in beside if _last_part(name) in names.ANSWERS] or beside
    nameless = answers[0] if len(answers) == 1 and _last_part(answers[0]) in names.ANSWERS else None
    sheet = explode(split(sheet, [readers, *beside], mark), [readers, *beside])
    return replace(sheet, roles={"reader": readers}, answers=answers, nameless=nameless)
