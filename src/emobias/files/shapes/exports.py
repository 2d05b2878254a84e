"""Recognising a tool's export, and following its description in exports.toml."""

import re
import tomllib
from collections.abc import Collection, Iterable
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from emobias.core.settings import Settings
from emobias.files.shapes import operations
from emobias.files.shapes.nesting import unnest_all
from emobias.files.sheet import Sheet


class Export(Settings):
    name: str
    has: list[str]
    steps: list[dict[str, Any]]
    or_cell: str | None = None
    own: str | None = None
    own_wording: str | None = None
    answers: str | None = None
    prefix: str = "$^"
    keep_names: bool = False
    ragged: bool = False
    roles: dict[str, list[str]] = {}


@cache
def _exports() -> list[Export]:
    described = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    return [Export(name=name, **export) for name, export in described.items()]


def _fitting(pattern: str | None, names: Iterable[str]) -> list[str]:
    return list(filter(re.compile(pattern, re.IGNORECASE | re.DOTALL).fullmatch, names)) if pattern else []


def find_export(columns: Collection[str], first_cells: Iterable[Any]) -> Export | None:
    cells = [cell for cell in first_cells if isinstance(cell, str)]
    fits = (
        one for one in _exports() if all(_fitting(name, columns) for name in one.has) or _fitting(one.or_cell, cells)
    )
    return next(fits, None)


def follow(export: Export, sheet: Sheet) -> Sheet:
    sheet = replace(sheet, places=sheet.places.drop("width", strict=False)) if export.ragged else sheet
    for step in map(dict, export.steps):
        if columns := _fitting(step.pop("on"), sheet.columns):
            sheet = getattr(operations, step.pop("do"))(sheet, columns, **step)
    own = {
        name
        for name in sheet.columns
        if _fitting(export.own, [name]) or _fitting(export.own_wording, [sheet.aliases.get(name, "")])
    }
    sheet = unnest_all(replace(sheet, bookkeeping=sheet.bookkeeping | own))
    answers = _fitting(export.answers, sheet.open_columns())
    # A task may carry an earlier label under its question's name, and the answer gets that name.
    short: dict[str, str] = {}
    for name in dict.fromkeys([*answers, *sheet.columns]):
        cut = re.sub(f"(?i)^(?:{export.prefix})", "", name)
        short[name] = name if cut in sheet.columns or cut in short.values() else cut
    shown = {name: name if export.keep_names else short[name] for name in sheet.columns}
    roles = {
        role: found[0] for role, names in export.roles.items() for one in names[::-1] if (found := _fitting(one, shown))
    }
    return replace(
        sheet,
        form=sheet.form.model_copy(update={"format": export.name}),
        columns={shown[name]: cells for name, cells in sheet.columns.items()},
        aliases=sheet.aliases
        | {shown[name]: short[name] if export.keep_names else name for name in short if short[name] != name},
        answers=[shown[name] for name in answers] or None,
        bookkeeping=frozenset(shown.get(name, name) for name in sheet.bookkeeping),
        roles={role: shown[name] for role, name in roles.items()},
    )
