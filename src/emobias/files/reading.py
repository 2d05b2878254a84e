"""How a file was read, for the user to check."""

from collections.abc import Iterator, Sequence

from pydantic import Field

from emobias.corpus.schema import UNDETERMINED, Schema
from emobias.files.roles import Roles
from emobias.files.sheet import Form, Sheet

MIXED = "The texts are in no one language, so the encoders are multilingual. If they are, pass --language CODE."


class Reading(Form):
    """The form is that of the main file, and the columns are those of its long form."""

    roles: dict[str, str]
    """By column. A column of a texts or readers file has that file's name before it."""
    unused: tuple[str, ...]
    scales: dict[str, str]
    inferred: tuple[str, ...]
    """The roles and scales that the user didn't give."""
    lines: tuple[str, ...] = Field(exclude=True)
    """The same in a few lines, fit for a log: a header that may be a text is given by its number."""


def describe(sheets: Sequence[Sheet], roles: Roles, schema: Schema, undeclared: Sequence[str]) -> Reading:
    main, given, lines = sheets[0], dict[str, str](), []
    layout = main.form.layout
    if layout == "long":
        layout = "stacked" if "dimension" in roles.given.values() else layout if schema.reader_column else "labelled"
    for sheet in sheets:
        own = {
            name: roles.given.get((sheet.name, name), "unused") for name in (*sheet.columns, *sorted(sheet.bookkeeping))
        }
        given |= {name if sheet is main else f"{sheet.name}: {name}": role for name, role in own.items()}
        lines.append(f"{sheet.name}: {sheet.form.format}" + f", {layout} layout" * (sheet is main))
        for role, columns in sorted(_grouped(own), key=lambda group: group[0] == "unused"):
            lines.append(f"  {role}{' (inferred)' * (role in roles.inferred)}: {sheet.listing(columns, 12)}")
    scales = {
        one.name: f"{one.low:g} to {one.high:g}, " + (f"in steps of {one.step:g}" if one.step else "continuous")
        for one in schema.dimensions
    }
    marked = {f"'{name}'": scale + " (inferred)" * (name in undeclared) for name, scale in scales.items()}
    lines += [f"Scale of {', '.join(named)}: {scale}" for scale, named in _grouped(marked)]
    if schema.language != Schema().language:
        lines.append(MIXED if schema.language == UNDETERMINED else f"Language: {schema.language}")
    return Reading(
        **main.form.model_dump() | {"layout": layout},
        roles={name: role for name, role in given.items() if role != "unused"},
        unused=tuple(name for name, role in given.items() if role == "unused"),
        scales=scales,
        inferred=(*roles.inferred, *(f"scale of {name}" for name in undeclared)),
        lines=tuple(lines),
    )


def _grouped(values: dict[str, str]) -> Iterator[tuple[str, list[str]]]:
    return ((value, [key for key in values if values[key] == value]) for value in dict.fromkeys(values.values()))
