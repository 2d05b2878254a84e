"""The sections `readers` and `networks` of params.yaml."""

from typing import Literal

from pydantic import Field, PositiveFloat, PositiveInt

from emobias.core.settings import Settings

Study = Literal["known_readers", "unknown_history", "peb_components", "single_task", "same_vectors"]


class ReaderSettings(Settings):
    encoder: str | None = None
    """None takes the default for the corpus's language."""
    cloze: str | None = None
    max_tokens: int = Field(256, ge=16)
    compare_encoders: tuple[str, ...] = ()
    compare_languages: tuple[str, ...] | Literal["all"] = ()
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
    """A fold stops once its dev loss has made no progress for this many steps, rounded up to epochs."""
