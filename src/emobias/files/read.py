"""From a user's files to a corpus: `formats` gives a table, `shapes` its long form, and the rest its columns' roles."""

from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from copy import deepcopy
from dataclasses import replace
from pathlib import Path

import polars as pl

from emobias.core.errors import EmobiasError
from emobias.corpus.assemble import assemble
from emobias.corpus.schema import Schema
from emobias.corpus.source import Source
from emobias.corpus.tables import Corpus, Origin
from emobias.files import answers, labels, predicted, splits, texts, times, trained
from emobias.files.demographics import demographics_table
from emobias.files.formats.opening import open_sheet
from emobias.files.formats.typed import typed_sheet
from emobias.files.language import infer_language
from emobias.files.questions import QuestionFinder
from emobias.files.reading import Reading, describe
from emobias.files.roles import Roles
from emobias.files.scales import read_ratings
from emobias.files.shapes.long_form import as_plain_table, long_form
from emobias.files.sheet import Sheet

Frames = Mapping[str, pl.DataFrame]


def read_source(source: Source, folder: Path = Path(), frames: Frames | None = None) -> tuple[Corpus, Reading]:
    """The source's file names are keys of `frames`, or paths that are absolute or start in `folder`."""
    opened, listed, source = open_in_long_form(source, folder, frames or {}, roles := Roles())
    main, listing, people = opened["file"], opened.get("texts"), opened.get("readers")
    _claim_named_columns(main, listing, people, source, roles, strict=True)
    texts_files = [] if listing is None else [listing]
    if main.find(source.split):
        labels.named_layers([main, *texts_files], source.labels, trial := deepcopy(roles))
        repeated = splits.repeated_in_a_later_part(main, answers.identify_rows(main, listed, source, trial), source)
        main = main.without(repeated, splits.REPEATED_LATER)
    sheets, labelled = list((opened | {"file": main}).values()), [main, *texts_files]
    layers, absent = labels.named_layers(labelled, source.labels, roles)
    rows = answers.identify_rows(main, listed, source, roles)
    rated, found = QuestionFinder(main, source, roles, rows.readers, rows.keys, absent).find()
    if rows.readers is None and listed is None:
        rows = answers.Rows(by_row := texts.keyed_by_row(rows.texts, source, roles), by_row.keys)
    demographics = demographics_table(main, people, rows.reader_column, rows.readers, source.demographics, roles)
    taken = times.times_table(main, rows, source.time, roles)
    for sheet in sheets:
        sheet.require_whole_rows(column for file, column in roles.given if file == sheet.name)
    layers += found
    for name, count in Counter(one.name for one in (*rated, *layers)).items():
        if count > 1:
            raise EmobiasError(f"'{name}' is given {count} times as a --rating or --label. Give it once.")

    scales = read_ratings(rated, source) if rated else []
    votes = [labels.read_layer(one, rows.places(one), source, splits.parts_of(one.sheet, source)) for one in layers]
    blank_is_no_class = tuple(one.layer.name for one in votes if one.blank_is_no_class)
    ticked = tuple(one.name for one in layers if one.ticked)
    schema = Schema(
        language=source.language or infer_language(rows.texts.content),
        text_column=rows.texts.column,
        reader_column=rows.reader_column,
        dimensions=tuple(dimension for dimension, _ in scales),
        layers=tuple(one.layer for one in votes),
        training_file=trained.remember(main, listing, rows.texts, source, roles, blank_is_no_class, ticked),
    )
    given = [(question, cells) for question, (_, cells) in zip(rated, scales, strict=True)]
    said = [(question, one.said) for question, one in zip(layers, votes, strict=True)]
    keyed = answers.keyed_answers(main, rows, given, said, source)
    classes, numbers = predicted.read_predictions(
        labelled, rows, rated, [*zip(layers, schema.layers, strict=True)], source
    )
    keyed = replace(
        keyed,
        demographics=demographics,
        predictions=classes,
        predicted=numbers,
        last_parts=texts.last_parts_table(rows.texts),
        split=splits.split_table(labelled, rows, source.split),
        groups=splits.groups_table(labelled, rows, source.group),
        times=taken,
        translations=texts.translations_table(rows.texts, source, schema.language),
        dropped=sum((sheet.dropped for sheet in sheets), Counter(keyed.dropped)),
    )
    files = dict.fromkeys(("texts", "translations"), rows.texts.sheet.name)
    files |= {"ratings": main.name, "labels": (layers[0].sheet if layers else main).name}
    merged = {one.layer.name: one.spellings for one in votes if one.spellings}
    corpus = assemble(keyed, schema, Origin(files=files, merged=merged))
    if rows.texts.id_column is None:
        corpus = replace(corpus, texts=corpus.texts.with_columns(key=pl.lit(None, pl.String)))
    return corpus, describe(sheets, roles, schema, [one.name for one in rated if one.bounds is None])


