"""Which Hugging Face model translates a pair of languages, and how it is told the target."""

import re
import warnings
from dataclasses import dataclass
from functools import cache
from itertools import product
from typing import Any

from emobias.core.errors import EmobiasError, TransientError
from emobias.corpus.translation.languages import closest, parsed
from emobias.encoders import hub
from emobias.encoders.defaults import base_language
from emobias.encoders.spec import EncoderSpec
from emobias.settings import OPUS_MT

# Some pairs, such as English to Portuguese, are only in this later series.
OPUS_MT_BIG = "Helsinki-NLP/opus-mt-tc-big-{source}-{target}"
REMEDY = (
    "Set translate.model to a Marian (opus-mt) model for that pair or its language family, or to a T5 model that "
    "lists it; or set translate.engine to deepl."
)


@dataclass(frozen=True)
class TranslationModel:
    name: str
    spec: EncoderSpec


def find_model(template: str, source: str, target: str) -> TranslationModel:
    """{source} and {target} stand for the codes as given or, if there is no such model, without their regions."""
    templates = (OPUS_MT, OPUS_MT_BIG) if template == OPUS_MT else (template,)
    names = (
        form.replace("{source}", one).replace("{target}", other)
        for form, one, other in product(templates, (source, base_language(source)), (target, base_language(target)))
    )
    failures: dict[str, EmobiasError] = {}
    for name in dict.fromkeys(names):
        try:
            return TranslationModel(name, hub.pin(EncoderSpec(model=name)))
        except EmobiasError as error:
            failures[name] = error
    if unreachable := [error for error in failures.values() if isinstance(error, TransientError)]:
        raise unreachable[0]
    raise EmobiasError(f"There is no model from '{source}' into '{target}': tried {', '.join(failures)}. {REMEDY}")


@cache
def tokenizer_of(spec: EncoderSpec) -> Any:
    from transformers import AutoTokenizer

    with warnings.catch_warnings():
        # Marian's tokenizer asks for this package, and then doesn't use it to tokenize.
        warnings.filterwarnings("ignore", "Recommended: pip install sacremoses")
        # A "</s>" in a text must not end it.
        return hub.load(AutoTokenizer, spec, split_special_tokens=True)


def prefix_for(model: TranslationModel, source: str, target: str) -> str:
    """A model that isn't told the language, or doesn't know it, would answer in another without complaint."""
    from transformers import AutoConfig

    config = hub.load(AutoConfig, model.spec)
    prefixes = (
        _marian_prefixes(model, source, target) if config.model_type == "marian" else _t5_prefixes(config, source)
    )
    if (found := closest(target, prefixes)) is None:
        raise EmobiasError(f"{model.name} doesn't declare translation from '{source}' into '{target}'. {REMEDY}")
    return prefixes[found]


def _t5_prefixes(config: Any, source: str) -> dict[str, str]:
    tasks, start = getattr(config, "task_specific_params", None) or {}, f"translation_{base_language(source)}_to_"
    return {name.removeprefix(start): task["prefix"] for name, task in tasks.items() if name.startswith(start)}


def _marian_prefixes(model: TranslationModel, source: str, target: str) -> dict[str, str]:
    tokenizer = tokenizer_of(model.spec)
    sources = _declared(tokenizer.source_lang, source)
    if not closest(base_language(source), map(base_language, sources)):
        return {}
    # `supported_language_codes` is empty where source and target have separate vocabularies.
    tokens = {token[2:-2]: f"{token} " for token in tokenizer.get_vocab() if re.fullmatch(r">>.+<<", token)}
    return tokens or dict.fromkeys(_declared(tokenizer.target_lang, target), "")


def _declared(codes: str | None, wanted: str) -> list[str]:
    """A family, such as roa or ROMANCE, has no two-letter code and lists no members, so it may hold `wanted`."""
    listed = (codes or "").split("+")
    return listed if any(len(parsed(code).language or "") == 2 for code in listed) else [wanted]
