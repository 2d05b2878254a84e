"""The commands that take a corpus."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

import typer

from emobias.cli.columns import resolve, with_column_options

SourceName = Annotated[str, typer.Argument(metavar="SOURCE", help="A file, or the name of a corpus in the catalog.")]
DEFAULT_WORKSPACE = Path("emobias-out")


@with_column_options
def run(
    source: SourceName,
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="The workspace. [default: here if this is one, or else emobias-out]"),
    ] = None,
    assignments: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="A setting to save in params.yaml. Repeatable."),
    ] = None,
    *,
    columns: dict[str, Any],
) -> None:
    """Study a corpus, register its models and write its report."""
    from emobias.pipeline import running
    from emobias.pipeline.summary import closing_summary
    from emobias.pipeline.workspace import Workspace

    root = out or (Path() if Workspace(Path()).exists else DEFAULT_WORKSPACE)
    print(closing_summary(running.run(*resolve(source, columns), root, assignments or ())))


@with_column_options
def inspect(
    source: SourceName,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    *,
    columns: dict[str, Any],
) -> None:
    """Show how a corpus is read, without any model."""
    from emobias.corpus.catalog.fetch import fetch as fetch_corpus
    from emobias.corpus.files.read import read_source
    from emobias.corpus.gates.ingested import corpus_rules
    from emobias.corpus.gates.rules import check_quickly
    from emobias.corpus.loading import describe, load_corpus

    (given, name), how = resolve(source, columns), {}
    if name:
        with TemporaryDirectory() as scratch:
            fetched = Path("data", name)
            corpus = load_corpus(name, given, fetched if fetched.is_dir() else fetch_corpus(name, Path(scratch)))
    else:
        corpus, reading = read_source(given)
        how = {"read_as": reading.model_dump(mode="json", exclude_none=True)}
    check_quickly(corpus_rules(corpus))
    summary = describe(corpus) | how
    if as_json:
        print(json.dumps(summary, indent=1, ensure_ascii=False))
    else:
        from emobias.pipeline.params import as_yaml

        print(as_yaml({key: value for key, value in summary.items() if value}), end="")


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
