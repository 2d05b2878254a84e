"""What a study can be told, typed once. docs/settings.md explains each key."""

import json
from collections.abc import Mapping
from typing import Any, Literal, Self

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt, ValidationError

from emobias.core.errors import EmobiasError
from emobias.core.settings import Settings, explain, flattened
from emobias.corpus.source import Language

Effort = Literal["quick", "standard", "best"]
# What each effort gives a setting that is null or left out. At standard effort, that is the setting's own default.
EFFORTS: dict[str, dict[str, Any]] = {
    "quick": {
        "readers.encoder": "small",
        "readers.grid": False,
        "readers.folds": 5,
        "readers.repeats": 1,
        "topics.method": "kmeans",
        "topics.draws": 3,
        "audit.encoder": "small",
        "audit.word_removal": [],
        "audit.gradient_reversal": [],
    },
    "standard": {},
    "best": {"readers.encoder": "large", "audit.encoder": "large"},
}
OPUS_MT = "Helsinki-NLP/opus-mt-{source}-{target}"
Study = Literal["known_readers", "unknown_history", "peb_components", "single_task", "same_vectors"]
ClassifierName = Literal["probe", "finetune"]
"""A name of `Study` is a file in readers/models, and one of these a file in topics/classifiers."""


class TranslationSettings(Settings):
    languages: tuple[Language, ...] = ()
    """None by default, since DeepL is sent the texts."""
    engine: Literal["local", "deepl"] = "local"
    model: str = OPUS_MT


class ReaderSettings(Settings):
    encoder: str | None = None
    """A model's name, or a size: small, base or large. None is base."""
    cloze: str | None = None
    max_tokens: int = Field(256, ge=16)
    compare_encoders: tuple[str, ...] = ()
    compare_languages: tuple[str, ...] | Literal["all"] = ()
    grid: bool = True
    """Whether to train the paper's networks."""
    folds: int = Field(10, ge=3)
    repeats: PositiveInt | None = None
    """None repeats the split three times for a corpus of under 2,000 texts."""
    history_lengths: tuple[PositiveInt, ...] = Field((1, 2, 3, 5, 10), min_length=1)
    studies: tuple[Study, ...] = ()


class Recipe(Settings):
    """How the paper's networks are trained."""

    learning_rate: PositiveFloat = 0.007
    batch_size: PositiveInt = 1000
    epochs: PositiveInt = 15
    min_steps: PositiveInt = 300
    """The paper's recipe is 2,500 steps on its collection; 15 epochs of a small corpus would be a few dozen."""
    patience: PositiveInt = 300
    """A fold stops once its dev loss has made no progress for this many steps, rounded up to epochs,"""
    patience_epochs: PositiveInt = 15
    """or, if it reads the text, for this many epochs. That comes first on a small corpus."""


class TopicSettings(Settings):
    encoder: str | None = None
    """None takes the sentence encoder for the corpus's language."""
    method: Literal["bertopic", "kmeans"] = "bertopic"
    fewest: int = Field(8, ge=3)
    most: int = Field(13, ge=3)
    stability_seeds: int = Field(2, ge=0)
    draws: PositiveInt | None = None
    """None is 9 for under 3,000 texts, 6 for under 20,000, and else 3."""
    feeling_words: bool = False
    """Whether words that name a feeling take part in finding and naming topics, as in the paper."""


class FineTuning(Settings):
    learning_rate: PositiveFloat = 5e-5
    weight_decay: NonNegativeFloat = 1e-5
    batch_size: PositiveInt = 16
    epochs: PositiveInt = 5
    patience: PositiveInt = 2
    rotations: int = Field(3, ge=1, le=5)


class Strengths(Settings):
    """Each names a file in topics/mitigations. Several strengths make a sweep, and none turns it off."""

    word_removal: tuple[PositiveInt, ...] = (10,)
    gradient_reversal: tuple[NonNegativeFloat, ...] = (0.1,)
    reweighting: tuple[PositiveFloat, ...] = (1.0,)
    prior_correction: tuple[PositiveFloat, ...] = (1.0,)


class AuditSettings(Strengths):
    protocol: Literal["pooled", "paper"] | None = None
    classifier: ClassifierName = "probe"
    encoder: str | None = None
    cloze: str | None = None
    max_tokens: int = Field(256, ge=16)
    tolerance: NonNegativeFloat = 2.0
    """The points of F1 that the registered model's mitigation may cost."""
    held_out: tuple[int, ...] = ()
    """The numbers of the topics to hold out; all of them if empty."""
    budget: PositiveInt | None = None
    """The new texts that the plan of what to collect may ask for. None is a quarter of the corpus."""
    finetune: FineTuning = FineTuning()


class OutsideSettings(Settings):
    """Someone else's Hugging Face classifier, to audit."""

    model: str | None = None
    layer: str | None = None
    classes: dict[str, str] = {}
    """The corpus's class for each of the model's, where the names differ."""


class ReportSettings(Settings):
    quotations: bool = True
    """False leaves every text of the corpus out of the report and out of a workspace's results."""


class StudySettings(Settings):
    effort: Effort = "standard"
    seed: NonNegativeInt = 0
    translate: TranslationSettings = TranslationSettings()
    readers: ReaderSettings = ReaderSettings()
    networks: Recipe = Recipe()
    topics: TopicSettings = TopicSettings()
    audit: AuditSettings = AuditSettings()
    outside: OutsideSettings = OutsideSettings()
    report: ReportSettings = ReportSettings()

    def of_sections(self, *sections: str) -> dict[str, Any]:
        """By keys such as readers.folds."""
        return flattened(self.model_dump(mode="json", include=set(sections)))

    @classmethod
    def parse(cls, document: Mapping[str, Any]) -> Self:
        """A setting that is given wins over the effort's."""
        given = _without_nulls(document)
        for path, value in EFFORTS.get(str(given.get("effort")), {}).items():
            section, key = path.split(".")
            if isinstance(given.setdefault(section, {}), dict):
                given[section].setdefault(key, value)
        try:
            return cls.model_validate(given)
        except ValidationError as error:
            raise explain(error) from error


def departures(settings: Mapping[str, Any], effort: str) -> list[str]:
    """Those that differ from the effort's, as KEY=VALUE. A path is cut to its last part."""
    usual = StudySettings.parse({"effort": effort}).of_sections(*StudySettings.model_fields)
    return [f"{key}={_shown(value)}" for key, value in settings.items() if value != usual.get(key)]


def _shown(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_shown, value))}]"
    return value.rpartition("/")[2] if isinstance(value, str) else json.dumps(value)


def _without_nulls(document: Mapping[str, Any]) -> dict[str, Any]:
    """Of the top level and of the sections that an effort sets."""
    given = {key: value for key, value in document.items() if value is not None}
    for section in {path.partition(".")[0] for preset in EFFORTS.values() for path in preset}:
        if isinstance(given.get(section), Mapping):
            given[section] = {key: value for key, value in given[section].items() if value is not None}
    return given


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
