"""Local translation through the real Marian classes, with a tiny model whose right answers are known."""

import io
import json
import shutil

import polars as pl
import pytest
import sentencepiece
import torch
from hypothesis import given
from hypothesis import strategies as st
from support import bring, corpus_of, rated_table
from transformers import MarianConfig, MarianMTModel, MarianTokenizer

from emobias.core.cache import Cache
from emobias.core.errors import EmobiasError
from emobias.corpus.translation import add_translations
from emobias.corpus.translation.languages import closest
from emobias.encoders import hub, translation_models
from emobias.encoders.spec import EncoderSpec
from emobias.encoders.translator import SENTENCE, LocalTranslator
from emobias.settings import OPUS_MT

pytestmark = pytest.mark.filterwarnings("ignore:Recommended")

LETTERS, POSITIONS = "abcdefghs</>", 512
# The letter that the model writes for each target's token. It copies the rest, and "h" five times to outgrow its input.
TARGETS = {">>por<<": "x", ">>pob<<": "y"}


def save_marian(folder, target_lang, codes=()):
    folder.mkdir(parents=True)
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter([" ".join(LETTERS + "xy.")]),
        model_writer=(pieces := io.BytesIO()),
        model_type="char",
        minloglevel=2,
    )
    tokens = ["</s>", "<unk>", "▁", *LETTERS, *"xy.", *codes, "<pad>"]
    (folder / "vocab.json").write_text(json.dumps({token: place for place, token in enumerate(tokens)}))
    (spm := folder / "source.spm").write_bytes(pieces.getvalue())
    shutil.copy(spm, folder / "target.spm")
    files = (str(folder / name) for name in ("source.spm", "target.spm", "vocab.json"))
    MarianTokenizer(*files, source_lang="en", target_lang=target_lang).save_pretrained(folder)
    sizes = {
        f"{side}_{size}": 1 for side in ("encoder", "decoder") for size in ("layers", "attention_heads", "ffn_dim")
    }
    pad = len(tokens) - 1
    ids = {"pad_token_id": pad, "decoder_start_token_id": pad, "eos_token_id": 0, "forced_eos_token_id": 0}
    torch.manual_seed(0)
    config = MarianConfig(vocab_size=len(tokens), d_model=8, max_position_embeddings=POSITIONS, **sizes, **ids)
    MarianMTModel(config).save_pretrained(folder)
    return folder


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    folder = tmp_path_factory.mktemp("marian")
    save_marian(folder / "en-pt", "pt", TARGETS)
    save_marian(folder / "en-de", "de")
    return folder


@pytest.fixture
def copying(monkeypatch, models):
    """Stands in for training: the real `generate` and its limits run, and only the choice of each token is steered."""
    generate, vocabulary = MarianMTModel.generate, json.loads((models / "en-pt/vocab.json").read_bytes())
    written = {vocabulary[code]: [vocabulary[mark]] for code, mark in TARGETS.items()}
    written[vocabulary["h"]] = [vocabulary["h"]] * 5

    def steered(model, input_ids, **options):
        answers = [[out for token in row for out in written.get(token, [token])] for row in input_ids.tolist()]

        def choose(so_far, scores):
            for row, answer in enumerate(answers):
                scores[row, answer[min(so_far.shape[1], len(answer)) - 1]] += 1e4
            return scores

        return generate(model, input_ids=input_ids, logits_processor=[choose], **options)

    monkeypatch.setattr(MarianMTModel, "generate", steered)


def corpus(text):
    return corpus_of(pl.DataFrame({"text": [text, "gg"], "label": ["a", "b"]}), language="en", text="text")


def translated(text, target, model, cache=None):
    texts = corpus(text)
    result = add_translations(texts, [target], LocalTranslator(str(model)), cache or Cache())
    return result.texts_in(target)[texts.texts_in().index(text)]


@pytest.mark.parametrize(
    ("target", "expected"),
    [
        ("pt", "x ab. x cd"),
        ("pt-PT", "x ab. x cd"),
        ("pt-BR", "y ab. y cd"),
        ("pt_br", "y ab. y cd"),
        ("de-CH", "ab. cd"),
    ],
)
def test_each_sentence_gets_its_targets_token(models, copying, target, expected):
    assert translated("ab. cd", target, models / "{source}-{target}") == expected


@pytest.mark.parametrize(
    "text",
    ["abc def g " * 130, "abcdefg" * 130, "ﬀ" * 390, "ahb " * 90, "ab. " + "h" * 150 + ". cd"],
    ids=["no full stop", "no space", "two tokens a character", "long output", "long output of one word"],
)
def test_nothing_of_a_long_text_is_lost(models, copying, text):
    text, expected = text.strip(), text.replace("h", "h" * 5).replace("ﬀ", "ff").replace(" ", "")
    assert len(expected) > POSITIONS
    assert translated(text, "pt-BR", models / "en-pt").replace(" ", "").replace("y", "") == expected


