"""Translations for a corpus that came without them. They carry its ratings and folds."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Literal, Protocol

import polars as pl

from emobias.core.cache import Cache
from emobias.core.errors import EmobiasError
from emobias.core.settings import Settings
from emobias.corpus.schema import UNDETERMINED
from emobias.corpus.tables import Corpus


class TranslationSettings(Settings):
    languages: tuple[str, ...] = ()
    """None by default, since DeepL is sent the texts."""
    engine: Literal["local", "deepl"] = "local"
    model: str = "Helsinki-NLP/opus-mt-{source}-{target}"


class Translator(Protocol):
    def identity(self, source: str, target: str) -> str:
        """Everything but the text that decides a translation."""

    def __call__(self, texts: Sequence[str], source: str, target: str) -> Iterator[dict[str, str]]:
        """Yields the translations of some of the texts at a time."""


def add_translations(corpus: Corpus, languages: Sequence[str], translator: Translator, cache: Cache) -> Corpus:
    """Each batch is kept as it arrives, so that nothing is paid for twice and a stopped run resumes."""
    source, texts, tables = corpus.schema.language, corpus.texts_in(), [corpus.translations]
    for target in (language for language in dict.fromkeys(languages) if language not in corpus.languages):
        if source == UNDETERMINED:
            raise EmobiasError("Translation needs the texts' own language. Pass --language CODE.")
        scope = f"translation {source} {target} {translator.identity(source, target)}"
        done = cache.get(scope, set(texts))
        if missing := sorted(set(texts) - set(done)):
            for batch in translator(missing, source, target):
                fresh = {text: translation.encode() for text, translation in batch.items() if translation.strip()}
                cache.put(scope, fresh)
                done |= fresh
        translated = pl.Series([done.get(text, b"").decode() for text in texts])
        tables.append(corpus.texts.select("text_id", language=pl.lit(target), text=translated))
    return replace(corpus, translations=pl.concat(tables))
