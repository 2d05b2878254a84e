"""Translations for a corpus that came without them. They carry its ratings and folds."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Protocol

import polars as pl

from emobias.core.cache import Cache
from emobias.core.errors import EmobiasError
from emobias.corpus.schema import UNDETERMINED
from emobias.corpus.tables import Corpus
from emobias.corpus.translation.languages import spelled_as_in


class Translator(Protocol):
    def identity(self, source: str, target: str) -> str:
        """Everything but the text that decides a translation."""

    def check(self, source: str, target: str) -> None:
        """Raises if the pair can't be translated. It sends and translates no text."""

    def __call__(self, texts: Sequence[str], source: str, target: str) -> Iterator[dict[str, str]]:
        """Yields the translations of some of the texts at a time."""


def check_translations(corpus: Corpus, languages: Sequence[str], translator: Translator, cache: Cache) -> None:
    """Refuses a pair that the engine lacks. One that is all in the cache needs no engine."""
    source, texts = corpus.schema.language, set(corpus.texts_in())
    for target in _targets(corpus, languages):
        if source == UNDETERMINED:
            raise EmobiasError("Translation needs the texts' own language. Pass --language CODE.")
        if len(cache.get(_scope(source, target, translator), texts)) < len(texts):
            if cache.read_only:
                raise EmobiasError(
                    f"Can't write to the cache {cache.path}, so each run would translate the texts again. Make it "
                    "writable, or name another folder in EMOBIAS_CACHE."
                )
            translator.check(source, target)


def add_translations(corpus: Corpus, languages: Sequence[str], translator: Translator, cache: Cache) -> Corpus:
    """Each batch is kept as it arrives, so that nothing is paid for twice and a stopped run resumes."""
    check_translations(corpus, languages, translator, cache)
    source, texts, tables = corpus.schema.language, corpus.texts_in(), [corpus.translations]
    for target in _targets(corpus, languages):
        scope = _scope(source, target, translator)
        done = cache.get(scope, set(texts))
        if missing := sorted(set(texts) - set(done)):
            for batch in translator(missing, source, target):
                fresh = {text: translation.encode() for text, translation in batch.items() if translation.strip()}
                cache.put(scope, fresh)
                done |= fresh
        translated = pl.Series([done.get(text, b"").decode() for text in texts])
        tables.append(corpus.texts.select("text_id", language=pl.lit(target), text=translated))
    return replace(corpus, translations=pl.concat(tables))


def _targets(corpus: Corpus, languages: Sequence[str]) -> list[str]:
    """Those that the corpus lacks, each once however it is spelled."""
    known = corpus.languages
    for language in languages:
        if spelled_as_in(known, language) not in known:
            known.append(language)
    return known[len(corpus.languages) :]


def _scope(source: str, target: str, translator: Translator) -> str:
    return f"translation {source} {target} {translator.identity(source, target)}"


def in_language(corpus: Corpus, language: str | None) -> Corpus:
    """The same corpus, ids and all, with one of its translations as the texts."""
    if language is None or (language := spelled_as_in(corpus.languages, language)) == corpus.schema.language:
        return corpus
    if language not in corpus.languages:
        raise EmobiasError(f"The corpus has no texts in '{language}'. It has: {', '.join(corpus.languages)}.")
    former = corpus.texts.select("text_id", pl.lit(corpus.schema.language).alias("language"), "text")
    return replace(
        corpus,
        schema=corpus.schema.model_copy(update={"language": language}),
        texts=corpus.texts.with_columns(text=pl.Series(corpus.texts_in(language))),
        last_parts=corpus.last_parts.clear(),
        translations=pl.concat([corpus.translations.filter(pl.col("language") != language), former]),
    )
