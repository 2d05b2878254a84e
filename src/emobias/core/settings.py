"""The base of every section of params.yaml."""

from collections.abc import Mapping
from difflib import get_close_matches
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from emobias.core.errors import EmobiasError


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    @model_validator(mode="before")
    @classmethod
    def _suggest_nearest_key(cls, given: Any) -> Any:
        for key in given if isinstance(given, dict) else ():
            if key not in cls.model_fields:
                nearest = get_close_matches(str(key), cls.model_fields, n=1, cutoff=0)
                raise ValueError(f"unknown setting '{key}'; did you mean '{nearest[0]}'?")
        return given


def flattened(nested: Mapping[str, Any]) -> dict[str, Any]:
    """With dots in its keys in place of sections."""
    flat: dict[str, Any] = {}
    for key, value in nested.items():
        inner = flattened(value) if isinstance(value, Mapping) else {}
        flat |= {f"{key}.{name}": own for name, own in inner.items()} or {key: value}
    return flat


def explain(error: ValidationError) -> EmobiasError:
    faults = (
        ": ".join(filter(None, [".".join(map(str, fault["loc"])), fault["msg"].removeprefix("Value error, ")]))
        for fault in error.errors()
    )
    return EmobiasError("\n".join(faults))
