"""Whether a text is like those that a model of labels was trained on."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from emobias.encoders.familiarity import Familiarity, fit_familiarity, sample_for_familiarity
from emobias.encoders.spec import Encoder, EncoderSpec
from emobias.topics.words import remove_words


@dataclass(frozen=True)
class FamiliarTexts:
    """It reads a text as the classifier does, so that no text is encoded twice."""

    encoder: EncoderSpec
    removed_words: tuple[str, ...]
    familiarity: Familiarity

    def unfamiliar(self, texts: Sequence[str], encoder: Encoder) -> np.ndarray:
        return self.familiarity.unfamiliar(encoder(self.encoder, remove_words(texts, self.removed_words)))


def fit_familiar_texts(
    texts: Sequence[str], spec: EncoderSpec, removed_words: tuple[str, ...], encoder: Encoder, seed: int
) -> FamiliarTexts | None:
    distinct = sorted(set(remove_words(texts, removed_words)))
    sample = [distinct[place] for place in sample_for_familiarity(len(distinct), seed)]
    familiarity = fit_familiarity(encoder(spec, sample), spec)
    return FamiliarTexts(spec, removed_words, familiarity) if familiarity else None
