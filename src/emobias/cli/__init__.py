"""The command line. Each command imports what it needs when it runs, so that `--help` is instant."""

import typer

from emobias.cli import corpora, curation, models
from emobias.core.errors import shown_plainly
from emobias.core.processes import collect_seldom

app = typer.Typer(
    help="Measure and handle two biases in emotion data: who read the text, and what the corpus is about.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    # A traceback's local variables would be users' texts and ids.
    pretty_exceptions_enable=False,
)
for command in (
    corpora.run,
    corpora.inspect,
    curation.gold,
    curation.screen,
    curation.split,
    curation.publish,
    corpora.compare,
    corpora.fetch,
    corpora.up,
    corpora.erase,
    models.predict,
    models.ask,
    models.audience,
    models.rollback,
):
    app.command()(command)


def main() -> None:
    collect_seldom()
    with shown_plainly():
        app()
