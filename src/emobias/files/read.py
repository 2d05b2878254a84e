"""From a user's files to a corpus."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import polars as pl

from emobias.core.errors import EmobiasError
from emobias.corpus.assemble import EMPTY_ROW, REPEATED_PAIR, Keyed, assemble, pack
from emobias.corpus.schema import Layer, Schema
from emobias.corpus.source import Source
from emobias.corpus.tables import Corpus, Origin
from emobias.files import labels, names, trained
from emobias.files.demographics import demographics_table, listed_readers
from emobias.files.folders import open_folder
from emobias.files.formats import as_export, open_sheet
from emobias.files.language import infer_language
from emobias.files.layouts import Layout, LayoutFinder
from emobias.files.reading import Reading, describe
from emobias.files.records import frame_sheet
from emobias.files.roles import Roles
from emobias.files.scales import Declared, find_scale
from emobias.files.sheet import Form, Sheet
from emobias.files.stacked import Pairs
from emobias.files.texts import texts_table, translations_table

Frames = Mapping[str, pl.DataFrame]


@dataclass(frozen=True)
class Files:
    main: Sheet
    texts: Sheet | None
    readers: Sheet | None

    def main_and(self, *others: Sheet | None) -> list[Sheet]:
        return [self.main, *(sheet for sheet in others if sheet is not None)]


def read_source(source: Source, folder: Path = Path(), frames: Frames | None = None) -> tuple[Corpus, Reading]:
    """The source's file names are keys of `frames`, or paths that are absolute or start in `folder`."""
    files, roles = _open_files(source, folder, frames or {}), Roles()
    sheets = files.main_and(files.texts, files.readers)
    _claim_named_columns(files, source, roles)
    claimed = [labels.claim_layer(files.main_and(files.texts), given, roles) for given in source.labels]
    layout = LayoutFinder(files.main, files.texts, source, roles).read()
    claimed += [(files.main, column, []) for column in layout.labels]
    demographics = _demographics(files, layout, source, roles)
    for sheet in sheets:
        sheet.require_whole_rows([column for file, column in roles.given if file == sheet.name])

    rated = layout.pairs.rated if layout.pairs else []
    _refuse_repeated_names([item.name for item in rated] + [name for _, name, _ in claimed])
    dropped = sum((Counter(sheet.dropped) for sheet in sheets), Counter())
    layers, labelled = _layers(claimed, layout, source, dropped)
    schema = Schema(
        language=source.language or infer_language(layout.texts.content),
        text_column=layout.texts.column,
        reader_column=layout.reader_column,
        dimensions=tuple(find_scale(files.main.name, item, source.words) for item in rated),
        layers=layers,
        training_file=trained.remember(files.main, files.texts, source, roles, layout.questions),
    )
    texts = texts_table(layout.texts, source)
    if layout.pairs:
        dropped.update({EMPTY_ROW: layout.pairs.empty, REPEATED_PAIR: layout.pairs.repeated})
    elif labelled is not None and layout.keys is not None:
        # Texts that lost their labels are counted already, each under its own reason.
        key = pl.col("key")
        texts = texts.filter(key.is_in(labelled["key"].implode()) | ~key.is_in(layout.keys.implode()))
    keyed = Keyed(
        texts=texts,
        ratings=_ratings(layout.pairs) if layout.pairs else None,
        demographics=demographics,
        votes=labelled,
        predictions=_predictions(files, layout, layers, source),
        translations=translations_table(layout.texts, source, schema.language),
        dropped=dict(dropped),
    )
    origins = dict.fromkeys(("texts", "translations"), layout.texts.sheet.name)
    origins |= {"ratings": files.main.name, "labels": (claimed[0][0] if claimed else files.main).name}
    corpus = assemble(keyed, schema, Origin(files=origins))
    if layout.texts.id_column is None:
        corpus = replace(corpus, texts=corpus.texts.with_columns(key=pl.lit(None, pl.String)))
    undeclared = [item.name for item in rated if item.bounds is None]
    return corpus, describe(sheets, layout.name, roles, schema, undeclared)


def _open_files(source: Source, folder: Path, frames: Frames) -> Files:
    if source.file is None:
        raise EmobiasError("This corpus has no file. Name the file of its ratings or labels.")
    named = [source.text, source.text_id, source.reader, source.dimension, source.value, source.topic, *source.labels]
    expected = list(filter(None, named + [Declared.parse(given).name for given in source.ratings]))

    def opened(file: str, options: Source) -> Sheet:
        if file in frames:
            sheet = as_export(frame_sheet(file, frames[file], Form(format="frame")))
        else:
            sheet = (open_folder if (folder / file).is_dir() else open_sheet)(folder / file, expected, options)
        if not len(sheet):
            left_out = "".join(f" Left out as {reason}: {count:,}." for reason, count in sheet.dropped.items() if count)
            raise EmobiasError(f"{sheet.name} has a header but no rows of data.{left_out}")
        return replace(sheet, literal=source.literal)

    main = opened(source.file, source)
    ignored = {column for pattern in source.ignore for column in main.matching(pattern, "--ignore")}
    main = replace(main, columns={name: cells for name, cells in main.columns.items() if name not in ignored})
    beside = source.model_copy(update={"sheet": None, "separator": None})
    texts, readers = (opened(file, beside) if file else None for file in (source.texts_file, source.readers_file))
    files = Files(main, texts, readers)
    called = [sheet.name for sheet in files.main_and(texts, readers)]
    if len(set(called)) < len(called):
        raise EmobiasError(f"Two of this corpus's files have one name ({', '.join(called)}). Give each its own.")
    return files


