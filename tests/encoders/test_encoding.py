import shutil
import sqlite3
from pathlib import Path

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from support import MINILM, cli
from transformers import AutoModel, AutoModelForMaskedLM, AutoTokenizer

from emobias.core.cache import Cache
from emobias.core.errors import EmobiasError
from emobias.corpus.schema import Schema
from emobias.encoders import hub
from emobias.encoders.defaults import emotion_spec
from emobias.encoders.encoder import CachedEncoder
from emobias.encoders.linear import linear
from emobias.encoders.provenance import Encoding
from emobias.encoders.spec import EncoderSpec
from emobias.encoders.tokens import tokenize
from emobias.encoders.transformer import load_tokenizer

SPEC = EncoderSpec(model=MINILM)
TEXTS = ["Short.", "A much longer text, about a dog that ran away from home.", "Short.", "Zażółć gęślą"]


@pytest.fixture
def counting(tmp_path):
    computed = []

    def record(work, tasks, description):
        computed.extend(text for _, shard in tasks for text in shard)
        return map(work, tasks)

    return CachedEncoder(Cache(tmp_path), record), computed


def test_vectors_are_the_models_mean_over_tokens(encoder):
    tokenizer, model = AutoTokenizer.from_pretrained(MINILM), AutoModel.from_pretrained(MINILM)
    with torch.no_grad():
        expected = [model(**tokenizer(text, return_tensors="pt")).last_hidden_state[0].mean(0) for text in TEXTS]
    np.testing.assert_allclose(encoder(SPEC, TEXTS), np.stack(expected), atol=1e-5)


def test_a_cloze_vector_is_the_mask_a_late_mean_and_the_words_scores(encoder):
    spec = emotion_spec(Schema(), "distilroberta-base")
    tokenizer, model = AutoTokenizer.from_pretrained(spec.model), AutoModelForMaskedLM.from_pretrained(spec.model)
    inputs = tokenizer("My dog died. It made me feel <mask>.", return_tensors="pt")
    with torch.no_grad():
        output, mask = model(**inputs, output_hidden_states=True), inputs["input_ids"] == tokenizer.mask_token_id
    scores = output.logits[mask][0, tokenizer.convert_tokens_to_ids([f"Ġ{word}" for word in spec.words])]
    expected = np.r_[output.hidden_states[-1][mask][0], output.hidden_states[-3][0].mean(0), scores - scores.mean()]
    np.testing.assert_allclose(encoder(spec, ["My dog died.", *TEXTS])[0], expected, atol=1e-4)
    assert emotion_spec(Schema(language="pl-PL"), "distilroberta-base").cloze == "Czuję przez to <mask>."
    assert emotion_spec(Schema(), MINILM).cloze is None


def test_new_texts_and_settings_cost_only_themselves(counting):
    encoder, computed = counting
    encoder(SPEC, TEXTS)
    encoder(SPEC, [*TEXTS, "New."])
    encoder(SPEC.model_copy(update={"max_tokens": 16}), ["New."])
    assert computed[3:] == ["New.", "New."]


def test_a_corrupt_entry_is_computed_again(counting, tmp_path):
    encoder, computed = counting
    before = encoder(SPEC, TEXTS)
    with sqlite3.connect(tmp_path / "cache.sqlite") as database:
        database.execute("UPDATE entries SET value = zeroblob(1536) WHERE rowid = 1")
    np.testing.assert_allclose(encoder(SPEC, TEXTS), before, atol=1e-5)
    assert len(computed) == 3 + 1


def test_a_corrupt_cache_names_its_file(tmp_path):
    (tmp_path / "cache.sqlite").write_bytes(b"damaged" * 999)
    with pytest.raises(EmobiasError, match=r"cache\.sqlite.*Delete it"):
        Cache(tmp_path)


@given(before=st.integers(0, 60), after=st.integers(0, 60), blank=st.booleans())
def test_a_long_text_never_loses_its_cloze(before, after, blank):
    spec = EncoderSpec(model=MINILM, max_tokens=24, cloze="I felt <mask>.", blank="...")
    text, tokenizer = f"{'cat ' * before}{'...' if blank else '[MASK]'}{' dog' * after}", load_tokenizer(spec)
    (tokens,) = tokenize(tokenizer, spec, [text])
    assert len(tokens.ids) <= 24
    assert [place for place, token in enumerate(tokens.ids) if token == tokenizer.mask_token_id] == [tokens.mask_at]
    assert Encoding.of("", spec, [text]).truncated == (before + after > (21 if blank else 15))


def test_a_model_without_its_tokenizer_is_refused(tiny_model, tmp_path, encoder):
    folder = shutil.copytree(tiny_model, tmp_path / "model", ignore=shutil.ignore_patterns("tokenizer*", "vocab*"))
    with pytest.raises(EmobiasError, match="tokenizer"):
        encoder(EncoderSpec(model=str(folder)), TEXTS)


@pytest.mark.slow
def test_the_first_download_gives_the_same_vectors(encoder, tmp_path):
    script = (
        "import sys, numpy, emobias.encoders.encoder as e;"
        f"numpy.save(sys.argv[1], e.CachedEncoder()(e.EncoderSpec(model='{MINILM}'), {TEXTS}))"
    )
    cli("python", "-c", script, tmp_path / "vectors.npy", HF_HUB_CACHE=str(tmp_path / "hub"))
    np.testing.assert_allclose(np.load(tmp_path / "vectors.npy"), encoder(SPEC, TEXTS), atol=1e-5)


def test_changed_weights_are_not_served_under_the_old_revision(tiny_model, tmp_path):
    folder = shutil.copytree(tiny_model, tmp_path / "model")
    pinned = hub.pin(EncoderSpec(model=str(folder)))
    Path(folder, "config.json").write_text(Path(folder, "config.json").read_text() + " ")
    with pytest.raises(EmobiasError, match="have changed"):
        CachedEncoder()(pinned, TEXTS)


@given(shape=st.lists(st.integers(1, 9), min_size=2, max_size=3), outputs=st.integers(1, 9))
def test_the_quick_linear_layer_has_torchs_values_and_gradients(shape, outputs):
    torch.manual_seed(0)
    given = [torch.randn(size, requires_grad=True) for size in (shape, (outputs, shape[-1]), (outputs,))]
    ours, torchs = linear(*given), torch.nn.functional.linear(*given)
    torch.testing.assert_close(ours, torchs)
    for loss in (torch.sum, lambda values: values.square().mean()):
        gradients = (torch.autograd.grad(loss(values), given, retain_graph=True) for values in (ours, torchs))
        torch.testing.assert_close(*gradients)
