"""The library. These calls work in memory, and write nothing unasked but the cache of vectors."""

from collections.abc import Mapping, Sequence
from copy import deepcopy
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

from emobias.core.errors import EmobiasError
from emobias.core.parallel import one_blas_thread
from emobias.core.progress import note
from emobias.corpus.gates.rules import check_quickly
from emobias.corpus.tables import Corpus
from emobias.curation.description import describe
from emobias.encoders.runtime import Runtime
from emobias.files.loading import Input
from emobias.settings import Effort, StudySettings, assign

if TYPE_CHECKING:
    import polars as pl

    from emobias.curation.study import Curation
    from emobias.curation.weighing import Weighed
    from emobias.readers.study import ReaderStudy
    from emobias.reporting.page import Report
    from emobias.topics.study import TopicAudit
    from emobias.topics.topics import Topics

# Both studies need a corpus's topics and its curation, which are found once.
_curations: "WeakKeyDictionary[Corpus, dict[object, Curation]]" = WeakKeyDictionary()
_found_topics: "WeakKeyDictionary[Corpus, dict[object, Topics]]" = WeakKeyDictionary()


def read(source: Any, name: str | None = None, **columns: Any) -> Corpus:
    """Reads a file, a folder of files, a polars or pandas frame, or a corpus of the catalog, as a `Corpus`.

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

    Returns a `ReaderStudy`. `corpus` comes from `read`, or is something that `read` takes. `effort` is "quick",
    "standard", which is the default, or "best". `seed` decides the splits and topics. `settings` has keys of
    docs/settings.md, such as `{"readers.folds": 5}`, and wins over the effort.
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
        topics, curation = _topics(corpus, chosen, runtime), _curation(corpus, chosen, runtime)
        found = study.study_readers(corpus, features, grid, topics, chosen, runtime, curation.flagged.tolist())
    return replace(found, curation=curation.tables)


def audit_topics(
    corpus: Any, effort: Effort | None = None, *, seed: int | None = None, settings: Mapping[str, Any] | None = None
) -> "TopicAudit":
    """Does it matter what the corpus is about? Also fits a classifier.

    Returns a `TopicAudit`. The arguments are those of `study_readers`.
    """
    from emobias.topics import study

    corpus, chosen, runtime = _corpus(corpus), _settings(effort, seed, settings), Runtime()
    if reason := study.why_no_labels(corpus):
        raise EmobiasError(reason)
    with one_blas_thread():
        topics, curation = _topics(corpus, chosen, runtime), _curation(corpus, chosen, runtime)
        found = study.audit_topics(corpus, topics, chosen, runtime, curation.flagged.tolist())
    return replace(found, curation=curation.tables)


def curate(
    corpus: Any, effort: Effort | None = None, *, seed: int | None = None, settings: Mapping[str, Any] | None = None
) -> "Curation":
    """A `Curation`: both kinds of gold and the screen, with agreement and the readers that a text needs."""
    with one_blas_thread():
        return _curation(_corpus(corpus), _settings(effort, seed, settings), Runtime())


def gold(
    corpus: Any,
    effort: Effort | None = None,
    *,
    without_text: bool = False,
    seed: int | None = None,
    settings: Mapping[str, Any] | None = None,
) -> "pl.DataFrame":
    """A row for each text: its rating or label, how sure that is, and where it stands among those to send back.

    A model of the text counts as one more reader. To score a classifier, take gold `without_text`.
    """
    from emobias.curation.frames import gold_frame
    from emobias.curation.study import question_rows

    weighed = _weighed(corpus := _corpus(corpus), _settings(effort, seed, settings), without_text)
    for row in question_rows(corpus, weighed):
        if row["note"]:
            note(f"{row['question']}: {row['note']}")
    return gold_frame(corpus, weighed)


def screen(
    corpus: Any,
    effort: Effort | None = None,
    *,
    without_text: bool = False,
    seed: int | None = None,
    settings: Mapping[str, Any] | None = None,
) -> "pl.DataFrame":
    """A row for each reader: the probability that their answers ignore the text, and the reason for a flag."""
    from emobias.curation.frames import screen_frame

    if (corpus := _corpus(corpus)).readers.is_empty():
        raise EmobiasError(
            "The corpus names no readers, so there is nobody to screen. Name their column with --reader."
        )
    return screen_frame(corpus, _weighed(corpus, _settings(effort, seed, settings), without_text))


def split(
    corpus: Any,
    sizes: Sequence[float] = (80, 10, 10),
    *,
    seed: int | None = None,
    settings: Mapping[str, Any] | None = None,
) -> "pl.DataFrame":
    """The texts with their gold, a `topic` and a `part`. Train, dev and test share no topic, and have about `sizes`."""
    from emobias.topics.splitting import split_by_topic

    chosen = _settings(None, seed, settings)
    with one_blas_thread():
        return split_by_topic(_corpus(corpus), sizes, Runtime().encoder, chosen.topics, chosen.seed)


def publish(
    corpus: Any,
    folder: str | Path,
    *results: "ReaderStudy | TopicAudit | None",
    effort: Effort | None = None,
    seed: int | None = None,
    settings: Mapping[str, Any] | None = None,
) -> Path:
    """Writes a new folder that `datasets` loads: gold, the answers under pseudonyms, and a datasheet.

    The datasheet takes its findings from `results`, which are the corpus's reader study, its topic audit, or both.
    """
    from emobias.reporting.dataset import refuse_used, write_dataset

    refuse_used(Path(folder))
    page = report(*results) if any(results) else None
    curation = curate(corpus := _corpus(corpus), effort, seed=seed, settings=settings)
    made = {(one.provenance.texts_hash, *one.provenance.counts.values()) for one in (curation, *results) if one}
    if len(made) > 1:
        raise EmobiasError("The results are of another corpus than the one to publish.")
    return write_dataset(Path(folder), corpus, curation, page)


def report(*results: "ReaderStudy | TopicAudit | None", quotations: bool | None = None) -> "Report":
    """The `Report` on a corpus's reader study, its topic audit, or both. It shows in a notebook, and has `save`.

    With `quotations=False` it quotes no text. By default it follows the results' setting `report.quotations`.
    """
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
    study, audit = next(iter(studies), None), next(iter(audits), None)
    if quotations is None:
        quotations = all(one.settings.get("report.quotations", True) for one in made)
    topics, curation = (audits or studies)[0].topics, (studies or audits)[0].curation
    return corpus_report(made, topics, study, audit, curation, quotations=quotations)


def _corpus(given: Any) -> Corpus:
    return given if isinstance(given, Corpus) else read(given)


def _settings(effort: Effort | None, seed: int | None, settings: Mapping[str, Any] | None) -> StudySettings:
    document: dict[str, Any] = {"effort": effort, "seed": seed}
    assign(document, deepcopy(settings or {}))
    return StudySettings.parse(document)


def _weighed(corpus: Corpus, settings: StudySettings, without_text: bool) -> "Weighed":
    from emobias.curation.study import weigh
    from emobias.curation.weighing import by_readers_alone

    with one_blas_thread():
        return by_readers_alone(corpus) if without_text else weigh(corpus, settings, Runtime())[0]


def _curation(corpus: Corpus, settings: StudySettings, runtime: Runtime) -> "Curation":
    from emobias.curation import study

    readers = settings.readers.model_dump_json(include={"encoder", "cloze", "max_tokens"})
    found, key = _curations.setdefault(corpus, {}), (settings.effort, readers, settings.seed)
    if key not in found:
        found[key] = study.curate(corpus, settings, runtime)
    return found[key]


def _topics(corpus: Corpus, settings: StudySettings, runtime: Runtime) -> "Topics":
    from emobias.topics.discovery import discover_topics
    from emobias.topics.gates import topic_rules

    found, key = _found_topics.setdefault(corpus, {}), (settings.topics, settings.seed)
    if key not in found:
        found[key] = discover_topics(corpus, runtime.encoder, settings.topics, settings.seed)
    check_quickly(topic_rules(corpus, found[key], settings.seed))
    return found[key]
