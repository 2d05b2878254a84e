"""Measure and handle two biases in emotion data: who read the text, and what the corpus is about."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from emobias.core import offline

if TYPE_CHECKING:
    from emobias.api import audit_topics, curate, gold, inspect, publish, read, report, screen, split, study_readers
    from emobias.comparing import compare
    from emobias.core.errors import EmobiasError
    from emobias.core.estimates import Estimate, Unmeasured
    from emobias.corpus.tables import Corpus
    from emobias.curation.study import Curation
    from emobias.inference.predictor import Predictor
    from emobias.pipeline.erasure.request import erase
    from emobias.pipeline.results import load, run
    from emobias.readers.study import ReaderStudy
    from emobias.reporting.page import Report
    from emobias.topics.study import TopicAudit

__version__ = "0.3.0"
_HOMES = {
    "api": (
        "audit_topics",
        "curate",
        "gold",
        "inspect",
        "publish",
        "read",
        "report",
        "screen",
        "split",
        "study_readers",
    ),
    "comparing": ("compare",),
    "core.errors": ("EmobiasError",),
    "core.estimates": ("Estimate", "Unmeasured"),
    "corpus.tables": ("Corpus",),
    "curation.study": ("Curation",),
    "inference.predictor": ("Predictor",),
    "pipeline.erasure.request": ("erase",),
    "pipeline.results": ("load", "run"),
    "readers.study": ("ReaderStudy",),
    "reporting.page": ("Report",),
    "topics.study": ("TopicAudit",),
}
__all__ = [name for names in _HOMES.values() for name in names]

offline.turn_telemetry_off()


def __getattr__(name: str) -> Any:
    """The names are imported on first use, so that `--help` and a served model don't pay for them."""
    for home, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"emobias.{home}"), name)
    raise AttributeError(f"module 'emobias' has no attribute '{name}'")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
