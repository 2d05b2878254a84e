"""What a sentence-transformers model declares in its files: how its states are pooled, and what precedes a text."""

import json
import re
from pathlib import Path
from typing import Any

from emobias.core.errors import EmobiasError
from emobias.encoders import hub
from emobias.encoders.spec import EncoderSpec, Pooling

# Before version 5, each mode was a flag. Several are joined in this order.
FLAGS = {
    "cls_token": "cls",
    "max_tokens": "max",
    "mean_tokens": "mean",
    "mean_sqrt_len_tokens": "mean_sqrt_len_tokens",
    "weightedmean_tokens": "weightedmean",
    "lasttoken": "lasttoken",
}
# Its model card asks for this prompt, and its files don't.
E5, E5_PROMPT = re.compile(r"(?i)(multilingual-)?e5-(small|base|large)(?!.*instruct).*"), "query: "


def as_declared(spec: EncoderSpec) -> EncoderSpec:
    """`spec` is pinned. A plain mean without a prompt leaves it as it is."""
    pooling, modules = Pooling(), _modules(spec)
    for module in modules:
        if (kind := module["type"].rpartition(".")[2]) == "Pooling":
            config = _read(spec, f"{module['path']}/config.json")
            flagged = [mode for flag, mode in FLAGS.items() if config.get(f"pooling_mode_{flag}")]
            modes = config.get("pooling_mode") or flagged or "mean"
            modes = [modes] if isinstance(modes, str) else modes
            pooling = Pooling(modes=modes, include_prompt=config.get("include_prompt", True))
        elif kind == "Dense":
            pooling = pooling.model_copy(update={"dense": (*pooling.dense, module["path"])})
        elif kind not in ("Transformer", "Normalize"):
            raise EmobiasError(
                f"{spec.model} has a module, {kind}, that emobias can't run. Choose another encoder, or encode the "
                "texts yourself and pass --vectors FILE."
            )
    prompt = _prompt(spec) if modules else None
    prompt = prompt or (E5_PROMPT if E5.fullmatch(Path(spec.model).name) else None)
    return spec.model_copy(update={"pooling": None if pooling == Pooling() else pooling, "prompt": prompt})


def fills_masks(spec: EncoderSpec) -> bool:
    """Whether the model was last trained to guess hidden words. Some sentence encoders claim so, but have forgotten."""
    architectures = _read(spec, "config.json").get("architectures") or [""]
    is_sentence_encoder = spec.model.startswith("sentence-transformers/") or _modules(spec)
    return architectures[0].endswith("ForMaskedLM") and not is_sentence_encoder


def _modules(spec: EncoderSpec) -> list[dict[str, str]]:
    """The presets all take a plain mean, so they need no connection to be asked."""
    declares = spec.model not in hub.PRESETS.values() and hub.has_file(spec.model, "modules.json", spec.revision)
    return _read(spec, "modules.json") if declares else []


def _prompt(spec: EncoderSpec) -> str | None:
    """The default one, or the one for classifying. A model that never sees a bare text gets the one for queries."""
    file = "config_sentence_transformers.json"
    config = _read(spec, file) if hub.has_file(spec.model, file, spec.revision) else {}
    prompts = {name.lower(): prompt for name, prompt in (config.get("prompts") or {}).items() if prompt}
    default, never_bare = (config.get("default_prompt_name") or "").lower(), prompts.keys() & {"document", "passage"}
    return prompts.get(default) or prompts.get("classification") or (prompts.get("query") if never_bare else None)


def _read(spec: EncoderSpec, file: str) -> Any:
    return json.loads(hub.model_file(spec.model, file, spec.revision).read_bytes())