def test_emoji_are_kept_and_markup_ends_nothing(models, copying):
    assert translated("ab. 😀", "de", models / "en-de") == "ab. 😀"
    assert translated("ab </s> cd", "de", models / "en-de") == "ab </s> cd"


def test_a_model_that_never_ends_stays_within_its_positions(models):
    assert list(next(LocalTranslator(str(models / "en-de"))(["abc " * 20], "en", "de"))) == ["abc " * 20]


@given(
    st.lists(st.text(".!。 \nab字", max_size=20) | st.sampled_from(["a" * 450, "ab " * 150]), max_size=6).map("".join)
)
def test_the_sentences_are_the_whole_text(text):
    assert "".join("".join(SENTENCE.findall(text)).split()) == "".join(text.split())


@pytest.mark.parametrize(
    ("code", "offered", "expected"),
    [
        ("pt-BR", "fr pt pt_BR pt_PT", "pt_BR"),
        ("pt-BR", "spa por", "por"),
        ("zh", "cmn cmn_Hans cmn_Hant yue", "cmn_Hans"),
        ("zh-TW", "cmn cmn_Hans cmn_Hant yue_Hant", "cmn_Hant"),
        ("pl", "ces pol", "pol"),
        ("sr-Latn", "srp_Cyrl hrv bos_Latn", None),
        ("nb", "dan swe nno", None),
    ],
)
def test_a_code_finds_its_language_and_no_neighbour(code, offered, expected):
    assert closest(code, offered.split()) == expected


@pytest.mark.parametrize(
    ("model", "source", "targets", "cause"),
    [
        ("{source}-{target}", "en", ["de", "fr"], "no model from 'en' into 'fr'"),
        ("en-pt", "en", ["pt", "fr"], "doesn't declare translation from 'en' into 'fr'"),
        ("en-de", "en", ["de", "fr"], "doesn't declare translation from 'en' into 'fr'"),
        ("en-de", "pl", ["de"], "doesn't declare translation from 'pl' into 'de'"),
    ],
)
def test_a_missing_pair_stops_all_translation(models, monkeypatch, model, source, targets, cause):
    monkeypatch.setattr(MarianMTModel, "generate", lambda *_, **__: pytest.fail("It translated."))
    texts = corpus_of(pl.DataFrame({"text": ["ab", "cd"], "label": ["a", "b"]}), language=source)
    with pytest.raises(EmobiasError, match=cause):
        add_translations(texts, targets, LocalTranslator(str(models / model)), Cache())


def test_the_default_falls_back_on_the_later_series(models, tmp_path, monkeypatch, copying):
    shutil.copytree(models / "en-pt", tmp_path / "big-en-pt")
    monkeypatch.setattr(translation_models, "OPUS_MT", default := f"{tmp_path}/{OPUS_MT}")
    monkeypatch.setattr(translation_models, "OPUS_MT_BIG", f"{tmp_path}/big-{{source}}-{{target}}")
    assert translated("ab", "pt-BR", default) == "y ab"


def test_a_translation_that_an_earlier_release_cached_is_made_again(models, copying):
    spec = hub.pin(EncoderSpec(model=str(models / "en-pt")))
    (cache := Cache()).put(f"translation en pt {spec.model_dump_json()}", {"ab": b"cut", "gg": b"cut"})
    assert translated("ab", "pt", models / "en-pt", cache) == "x ab"


def test_a_run_refuses_a_missing_pair_of_any_corpus_before_it_saves(models, tmp_path, monkeypatch):
    monkeypatch.chdir(models.parent)
    for name in ("english", "polish"):
        rated_table().select("reader", "text", "joy").write_csv(tmp_path / f"{name}.csv")
    out, model = tmp_path / "out", {"translate.model": f"{models.name}/{{source}}-{{target}}"}
    with pytest.raises(EmobiasError, match="into 'fr'"):
        bring(tmp_path / "english.csv", out, model | {"translate.languages": ["pt-BR", "fr"]})
    assert not (out / "params.yaml").exists()
    assert bring(tmp_path / "polish.csv", out, model, language="pl").params.translate.model.startswith(str(models))
    with pytest.raises(EmobiasError, match="from 'pl'"):
        bring(tmp_path / "english.csv", out, {"translate.languages": ["pt-BR"]})
    assert "pt-BR" not in (out / "params.yaml").read_text()