def _claim_named_columns(files: Files, source: Source, roles: Roles) -> None:
    """Before anything is inferred, so that inference can't take a column that has a use."""
    main, about_texts = [files.main], files.main_and(files.texts)[-1:]
    for sheets, role, named in (
        (main, "reader", [source.reader]),
        (files.main_and(files.texts), "text id", [source.text_id]),
        (main, "dimension", [source.dimension]),
        (main, "value", [source.value]),
        (about_texts, "topic", [source.topic]),
        (about_texts, "translation", source.translations.values()),
        (files.main_and(files.texts), "predicted", [given.rpartition("=")[2] for given in source.predicted]),
        (files.main_and(files.readers)[::-1], "demographic", source.demographics),
    ):
        for wanted in filter(None, named):
            roles.claim(sheets, wanted, role)


def _refuse_repeated_names(given: list[str]) -> None:
    for name, count in Counter(given).items():
        if count > 1:
            raise EmobiasError(f"'{name}' is given {count} times as a --rating or --label. Give it once.")


def _ratings(pairs: Pairs) -> pl.DataFrame:
    table = pl.DataFrame({"reader": pairs.readers, "key": pairs.keys, "row": pairs.rows})
    return table.with_columns(pack(*(pl.lit(item.values) for item in pairs.rated)))


def _demographics(files: Files, layout: Layout, source: Source, roles: Roles) -> pl.DataFrame | None:
    if layout.readers is None or layout.reader_column is None:
        if source.demographics or files.readers is not None:
            raise EmobiasError(
                f"{files.main.name}: demographics describe readers. Pass --reader COL, or leave them out."
            )
        return None
    sheets = [(files.main, layout.readers)]
    if files.readers is not None:
        sheets.insert(0, (files.readers, listed_readers(files.readers, layout.reader_column, layout.readers, roles)))
    return demographics_table(sheets, source.demographics, roles)


def _votes(labelling: labels.Labelling, layout: Layout) -> tuple[pl.DataFrame, int, int]:
    if labelling.sheet is layout.texts.sheet and layout.keys is not layout.texts.keys:
        return labels.votes_of(labelling, layout.texts.keys, None)
    if layout.keys is None:
        raise EmobiasError(
            f"{labelling.sheet.name} has a row for each reader, so '{labelling.name}' can't label a text. "
            "Put the labels in the texts file (--texts-file)."
        )
    return labels.votes_of(labelling, layout.keys, layout.readers)


def _layers(
    claimed: list[tuple[Sheet, str, list[str]]], layout: Layout, source: Source, dropped: Counter[str]
) -> tuple[tuple[Layer, ...], pl.DataFrame | None]:
    layers, tables = [], []
    for sheet, name, columns in claimed:
        said = labels.read_layer(sheet, name, columns, source)
        table, unlabelled, repeated = _votes(said, layout)
        dropped[f"text without a label in {name}"] += unlabelled
        if layout.pairs is None:
            dropped[REPEATED_PAIR] = max(dropped[REPEATED_PAIR], repeated)
        layers.append(labels.layer_of(said, table))
        tables.append(table)
    return tuple(layers), pl.concat(tables) if tables else None


def _predictions(files: Files, layout: Layout, layers: tuple[Layer, ...], source: Source) -> pl.DataFrame | None:
    tables = {}
    for given in source.predicted:
        name, _, wanted = given.rpartition("=")
        meant = [layer for layer in layers if not name or names.fold(layer.name) == names.fold(name)]
        if len(meant) != 1 or meant[0].name in tables:
            listed = ", ".join(f"'{layer.name}'" for layer in layers) or "none; pass --label"
            raise EmobiasError(f"--predicted {given}: write LAYER=COL, once for each layer. The layers are {listed}.")
        layer, (sheet, column) = meant[0], Roles().claim(files.main_and(files.texts), wanted, "predicted")
        said = labels.from_cells(sheet, column, source.label_separator, layer.classes)
        if not said.classes.explode().is_in(layer.classes).any():
            raise EmobiasError(
                f"{sheet.name}, column {sheet.show(column)} (--predicted) holds none of the classes of "
                f"'{layer.name}'. Write its predictions with the same class names."
            )
        if layer.multi_label:
            said = replace(said, classes=said.classes.fill_null(pl.lit([], labels.CLASSES)), multi_label=True)
        else:
            remedy = f"'{layer.name}' has one class for each text, so give one prediction."
            sheet.refuse(said.classes.list.len() > 1, column, "several classes", remedy)
        tables[layer.name] = _votes(said, layout)[0].with_columns(layer=pl.lit(layer.name))
    return pl.concat(tables.values()) if tables else None
