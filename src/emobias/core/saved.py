"""Frozen dataclasses that save and load themselves."""

import shutil
from dataclasses import MISSING, dataclass, fields, make_dataclass
from pathlib import Path
from typing import Any, Self, get_args, get_type_hints

import polars as pl

from emobias.core.stored import restore, store
from emobias.core.writing import claim, replacing

INDEX = "index"
TABLES: dict[type, Any] = {pl.DataFrame: pl.read_parquet, pl.LazyFrame: pl.scan_parquet}


@dataclass(frozen=True, eq=False, repr=False)
class Saved:
    """On disk, a table is a Parquet file, a field that saves itself is a folder, and the rest is in `index`."""

    def save(self, folder: str | Path) -> Path:
        """Writes it to a folder that is new or empty, or holds an earlier save."""
        folder, (kinds, plain) = claim(Path(folder), f"{INDEX}.json"), _layout(type(self))
        store(plain(*(getattr(self, field.name) for field in fields(plain))), plain, folder / INDEX)
        for name, kind in kinds.items():
            if kind in TABLES:
                # By way of another file, since a lazy table may be reading from this one.
                with replacing(folder / f"{name}.parquet") as partial:
                    getattr(self, name).lazy().sink_parquet(partial)
            elif part := getattr(self, name):
                part.save(folder / name)
            else:
                shutil.rmtree(folder / name, ignore_errors=True)
        return folder

    @classmethod
    def load(cls, folder: str | Path) -> Self:
        """Reads what `save` wrote. Call it on the class."""
        folder, (kinds, plain) = Path(folder).absolute(), _layout(cls)
        values = dict(vars(restore(plain, folder / INDEX)))
        # A table that an earlier format didn't have is a field with a default.
        optional = {one.name for one in fields(cls) if one.default_factory is not MISSING and one.name in kinds}
        for name, kind in kinds.items():
            if name in optional and not (folder / f"{name}.parquet").exists():
                continue
            if kind in TABLES:
                values[name] = TABLES[kind](folder / f"{name}.parquet", glob=False)
            else:
                values[name] = kind.load(folder / name) if (folder / name).is_dir() else None
        return cls(**values)


def _layout(saved: type[Saved]) -> tuple[dict[str, Any], Any]:
    """The types of the fields that have files of their own, and a dataclass of the others."""
    hints, kinds, others = get_type_hints(saved, include_extras=True), {}, []
    for name in (field.name for field in fields(saved)):
        kind = get_args(hints[name])[0] if type(None) in get_args(hints[name]) else hints[name]
        if kind in TABLES or hasattr(kind, "load"):
            kinds[name] = kind
        else:
            others.append((name, hints[name]))
    return kinds, make_dataclass(saved.__name__, others)
