"""How a file was read, for the user to check."""

from collections.abc import Sequence

from emobias.corpus.files.roles import Roles
from emobias.corpus.files.sheet import Form, Sheet
from emobias.corpus.schema import Dimension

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


def describe(
    sheets: Sequence[Sheet], layout: str, roles: Roles, dimensions: Sequence[Dimension], undeclared: Sequence[str]
) -> Reading:
    main = sheets[0]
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
    )


def _scale(dimension: Dimension) -> str:
    steps = "continuous" if dimension.step is None else f"in steps of {dimension.step:g}"
    return f"{dimension.low:g} to {dimension.high:g}, {steps}"
