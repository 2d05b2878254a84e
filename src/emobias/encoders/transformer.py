"""Frozen Hugging Face encoders."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import torch
from transformers import AutoModel, AutoModelForMaskedLM, AutoModelForSequenceClassification, AutoTokenizer

from emobias.core.progress import progress
from emobias.encoders import hub
from emobias.encoders.batches import Tokens, in_batches, pad
from emobias.encoders.device import best_device
from emobias.encoders.linear import quickened
from emobias.encoders.pooling import text_vectors
from emobias.encoders.spec import EncoderSpec
from emobias.encoders.tokens import tokenize

TEXTS_AT_ONCE = 1000


def encode(task: tuple[EncoderSpec, Sequence[str]]) -> np.ndarray:
    spec, texts = task
    tokenizer, model = load_tokenizer(spec), _load_model(_weights_of(spec), spec.words)
    tokens = tokenize(tokenizer, spec, texts)
    return text_vectors(model, tokens, tokenizer.pad_token_id or 0, spec.cloze is not None)


def classify(spec: EncoderSpec, texts: Sequence[str]) -> np.ndarray:
    """The probabilities that a ready-made classifier gives its own classes."""
    tokenizer = load_tokenizer(spec)
    model = _frozen(hub.load(AutoModelForSequenceClassification, spec, dtype=torch.float32))

    def probabilities(chosen: Sequence[Tokens]) -> torch.Tensor:
        logits = model(**pad(chosen, tokenizer.pad_token_id or 0, best_device())).logits
        return logits.sigmoid() if model.config.problem_type == "multi_label_classification" else logits.softmax(1)

    tokens, starts = tokenize(tokenizer, spec, texts), range(0, len(texts), TEXTS_AT_ONCE)
    return np.concatenate(
        [
            in_batches(probabilities, tokens[start : start + TEXTS_AT_ONCE])
            for start in progress(starts, f"Running {spec.model}")
        ]
    )


def _frozen(model: Any) -> Any:
    return quickened(model.eval().to(best_device()), frozen=True)


def load_tokenizer(spec: EncoderSpec) -> Any:
    return _load_tokenizer(_weights_of(spec))


def _weights_of(spec: EncoderSpec) -> EncoderSpec:
    return hub.pin(EncoderSpec(model=spec.model, revision=spec.revision))


@lru_cache(maxsize=4)
def _load_tokenizer(spec: EncoderSpec) -> Any:
    return hub.load(AutoTokenizer, spec)


@lru_cache(maxsize=3)
def _load_model(spec: EncoderSpec, words: tuple[str, ...] | None) -> Any:
    model = hub.load(AutoModelForMaskedLM if words else AutoModel, spec, dtype=torch.float32)
    if words:  # The rest of the vocabulary would cost half as much again as the encoder.
        pieces = _load_tokenizer(spec)([f" {word}" for word in words], add_special_tokens=False)["input_ids"]
        decoder, rows = model.get_output_embeddings(), [first for first, *_ in pieces]
        for name, weight in list(decoder.named_parameters()):
            setattr(decoder, name, torch.nn.Parameter(weight[rows]))
    return _frozen(model.get_encoder() if model.config.is_encoder_decoder else model)


def tokens_of(spec: EncoderSpec, texts: Sequence[str]) -> list[Tokens]:
    return tokenize(load_tokenizer(spec), spec, texts)
