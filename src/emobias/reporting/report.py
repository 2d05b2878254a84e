"""A corpus's report, from its studies."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from html import escape
from itertools import chain
from pathlib import Path

import numpy as np

from emobias.core.progress import in_a_list
from emobias.core.writing import write_whole
from emobias.encoders.provenance import Provenance
from emobias.readers.study import ReaderStudy
from emobias.reporting.audit import audit_section, unaudited_section
from emobias.reporting.blocks import READER_QUESTION, Section
from emobias.reporting.exports import exports_of
from emobias.reporting.groups import groups_section
from emobias.reporting.joined import joined_section
from emobias.reporting.method import method_section
from emobias.reporting.models import shortfall_section
from emobias.reporting.outside import outside_sections
from emobias.reporting.page import render
from emobias.reporting.profile import profile_section
from emobias.reporting.readers import readers_section
from emobias.reporting.topics import topics_section
from emobias.reporting.variants import comparison_sections
from emobias.topics.study import TopicAudit
from emobias.topics.topics import Topics


@dataclass(frozen=True, repr=False)
class Report:
    title: str
    sections: Sequence[Section]
    simulated: bool = False

    @property
    def findings(self) -> list[str]:
        return [finding for section in self.sections for finding in section.findings]

    @cached_property
    def html(self) -> str:
        """One page, which works offline."""
        return render(self.title, self.sections, self.simulated)

    def save(self, path: str | Path = "report.html") -> Path:
        """Into a folder, as report.html."""
        path = Path(path, "report.html") if Path(path).is_dir() or not Path(path).suffix else Path(path)
        write_whole(path, self.html)
        return path

    def export(self, folder: str | Path) -> None:
        """Each table as CSV and LaTeX, and each figure as SVG."""
        Path(folder).mkdir(parents=True, exist_ok=True)
        for file in chain.from_iterable(exports_of(self.sections, self.simulated).values()):
            Path(folder, file.name).write_bytes(file.content)

    def __repr__(self) -> str:
        return in_a_list(f"{self.title}{' (simulated data)' * self.simulated}", self.findings)

    def _repr_html_(self) -> str:
        """In a frame, so that the page's styles and the notebook's stay apart."""
        frame = 'title="emobias report" sandbox="allow-downloads" style="width: 100%; height: 800px; border: 0"'
        return f'<iframe {frame} srcdoc="{escape(self.html)}"></iframe>'


def corpus_report(
    provenance: Sequence[Provenance],
    topics: Topics,
    study: ReaderStudy | str | None,
    audit: TopicAudit | None,
    checks: int = 0,
) -> Report:
    """`study` may be the reason why a rated corpus has none."""
    sections, cards = [], {}
    if isinstance(study, str):
        sections.append(Section("Who read the text", [study], [], READER_QUESTION))
    elif study:
        sections += [readers_section(study, study.skipped), profile_section(study), groups_section(study.groups)]
        sections += comparison_sections(study.comparison) if study.comparison else []
        cards["readers"] = study.model.card
    sections.append(topics_section(topics))
    if isinstance(study, ReaderStudy) and study.joined:
        same_topics = np.array_equal(topics.of_text, study.topics.of_text)
        sections.append(joined_section(study.joined, (topics if same_topics else study.topics).names))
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
    sections.append(shortfall_section({kind: card.validation for kind, card in sorted(cards.items()) if card}))
    sections.append(method_section(provenance, audit.ties if audit else {}, checks))
    return Report(provenance[0].corpus, sections, provenance[0].origin.simulated)
