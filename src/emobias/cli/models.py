"""The commands that take a model."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from emobias.core.errors import EmobiasError

if TYPE_CHECKING:
    import polars as pl

    from emobias.registry.predictor import Predictor

Model = Annotated[
    str, typer.Argument(metavar="MODEL", help="A folder, or an MLflow URI such as models:/NAME@champion.")
]
File = Annotated[Path, typer.Argument(metavar="FILE", help="Texts, under the training file's column names.")]
History = Annotated[Path | None, typer.Option(metavar="FILE", help="Readers' earlier ratings.")]
Distribution = Annotated[bool, typer.Option("--distribution", help="Add the probability of each point of the scale.")]


def predict(model: Model, file: File, history: History = None, distribution: Distribution = False) -> None:
    """Print the file's rows with their predictions, as CSV."""
    _print(_load(model).predict(file, history, distribution))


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
) -> None:
    """Print the texts that a reader should rate next, as CSV."""
    if not interactive:
        _print(_load(model).ask(candidates, history, count, reader))
    elif history is None:
        raise EmobiasError("--interactive needs --history FILE, to write the answers to.")
    else:
        from emobias.cli.interview import interview

        interview(_load(model), candidates, history, count, reader)


def audience(model: Model, file: File, history: History = None, distribution: Distribution = False) -> None:
    """Print how each text would divide the history's readers, or else the population, as CSV."""
    _print(_load(model).audience(file, history, distribution))


def rollback(
    name: Annotated[str, typer.Argument(metavar="NAME", help="A registered model, such as demo-readers.")],
) -> None:
    """Make the previous champion the champion again."""
    from emobias.pipeline.workspace import default_root
    from emobias.registry.promotion import roll_back
    from emobias.registry.tracking import existing_registry

    with existing_registry(default_root()) as client:
        print(f"Version {roll_back(client, name)} of {name} is champion again.")


def _load(model: str) -> "Predictor":
    from emobias.encoders.encoder import CachedEncoder
    from emobias.pipeline.workspace import default_root
    from emobias.registry.predictor import load

    return load(model, CachedEncoder.on_disk(), default_root())


def _print(table: "pl.DataFrame") -> None:
    table.write_csv(sys.stdout.buffer)
