from emobias.pipeline.job import Job, read_json, write_json
from emobias.readers.joined import Joined
from emobias.readers.summary import ReaderStudy
from emobias.readers.variants import Comparison
from emobias.registry.saved import load_card
from emobias.report.audit import audit_section, unaudited_section
from emobias.report.blocks import READER_QUESTION, Section
from emobias.report.groups import groups_section
from emobias.report.joined import joined_section
from emobias.report.method import method_section
from emobias.report.models import shortfall_section
from emobias.report.outside import outside_sections
from emobias.report.page import render, write_exports
from emobias.report.profile import profile_section
from emobias.report.readers import readers_section
from emobias.report.topics import topics_section
from emobias.report.variants import comparison_sections
from emobias.topics.audit import Audit
from emobias.topics.outside import OutsideAudit


def report(job: Job) -> None:
    corpus, topics, sections = job.corpus, job.named_topics, []
    skipped = read_json(job.results / "readers.json")["skipped"]
    if "all" not in skipped:
        study = ReaderStudy.read(job.results / "readers")
        sections += [readers_section(study, skipped), profile_section(study), groups_section(study.groups)]
        if any(job.work("compare").glob("*.parquet")):
            sections += comparison_sections(Comparison.read(job.work("compare")))
    elif len(corpus.ratings):
        sections.append(Section("Who read the text", [skipped["all"]], [], READER_QUESTION))
    sections.append(topics_section(topics))
    if any(job.work("join").glob("*.parquet")):
        sections.append(joined_section(Joined.read(job.work("join")), topics.names))
    audits, unaudited = Audit.read(job.results / "topics"), read_json(job.results / "topics.json")["skipped"]
    cards = {folder.name: load_card(folder) for folder in sorted(job.models.iterdir())}
    validated = cards["labels"].validation if "labels" in cards else {}
    for layer in corpus.schema.layers:
        if layer.name in unaudited:
            sections.append(unaudited_section(layer.name, unaudited[layer.name], validated.get(layer.name)))
        else:
            audit = audits.part("layer", layer.name)
            sections.append(
                audit_section(layer.name, audit, topics.names, corpus.texts_in(), job.params.audit.classifier)
            )
    sections += outside_sections(OutsideAudit.read(job.work("outside")), topics.names, corpus.texts_in())
    sections.append(shortfall_section({kind: card.validation for kind, card in cards.items()}))
    checks = sum(len(read_json(path)) for path in job.work("").glob("*/gate.json"))
    sections.append(method_section(corpus, job.recorded_encoders(), checks, job.params.seed))
    (job.results / "report.html").write_text(render(job.name, sections, corpus.origin.simulated), encoding="utf-8")
    write_exports(sections, corpus.origin.simulated, job.results / "exports")
    write_json([finding for section in sections for finding in section.findings], job.work("report") / "findings.json")
