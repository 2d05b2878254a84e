import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import deepl
import polars as pl
import pytest
from support import corpus_of

from emobias.core.cache import Cache
from emobias.core.errors import EmobiasError
from emobias.corpus.translation import add_translations
from emobias.corpus.translation.deepl import DeepL
from emobias.encoders.translator import LocalTranslator

KEY = "secret-key"


def corpus(texts):
    return corpus_of(pl.DataFrame({"text": texts, "label": ["a", "b"] * (len(texts) // 2)}))


@pytest.fixture
def server(monkeypatch):
    """POST /v2/translate as DeepL's API reference gives it. `statuses` are the answers to the next requests."""
    state = SimpleNamespace(statuses=[], billed=[])

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            status = state.statuses.pop(0) if state.statuses else 200
            if self.headers["Authorization"] != f"DeepL-Auth-Key {KEY}":
                status = 403
            elif self.path != "/v2/translate" or len(request["text"]) > 50:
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


def test_a_local_model_translates_every_sentence():
    texts, translator = corpus(["The dog is happy. The house is small.", "Thank you."]), LocalTranslator("t5-small")
    thanks, both = add_translations(texts, ["de"], translator, Cache()).texts_in("de")
    assert ("Hund" in both, "Haus" in both, "dank" in thanks.lower()) == (True, True, True)
    with pytest.raises(EmobiasError, match="doesn't declare translation"):
        add_translations(texts, ["pl"], translator, Cache())
