from dataclasses import replace

import polars as pl

from emobias.corpus.gates.ingested import translation_rules
from emobias.corpus.tables import Corpus
from emobias.corpus.translation import TranslationSettings, Translator, add_translations
from emobias.corpus.translation.deepl import DeepL
from emobias.encoders.translator import LocalTranslator
from emobias.pipeline.job import Job


def translate(job: Job) -> None:
    corpus, settings = job.corpus, job.params.translate
    if translator := translator_for(corpus, settings):
        from emobias.corpus.gates.suites import run_gate

        corpus = add_translations(corpus, settings.languages, translator, job.cache)
        run_gate(translation_rules(corpus))
        if isinstance(translator, LocalTranslator):
            added = (language for language in corpus.languages if language not in job.corpus.languages)
            job.record_weights("translate", (translator.name(corpus.schema.language, target) for target in added))
    corpus.translations.write_parquet(job.work("translate") / "translations.parquet")


def translator_for(corpus: Corpus, settings: TranslationSettings) -> Translator | None:
    """Only the reader study reads translations, so no other corpus is sent away or paid for."""
    if not settings.languages or not len(corpus.ratings):
        return None
    return DeepL() if settings.engine == "deepl" else LocalTranslator(settings.model)


def translated_corpus(job: Job) -> Corpus:
    return replace(job.corpus, translations=pl.read_parquet(job.work("translate") / "translations.parquet"))
