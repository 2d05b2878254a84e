"""Translation by a Hugging Face model, on this machine."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from emobias.core.errors import EmobiasError
from emobias.core.progress import progress
from emobias.encoders import hub
from emobias.encoders.spec import EncoderSpec

TEXTS_PER_BATCH = 8
# These models learned on single sentences, and drop the rest of a paragraph.
SENTENCE = re.compile(r"\S(?:.{0,400}?(?:[.!?…](?=\s)|[。！？]|$)|.{0,400}(?=\s)|.{0,400})", re.DOTALL)


@dataclass(frozen=True)
class LocalTranslator:
    model: str
    """A name in which {source} and {target} stand for the language codes."""

    def name(self, source: str, target: str) -> str:
        return self.model.replace("{source}", source).replace("{target}", target)

    def _spec(self, source: str, target: str) -> EncoderSpec:
        return hub.pin(EncoderSpec(model=self.name(source, target)))

    def identity(self, source: str, target: str) -> str:
        return self._spec(source, target).model_dump_json()

    def __call__(self, texts: Sequence[str], source: str, target: str) -> Iterator[dict[str, str]]:
        from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

        from emobias.encoders.device import best_device

        spec = self._spec(source, target)
        tokenizer, model = hub.load(AutoTokenizer, spec), hub.load(AutoModelForSeq2SeqLM, spec).eval().to(best_device())
        prefix = self._prefix(model.config, source, target)
        for start in progress(range(0, len(texts), TEXTS_PER_BATCH), f"Translating into {target}"):
            sentences = {text: SENTENCE.findall(text) for text in texts[start : start + TEXTS_PER_BATCH]}
            prompts = [prefix + sentence for own in sentences.values() for sentence in own]
            inputs = tokenizer(prompts, padding=True, return_tensors="pt").to(model.device)
            outputs = model.generate(**inputs, max_new_tokens=3 * inputs["input_ids"].shape[1], do_sample=False)
            translated = iter(tokenizer.batch_decode(outputs, skip_special_tokens=True))
            yield {text: " ".join(islice(translated, len(own))) for text, own in sentences.items()}

    def _prefix(self, config: Any, source: str, target: str) -> str:
        """A model that isn't told the language, or doesn't know it, would answer in another without complaint."""
        task = (getattr(config, "task_specific_params", None) or {}).get(f"translation_{source}_to_{target}")
        if task:
            return str(task["prefix"])
        if config.model_type != "marian":
            raise EmobiasError(
                f"{self.model} doesn't declare translation from '{source}' into '{target}'. "
                "Set translate.model to a Marian (opus-mt) model for that pair, or to a T5 model that lists it."
            )
        return ""
