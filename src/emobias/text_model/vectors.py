"""What the reader study and gold read from a text."""

import numpy as np

from emobias.core.errors import EmobiasError
from emobias.corpus.schema import Schema
from emobias.corpus.tables import Corpus
from emobias.encoders.defaults import SIZES, emotion_spec, sentence_spec
from emobias.encoders.given import OWN_VECTORS, encoder_of
from emobias.encoders.spec import Encoder, EncoderSpec, View
from emobias.encoders.word_vectors import is_word_vectors
from emobias.settings import ReaderSettings


def reader_spec(schema: Schema, settings: ReaderSettings) -> EncoderSpec:
    if is_word_vectors(settings.encoder or ""):
        raise EmobiasError("Word vectors feed only the paper's LSTM. List them in readers.compare_encoders instead.")
    return emotion_spec(schema, settings.encoder, settings.cloze, settings.max_tokens)


def main_vectors(corpus: Corpus, settings: ReaderSettings, encoder: Encoder) -> tuple[EncoderSpec, np.ndarray]:
    """The user's own, if the corpus has them."""
    spec = OWN_VECTORS if len(corpus.vectors) else reader_spec(corpus.schema, settings)
    return spec, encoder_of(corpus, encoder)(spec, corpus.texts_in())


def other_views(corpus: Corpus, main: EncoderSpec, settings: ReaderSettings) -> list[View]:
    """What PROFILE reads beside the main encoder's vector. An encoder that the user names is the only one."""
    if main == OWN_VECTORS:
        return []
    sentences = sentence_spec(corpus.schema.language) if (settings.encoder or "base") in SIZES else main
    whole = [View(sentences)] if sentences.model != main.model else []
    return [*whole, View(sentences, last_part=True)] if len(corpus.last_parts) else whole


def mean_pooled(vectors: np.ndarray, spec: EncoderSpec) -> np.ndarray:
    """The paper's networks read the mean over tokens, and no more of a cloze vector."""
    return normalised(vectors[:, spec.parts(vectors.shape[1])[1]])


def normalised(vectors: np.ndarray) -> np.ndarray:
    """With a mean length near 1, which the paper's learning rate suits. Raw vectors lower its networks' R² on dev."""
    centre, scale = standardising(vectors)
    return (vectors - centre) / scale


def standardising(vectors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The centre and scale that give vectors a mean length near 1. A nearly constant feature isn't blown up."""
    spread = vectors.std(axis=0)
    return vectors.mean(axis=0), (spread + 0.1 * spread.mean() + 1e-9) * np.float32(np.sqrt(vectors.shape[1]))
