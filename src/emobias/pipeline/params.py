"""params.yaml: a study's settings, and those that only a workspace has."""

import io
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field, model_validator
from ruamel.yaml import YAML, YAMLError

from emobias.core.errors import EmobiasError
from emobias.core.settings import Settings
from emobias.core.writing import write_whole
from emobias.corpus.source import Source
from emobias.settings import EFFORTS, StudySettings, assign, departures

# Names go into commands and paths.
Name = Annotated[str, Field(pattern=r"^\w[\w-]*$")]
SHOWN = 3
Key = Annotated[str, Field(coerce_numbers_to_str=True)]


class Transfer(Settings):
    train: str
    test: str
    layer: str = "emotion"


class Compute(Settings):
    """Where independent trainings run. No stage depends on this, since it changes no result."""

    ray: str | None = None
    """None runs them in the stage's own process; "local" starts Ray; anything else is a cluster's address."""
    gpu_share: float = Field(1.0, gt=0, le=1)


class Params(StudySettings):
    corpora: dict[Name, Source] = {}
    topic_names: dict[Name, dict[Key, str]] = {}
    transfers: dict[Name, Transfer] = {}
    compute: Compute = Compute()

    @model_validator(mode="after")
    def _transfers_have_their_corpora(self) -> Self:
        for name, transfer in self.transfers.items():
            if missing := {transfer.train, transfer.test} - set(self.corpora):
                raise ValueError(
                    f"transfers.{name} needs the corpus '{missing.pop()}'. Run it in this workspace first."
                )
        return self

    @property
    def departures(self) -> list[str]:
        """The effort, and the first few of the study's settings that differ from that effort's, as KEY=VALUE."""
        differing = departures(self.of_sections(*StudySettings.model_fields), self.effort)
        return [self.effort, *differing[:SHOWN], *["…"] * (len(differing) > SHOWN)]

    @classmethod
    def read(cls, root: Path) -> Self:
        return cls.parse(read_document(root / "params.yaml"))


def defaults() -> dict[str, Any]:
    """What an effort decides is null, so that a value there is the user's."""
    document = Params().model_dump(mode="json")
    assign(document, {path: None for preset in EFFORTS.values() for path in preset})
    return document


def read_document(path: Path) -> Any:
    """With its comments and order, so that writing it back keeps a user's edits. A missing setting gets its default."""
    try:
        document = YAML().load(path) if path.exists() else {}
    except YAMLError as error:
        raise EmobiasError(f"{path} isn't valid YAML: {' '.join(str(error).split())}") from error
    _fill(document := document or {}, defaults())
    return document


def _fill(document: Any, defaults: dict[str, Any]) -> None:
    for key, default in defaults.items():
        if key not in document or (document[key] is None and default is not None):
            document[key] = default
        elif isinstance(default, dict) and isinstance(document[key], dict):
            _fill(document[key], default)


def write_document(path: Path, document: Any, derived_from: Iterable[Path] = ()) -> None:
    """A file that already says this is left as it is spelt."""
    if not path.exists() or as_yaml(YAML().load(path)) != as_yaml(document):
        write_whole(path, as_yaml(document), derived_from)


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
