"""Translation by a Hugging Face model, on this machine."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from emobias.core.progress import progress
from emobias.encoders import hub
from emobias.encoders.translation_models import find_model, prefix_for, tokenizer_of

TEXTS_PER_BATCH, SENTENCES_PER_BATCH = 8, 16
# These models learned on single sentences, and drop the rest of a paragraph.
SENTENCE = re.compile(r"\S(?:.{0,400}?(?:[.!?…](?=\s)|[。！？]|$)|.{0,400}(?=\s)|.{0,400})", re.DOTALL)
# What Marian and T5 were trained on, in and out.
MAX_TOKENS = 512
# An output with this many tokens for each of the input's is a model repeating itself, which more room wouldn't end.
RUNAWAY = 16
# Part of the cache's key: raise it when the same weights would give another translation.
METHOD = 2


@dataclass(frozen=True)
class LocalTranslator:
    model: str
    """A name in which {source} and {target} stand for the language codes."""

    def name(self, source: str, target: str) -> str:
        return find_model(self.model, source, target).name

    def identity(self, source: str, target: str) -> str:
        return f"{METHOD} {find_model(self.model, source, target).spec.model_dump_json()}"

    def check(self, source: str, target: str) -> None:
        prefix_for(find_model(self.model, source, target), source, target)

    def __call__(self, texts: Sequence[str], source: str, target: str) -> Iterator[dict[str, str]]:
        from transformers import AutoModelForSeq2SeqLM

        from emobias.encoders.device import best_device

        found = find_model(self.model, source, target)
        model = hub.load(AutoModelForSeq2SeqLM, found.spec).eval().to(best_device())
        translate = _SentenceTranslator(model, tokenizer_of(found.spec), prefix_for(found, source, target))
        for start in progress(range(0, len(texts), TEXTS_PER_BATCH), f"Translating into {target}"):
            sentences = {text: SENTENCE.findall(text) for text in texts[start : start + TEXTS_PER_BATCH]}
            translated = translate(sentence for own in sentences.values() for sentence in own)
            yield {text: " ".join(translated[sentence] for sentence in own) for text, own in sentences.items()}


@dataclass(frozen=True)
class _SentenceTranslator:
    model: Any
    tokenizer: Any
    prefix: str

    @property
    def limit(self) -> int:
        return min(MAX_TOKENS, getattr(self.model.config, "max_position_embeddings", MAX_TOKENS))

    def __call__(self, sentences: Iterable[str]) -> dict[str, str]:
        """A sentence is translated in halves where it, or its translation, is too long for the model."""
        lengths = {sentence: len(self.tokenizer.tokenize(sentence)) for sentence in sentences}
        room = self.limit - len(self.tokenizer(self.prefix)["input_ids"])
        fitting = sorted((sentence for sentence in lengths if lengths[sentence] < room), key=lengths.__getitem__)
        done = {}
        for start in range(0, len(fitting), SENTENCES_PER_BATCH):
            batch = fitting[start : start + SENTENCES_PER_BATCH]
            most = min(self.limit - 1, RUNAWAY * (lengths[batch[-1]] + 1))
            for sentence, (translation, ended) in zip(batch, self._generate(batch, most), strict=True):
                if ended or RUNAWAY * lengths[sentence] <= most or len(sentence) == 1:
                    # A model has no token for most emoji, and gives nothing for a sentence of them.
                    done[sentence] = translation or ("" if any(map(str.isalpha, sentence)) else sentence)
        if halves := {sentence: _halves(sentence) for sentence in lengths if sentence not in done}:
            parts = self(half for both in halves.values() for half in both)
            done |= {sentence: " ".join(parts[half] for half in both) for sentence, both in halves.items()}
        return done

    def _generate(self, sentences: Sequence[str], most: int) -> Iterator[tuple[str, bool]]:
        """Each translation, and whether the model ended it by itself."""
        inputs = self.tokenizer([self.prefix + sentence for sentence in sentences], padding=True, return_tensors="pt")
        outputs = self.model.generate(**inputs.to(self.model.device), max_new_tokens=most, do_sample=False)
        # The first token starts the decoder, and Marian forces the last that it has room for to be the end.
        ended = (outputs[:, 1:most] == self.tokenizer.eos_token_id).any(dim=1).tolist()
        return zip(self.tokenizer.batch_decode(outputs, skip_special_tokens=True), ended, strict=True)


def _halves(sentence: str) -> tuple[str, str]:
    """Cut at the space nearest the middle, or at the middle in a script without spaces."""
    sentence = sentence.strip()
    middle, spaces = len(sentence) // 2, (space.start() for space in re.finditer(r"\s", sentence))
    cut = min(spaces, key=lambda place: abs(place - middle), default=middle)
    return sentence[:cut], sentence[cut:].lstrip()
