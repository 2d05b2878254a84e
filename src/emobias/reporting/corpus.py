"""A corpus's report, from its studies."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from emobias.core.validation import Validation
from emobias.curation.study import CurationTables
from emobias.encoders.provenance import Provenance
from emobias.readers.study import ReaderStudy
from emobias.reporting.audit import audit_section, unaudited_section
from emobias.reporting.blocks import READER_QUESTION, Answer, Block, Section, Summary, counted, listed
from emobias.reporting.collecting import plan_section
from emobias.reporting.curation import curation_section
from emobias.reporting.divisive import divisive_blocks
from emobias.reporting.fairness import comparison_section
from emobias.reporting.groups import groups_section
from emobias.reporting.joined import joined_section
from emobias.reporting.method import merged_in_words, method_section
from emobias.reporting.models import shortfall_section, unfit_models
from emobias.reporting.outside import outside_sections
from emobias.reporting.page import Report
from emobias.reporting.paragraph import methods_paragraph
from emobias.reporting.profile import profile_section
from emobias.reporting.readers import TITLE as READERS_TITLE
from emobias.reporting.readers import readers_section
from emobias.reporting.summary import disagreement, knowing_the_reader, next_steps, topics_and_labels
from emobias.reporting.topics import topics_section
from emobias.reporting.variants import comparison_sections
from emobias.topics.study import TopicAudit
from emobias.topics.topics import Topics


def corpus_report(
    provenance: Sequence[Provenance],
    topics: Topics,
    study: ReaderStudy | str | None,
    audit: TopicAudit | None,
    curation: CurationTables | None,
    checks: int = 0,
    quotations: bool = True,
) -> Report:
    """`study` may be the reason why a rated corpus has none."""
    made, readers = provenance[0], study if isinstance(study, ReaderStudy) else None
    if audit and not quotations:
        audit = replace(audit, samples=pl.DataFrame())  # So that no figure links to them.
    divisive = divisive_blocks(curation.divisive) if curation else []
    models = {"labels": audit and audit.fitted, "readers": readers and readers.model}
    validations = {kind: model.card.validation for kind, model in models.items() if model and model.card}
    sections = [
        *([Section(READERS_TITLE, [study], [], READER_QUESTION)] if isinstance(study, str) else ()),
        *(_reader_sections(readers, divisive) if readers else ()),
        topics_section(topics),
        *(_joined_sections(readers, topics) if readers else ()),
        *(_audit_sections(audit, topics.names, validations.get("labels", {})) if audit else ()),
        *([curation_section(curation, readers, audit, () if readers else divisive)] if curation else ()),
        shortfall_section(validations),
        method_section(provenance, checks),
    ]
    counts = listed(counted(count, what.removesuffix("s")) for what, count in made.counts.items() if count)
    summary = Summary(
        f"{counts}.{' No text is quoted.' * (not quotations)}",
        answers_on(topics.names, study, audit, curation),
        list(next_steps(readers, audit.by_layer if audit else {}, curation, unfit_models(validations), quotations)),
    )
    return Report(
        made.corpus,
        sections if quotations else [section.without_quotations() for section in sections],
        made.origin.simulated,
        summary,
        methods_paragraph(provenance, topics, readers, audit, curation),
    )


def answers_on(
    names: Sequence[str], study: ReaderStudy | str | None, audit: TopicAudit | None, curation: CurationTables | None
) -> list[Answer]:
    """`names` are the topics'."""
    return [
        disagreement(study if isinstance(study, ReaderStudy) else None, curation),
        knowing_the_reader(study),
        topics_and_labels(audit.by_layer if audit else {}, audit.skipped if audit else {}, names),
    ]


def _reader_sections(study: ReaderStudy, divisive: Sequence[Block]) -> Iterator[Section]:
    yield readers_section(study, study.skipped, study.split, divisive)
    yield comparison_section(study)
    yield profile_section(study, study.split.shared_texts)
    yield groups_section(study.groups, study.answer_word)
    yield from comparison_sections(study.comparison) if study.comparison else ()


def _joined_sections(study: ReaderStudy, topics: Topics) -> Iterator[Section]:
    if study.joined:
        same_topics = np.array_equal(topics.of_text, study.topics.of_text)
        yield joined_section(study.joined, (topics if same_topics else study.topics).names, study.answer_word)


def _audit_sections(audit: TopicAudit, names: Sequence[str], validation: Mapping[str, Validation]) -> Iterator[Section]:
    audits, merged = audit.by_layer, merged_in_words(audit.provenance.origin)
    for layer in audit.layers:
        if layer in audits:
            yield audit_section(layer, audits[layer], names, audit.classifier, merged.get(layer, ""))
            yield plan_section(layer, audits[layer], names)
        else:
            yield unaudited_section(layer, audit.skipped[layer], validation.get(layer))
    yield from outside_sections(audit.outside, names) if audit.outside else ()
