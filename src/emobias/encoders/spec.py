"""What decides a text's vector."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

import numpy as np

from emobias.core.settings import Settings

MASK = "<mask>"


class Pooling(Settings):
    """As a sentence-transformers model declares it."""

    modes: tuple[Literal["cls", "max", "mean", "mean_sqrt_len_tokens", "weightedmean", "lasttoken"], ...] = ("mean",)
    include_prompt: bool = True
    dense: tuple[str, ...] = ()
    """The folders of the layers that follow."""


class EncoderSpec(Settings):
    model: str
    """A Hugging Face name or a folder. `name@revision` asks for a branch, tag or commit."""
    revision: str | None = None
    """The commit, or a digest of a folder's files; filled in by `hub.pin`."""
    max_tokens: int = 256
    cloze: str | None = None
    """A sentence with <mask> to append. The vector is then the mask's last state joined to a late layer's mean."""
    blank: str | None = None
    """Where a text contains this, the mask takes its place and nothing is appended."""
    words: tuple[str, ...] | None = None
    """Words for the cloze's blank. How well each fits it is joined to the vector too."""
    pooling: Pooling | None = None
    """None is the mean over tokens."""
    prompt: str | None = None
    """What precedes each text."""

    def parts(self, width: int) -> tuple[slice, slice, slice]:
        """Where a vector has the mask's state, the mean over tokens, and the words' scores."""
        states = width - len(self.words or ())
        mask = states // 2 if self.cloze else 0
        return slice(mask), slice(mask, states), slice(states, width)


@dataclass(frozen=True)
class View:
    """An encoder, and whether it reads the whole of a text or its last part."""

    spec: EncoderSpec
    last_part: bool = False


class Encoder(Protocol):
    """What the methods need of an encoder, so that they know nothing of caches and devices."""

    def __call__(self, spec: EncoderSpec, texts: Sequence[str]) -> np.ndarray: ...
