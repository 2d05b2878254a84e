"""The operations that reshape a table. Each takes a sheet and some of its columns, and exports.toml names them."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np
import polars as pl

from emobias.corpus.assemble import EMPTY_ROW
from emobias.corpus.source import Source
from emobias.files import blanks, cells, limits, names
from emobias.files.sheet import Sheet

Cuts = Mapping[str, tuple[str, str]]
"""By column: the key of the rows that its cells go to, and the column that they go to there."""


def unnest(sheet: Sheet, columns: Sequence[str], prefix: str | None = None) -> Sheet:
    """An object's fields become columns, such as `reader.age`. Another prefix holds where the name is still free."""
    for column in columns:
        records = list(map(cells.parsed, sheet[column]))
        odd = np.array([not isinstance(record, dict | None) for record in records])
        sheet.refuse(odd, column, "a cell that isn't a JSON object", "Export the file again.")
        fields, others = cells.fields_of([one or {} for one in records], sheet.name), sheet.with_columns({}, [column])
        named = {
            key: f"{column}.{key}" if prefix is None or others.find(prefix + key) else prefix + key for key in fields
        }
        sheet = others.with_columns({named[key]: fields[key] for key in fields})
        sheet = sheet if prefix is None else replace(sheet, aliases=sheet.aliases | {named[key]: key for key in fields})
    return sheet


def split(sheet: Sheet, columns: Sequence[str], mark: str) -> Sheet:
    """A cell such as `1,0,1` becomes a list."""

    def parts(cell: str) -> str | None:
        return (
            cell if isinstance(cells.parsed(cell), list) else cells.written([one.strip() for one in cell.split(mark)])
        )

    return sheet.with_columns({column: cells.convert(sheet[column], parts) for column in columns})


def explode(sheet: Sheet, columns: Sequence[str], key: str | None = None, empty: str = EMPTY_ROW) -> Sheet:
    """A row for each item of some lists that run side by side, or for each field of an object, whose name is `key`."""
    nested = {column: [cells.parsed(cell) or [] for cell in sheet[column]] for column in columns}
    items = {name: [list(one.values()) if isinstance(one, dict) else one for one in nested[name]] for name in nested}
    lengths = np.array([len(one) if isinstance(one, list) else -1 for one in items[columns[0]]], dtype=int)
    for column, lists in items.items():
        odd = lengths != [len(one) if isinstance(one, list) else -2 for one in lists]
        sheet.refuse(odd, column, "no list that has an item for each reader", "Correct them.")
    items |= {key: nested[columns[0]]} if key else {}
    longer = sheet.take(np.repeat(np.arange(len(sheet)), lengths))
    longer = longer.with_columns({name: cells.column_of(chain.from_iterable(one)) for name, one in items.items()})
    return replace(longer, dropped=sheet.dropped + Counter({empty: int((lengths == 0).sum())}))


def melt(sheet: Sheet, cuts: Cuts, key: str) -> Sheet:
    """A row for each old row and key that has an answer. Columns that are cut alike give repeated rows."""
    sheet.require_whole_rows(cuts)
    seen: Counter[tuple[str, str]] = Counter()
    blocks: dict[tuple[str, int], dict[str, str]] = {}
    for column, cut in cuts.items():
        blocks.setdefault((cut[0], seen[cut]), {})[cut[1]] = column
        seen[cut] += 1
    targets = list(dict.fromkeys(target for _, target in cuts.values()))
    limits.refuse_above(limits.CELLS, len(sheet) * len(blocks) * len(targets), "cells in long form", sheet.name)
    given = [np.any([sheet[name].is_not_null().to_numpy() for name in one.values()], axis=0) for one in blocks.values()]
    rows, block = np.nonzero(np.transpose(given))
    longer, blank = sheet.with_columns({}, cuts).take(rows), pl.repeat(None, len(sheet), dtype=pl.String, eager=True)
    new, sources = {key: pl.Series([name for name, _ in blocks]).gather(block)}, {}
    for target in targets:
        stacked = pl.concat([sheet[one[target]] if target in one else blank for one in blocks.values()], rechunk=True)
        new[target] = stacked.gather(block * len(sheet) + rows)
        shown = [sheet.show(one.get(target, target)) for one in blocks.values()]
        sources[f"of {target}"] = pl.Series(shown, dtype=pl.Categorical).gather(block)
    dropped = sheet.dropped + Counter({EMPTY_ROW: len(sheet) - len(np.unique(rows))})
    return replace(longer.with_columns(new), places=longer.places.with_columns(**sources), dropped=dropped)


def hold_ratings(sheet: Sheet, cuts: Cuts, source: Source) -> bool:
    return names.most(
        cells.RatingParser(source.words).may_be_ratings(sheet[name]) for name in cuts if sheet[name].count()
    )


def stack(sheet: Sheet, columns: Sequence[str], pattern: str) -> Sheet:
    """Melts by name: the groups of `pattern` are the column `question`, and the column that a cell goes to."""
    found = {column: match for column in columns if (match := re.fullmatch(pattern, column))}
    return melt(sheet, {column: (one["question"], one["to"]) for column, one in found.items()}, "question")


def drop(sheet: Sheet, columns: Sequence[str], matching: str, reason: str | None = None) -> Sheet:
    for column in columns:
        sheet = sheet.without(blanks.answers(sheet, column).str.contains(rf"(?is)^\s*(?:{matching})\s*$"), reason)
    return sheet


def drop_copies(sheet: Sheet, columns: Sequence[str], reason: str) -> Sheet:
    """The last of the rows that agree on these columns stays."""
    rows = pl.DataFrame({name: sheet[name] for name in columns}).to_struct()
    return sheet.without(~rows.is_last_distinct(), reason)


