"""The corpora of the LeWiDi shared tasks: trained on train, and scored on dev, with readers known from train."""

import numpy as np
import polars as pl
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, GroupKFold

import emobias
from benchmarks.common import write_table
from emobias.core.frames import estimate_in, where
from emobias.encoders.defaults import sentence_spec
from emobias.encoders.encoder import CachedEncoder

VOTED = ("hs-brexit", "md-agreement", "multipico")
SENTENCES = "sentence vectors + reader"
SHOWN = ("READER", "TXT+PEB", SENTENCES, "CONSENSUS+OFFSET", "PROFILE, no history", "PROFILE")


def as_table(corpus, first_parts):
    """A row for each answer, with the text in its two parts if it has them."""
    table = corpus.answers.join(corpus.split, ["reader_id", "text_id"]).with_columns(topic=0)
    texts = corpus.texts["text"]
    if first_parts is not None:
        last = [text.removeprefix(first).strip() for text, first in zip(texts, first_parts, strict=True)]
        return table.with_columns(
            first=first_parts.gather(table["text_id"]), text=pl.Series(last).gather(table["text_id"])
        )
    return table.with_columns(text=texts.gather(table["text_id"]))


def sentence_baseline(corpus, table):
    """A logistic regression on the sentence encoder's vectors and a term for each reader, tuned inside train."""
    encoder, spec = CachedEncoder.on_disk(), sentence_spec(corpus.schema.language)
    parts = [corpus.texts_in(), *[corpus.last_parts["text"].to_list()] * bool(len(corpus.last_parts))]
    vectors = np.hstack([encoder(spec, part) for part in parts])
    vectors = (vectors - vectors.mean(axis=0)) / np.sqrt(vectors.var(axis=0).sum())
    readers = sparse.eye_array(len(corpus.readers), format="csr", dtype=np.float32)[table["reader_id"].to_numpy()]
    features = np.hstack([vectors[table["text_id"]], readers.toarray()])
    train = (table["part"] == "train").to_numpy()
    search = GridSearchCV(
        LogisticRegression(max_iter=300), {"C": [0.03, 0.1, 0.3, 1, 3]}, cv=GroupKFold(3), scoring="neg_log_loss"
    )
    search.fit(features[train], table["value"].filter(train), groups=table["text_id"].filter(train))
    return search.predict_proba(features)[:, 1]


def _study(name):
    corpus = emobias.read(name, split="split", **({"group": "context"} if name == "csc" else {}))
    first = corpus.groups["group"] if name == "csc" else None
    if len(corpus.last_parts):
        pairs = zip(corpus.texts["text"], corpus.last_parts["text"], strict=True)
        first = pl.Series([text.removesuffix(last).strip() for text, last in pairs])
    table = as_table(corpus, first).drop("question", "row")
    columns = {"ratings": "value=1:6"}
    if name in VOTED:
        table, columns = table.with_columns(p=sentence_baseline(corpus, table)), {"labels": "value", "predicted": "p"}
    text = ["text"] if first is None else ["first", "text"]
    read = emobias.read(table, text=text, split="part", topic="topic", language=corpus.schema.language, **columns)
    return emobias.study_readers(read, settings={"readers.history_lengths": [2]})


def run():
    rows = []
    for name in (*VOTED, "csc"):
        study = _study(name)
        scores, soft = (where(one, dimension=None) for one in (study.scores, study.soft_labels))
        tables = {"error": where(scores, task="error"), "log loss": where(scores, task="log_loss")}
        tables |= {one: where(soft, measure=one) for one in ("Manhattan distance", "Wasserstein distance")}
        for measure, table in tables.items():
            values = dict(table.select(pl.col("scenario").replace("YOUR MODEL", SENTENCES), "value").rows())
            if values:
                cells = [f"{values[one]:.3f}" if one in values else None for one in SHOWN[:-1]]
                rows.append([name, measure, *cells, f"{estimate_in(table, scenario='PROFILE'):.3f}"])
    write_table("results.md", "lewidi", ["corpus", "measure", *SHOWN], rows)
