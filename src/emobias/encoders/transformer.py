"""Frozen Hugging Face encoders."""

import json
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import torch
from safetensors.torch import load_file
from transformers import AutoConfig, AutoModel, AutoModelForMaskedLM, AutoModelForSequenceClassification, AutoTokenizer

from emobias.core.errors import EmobiasError
from emobias.core.progress import progress
from emobias.encoders import hub
from emobias.encoders.batches import Tokens, in_batches, pad
from emobias.encoders.device import best_device
from emobias.encoders.linear import quickened
from emobias.encoders.pooling import Pool, joined_pools, mean_pool, text_vectors
from emobias.encoders.spec import EncoderSpec
from emobias.encoders.tokens import prompt_length, tokenize

TEXTS_AT_ONCE = 1000


def encode(task: tuple[EncoderSpec, Sequence[str]]) -> np.ndarray:
    spec, texts = task
    tokenizer, model = load_tokenizer(spec), _load_model(_weights_of(spec), spec.words)
    tokens = tokenize(tokenizer, spec, texts)
    return text_vectors(model, tokens, tokenizer.pad_token_id or 0, spec.cloze is not None, _pool(spec))


@lru_cache(maxsize=3)
def _pool(spec: EncoderSpec) -> Pool:
    if not (pooling := spec.pooling):
        return mean_pool
    skipped = prompt_length(load_tokenizer(spec), spec.prompt) if spec.prompt and not pooling.include_prompt else 0
    head = torch.nn.Sequential(*(_dense_layer(spec, folder) for folder in pooling.dense))
    return joined_pools(pooling.modes, skipped, head.to(best_device()))


def _dense_layer(spec: EncoderSpec, folder: str) -> torch.nn.Module:
    def file(name: str) -> Any:
        return hub.model_file(spec.model, f"{folder}/{name}", spec.revision)

    config = json.loads(file("config.json").read_bytes())
    activation = getattr(torch.nn, config["activation_function"].rpartition(".")[2], None)
    if not activation or config.get("use_residual"):
        raise EmobiasError(f"emobias can't run the layer {folder} of {spec.model}. Choose another encoder.")
    if hub.has_file(spec.model, f"{folder}/model.safetensors", spec.revision):
        weights = load_file(file("model.safetensors"))
    else:
        weights = torch.load(file("pytorch_model.bin"), "cpu", weights_only=True)
    layer = torch.nn.Linear(config["in_features"], config["out_features"], config["bias"])
    layer.load_state_dict({name.removeprefix("linear."): weight for name, weight in weights.items()})
    return torch.nn.Sequential(layer, activation())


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
    tokenizer, config = hub.load(AutoTokenizer, spec), hub.load(AutoConfig, spec)
    # BERTweet's and PhoBERT's declare no limit. In RoBERTa's family, positions start after the padding's id of 1.
    if (positions := getattr(config, "max_position_embeddings", 0)) > 0:
        tokenizer.model_max_length = min(tokenizer.model_max_length, positions - 2 * (config.pad_token_id == 1))
    return tokenizer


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
