"""The library. These calls work in memory, and write nothing but the cache of vectors."""

from collections.abc import Mapping
from copy import deepcopy
from dataclasses import replace
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

from emobias.core.errors import EmobiasError
from emobias.core.parallel import one_blas_thread
from emobias.corpus.gates.rules import check_quickly
from emobias.corpus.tables import Corpus
from emobias.curation.description import describe
from emobias.encoders.runtime import Runtime
from emobias.files.loading import Input
from emobias.settings import Effort, StudySettings, assign

if TYPE_CHECKING:
    from emobias.readers.study import ReaderStudy
    from emobias.reporting.page import Report
    from emobias.topics.study import TopicAudit
    from emobias.topics.topics import Topics

# Both studies need a corpus's topics, which are found once.
_found_topics: "WeakKeyDictionary[Corpus, dict[object, Topics]]" = WeakKeyDictionary()


def read(source: Any, name: str | None = None, **columns: Any) -> Corpus:
    """Reads a file, a folder of files, a polars or pandas frame, or a corpus of the catalog.

    `columns` says what can't be inferred, by the keys of docs/data.md: `read("study.csv", ratings=["joy=0:4"])`.
    """
    corpus, _ = Input.of(source, columns).read()
    return replace(corpus, name=name) if name else corpus


def inspect(source: Any, **columns: Any) -> dict[str, Any]:
    """What `read` finds, in counts, and how it read the file. As `emobias inspect --json`."""
    corpus, reading = Input.of(source, columns).read()
    return describe(corpus) | ({"read_as": reading.model_dump(mode="json", exclude_none=True)} if reading else {})


def study_readers(
    corpus: Any, effort: Effort | None = None, *, seed: int | None = None, settings: Mapping[str, Any] | None = None
) -> "ReaderStudy":
    """Does it matter who reads the text? Also fits a model that learns a new reader from a few ratings.

    `corpus` comes from `read`, or is something that `read` takes. `settings` has keys of docs/settings.md, such as
    `{"readers.folds": 5}`, and wins over the effort.
    """
    from emobias.readers import study
    from emobias.readers.features import reader_features
    from emobias.readers.gates import feature_rules
    from emobias.readers.grid import paper_grid

    corpus, chosen, runtime = _corpus(corpus), _settings(effort, seed, settings), Runtime()
    with one_blas_thread():
        features = reader_features(corpus, chosen, runtime)
        check_quickly(feature_rules(corpus, features))
        grid = paper_grid(corpus, features, chosen, runtime)
        return study.study_readers(corpus, features, grid, _topics(corpus, chosen, runtime), chosen, runtime)


def audit_topics(
    corpus: Any, effort: Effort | None = None, *, seed: int | None = None, settings: Mapping[str, Any] | None = None
) -> "TopicAudit":
    """Does it matter what the corpus is about? Also fits a classifier. The arguments are those of `study_readers`."""
    from emobias.topics import study

    corpus, chosen, runtime = _corpus(corpus), _settings(effort, seed, settings), Runtime()
    if reason := study.why_no_labels(corpus):
        raise EmobiasError(reason)
    with one_blas_thread():
        return study.audit_topics(corpus, _topics(corpus, chosen, runtime), chosen, runtime)


def report(*results: "ReaderStudy | TopicAudit | None") -> "Report":
    """The report on a corpus's reader study, its topic audit, or both. It shows in a notebook, and has `save`."""
    from emobias.readers.study import ReaderStudy
    from emobias.reporting.corpus import corpus_report
    from emobias.topics.study import TopicAudit

    studies = [one for one in results if isinstance(one, ReaderStudy)]
    audits = [one for one in results if isinstance(one, TopicAudit)]
    made = [study.provenance for study in studies] + [audit.provenance for audit in audits]
    if not made or len(made) < len(results) - results.count(None) or len(studies) > 1 or len(audits) > 1:
        raise EmobiasError("A report takes one result of study_readers, one of audit_topics, or one of each.")
    if made[0].texts_hash != made[-1].texts_hash:
        raise EmobiasError("The study and the audit are of different corpora. Make a report of each.")
    return corpus_report(made, (audits or studies)[0].topics, next(iter(studies), None), next(iter(audits), None))


def _corpus(given: Any) -> Corpus:
    return given if isinstance(given, Corpus) else read(given)


def _settings(effort: Effort | None, seed: int | None, settings: Mapping[str, Any] | None) -> StudySettings:
    document: dict[str, Any] = {"effort": effort, "seed": seed}
    assign(document, deepcopy(settings or {}))
    return StudySettings.parse(document)


def _topics(corpus: Corpus, settings: StudySettings, runtime: Runtime) -> "Topics":
    from emobias.topics.discovery import discover_topics
    from emobias.topics.gates import topic_rules

    found, key = _found_topics.setdefault(corpus, {}), (settings.topics, settings.seed)
    if key not in found:
        found[key] = discover_topics(corpus, runtime.encoder, settings.topics, settings.seed)
    check_quickly(topic_rules(corpus, found[key], settings.seed))
    return found[key]
