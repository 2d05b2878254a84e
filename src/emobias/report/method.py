"""What was read, what was dropped, and with what."""

from collections.abc import Mapping
from importlib.metadata import version
from typing import Any

import emobias
from emobias.corpus.tables import Corpus
from emobias.report.blocks import Block, Section, Table

USES = {"embed": "reader study", "topics": "topics", "audit": "classifier"}
LIBRARIES = ("torch", "transformers", "bertopic", "umap-learn", "hdbscan")
INTERVALS = (
    "Intervals come from a bootstrap over texts, and over readers too where a model predicts ratings, and are widened "
    "where those are few. A label's share of a topic has Wilson's binomial interval."
)
PAPERS = (
    "Methods: Miłkowski, Gruza, Kanclerz, Kazienko, Grimling and Kocoń (2021), Personal Bias in Prediction of Emotions "
    "Elicited by Textual Opinions; Wegge and Klinger (2024), Topic Bias in Emotion Classification."
)


def method_section(corpus: Corpus, encodings: Mapping[str, Any], checks: int, seed: int) -> Section:
    counts = {"texts": len(corpus.texts), "readers": len(corpus.readers), "ratings": len(corpus.ratings)}
    counts |= {f"dropped: {reason}": count for reason, count in corpus.origin.dropped.items()}
    encoders = [
        [
            USES[stage],
            f"{spec['model'].rpartition('/')[2]} at {spec['revision'][:8]}",
            spec["cloze"] or "",
            spec["truncated"],
        ]
        for stage, spec in encodings.items()
    ]
    libraries = ", ".join(f"{name} {version(name)}" for name in LIBRARIES)
    blocks: list[Block] = [
        Table(
            "What was read."
            + (" Of a repeated reader–text pair, the last rating is kept." if len(corpus.ratings) else "")
            + ("" if any(corpus.origin.dropped.values()) else " Nothing was dropped."),
            ["what", "count"],
            [row for row in counts.items() if row[1]],
        ),
        Table(
            "The language models that encode the texts. A cloze is a sentence added to each text, with a gap for the "
            "model to fill. A text that is too long for the model is cut, and keeps its cloze.",
            ["for", "model", "cloze", "texts cut"],
            encoders,
        ),
        f"All {checks} checks of the data, folds and models passed. Made by emobias {emobias.__version__} with seed "
        f"{seed}, on {libraries}.",
        INTERVALS,
        PAPERS,
    ]
    if corpus.origin.citation:
        blocks.append(f"Data: {corpus.origin.citation}. {corpus.origin.terms}")
    return Section("Data and method", [], blocks)
