import hashlib
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import pytest

import emobias
from emobias.core.errors import EmobiasError
from emobias.corpus import catalog
from emobias.corpus.catalog.fetch import RETRIES, fetch, fetch_file


@pytest.mark.parametrize(
    ("name", "counts"),
    [
        ("cawi2-sample", (100, 3169, 5348)),
        ("climate-brain", (48, 160, 3840)),
        ("emobank-pilot", (40, 79, 3160)),
        ("popquorn", (1500, 262, 13036)),
        ("csc", (6332, 872, 28760)),
        ("brighter-ron", (2479, 7, 13284)),
        ("envent-readers", (1200, 1217, 6000)),
        ("hs-brexit", (784 + 168, 6, 4704 + 1008)),
        ("md-agreement", (6592 + 1104, 682, 32960 + 5520)),
        ("multipico", (12017 + 3005, 506, 60471 + 15178)),
    ],
)
def test_corpora_with_readers_have_their_published_sizes(mirror, name, counts):
    found = emobias.inspect(name)
    assert (found["texts"], found["readers"], found["ratings"] + found["votes"]) == counts


@pytest.mark.parametrize(
    ("name", "texts", "layer", "counts"),
    [
        ("isear", 7666, "emotion", {"shame": 2189}),
        ("enisear", 1001, "emotion", {"shame": 286}),
        ("envent", 6600, "emotion", {"shame": 550, "other": 2200}),
        ("envent", 6600, "appraisal", {"other": 6527}),
        ("ssec", 4868, "emotion", {"other": 1077, "no_emotion": 1550}),
        ("tales", 11117, "emotion", {"anger": 311, "joy": 607, "surprise": 149, "no_emotion": 9395}),
        ("appreddit", 780, "appraisal", {}),
    ],
)
def test_labelled_corpora_have_the_papers_counts(mirror, name, texts, layer, counts):
    found = emobias.inspect(name)
    assert found["texts"] == texts
    assert {label: found["labels"][layer][label] for label in counts} == counts


def test_a_corrupt_download_is_not_kept_and_a_corrupt_copy_is_replaced(tmp_path, monkeypatch):
    monkeypatch.setenv("EMOBIAS_MIRROR", str(tmp_path))
    download = catalog.Download(url="http://127.0.0.1/unused", sha256=hashlib.sha256(b"right").hexdigest())
    target = tmp_path / "data" / "file"
    (tmp_path / "file").write_text("wrong")
    with pytest.raises(EmobiasError, match="checksum"):
        fetch_file(download, target, "file")
    assert not list(target.parent.iterdir())
    (tmp_path / "file").write_text("right")
    target.write_text("half")
    fetch_file(download, target, "file")
    assert target.read_text() == "right"


@pytest.mark.parametrize("failures", [2, 9])
def test_a_download_is_tried_again_and_then_says_where_to_put_the_file(tmp_path, monkeypatch, failures):
    answers = iter([503] * failures + [200])

    class Flaky(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(next(answers))
            self.end_headers()
            self.wfile.write(b"right")

    monkeypatch.delenv("EMOBIAS_MIRROR", raising=False)
    monkeypatch.setattr("time.sleep", lambda seconds: None)
    with HTTPServer(("127.0.0.1", 0), Flaky) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        url, target = f"http://127.0.0.1:{server.server_port}/file", tmp_path / "data" / "file"
        download = catalog.Download(url=url, sha256=hashlib.sha256(b"right").hexdigest())
        if failures > RETRIES:
            with pytest.raises(EmobiasError, match=f"download {url} yourself, and save it as {target}"):
                fetch_file(download, target, "file")
            target.write_text("right")
        fetch_file(download, target, "file")
        server.shutdown()
    assert target.read_text() == "right"


def test_an_unknown_name_gets_the_nearest(tmp_path):
    with pytest.raises(EmobiasError, match="did you mean 'isear'"):
        fetch("isaer", tmp_path)
