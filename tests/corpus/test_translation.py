import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import deepl
import polars as pl
import pytest
from support import corpus_of

from emobias.core.cache import Cache
from emobias.core.errors import EmobiasError, TransientError
from emobias.corpus.translation import add_translations, in_language
from emobias.corpus.translation.deepl import DeepL
from emobias.encoders.translator import LocalTranslator

KEY = "secret-key"
TARGETS = ["DE", "EN-GB", "EN-US", "NB", "PT-BR", "PT-PT", "ZH", "ZH-HANS", "ZH-HANT"]


def corpus(texts, **columns):
    return corpus_of(pl.DataFrame({"text": texts, "label": ["a", "b"] * (len(texts) // 2)}), **columns)


@pytest.fixture
def server(monkeypatch):
    """POST /v2/translate as DeepL's API reference gives it. `statuses` are the answers to the next requests."""
    state = SimpleNamespace(statuses=[], billed=[], languages_status=200)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked = self.path + self.rfile.read(int(self.headers["Content-Length"] or 0)).decode()
            codes = TARGETS if "target" in asked else {code[:2] for code in TARGETS}
            self.answer(state.languages_status, [{"language": code, "name": code} for code in codes])

        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            status = state.statuses.pop(0) if state.statuses else 200
            if self.headers["Authorization"] != f"DeepL-Auth-Key {KEY}":
                status = 403
            elif self.path != "/v2/translate" or len(request["text"]) > 50 or len(request["source_lang"]) > 2:
                status = 400
            answer = {"message": "Refused."}
            if status == 200:
                state.billed += request["text"]
                translated = (
                    {
                        "detected_source_language": "EN",
                        "text": f"{request['target_lang']} {text}",
                        "billed_characters": 1,
                    }
                    for text in request["text"]
                )
                answer = {"translations": list(translated)}
            self.answer(status, answer)

        def answer(self, status, answer):
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(answer).encode())

    with HTTPServer(("127.0.0.1", 0), Handler) as listening:
        threading.Thread(target=listening.serve_forever).start()
        monkeypatch.setenv("DEEPL_SERVER_URL", f"http://127.0.0.1:{listening.server_port}")
        monkeypatch.setenv("DEEPL_AUTH_KEY", KEY)
        monkeypatch.setattr(deepl.http_client, "max_network_retries", 1)
        yield state
        listening.shutdown()


def test_a_run_that_hits_the_quota_resumes_and_pays_once(server):
    texts, cache, server.statuses = corpus([f"Text {number}." for number in range(120)]), Cache(), [429, 200, 456]
    with pytest.raises(EmobiasError, match="quota is used up"):
        add_translations(texts, ["pt"], DeepL(), cache)
    assert len(server.billed) == 50
    translated = add_translations(texts, ["en", "pt"], DeepL(), cache)
    assert translated.texts_in("pt") == [f"PT-PT {text}" for text in texts.texts_in()]
    assert sorted(server.billed) == texts.texts_in()


def test_an_outage_is_tried_again_and_what_was_paid_for_is_kept(server):
    texts, cache = corpus([f"Text {number}." for number in range(120)]), Cache()
    server.statuses = [503, 200, 503, 503]
    with pytest.raises(TransientError, match="Service unavailable"):
        add_translations(texts, ["de"], DeepL(), cache)
    assert len(server.billed) == 50
    add_translations(texts, ["de"], DeepL(), cache)
    assert sorted(server.billed) == texts.texts_in()


def test_nothing_is_paid_for_that_could_not_be_kept(server, tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(EmobiasError, match="Can't write to the cache"):
        add_translations(corpus(["One.", "Two."]), ["de"], DeepL(), Cache(tmp_path / "file/cache"))
    assert not server.billed


@pytest.mark.parametrize(
    ("key", "statuses", "cause"),
    [("", [], "needs a key"), ("wrong-key", [], "refused the key"), (KEY, [429] * 9, "rate limit")],
)
def test_deepl_failures_name_their_cause_and_not_the_key(server, monkeypatch, capsys, key, statuses, cause):
    monkeypatch.setenv("DEEPL_AUTH_KEY", key)
    server.statuses = statuses
    with pytest.raises(EmobiasError, match=cause) as failure:
        add_translations(corpus(["One.", "Two."]), ["de"], DeepL(), Cache())
    assert "-key" not in str(failure.value) + capsys.readouterr().err


@pytest.mark.parametrize("languages_status", [200, 404])
@pytest.mark.parametrize(
    ("source", "target", "sent"),
    [
        ("en", "pt-BR", "PT-BR"),
        ("en_US", "pt_br", "PT-BR"),
        ("pt-BR", "EN", "EN-GB"),
        ("en", "zh-TW", "ZH-HANT"),
        ("de", "no", "NB"),
    ],
)
def test_deepl_gets_its_own_codes(server, languages_status, source, target, sent):
    server.languages_status = languages_status
    translated = add_translations(corpus(["One.", "Two."], language=source), [target, target.upper()], DeepL(), Cache())
    assert translated.languages == [source, target]
    assert in_language(translated, target.lower().replace("_", "-")).texts_in() == [f"{sent} One.", f"{sent} Two."]


def test_nothing_is_paid_for_if_a_later_language_is_missing(server):
    with pytest.raises(EmobiasError, match="doesn't translate into 'tlh'"):
        add_translations(corpus(["One.", "Two."]), ["de", "tlh"], DeepL(), Cache())
    assert not server.billed


def test_what_an_earlier_release_paid_for_needs_no_key():
    (cache := Cache()).put("translation en pt-BR deepl", {"One.": b"Um.", "Two.": b"Dois."})
    assert add_translations(corpus(["One.", "Two."]), ["pt-BR"], DeepL(), cache).texts_in("pt-BR") == ["Um.", "Dois."]


def test_a_local_model_translates_every_sentence():
    texts, translator = corpus(["The dog is happy. The house is small.", "Thank you."]), LocalTranslator("t5-small")
    thanks, both = add_translations(texts, ["de"], translator, Cache()).texts_in("de")
    assert ("Hund" in both, "Haus" in both, "dank" in thanks.lower()) == (True, True, True)
    assert add_translations(texts, ["de-AT"], translator, Cache()).texts_in("de-AT") == [thanks, both]
    with pytest.raises(EmobiasError, match="doesn't declare translation"):
        add_translations(texts, ["pl"], translator, Cache())
