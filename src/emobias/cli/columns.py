"""The options that say how to read a file, which the commands share."""

from collections.abc import Callable, Collection
from functools import wraps
from inspect import Parameter, signature
from typing import Annotated, Any

import typer

from emobias.core.errors import EmobiasError

ONE, MANY = str | None, list[str] | None
# Each field of Source: its option, what that takes, and its help.
OPTIONS: dict[str, tuple[str, Any, str, str]] = {
    "text": ("--text", MANY, "COL", "The column of texts. Repeat it for a text in several parts."),
    "reader": ("--reader", ONE, "COL", "The column of readers' ids."),
    "reader_columns": ("--reader-columns", MANY, "COL", "With a column for each reader, those. * is any characters."),
    "text_columns": ("--text-columns", MANY, "COL", "With a column for each text, those. * is any characters."),
    "ratings": ("--rating", MANY, "COL[=LOW:HIGH]", "A column of ratings, with its scale. Repeatable."),
    "labels": (
        "--label",
        MANY,
        "COL",
        "A column of labels, or LAYER=COL,COL with a column for each class. Repeatable.",
    ),
    "language": ("--language", ONE, "CODE", "The texts' language, or und for a mix. [default: identified]"),
    "demographics": ("--demographic", MANY, "COL", "A column about the reader. Repeatable."),
    "topic": ("--topic", ONE, "COL", "Your own topics, in place of discovered ones."),
    "predicted": ("--predicted", MANY, "[NAME=]COL", "Another model's predictions, to score and audit. Repeatable."),
    "split": ("--split", ONE, "COL", "Your own train, dev and test."),
    "group": ("--group", ONE, "COL", "What related texts share, to keep them on one side of every split."),
    "vectors": ("--vectors", ONE, "FILE", "Your own text vectors, in place of the reader study's encoder."),
    "time": ("--time", ONE, "COL", "How long each answer took, in any one unit."),
    "drop_readers": ("--drop-readers", ONE, "FILE", "Readers to leave out: a list, or what `emobias screen` printed."),
    "translations": ("--translation", MANY, "CODE=COL", "A column of translations. Repeatable."),
    "texts_file": ("--texts-file", ONE, "FILE", "The texts, if they have a file of their own."),
    "readers_file": ("--readers-file", ONE, "FILE", "The demographics, if they have a file of their own."),
    "text_id": ("--text-id", ONE, "COL", "The column of texts' ids."),
    "dimension": ("--dimension", ONE, "COL", "With a row for each dimension, the column that names it."),
    "value": ("--value", ONE, "COL", "With a row for each dimension, the column of ratings."),
    "words": ("--word", MANY, "WORD=N", "The rating that a word of the scale stands for. Repeatable."),
    "missing": ("--missing", MANY, "[COL=]CODE", "A code for no answer, such as 99. Repeatable."),
    "literal": ("--literal", MANY, "WORD", "A word such as NA that is a class, topic or id, and no blank. Repeatable."),
    "label_separator": ("--label-separator", ONE, "MARK", "What parts a cell's labels; or 'none', or 'rows'."),
    "blank_labels": ("--blank-labels", ONE, "no-class|unlabelled", "What a blank means on a multi-label layer."),
    "ignore": ("--ignore", MANY, "COL", "A column to leave out; * stands for any characters. Repeatable."),
    "skip": ("--skip", MANY, "COL=VALUE", "Rows to leave out; * stands for any characters. Repeatable."),
    "sheet": ("--sheet", ONE, "NAME", "The workbook's sheet."),
    "encoding": ("--encoding", ONE, "NAME", "The file's encoding, if it is ambiguous."),
    "separator": ("--separator", ONE, "MARK", "The file's separator, if it is ambiguous."),
    "quotes": ("--quotes/--no-quotes", bool | None, "", "Whether quotation marks enclose cells."),
}
PAIRED = ("translations", "words")


def with_dialect_options(command: Callable[..., None]) -> Callable[..., None]:
    return with_column_options(command, ("skip", "sheet", "encoding", "separator", "quotes"))


def with_column_options(command: Callable[..., None], fields: Collection[str] = OPTIONS) -> Callable[..., None]:
    """Replaces a command's `columns` parameter with the options, and hands it those that were given."""

    @wraps(command)
    def run(**arguments: Any) -> None:
        columns = {field: value for field in fields if (value := arguments.pop(field)) not in (None, [])}
        command(**arguments, columns=columns)

    own = [parameter for parameter in signature(command).parameters.values() if parameter.name != "columns"]
    shared = [
        Parameter(
            field,
            Parameter.KEYWORD_ONLY,
            default=None,
            annotation=Annotated[kind, typer.Option(option, metavar=value or None, help=text)],
        )
        for field, (option, kind, value, text) in OPTIONS.items()
        if field in fields
    ]
    run.__signature__ = signature(command).replace(parameters=own + shared)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in own + shared}
    return run


def keywords(columns: dict[str, Any]) -> dict[str, Any]:
    """The options as `emobias.read` takes them."""
    from pydantic import ValidationError

    from emobias.corpus.source import Source

    fields = columns | {
        field: dict(pair.rpartition("=")[::2] for pair in columns[field]) for field in PAIRED if field in columns
    }
    for field in PAIRED:
        if "" in fields.get(field, ()):
            raise EmobiasError(f"{OPTIONS[field][0]} takes {OPTIONS[field][2]}.")
    try:
        Source(**fields)
    except ValidationError as error:
        option, _, form, _ = OPTIONS[str(error.errors()[0]["loc"][0])]
        raise EmobiasError(
            f"{option} takes {form}. {error.errors()[0]['msg'].removeprefix('Value error, ')}."
        ) from error
    return fields
