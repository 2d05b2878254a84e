"""The sections `topics`, `audit` and `outside` of params.yaml."""

from typing import Literal

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

from emobias.core.settings import Settings


class TopicSettings(Settings):
    encoder: str | None = None
    """None takes the sentence encoder for the corpus's language."""
    fewest: int = Field(8, ge=3)
    most: int = Field(13, ge=3)
    stability_seeds: int = Field(2, ge=0)


class FineTuning(Settings):
    learning_rate: PositiveFloat = 5e-5
    weight_decay: NonNegativeFloat = 1e-5
    batch_size: PositiveInt = 16
    epochs: PositiveInt = 5
    patience: PositiveInt = 2
    rotations: int = Field(3, ge=1, le=5)


class AuditSettings(Settings):
    classifier: Literal["probe", "finetune"] = "probe"
    encoder: str | None = None
    cloze: str | None = None
    max_tokens: int = Field(256, ge=16)
    word_removal: tuple[PositiveInt, ...] = (10,)
    """Each mitigation lists its strengths. Several make a sweep, and none turns it off."""
    gradient_reversal: tuple[NonNegativeFloat, ...] = (0.1,)
    reweighting: tuple[PositiveFloat, ...] = (1.0,)
    prior_correction: tuple[PositiveFloat, ...] = (1.0,)
    tolerance: NonNegativeFloat = 2.0
    """The points of F1 that the registered model's mitigation may cost."""
    held_out: tuple[int, ...] = ()
    """The numbers of the topics to hold out; all of them if empty."""
    finetune: FineTuning = FineTuning()


class OutsideSettings(Settings):
    """Someone else's Hugging Face classifier, to audit."""

    model: str | None = None
    layer: str | None = None
    classes: dict[str, str] = {}
    """The corpus's class for each of the model's, where the names differ."""


class Transfer(Settings):
    train: str
    test: str
    layer: str = "emotion"
