from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from gensim.models.fasttext import FastText, save_facebook_model
from support import MINILM

from benchmarks.designs import inputs_of
from emobias.core.errors import EmobiasError
from emobias.encoders.defaults import sentence_spec
from emobias.encoders.word_vectors import TOKEN, word_sequences
from emobias.readers import variants
from emobias.reporting.page import Report
from emobias.reporting.variants import comparison_sections
from emobias.settings import ReaderSettings

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def fasttext(corpus, tmp_path_factory):
    stem = tmp_path_factory.mktemp("fasttext") / "vectors"
    sentences = [TOKEN.findall(text) for text in corpus.texts_in()]
    model = FastText(sentences, vector_size=24, min_count=1, bucket=2000, epochs=60, sg=1, workers=1, seed=0)
    save_facebook_model(model, f"{stem}.bin")
    model.wv.save_word2vec_format(f"{stem}.vec")
    return f"fasttext:{stem}"


def test_both_fasttext_formats_give_the_same_vectors(fasttext, corpus):
    texts = corpus.texts_in()[:5]
    binary, plain = (word_sequences(f"{fasttext}.{ending}", "en", texts, 256) for ending in ("bin", "vec"))
    np.testing.assert_allclose(binary.vectors, plain.vectors, atol=1e-5)
    assert word_sequences(f"{fasttext}.bin", "en", ["footballish"], 256).vectors.any()
    with pytest.raises(EmobiasError, match="Can't read fastText"):
        word_sequences("fasttext:absent.vec", "en", texts, 256)


def test_encoders_and_languages_are_compared_on_the_same_folds(fasttext, corpus, design, encoder):
    noise = corpus.texts.select("text_id", language=pl.lit("xx"), text=pl.col("text_id").hash().cast(pl.String))
    corpus = replace(corpus, translations=noise)
    settings = ReaderSettings(encoder=MINILM, compare_encoders=(f"{fasttext}.bin",), compare_languages="all")
    inputs = inputs_of(design, encoder(sentence_spec("en"), corpus.texts_in()), min_steps=40)
    inputs = replace(inputs, settings=inputs.settings.model_copy(update={"readers": settings}))
    comparison = variants.compare_variants(corpus, inputs)
    overall = comparison.scores.filter(pl.col("dimension").is_null(), task="regression")
    text = dict(overall.filter(scenario="TXT").select("variant", "value").rows())
    assert text["en"] == text[MINILM] > text["xx"] + 10
    assert text[f"{fasttext}.bin"] > text["xx"]
    assert overall.filter(scenario="PEB")["value"].n_unique() == 1
    assert comparison.tests.filter(varies="language", task="regression", scenario="TXT")["significant"].all()
    assert "Across languages" in Report("", comparison_sections(comparison), True).html
