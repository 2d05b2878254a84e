"""A corpus's report, from its studies."""

from collections.abc import Sequence

import numpy as np

from emobias.curation.study import CurationTables
from emobias.encoders.provenance import Provenance
from emobias.readers.study import ReaderStudy
from emobias.reporting.audit import audit_section, unaudited_section
from emobias.reporting.blocks import READER_QUESTION, Section
from emobias.reporting.curation import curation_section
from emobias.reporting.fairness import comparison_section
from emobias.reporting.groups import groups_section
from emobias.reporting.joined import joined_section
from emobias.reporting.method import method_section
from emobias.reporting.models import shortfall_section
from emobias.reporting.outside import outside_sections
from emobias.reporting.page import Report
from emobias.reporting.profile import profile_section
from emobias.reporting.readers import readers_section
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
) -> Report:
    """`study` may be the reason why a rated corpus has none."""
    sections, cards = [], {}
    if isinstance(study, str):
        sections.append(Section("Who read the text", [study], [], READER_QUESTION))
    elif study:
        sections += [readers_section(study, study.skipped, study.split), comparison_section(study)]
        sections += [profile_section(study, study.split.shared_texts), groups_section(study.groups, study.answer_word)]
        sections += comparison_sections(study.comparison) if study.comparison else []
        cards["readers"] = study.model.card
    sections.append(topics_section(topics))
    if isinstance(study, ReaderStudy) and study.joined:
        same_topics = np.array_equal(topics.of_text, study.topics.of_text)
        sections.append(
            joined_section(study.joined, (topics if same_topics else study.topics).names, study.answer_word)
        )
    if audit:
        cards["labels"] = card = audit.fitted.card if audit.fitted else None
        audits, validation = audit.by_layer, card.validation if card else {}
        sections += [
            audit_section(layer, audits[layer], topics.names, audit.classifier)
            if layer in audits
            else unaudited_section(layer, audit.skipped[layer], validation.get(layer))
            for layer in audit.layers
        ]
        sections += outside_sections(audit.outside, topics.names) if audit.outside else []
    if curation:
        sections.append(curation_section(curation, study if isinstance(study, ReaderStudy) else None, audit))
    sections.append(shortfall_section({kind: card.validation for kind, card in sorted(cards.items()) if card}))
    sections.append(method_section(provenance, checks))
    return Report(provenance[0].corpus, sections, provenance[0].origin.simulated)