def open_in_long_form(
    source: Source, folder: Path, frames: Frames, roles: Roles
) -> tuple[dict[str, Sheet], texts.TextColumn | None, Source]:
    """The tables by kind, the texts of a texts file, and the source with what the main table's shape settles."""
    opened = _open_files(source, folder, frames)
    main, listing = opened["file"], opened.get("texts")
    _claim_named_columns(main, listing, opened.get("readers"), source, roles, strict=False)
    listed = None if listing is None else texts.listed_texts(listing, main, source, roles)
    if not len(main := long_form(main, source, listed)):
        left_out = "".join(f" Left out as {reason}: {count:,}." for reason, count in (+main.dropped).items())
        raise EmobiasError(f"{main.name} has a header but no rows of data.{left_out}")
    settled = {key: main.roles[key] for key in main.roles if not getattr(source, key)}  # The user's options win.
    return opened | {"file": main}, listed, Source(**source.model_dump() | settled)


def _open_files(source: Source, folder: Path, frames: Frames) -> dict[str, Sheet]:
    named = [*source.text, source.text_id, source.reader, source.dimension, source.value, source.topic, source.split]
    expected, beside = [*filter(None, named), *source.questions], Source(encoding=source.encoding, quotes=source.quotes)
    opened: dict[str, Sheet] = {}
    for kind, file in (("file", source.file), ("texts", source.texts_file), ("readers", source.readers_file)):
        if file:
            options = beside if opened else source
            sheet = typed_sheet(file, frames[file]) if file in frames else open_sheet(folder / file, expected, options)
            # Roles are kept by a sheet's name, and the files of one archive all have its name.
            name = f"{sheet.name} ({kind})" if any(one.name == sheet.name for one in opened.values()) else sheet.name
            opened[kind] = as_plain_table(replace(sheet, name=name, literal=source.literal), options)
    return opened


def _claim_named_columns(
    main: Sheet, listing: Sheet | None, people: Sheet | None, source: Source, roles: Roles, strict: bool
) -> None:
    """Before anything is inferred, so that inference can't take a column that has a use."""
    about_texts = main if listing is None else listing
    for among, role, named in (
        ([main], "reader", [source.reader]),
        ([main, about_texts], "text id", [source.text_id]),
        ([main], "dimension", [source.dimension]),
        ([main], "value", [source.value]),
        ([main], "time", [source.time]),
        ([about_texts], "topic", [source.topic]),
        ([about_texts], "translation", source.translations.values()),
        ([main, about_texts], "split", [source.split]),
        ([main, about_texts], "group", [source.group]),
        ([main, about_texts], "label", () if strict else source.labels),
        ([main if people is None else people, main], "demographic", source.demographics),
    ):
        for wanted in filter(None, named):
            if strict or any(sheet.find(wanted) for sheet in among):
                roles.claim(among, wanted, role)
    for given in source.predicted:
        with suppress(*[] if strict else [EmobiasError]):
            sheet, columns = predicted.predicted_columns([main, about_texts], given)
            for column in columns:
                roles.give(sheet, column, "predicted")