def drop_screens(sheet: Sheet, columns: Sequence[str], kind: str, answer: str, wording: str, reason: str) -> Sheet:
    """Keeps the commonest kind of trial that has a text and an answer, without the instructions of that same kind."""
    sheet = sheet.without(sheet[columns[0]].is_null() | blanks.answers(sheet, answer).is_null(), reason)
    trials = pl.DataFrame({"text": sheet[columns[0]], "kind": sheet[kind], "answer": sheet[answer]})
    rare = trials.select(size=pl.len().over("kind")).select(2 * pl.col("size") < pl.max("size")).to_series()
    if len(kinds := trials["kind"].filter(~rare).unique().sort()) > 1:
        remedy = f"Leave out those that aren't answers about a text, with --skip '{kind}=KIND'."
        sheet.refuse(~rare, kind, f"several kinds of trial ({', '.join(map(str, kinds))})", remedy)
    unanimous = trials.select(pl.col("answer").n_unique().over("text") == 1).to_series()
    return sheet.without(rare | (unanimous & trials["text"].str.contains(wording)), reason)


def substitute(sheet: Sheet, columns: Sequence[str], pattern: str, by: str = "") -> Sheet:
    return sheet.with_columns({name: sheet[name].str.replace_all(pattern, by).replace("", None) for name in columns})


def spread(sheet: Sheet, columns: Sequence[str], name: str, value: str, unless: str) -> Sheet:
    """A list of objects becomes one object, with each `value` under its `name`, unless it has the key `unless`."""

    def by_name(cell: str) -> str | None:
        named = [one for one in cells.parsed(cell) if isinstance(one, dict) and name in one]
        return cells.written({one[name]: one.get(value) for one in named if unless not in (one.get(value) or ())})

    return sheet.with_columns({column: cells.convert(sheet[column], by_name) for column in columns})


def unwrap(sheet: Sheet, columns: Sequence[str], keys: str, ticks: bool = False) -> Sheet:
    """An answer out of an object: the value of one of `keys`, or with `ticks` the names of the fields that are true."""

    def inner(value: Any, ticks: bool) -> Any:
        if isinstance(value, list) and len(value) == 1:
            return inner(value[0], ticks)
        if not isinstance(value, dict):
            return value
        answer = next((value[key] for key in value if re.fullmatch(keys, key)), [*_ticked(value)] if ticks else value)
        if not isinstance(answer, list):
            return answer
        chosen = [one[-1] if isinstance(one, list) else one for one in answer]  # The end of a path in a taxonomy.
        return chosen[0] if len(chosen) == 1 else chosen or None

    for column in columns:
        given = {cell: cells.parsed(cell) for cell in sheet[column].drop_nulls().unique()}
        # A box is ticked in one way. A field that takes several values is a rating.
        marks = {(key, str(on)) for one in given.values() if isinstance(one, dict) for key, on in _ticked(one).items()}
        boxes = ticks and len(marks) == len(dict(marks))
        answers = {cell: cells.written(inner(value, boxes)) for cell, value in given.items()}
        sheet = sheet.with_columns({column: cells.convert(sheet[column], answers.get)})
    return sheet


def _ticked(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {key: on for key, on in fields.items() if on not in (False, None, "", "false")}


def name_choices(sheet: Sheet, columns: Sequence[str], options: str) -> Sheet:
    """A numbered choice gets its `text` from the row's list of options, unless those are a scale's wording."""

    def named(chosen: str | None, listed: str | None) -> list[str]:
        texts = {one.get("id"): str(one.get("text")) for one in cells.parsed(listed) or () if "text" in one}
        texts = {} if names.is_worded_scale(texts.values()) else texts
        return [texts.get(one, one) if str(one).isdigit() else one for one in cells.parsed(chosen) or ()]

    for column in columns if options in sheet.columns else ():
        sheet = sheet.with_columns({column: cells.column_of(map(named, sheet[column], sheet[options]))})
    return sheet


def gather_ticks(sheet: Sheet, columns: Sequence[str], pattern: str) -> Sheet:
    """Columns of true and false, whose names `pattern` cuts into a question and a choice, become an object of ticks."""
    groups: dict[str, dict[str, str]] = {}
    for column in columns:
        if (cut := re.fullmatch(pattern, column)) and sheet[column].str.contains("(?i)^(true|false)$").all():
            groups.setdefault(cut["question"], {})[cut["choice"]] = column
    for question, group in ((question, group) for question, group in groups.items() if len(group) > 1):
        ticks = pl.DataFrame({choice: sheet[column].str.to_lowercase() for choice, column in group.items()})
        sheet = sheet.with_columns({question: cells.column_of(ticks.to_dicts())})
        sheet = replace(sheet, bookkeeping=sheet.bookkeeping | set(group.values()))
    return sheet


def take_wording(sheet: Sheet, columns: Sequence[str], sign: str, noise: str = "$^") -> Sheet:
    """If a cell in the first two rows matches `sign`, the first row is the questions' wording, and no answers."""
    signs = [sheet[name].str.contains(sign).fill_null(False) for name in columns]
    if not any(found.head(2).any() for found in signs):
        return sheet
    aliases = {name: re.sub(noise, "", sheet[name][0]).strip() for name in sheet.columns if sheet[name][0]}
    # Each file of a folder has those rows.
    again = pl.select(pl.all_horizontal(pl.lit(sheet[name].eq_missing(sheet[name][0])) for name in columns)).to_series()
    return replace(sheet.without(again | pl.select(pl.any_horizontal(signs)).to_series()), aliases=aliases)
