"""`emobias ask --interactive`: one question at a time, each chosen in the light of the answers so far."""

import csv
import io
import json
from pathlib import Path

import polars as pl
import typer

from emobias.core.errors import EmobiasError
from emobias.core.progress import note
from emobias.core.terminal import printable
from emobias.core.writing import write_whole
from emobias.corpus.ids import reader_keys
from emobias.corpus.schema import Dimension, Layer
from emobias.files.cells import category
from emobias.inference.predictor import Predictor


def interview(
    predictor: Predictor, candidates: Path, history: Path, count: int, reader: str | None, texts_file: Path | None
) -> None:
    schema = predictor.reader_model.schema
    texts = pl.DataFrame({schema.text_column: predictor.read(candidates, texts_file=texts_file).rows.texts})
    header = [schema.reader_column or "reader", schema.text_column, *schema.of_readers]
    if history.suffix.lower() != ".csv":
        raise EmobiasError("Answers are written as CSV, so the history's name must end in .csv.")
    if history.exists():
        if not history.read_bytes().startswith(_line(header).encode()):
            raise EmobiasError(
                f"Answers can be added only to a history with the header {','.join(header)}. Name a new file."
            )
        readers = predictor.read(history, "history").rows.readers
        reader = reader or (readers[0] if len(set(reader_keys(readers))) == 1 else None)
    for turn in range(1, count + 1):
        chosen = predictor.ask(texts, history if history.exists() else None, 1, reader)
        if chosen.is_empty():
            note("Every candidate has been rated.")
            break
        text = chosen.item()
        print(printable(f"\n{turn} of {count}: {text}"))
        answers = [*map(_ask, schema.dimensions), *map(_ask_for_vote, schema.voted)]
        before = history.read_text(encoding="utf-8").rstrip("\n") + "\n" if history.exists() else _line(header)
        # Saved after each text, so that stopping early loses nothing.
        write_whole(history, before + _line([reader or "me", text, *answers]), derived_from=[candidates])
    note(f"The answers are in {history}.")


def _ask(dimension: Dimension) -> str:
    while True:
        rating = typer.prompt(f"  {printable(dimension.name)} ({dimension.low:g} to {dimension.high:g})", type=float)
        if dimension.low <= rating <= dimension.high:
            return f"{rating:g}"
        print("  That is outside the scale.")


def _ask_for_vote(layer: Layer) -> str:
    known = {category(name): name for name in layer.classes}
    how = "; any number of them, parted by ;" * layer.multi_label
    while True:
        said = typer.prompt(printable(f"  {layer.name} ({', '.join(layer.classes)}{how})"), "", show_default=False)
        parts = [part for part in (said.split(";") if layer.multi_label else [said]) if part.strip()]
        if all(category(part) in known for part in parts) and (parts or layer.multi_label):
            chosen = [known[category(part)] for part in parts]
            return json.dumps(chosen, ensure_ascii=False) if layer.multi_label else chosen[0]
        print("  That is none of the classes.")


def _line(cells: list[str]) -> str:
    stream = io.StringIO()
    csv.writer(stream, lineterminator="\n").writerow(cells)
    return stream.getvalue()
