"""How a file was read, for the user to check."""

import re
from collections.abc import Sequence
from dataclasses import replace

from pydantic import Field

from emobias.corpus.schema import UNDETERMINED, Dimension, Schema
from emobias.files.roles import Roles
from emobias.files.sheet import Form, Sheet

NOT_ENGLISH = "The texts aren't English, so the encoders are multilingual. --language CODE adds a cloze in their words."
MOST_LISTED = 30


class Reading(Form):
    """The form and the layout are those of the main file."""

    layout: str
    roles: dict[str, str]
    """By column. A column of a texts or readers file has that file's name before it."""
    unused: tuple[str, ...]
    scales: dict[str, str]
    inferred: tuple[str, ...]
    """The roles and scales that the user didn't give."""
    lines: tuple[str, ...] = Field(exclude=True)
    """The same in a few lines, fit for a log: a header that may be a text is given by its number."""


def describe(sheets: Sequence[Sheet], layout: str, roles: Roles, schema: Schema, undeclared: Sequence[str]) -> Reading:
    main, dimensions = sheets[0], schema.dimensions
    given, unused = {}, []
    if layout == "wide":
        # There may be thousands, and their headers may be the texts.
        count = sum(role == "rating" for role in roles.given.values())
        given[f"{count:,} columns"] = "rating"
    for sheet in sheets:
        for column in sheet.columns:
            role = roles.given.get((sheet.name, column))
            shown = column if sheet is main else f"{sheet.name}: {column}"
            if role is None:
                unused.append(shown)
            elif (layout, role) != ("wide", "rating"):
                given[shown] = role
    if len(unused) > MOST_LISTED:
        unused[MOST_LISTED:] = [f"and {len(unused) - MOST_LISTED:,} more"]
    return Reading(
        **main.form.model_dump(),
        layout=layout,
        roles=given,
        unused=tuple(unused),
        scales={dimension.name: _scale(dimension) for dimension in dimensions},
        inferred=(*roles.inferred, *(f"scale of {name}" for name in undeclared)),
        lines=(
            *(line for sheet in sheets for line in _column_lines(sheet, layout if sheet is main else None, roles)),
            *_scale_lines(dimensions, undeclared),
            *([NOT_ENGLISH] if schema.language == UNDETERMINED else []),
        ),
    )


def _column_lines(sheet: Sheet, layout: str | None, roles: Roles) -> list[str]:
    if layout == "wide":
        sheet = replace(sheet, private={column for column in sheet.columns if not re.fullmatch(r"[\w.]+", column)})
    by_role: dict[str, list[str]] = {}
    for column in sheet.columns:
        by_role.setdefault(roles.given.get((sheet.name, column), "unused"), []).append(column)
    lines = [f"{sheet.name}: {sheet.form.format}" + (f", {layout} layout" if layout else "")]
    for role in sorted(by_role, key=lambda role: role == "unused"):
        columns = by_role[role]
        listed = f"{len(columns):,} columns" if (layout, role) == ("wide", "rating") else sheet.listing(columns, 12)
        lines.append(f"  {role}{' (inferred)' * (role in roles.inferred)}: {listed}")
    return lines


def _scale_lines(dimensions: Sequence[Dimension], undeclared: Sequence[str]) -> list[str]:
    by_scale: dict[str, list[str]] = {}
    for dimension in dimensions:
        scale = _scale(dimension) + " (inferred)" * (dimension.name in undeclared)
        by_scale.setdefault(scale, []).append(f"'{dimension.name}'")
    return [f"Scale of {', '.join(named)}: {scale}" for scale, named in by_scale.items()]


def _scale(dimension: Dimension) -> str:
    steps = "continuous" if dimension.step is None else f"in steps of {dimension.step:g}"
    return f"{dimension.low:g} to {dimension.high:g}, {steps}"
