"""The user's own vectors, in an encoder's place."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from emobias.core.errors import EmobiasError
from emobias.corpus.tables import Corpus
from emobias.encoders.spec import Encoder, EncoderSpec

OWN_VECTORS = EncoderSpec(model="your own vectors")


@dataclass(frozen=True)
class GivenVectors:
    by_text: Mapping[str, np.ndarray]
    otherwise: Encoder

    def __call__(self, spec: EncoderSpec, texts: Sequence[str]) -> np.ndarray:
        if spec != OWN_VECTORS:
            return self.otherwise(spec, texts)
        if lacking := len(set(texts) - self.by_text.keys()):
            raise EmobiasError(
                f"This model was trained on your own vectors, and has none for {lacking:,} of these texts. Give them "
                "with --vectors FILE (with_vectors in Python), or in a column 'vector'."
            )
        return np.stack([self.by_text[text] for text in texts])


def encoder_of(corpus: Corpus, otherwise: Encoder) -> Encoder:
    if corpus.vectors.is_empty():
        return otherwise
    return GivenVectors(dict(zip(corpus.texts_in(), corpus.vectors["vector"].to_numpy(), strict=True)), otherwise)
