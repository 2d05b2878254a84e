"""Frozen Hugging Face encoders."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import torch
from transformers import AutoModel, AutoModelForMaskedLM, AutoModelForSequenceClassification, AutoTokenizer

from emobias.core.progress import progress
from emobias.encoders import hub
from emobias.encoders.device import best_device
from emobias.encoders.linear import quickened
from emobias.encoders.spec import EncoderSpec
from emobias.encoders.tokens import batches_by_length, pad, tokenize

# On a CPU, small batches stay in its cache and waste little padding; a GPU needs large ones to be busy.
TOKENS_PER_BATCH = {"cpu": 768, "cuda": 32_768}
# Layer 10 of 12: the last two layers specialise in predicting masked words.
LATE_LAYER = -3


def encode(task: tuple[EncoderSpec, Sequence[str]]) -> np.ndarray:
    (spec, texts), device, pieces = task, best_device(), []
    tokenizer, model = load_tokenizer(spec), _load_model(_weights_of(spec), spec.words)
    tokens = tokenize(tokenizer, spec, texts)
    batches = batches_by_length(tokens, TOKENS_PER_BATCH[device.type])
    for batch in batches:
        chosen = [tokens[position] for position in batch]
        inputs = pad(chosen, tokenizer.pad_token_id or 0, device)
        with torch.inference_mode():
            output = model(**inputs, output_hidden_states=spec.cloze is not None)
            if spec.cloze is None:
                vectors = mean_pool(output.last_hidden_state, inputs["attention_mask"])
            else:
                masks = range(len(chosen)), [item.mask_at for item in chosen]
                late = output.hidden_states[max(LATE_LAYER, -len(output.hidden_states))]
                parts = [output.hidden_states[-1][masks], mean_pool(late, inputs["attention_mask"])]
                if spec.words:
                    parts.append(output.logits[masks] - output.logits[masks].mean(dim=1, keepdim=True))
                vectors = torch.cat(parts, dim=1)
        pieces.append(vectors.cpu().numpy())
    return np.concatenate(pieces)[np.argsort(np.concatenate(batches))]


def classify(spec: EncoderSpec, texts: Sequence[str]) -> np.ndarray:
    """The probabilities that a ready-made classifier gives its own classes."""
    device, tokenizer = best_device(), load_tokenizer(spec)
    model = quickened(hub.load(AutoModelForSequenceClassification, spec, dtype=torch.float32)).eval().to(device)
    tokens = tokenize(tokenizer, spec, texts)
    logits = torch.empty(len(texts), model.config.num_labels)
    for batch in progress(batches_by_length(tokens, TOKENS_PER_BATCH[device.type]), f"Running {spec.model}"):
        with torch.no_grad():
            logits[batch] = model(
                **pad([tokens[row] for row in batch], tokenizer.pad_token_id or 0, device)
            ).logits.cpu()
    return (
        logits.sigmoid() if model.config.problem_type == "multi_label_classification" else logits.softmax(1)
    ).numpy()


def mean_pool(states: torch.Tensor, present: torch.Tensor) -> torch.Tensor:
    weights = present.unsqueeze(-1).to(states.dtype)
    return (states * weights).sum(dim=1) / weights.sum(dim=1)


def load_tokenizer(spec: EncoderSpec) -> Any:
    return _load_tokenizer(_weights_of(spec))


def _weights_of(spec: EncoderSpec) -> EncoderSpec:
    return hub.pin(EncoderSpec(model=spec.model, revision=spec.revision))


@lru_cache(maxsize=4)
def _load_tokenizer(spec: EncoderSpec) -> Any:
    return hub.load(AutoTokenizer, spec)


@lru_cache(maxsize=3)
def _load_model(spec: EncoderSpec, words: tuple[str, ...] | None) -> Any:
    model = quickened(hub.load(AutoModelForMaskedLM if words else AutoModel, spec, dtype=torch.float32))
    if words:  # The rest of the vocabulary would cost half as much again as the encoder.
        pieces = _load_tokenizer(spec)([f" {word}" for word in words], add_special_tokens=False)["input_ids"]
        decoder, rows = model.get_output_embeddings(), [first for first, *_ in pieces]
        for name, weight in list(decoder.named_parameters()):
            setattr(decoder, name, torch.nn.Parameter(weight[rows]))
    return (model.get_encoder() if model.config.is_encoder_decoder else model).eval().to(best_device())
