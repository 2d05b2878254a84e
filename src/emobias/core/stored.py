"""Frozen dataclasses on disk: their arrays as safetensors, the rest as JSON, and nothing pickled."""

import json
import shutil
from pathlib import Path
from typing import Annotated, Any, TypeVar

import numpy as np
from pydantic import PlainSerializer, PlainValidator, SerializationInfo, TypeAdapter, ValidationInfo
from safetensors import SafetensorError
from safetensors.numpy import load_file, save_file

from emobias.core.errors import EmobiasError

FORMAT = 3
"""Formats 2 and 3 only add fields. Their defaults say what an older one didn't know, so that it is read as it is."""
Stored = TypeVar("Stored")


def _set_aside(array: np.ndarray, info: SerializationInfo) -> str:
    arrays: Any = info.context
    name = str(len(arrays))
    arrays[name] = np.asarray(array, order="C")
    return name


def _take_back(name: str, info: ValidationInfo) -> np.ndarray:
    arrays: Any = info.context
    return arrays[name]


Array = Annotated[np.ndarray, PlainValidator(_take_back), PlainSerializer(_set_aside)]


def store(value: Stored, kind: type[Stored], stem: Path) -> None:
    """Writes `stem`.json and `stem`.safetensors."""
    arrays: dict[str, np.ndarray] = {}
    content = TypeAdapter(kind).dump_python(value, mode="json", context=arrays)
    stem.parent.mkdir(parents=True, exist_ok=True)
    save_file(arrays, stem.with_suffix(".safetensors"))
    stem.with_suffix(".json").write_text(json.dumps({"format": FORMAT, "content": content}, indent=1), encoding="utf-8")
    # safetensors makes its file private, which a model's server under another user couldn't read.
    shutil.copymode(stem.with_suffix(".json"), stem.with_suffix(".safetensors"))


def restore(kind: type[Stored], stem: Path) -> Stored:
    try:
        stored = json.loads(stem.with_suffix(".json").read_bytes())
        refuse_newer(stored["format"], stem.parent)
        arrays = load_file(stem.with_suffix(".safetensors"))
        return TypeAdapter(kind).validate_python(stored["content"], context=arrays)
    except (ValueError, KeyError, TypeError, FileNotFoundError, SafetensorError) as error:
        raise EmobiasError(
            f"The files {stem}.* are damaged or missing. Restore them, or run the pipeline again."
        ) from error


def format_of(file: Path) -> int | None:
    """None if the file is too damaged to say. A newer format is refused."""
    try:
        found = int(json.loads(file.read_bytes())["format"])
    except (ValueError, KeyError, TypeError):
        return None
    refuse_newer(found, file.parent)
    return found


def refuse_newer(found: int, where: Path | str) -> None:
    if found > FORMAT:
        raise EmobiasError(f"{where} has format {found}, and this emobias reads up to {FORMAT}. Upgrade emobias.")
