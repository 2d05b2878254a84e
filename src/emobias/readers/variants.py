"""The scenario grid on other encoders and languages, with the same ratings and folds (Tables 1, 2, 5 and 6)."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from emobias.core.frames import Tables, from_rows, stacked
from emobias.corpus.gates.ingested import translation_rules
from emobias.corpus.gates.rules import check_quickly
from emobias.corpus.schema import UNDETERMINED
from emobias.corpus.tables import Corpus
from emobias.corpus.translation import Translator, add_translations, in_language
from emobias.corpus.translation.deepl import DeepL
from emobias.corpus.translation.languages import spelled_as_in
from emobias.encoders.defaults import encoder_name
from emobias.encoders.given import OWN_VECTORS
from emobias.encoders.sequences import WordSequences
from emobias.encoders.spec import Encoder, EncoderSpec
from emobias.encoders.translator import LocalTranslator
from emobias.encoders.word_vectors import is_word_vectors, word_sequences
from emobias.readers.design import Design
from emobias.readers.inputs import Inputs
from emobias.readers.measures import F1, R2, Predictions, tasks_for
from emobias.readers.models import scenarios
from emobias.readers.scores import score, score_rows
from emobias.readers.significance import pairwise_tests
from emobias.readers.studied import studied
from emobias.settings import ReaderSettings, TranslationSettings
from emobias.text_model.vectors import mean_pooled, normalised, reader_spec


@dataclass(frozen=True)
class Variant:
    varies: str
    """"encoder" or "language"."""
    encoder: str
    language: str

    @property
    def name(self) -> str:
        return self.encoder if self.varies == "encoder" else self.language


@dataclass(frozen=True)
class Comparison(Tables):
    scores: pl.DataFrame
    tests: pl.DataFrame
    correlations: pl.DataFrame
    models: tuple[str, ...] = ()
    """The encoders and the local translators that it ran."""


def variants_of(corpus: Corpus, settings: ReaderSettings, main: EncoderSpec) -> list[Variant]:
    own = corpus.schema.language
    encoders = (
        [
            encoder_name(own, main.model if main == OWN_VECTORS else settings.encoder or main.model),
            *settings.compare_encoders,
        ]
        if settings.compare_encoders
        else []
    )
    languages = corpus.languages if settings.compare_languages == "all" else [own, *settings.compare_languages]
    # One encoder for all the languages, or their differences would be the encoders'.
    shared = encoder_name(UNDETERMINED, settings.encoder or "base")
    by_language = [Variant("language", shared, language) for language in dict.fromkeys(languages)]
    return [Variant("encoder", name, own) for name in dict.fromkeys(encoders)] + (
        by_language if len(by_language) > 1 else []
    )


def text_inputs(
    variant: Variant, corpus: Corpus, settings: ReaderSettings, encoder: Encoder
) -> np.ndarray | WordSequences:
    if variant.encoder == OWN_VECTORS.model:
        return normalised(corpus.vectors["vector"].to_numpy())
    translated = in_language(corpus, variant.language)
    if is_word_vectors(variant.encoder):
        return word_sequences(variant.encoder, variant.language, translated.texts_in(), settings.max_tokens)
    # The user's own cloze is in one language, and for one encoder.
    cloze = (
        settings.cloze if not settings.cloze or (translated is corpus and variant.encoder == settings.encoder) else None
    )
    spec = reader_spec(translated.schema, settings.model_copy(update={"encoder": variant.encoder, "cloze": cloze}))
    return mean_pooled(encoder(spec, translated.texts_in()), spec)


def compare_variants(corpus: Corpus, inputs: Inputs) -> Comparison | None:
    """None unless the settings ask for other encoders or languages."""
    settings, translate, translators = inputs.settings.readers, inputs.settings.translate, []
    if translator := translator_for(corpus, translate):
        own, corpus = corpus.languages, add_translations(corpus, translate.languages, translator, inputs.runtime.cache)
        check_quickly(translation_rules(corpus))
        if isinstance(translator, LocalTranslator):
            translators = [translator.name(own[0], target) for target in corpus.languages if target not in own]
    if settings.compare_languages != "all":
        named = (spelled_as_in(corpus.languages, one) for one in (*settings.compare_languages, *translate.languages))
        settings = settings.model_copy(update={"compare_languages": tuple(named)})
    # Every variant's texts first, so that a wrong name or path fails before any training.
    texts = {
        variant: text_inputs(variant, corpus, settings, inputs.runtime.encoder)
        for variant in variants_of(corpus, settings, inputs.features.spec)
    }
    if not texts:
        return None
    comparison = compare(inputs.design, {variant: scenarios.predict(inputs, texts[variant]) for variant in texts})
    return replace(
        comparison,
        models=(*(variant.encoder for variant in texts if variant.encoder != OWN_VECTORS.model), *translators),
    )


def translator_for(corpus: Corpus, settings: TranslationSettings) -> Translator | None:
    """Only the reader study reads translations, so no other corpus is sent away or paid for."""
    if not settings.languages or not len(studied(corpus).answers):
        return None
    return DeepL() if settings.engine == "deepl" else LocalTranslator(settings.model)


def compare(design: Design, predictions: Mapping[Variant, Predictions]) -> Comparison:
    scores = {
        (variant, task): score(design, task, own)
        for variant, own in predictions.items()
        for task in tasks_for(design.columns)
        if task in (R2, F1)
    }
    tests, correlations = [], []
    for varies, task in dict.fromkeys((variant.varies, task) for variant, task in scores):
        group = {
            variant.name: named for (variant, own), named in scores.items() if (variant.varies, own) == (varies, task)
        }
        for scenario in (name for name in next(iter(group.values())) if name not in ("AVG", "PEB")):
            folds = {name: named[scenario].overall_folds for name, named in group.items()}
            tests.append(
                pairwise_tests(folds).with_columns(varies=pl.lit(varies), task=pl.lit(task), scenario=pl.lit(scenario))
            )
        text, peb, both = (
            np.array([named[name].overall.value for named in group.values()]) for name in ("TXT", "PEB", "TXT+PEB")
        )
        if len(group) >= 3 and min(np.ptp(text + peb), np.ptp(both)) > 0:
            correlations.append({"varies": varies, "task": task, "r": np.corrcoef(text + peb, both)[0, 1]})
    rows = (
        {
            "varies": variant.varies,
            "variant": variant.name,
            "encoder": variant.encoder,
            "task": task,
            "scenario": name,
            **row,
        }
        for (variant, task), named in scores.items()
        for name, one in named.items()
        for row in score_rows(design, task, one)
    )
    return Comparison(from_rows(rows), stacked(tests), from_rows(correlations))
