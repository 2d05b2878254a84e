"""The commands that take a model."""

import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from emobias.cli.columns import with_dialect_options
from emobias.core.errors import EmobiasError

if TYPE_CHECKING:
    import polars as pl

    from emobias.inference.predictor import Predictor

Model = Annotated[
    str, typer.Argument(metavar="MODEL", help="A folder, or an MLflow URI such as models:/NAME@champion.")
]
File = Annotated[Path, typer.Argument(metavar="FILE", help="Texts, under the training file's column names.")]
History = Annotated[Path | None, typer.Option(metavar="FILE", help="Readers' earlier ratings and votes.")]
TextsFile = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="The texts, for a file of ids. [default: training's, in that file's folder]"),
]
Vectors = Annotated[
    Path | None, typer.Option(metavar="FILE", help="The texts' vectors, for a model that was trained on your own.")
]
Registry = Annotated[
    Path | None,
    typer.Option(
        metavar="DIR", help="The workspace of a registered model. [default: here if this is one, or else emobias-out]"
    ),
]
Distribution = Annotated[bool, typer.Option("--distribution", help="Add the probability of each point of the scale.")]


@with_dialect_options
def predict(
    model: Model,
    file: File,
    history: History = None,
    distribution: Distribution = False,
    explain: Annotated[bool, typer.Option("--explain", help="Add the words that each label rests on.")] = False,
    texts_file: TextsFile = None,
    vectors: Vectors = None,
    workspace: Registry = None,
    *,
    columns: dict[str, Any],
) -> None:
    """Print the file's rows with their predictions, as CSV."""
    _print(_load(model, workspace, columns, vectors).predict(file, history, distribution, texts_file, explain))


@with_dialect_options
def ask(
    model: Model,
    candidates: Annotated[Path, typer.Argument(metavar="CANDIDATES", help="The texts to choose from.")],
    history: History = None,
    count: Annotated[int, typer.Option("-n", min=1, help="How many texts.")] = 3,
    reader: Annotated[
        str | None, typer.Option("--reader-id", metavar="ID", help="Whose history, if the file has several.")
    ] = None,
    interactive: Annotated[
        bool, typer.Option("--interactive", "-i", help="Ask in the terminal, and add to the history.")
    ] = False,
    texts_file: TextsFile = None,
    vectors: Vectors = None,
    workspace: Registry = None,
    *,
    columns: dict[str, Any],
) -> None:
    """Print the texts that a reader should rate next, as CSV."""
    if not interactive:
        _print(_load(model, workspace, columns, vectors).ask(candidates, history, count, reader, texts_file))
    elif history is None:
        raise EmobiasError("--interactive needs --history FILE, to write the answers to.")
    else:
        from emobias.cli.interview import interview

        interview(_load(model, workspace, columns, vectors), candidates, history, count, reader, texts_file)


@with_dialect_options
def audience(
    model: Model,
    file: File,
    history: History = None,
    distribution: Distribution = False,
    texts_file: TextsFile = None,
    vectors: Vectors = None,
    workspace: Registry = None,
    *,
    columns: dict[str, Any],
) -> None:
    """Print how each text would divide the history's readers, or else the population, as CSV."""
    _print(_load(model, workspace, columns, vectors).audience(file, history, distribution, texts_file))


def rollback(
    name: Annotated[str, typer.Argument(metavar="NAME", help="A registered model, such as demo-readers.")],
    workspace: Registry = None,
) -> None:
    """Make the previous champion the champion again."""
    from emobias.pipeline.workspace import default_root
    from emobias.registry.promotion import roll_back
    from emobias.registry.tracking import existing_registry

    with existing_registry(workspace or default_root()) as client:
        print(f"Version {roll_back(client, name)} of {name} is champion again.")


def _load(model: str, workspace: Path | None, dialect: dict[str, Any], vectors: Path | None) -> "Predictor":
    from emobias.corpus.source import Source
    from emobias.pipeline.workspace import default_root
    from emobias.registry.predictor import load

    predictor = replace(load(model, workspace or default_root()), dialect=Source(**dialect))
    return predictor.with_vectors(vectors) if vectors else predictor


def _print(table: "pl.DataFrame") -> None:
    table.write_csv(sys.stdout.buffer)
