"""The commands that take a corpus."""

import json
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from emobias.cli.columns import keywords, with_column_options
from emobias.core.terminal import printable

SourceName = Annotated[str, typer.Argument(metavar="SOURCE", help="A file, a folder, or a corpus of the catalog.")]
Out = Annotated[
    Path | None, typer.Option(metavar="DIR", help="The workspace. [default: here if this is one, or else emobias-out]")
]


@with_column_options
def run(
    source: SourceName,
    out: Out = None,
    effort: Annotated[
        Literal["quick", "standard", "best"] | None,
        typer.Option(help="How long to take; it is saved in params.yaml. [default: standard]"),
    ] = None,
    assignments: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="A setting to save in params.yaml. Repeatable."),
    ] = None,
    *,
    columns: dict[str, Any],
) -> None:
    """Study a corpus, register its models and write its report."""
    from emobias.pipeline import results
    from emobias.pipeline.params import read_assignments

    print(results.run(source, out, None, read_assignments(assignments or ()), effort, **keywords(columns)))


def _port(usual: int) -> Any:
    return typer.Option(metavar="PORT", min=1, max=65535, help=f"[default: {usual}, or the next that is free]")


def up(
    out: Out = None,
    prefect_port: Annotated[int | None, _port(4200)] = None,
    mlflow_port: Annotated[int | None, _port(5000)] = None,
    cron: Annotated[str | None, typer.Option(metavar="SCHEDULE", help="When to run the pipeline, in UTC.")] = None,
) -> None:
    """Start Prefect and MLflow on loopback, and serve the workspace's deployments."""
    from emobias.flows.servers import run_servers
    from emobias.pipeline.workspace import Workspace, default_root

    run_servers(Workspace.existing(out or default_root()), prefect_port, mlflow_port, cron)


def erase(
    workspace: Annotated[Path, typer.Argument(metavar="WORKSPACE")],
    readers: Annotated[list[str], typer.Option("--reader", metavar="ID...", help="As your file has them.")],
    more: Annotated[list[str] | None, typer.Argument(hidden=True, metavar="")] = None,
    corpus: Annotated[
        str | None, typer.Option(metavar="NAME", help="Only there, if the same id is someone else in another corpus.")
    ] = None,
) -> None:
    """Remove readers from all that a workspace holds, for good, and rebuild what depended on them."""
    from emobias.pipeline.erasure import request

    print(request.erase(workspace, [*readers, *(more or ())], corpus))


@with_column_options
def inspect(
    source: SourceName,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    *,
    columns: dict[str, Any],
) -> None:
    """Show how a corpus is read, without any model."""
    from emobias import api

    summary = api.inspect(source, **keywords(columns))
    if as_json:
        print(printable(json.dumps(summary, indent=1, ensure_ascii=False)))
    else:
        from emobias.pipeline.params import as_yaml

        print(printable(as_yaml({key: value for key, value in summary.items() if value})), end="")


def compare(
    first: Annotated[Path, typer.Argument(metavar="A", help="results/NAME of a run, or a workspace of one corpus.")],
    second: Annotated[Path, typer.Argument(metavar="B", help="The same of another run.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Print two runs' scores, and B's less A's with its paired 95% interval."""
    from emobias import comparing

    table = comparing.compare(first, second)
    print(
        printable(json.dumps(table.to_dicts(), indent=1, ensure_ascii=False) if as_json else comparing.in_lines(table))
    )


def fetch(
    names: Annotated[list[str], typer.Argument(metavar="NAME...", help="Corpora of the catalog.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Files go to DIR/data/NAME.")] = Path(),
) -> None:
    """Download corpora, or copy them from the folder that EMOBIAS_MIRROR names."""
    from emobias.corpus import catalog
    from emobias.corpus.catalog.fetch import fetch as fetch_corpus

    for name in names:
        folder, entry = fetch_corpus(name, out / "data" / name), catalog.entries().get(name)
        print(f"{folder}: {f'{entry.citation}. {entry.terms}' if entry else 'simulated.'}")
