"""Fitting the text model's features. It sees texts and their vectors, and no answer."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.cluster.vq import kmeans2

from emobias.corpus.tables import Corpus
from emobias.encoders.familiarity import Familiarity, fit_familiarity, sample_for_familiarity
from emobias.encoders.ngrams import Ngrams
from emobias.encoders.spec import Encoder, EncoderSpec, View
from emobias.inference.profile.basis import Basis, TextFeatures, with_similarities
from emobias.settings import ReaderSettings
from emobias.text_model.vectors import main_vectors, other_views, standardising

COMPONENTS, LANDMARKS = 768, 768
TEXTS_EACH_LANDMARK, MIN_TEXTS_EACH_LANDMARK = 5, 3
# A sample of this size settles the components on a corpus of any size.
SAMPLE_TEXTS = 6000
TEXTS_AT_ONCE = 10_000
# The variance that each block of a vector gets: the mask's state, the mean over tokens and the words' scores.
BLOCK_WEIGHTS = 1.5, 1.0, 0.3
TEXTS_FOR_DETAIL = 100


@dataclass(frozen=True)
class Encoded:
    """Texts as the encoders read them."""

    parts: tuple[Sequence[str], ...]
    """The whole texts, and their last parts if they have several."""
    vectors: Sequence[tuple[View, np.ndarray]]
    """The main encoder's come first."""

    @classmethod
    def of(
        cls,
        corpus: Corpus,
        spec: EncoderSpec,
        vectors: np.ndarray,
        others: Sequence[View] = (),
        encoder: Encoder | None = None,
    ) -> "Encoded":
        parts = corpus.texts_in(), *[corpus.last_parts["text"].to_list()] * bool(len(corpus.last_parts))
        more = [(view, encoder(view.spec, parts[view.last_part])) for view in others] if encoder else []
        return cls(parts, [(View(spec), vectors), *more])

    @classmethod
    def for_readers(cls, corpus: Corpus, settings: ReaderSettings, encoder: Encoder) -> "Encoded":
        spec, vectors = main_vectors(corpus, settings, encoder)
        return cls.of(corpus, spec, vectors, other_views(corpus, spec, settings), encoder)


@dataclass(frozen=True)
class FittedBasis:
    basis: Basis
    familiarity: Familiarity | None
    features: TextFeatures
    """Of all the texts, whether or not it was fitted on them."""


def detail_for(texts: int) -> float:
    """From 0 to 1: the weight of what needs many texts to learn from, as n-grams and the Gaussian kernel do."""
    return texts / (texts + TEXTS_FOR_DETAIL)


def fit_basis(encoded: Encoded, texts: np.ndarray, seed: int) -> FittedBasis:
    """`texts` are the numbers of the different texts to fit on."""
    view, main = encoded.vectors[0]
    familiarity = fit_familiarity(main[texts[sample_for_familiarity(len(texts), seed)]], view.spec)
    sample = np.random.default_rng(seed).permutation(texts)[:SAMPLE_TEXTS]

    def vectors(rows: np.ndarray | slice) -> np.ndarray:
        return np.hstack([own[rows] for _, own in encoded.vectors], dtype=np.float32)

    detail = detail_for(len(texts))
    centre, scale = _block_scales([(view.spec, own[sample]) for view, own in encoded.vectors], detail)
    points = (vectors(sample) - centre) / scale
    landmarks = _landmarks(points, seed)
    ngrams = tuple(Ngrams.fit([part[text] for text in texts]) for part in encoded.parts)
    basis = Basis(centre, scale, landmarks, *_components(points, landmarks, detail), ngrams)

    pieces = [slice(start, start + TEXTS_AT_ONCE) for start in range(0, len(main), TEXTS_AT_ONCE)]
    dense, counts = zip(*(basis(vectors(at), [part[at] for part in encoded.parts]) for at in pieces), strict=True)
    flags = [familiarity.unfamiliar(main[at]) if familiarity else np.zeros(len(main[at]), bool) for at in pieces]
    return FittedBasis(basis, familiarity, TextFeatures(np.vstack(dense), sparse.vstack(counts), np.concatenate(flags)))


def _block_scales(vectors: Sequence[tuple[EncoderSpec, np.ndarray]], detail: float) -> tuple[np.ndarray, np.ndarray]:
    """The centre and scale that give the joined vectors a mean length near 1."""
    blocks = [
        (*standardising(own[:, part]), weight * (detail if place else 1))
        for place, (spec, own) in enumerate(vectors)
        for part, weight in zip(spec.parts(own.shape[1]), BLOCK_WEIGHTS, strict=True)
        if own[:, part].size
    ]
    total = sum(weight for *_, weight in blocks)
    scales = (scale * (total / weight) ** 0.5 for _, scale, weight in blocks)
    return np.hstack([centre for centre, *_ in blocks], dtype=np.float32), np.hstack([*scales], dtype=np.float32)


def _landmarks(points: np.ndarray, seed: int) -> np.ndarray:
    if not (count := min(len(points) // TEXTS_EACH_LANDMARK, LANDMARKS)):
        return points[:0]
    with warnings.catch_warnings(action="ignore"):  # Of clusters that end up empty.
        means, nearest = kmeans2(points, count, iter=2, minit="points", rng=seed)
    return np.asarray(means[np.bincount(nearest, minlength=count) >= MIN_TEXTS_EACH_LANDMARK])


def _components(points: np.ndarray, landmarks: np.ndarray, weight: float) -> tuple[np.ndarray, np.ndarray]:
    """The map from `with_similarities` to the leading components. `weight` is the Gaussian kernel's, beside 1."""
    width, joined = points.shape[1], with_similarities(points, landmarks)
    centre = joined.mean(axis=0)
    values, axes = _leading(with_similarities(landmarks, landmarks)[:, width:], len(landmarks))
    whitening = axes / np.sqrt(values)
    whitened = (joined[:, width:] - centre[width:]) @ whitening
    balance = np.sqrt(weight * np.vdot(points, points) / max(np.vdot(whitened, whitened), 1e-9), dtype=np.float32)
    features = np.hstack([points, whitened * balance]) / (1 + weight) ** 0.5
    if len(features) < features.shape[1]:
        values, axes = _leading(features @ features.T, COMPONENTS)
        axes = features.T @ (axes / np.sqrt(values))
    else:
        axes = _leading(features.T @ features, COMPONENTS)[1]
    components = np.vstack([axes[:width], whitening * balance @ axes[width:]]) / (1 + weight) ** 0.5
    return components, -centre @ components


def _leading(gram: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Eigenvalues and their vectors, the largest first."""
    values, vectors = np.linalg.eigh(gram)
    kept = np.flatnonzero(values > max(1e-5 * values.max(initial=0), 1e-9))[::-1][:count]
    return values[kept], vectors[:, kept]
