"""params.yaml, typed once."""

import io
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, NonNegativeInt, ValidationError
from ruamel.yaml import YAML, YAMLError

from emobias.core.errors import EmobiasError
from emobias.core.settings import Settings
from emobias.corpus.source import Source
from emobias.corpus.translation import TranslationSettings
from emobias.readers.settings import ReaderSettings, Recipe
from emobias.topics.settings import AuditSettings, OutsideSettings, TopicSettings, Transfer

# Names go into commands and paths.
Name = Annotated[str, Field(pattern=r"^\w[\w-]*$")]
Key = Annotated[str, Field(coerce_numbers_to_str=True)]
FILE_FIELDS = ("file", "texts_file", "readers_file")


class Compute(Settings):
    """Where independent trainings run. No stage depends on this, since it changes no result."""

    ray: str | None = None
    """None runs them in the stage's own process; "local" starts Ray; anything else is a cluster's address."""
    gpu_share: float = Field(1.0, gt=0, le=1)


class Params(Settings):
    seed: NonNegativeInt = 0
    corpora: dict[Name, Source] = {}
    translate: TranslationSettings = TranslationSettings()
    readers: ReaderSettings = ReaderSettings()
    networks: Recipe = Recipe()
    topics: TopicSettings = TopicSettings()
    topic_names: dict[Name, dict[Key, str]] = {}
    audit: AuditSettings = AuditSettings()
    outside: OutsideSettings = OutsideSettings()
    transfers: dict[Name, Transfer] = {}
    compute: Compute = Compute()


def corpus_name(file: Path) -> str:
    return re.sub(r"[^\w-]+", "-", file.stem).strip("-") or "corpus"


def read_document(path: Path) -> Any:
    """With its comments and order, so that writing it back keeps a user's edits. A missing setting gets its default."""
    try:
        document = YAML().load(path) if path.exists() else {}
    except YAMLError as error:
        raise EmobiasError(f"{path} isn't valid YAML: {' '.join(str(error).split())}") from error
    _fill(document := document or {}, Params().model_dump(mode="json"))
    return document


def _fill(document: Any, defaults: dict[str, Any]) -> None:
    for key, default in defaults.items():
        if document.get(key) is None:
            document[key] = default
        elif isinstance(default, dict) and isinstance(document[key], dict):
            _fill(document[key], default)


def as_yaml(document: Any) -> str:
    stream = io.StringIO()
    YAML().dump(document, stream)
    return stream.getvalue()


def read_assignments(assignments: Sequence[str]) -> dict[str, Any]:
    """Each is KEY=VALUE, with YAML in the value."""
    settings = {}
    for assignment in assignments:
        key, equals, text = assignment.partition("=")
        if not equals:
            raise EmobiasError(f"--set takes KEY=VALUE, such as seed=1; got '{assignment}'.")
        try:
            settings[key.strip()] = YAML().load(text) if text else ""
        except YAMLError as error:
            raise EmobiasError(f"The value in '{assignment}' isn't valid YAML. Put it in quotes.") from error
    return settings


def assign(document: Any, settings: Mapping[str, Any]) -> None:
    """Dots in a key lead into sections."""
    for path, value in settings.items():
        *sections, key = path.split(".")
        target = document
        for section in sections:
            target = target.setdefault(section, {})
            if not isinstance(target, dict):
                raise EmobiasError(f"Can't set {path}: '{section}' has no settings under it.")
        target[key] = value


def explain(error: ValidationError) -> EmobiasError:
    faults = (
        ": ".join(filter(None, [".".join(map(str, fault["loc"])), fault["msg"].removeprefix("Value error, ")]))
        for fault in error.errors()
    )
    return EmobiasError("\n".join(faults))


def parse(document: Any) -> Params:
    try:
        params = Params.model_validate(document)
    except ValidationError as error:
        raise explain(error) from error
    for name, transfer in params.transfers.items():
        if missing := {transfer.train, transfer.test} - set(params.corpora):
            raise EmobiasError(f"transfers.{name} needs the corpus '{missing.pop()}'. Run it in this workspace first.")
    return params
