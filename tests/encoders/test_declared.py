"""Encoders with rules of their own, against the libraries that made them."""

import json
import string

import numpy as np
import pytest
import torch
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer.modules import Dense, LayerNorm, Pooling, Transformer
from transformers import BertweetTokenizer, PhobertTokenizer, RobertaConfig, RobertaForMaskedLM

from emobias.core.errors import EmobiasError
from emobias.corpus.schema import Schema
from emobias.encoders import device, hub
from emobias.encoders.defaults import emotion_spec, sentence_spec
from emobias.encoders.provenance import Encoding
from emobias.encoders.runtime import Runtime

TEXTS = ["Short.", "A much longer text, about a dog that ran away from home."]
WIDTH = 384


def saved(tiny_model, folder, *modules, **prompts):
    model = SentenceTransformer(modules=[Transformer(tiny_model), *modules], device="cpu", **prompts)
    model.save(str(folder), create_model_card=False)
    return model


@pytest.mark.parametrize("include_prompt", [True, False])
def test_pooling_layers_and_the_default_prompt_are_followed(tiny_model, tmp_path, encoder, include_prompt):
    pooling = Pooling(WIDTH, Pooling.POOLING_MODES, include_prompt)
    prompts = {"prompts": {"feel": "how it feels: ", "other": "no: "}, "default_prompt_name": "feel"}
    model = saved(tiny_model, tmp_path, pooling, Dense(6 * WIDTH, 32), **prompts)
    for spec in (sentence_spec("en", str(tmp_path)), emotion_spec(Schema(), str(tmp_path))):
        np.testing.assert_allclose(encoder(spec, TEXTS), model.encode(TEXTS), atol=1e-4)


@pytest.mark.parametrize(("prompts", "used"), [({"query": "q: "}, None), ({"query": "q: ", "document": "d: "}, "q: ")])
def test_the_flags_of_earlier_versions_and_prompts_without_a_default(tiny_model, tmp_path, encoder, prompts, used):
    model = saved(tiny_model, tmp_path, Pooling(WIDTH, "cls"), prompts=prompts)
    flags = {"word_embedding_dimension": WIDTH, "pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}
    (tmp_path / "1_Pooling/config.json").write_text(json.dumps(flags))
    vectors = encoder(sentence_spec("en", str(tmp_path)), TEXTS)
    np.testing.assert_allclose(vectors, model.encode(TEXTS, prompt=used), atol=1e-4)


def test_a_dense_layer_that_is_retrained_in_place_is_another_revision(tiny_model, tmp_path, encoder):
    saved(tiny_model, tmp_path, Pooling(WIDTH), Dense(WIDTH, 8))
    before = encoder(spec := sentence_spec("en", str(tmp_path)), TEXTS)
    Dense(WIDTH, 8).save(str(tmp_path / "2_Dense"))
    assert not np.allclose(encoder(sentence_spec("en", str(tmp_path)), TEXTS), before)
    with pytest.raises(EmobiasError, match="changed since training"):
        hub.load(RobertaConfig, spec)


def test_e5_gets_the_prompt_that_its_card_asks_for(encoder):
    vectors = encoder(sentence_spec("en", "intfloat/e5-small-v2"), TEXTS)
    expected = SentenceTransformer("intfloat/e5-small-v2", device="cpu").encode(TEXTS, prompt="query: ")
    np.testing.assert_allclose(vectors / np.linalg.norm(vectors, axis=1, keepdims=True), expected, atol=1e-4)


def test_a_module_that_would_be_ignored_is_refused(tiny_model, tmp_path):
    saved(tiny_model, tmp_path, Pooling(WIDTH), LayerNorm(WIDTH))
    with pytest.raises(EmobiasError, match=r"LayerNorm.*--vectors"):
        sentence_spec("en", str(tmp_path))


@pytest.mark.parametrize("kind", [BertweetTokenizer, PhobertTokenizer])
@pytest.mark.parametrize("cloze", [None, ""])
def test_a_slow_tokenizer_and_a_short_table_of_positions(tmp_path, encoder, kind, cloze):
    """Their own tokenizer classes on an alphabet, with random weights in BERTweet's layout."""
    pieces = [f"{letter}{joint} 1\n" for letter in string.ascii_letters + ".<>/" for joint in ("", "@@")]
    (tmp_path / "vocab.txt").write_text("".join(pieces))
    (tmp_path / "bpe.codes").write_text("q z 1\n")
    tokenizer, folder = kind(str(tmp_path / "vocab.txt"), str(tmp_path / "bpe.codes")), tmp_path / "model"
    tokenizer.save_pretrained(folder)
    sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 1, "intermediate_size": 16}
    RobertaForMaskedLM(RobertaConfig(vocab_size=len(tokenizer), max_position_embeddings=130, **sizes)).save_pretrained(
        folder
    )
    spec, texts = emotion_spec(Schema(), str(folder), cloze), ["Hi.", "long " * 200, "A <mask> and </s>."]
    vectors = encoder(spec, texts)
    assert (len(np.unique(vectors, axis=0)), bool(spec.cloze)) == (3, cloze is None)
    assert Encoding.of("", spec, [*texts, "a" * 200]).truncated == 2


@pytest.fixture
def _any_device(monkeypatch):
    monkeypatch.delenv("EMOBIAS_DEVICE", raising=False)
    device.best_device.cache_clear()
    yield
    device.best_device.cache_clear()


@pytest.mark.skipif(torch.cuda.is_available() or torch.backends.mps.is_available(), reason="needs no GPU")
@pytest.mark.usefixtures("_any_device")
@pytest.mark.parametrize("backend", [torch.cuda, torch.backends.mps])
def test_a_gpu_that_torch_lists_and_cannot_use_leaves_the_cpu(monkeypatch, backend):
    monkeypatch.setattr(backend, "is_available", lambda: True)
    with pytest.warns(UserWarning, match="Using the CPU"):
        assert device.best_device() == device.CPU


@pytest.mark.parametrize(("kind", "in_process"), [("cuda", True), ("cpu", False)])
def test_on_a_gpu_networks_share_one_process_and_repeat_themselves(monkeypatch, kind, in_process):
    """The card is a mock."""
    monkeypatch.setattr("shutil.which", lambda name: name)
    monkeypatch.setattr(device, "best_device", lambda: torch.device(kind))
    assert (Runtime().map_networks is Runtime().map_large) == in_process
    with device.repeatable():
        assert torch.are_deterministic_algorithms_enabled() == in_process
    assert not torch.are_deterministic_algorithms_enabled()
