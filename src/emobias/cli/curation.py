"""The commands that lead from answers to a corpus. They need no workspace."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from emobias.cli.columns import keywords, with_column_options
from emobias.cli.corpora import SourceName
from emobias.core.errors import EmobiasError

if TYPE_CHECKING:
    import polars as pl

Effort = Annotated[
    Literal["quick", "standard", "best"] | None, typer.Option(help="Which encoder to take. [default: standard]")
]
Assignments = Annotated[list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="A setting. Repeatable.")]
WithoutText = Annotated[bool, typer.Option("--without-text", help="From the readers alone, with no encoder.")]


@with_column_options
def gold(
    source: SourceName,
    without_text: WithoutText = False,
    effort: Effort = None,
    assignments: Assignments = None,
    *,
    columns: dict[str, Any],
) -> None:
    """Print each text's rating or label with its uncertainty, as CSV."""
    from emobias import api

    settings = _settings(assignments)
    _print(api.gold(api.read(source, **keywords(columns)), effort, without_text=without_text, settings=settings))


@with_column_options
def screen(
    source: SourceName,
    without_text: WithoutText = False,
    effort: Effort = None,
    assignments: Assignments = None,
    *,
    columns: dict[str, Any],
) -> None:
    """Print, for each reader, how likely it is that their answers ignore the text, as CSV."""
    from emobias import api

    settings = _settings(assignments)
    _print(api.screen(api.read(source, **keywords(columns)), effort, without_text=without_text, settings=settings))


@with_column_options
def split(
    source: SourceName,
    sizes: Annotated[str, typer.Option(metavar="TRAIN:DEV:TEST", help="The parts' shares.")] = "80:10:10",
    assignments: Assignments = None,
    *,
    columns: dict[str, Any],
) -> None:
    """Print the texts with their labels, a topic, and a part of a split whose parts share no topic, as CSV."""
    from emobias import api

    try:
        shares = [float(size) for size in sizes.split(":")]
    except ValueError as error:
        raise EmobiasError(f"--sizes takes three numbers, such as 80:10:10; got '{sizes}'.") from error
    _print(api.split(api.read(source, **keywords(columns)), shares, settings=_settings(assignments)))


@with_column_options
def publish(
    source: SourceName,
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new folder.")],
    studies: Annotated[bool, typer.Option(help="Whether to run both studies, for the datasheet's findings.")] = True,
    effort: Effort = None,
    assignments: Assignments = None,
    *,
    columns: dict[str, Any],
) -> None:
    """Write the gold, the answers under pseudonyms and a datasheet, as a Hugging Face dataset."""
    from emobias import api
    from emobias.readers.studied import why_no_study
    from emobias.reporting.dataset import refuse_used

    corpus, settings = api.read(source, **keywords(columns)), _settings(assignments)
    refuse_used(folder)
    study = api.study_readers(corpus, effort, settings=settings) if studies and not why_no_study(corpus) else None
    audit = api.audit_topics(corpus, effort, settings=settings) if studies and corpus.schema.layers else None
    print(api.publish(corpus, folder, study, audit, effort=effort, settings=settings) / "README.md")


def _settings(assignments: list[str] | None) -> dict[str, Any]:
    from emobias.pipeline.params import read_assignments

    return read_assignments(assignments or ())


def _print(table: "pl.DataFrame") -> None:
    from emobias.core.spreadsheets import for_spreadsheets

    for_spreadsheets(table).write_csv(sys.stdout.buffer)
