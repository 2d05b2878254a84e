from dataclasses import replace

from emobias.core.errors import EmobiasError
from emobias.pipeline.job import Job, write_json
from emobias.report.page import render
from emobias.report.transfer import transfer_section
from emobias.topics import transfer as method
from emobias.topics.classifiers.choice import classifier_for
from emobias.topics.labelled import Labelled, labelled_texts
from emobias.topics.mitigations import mitigations_in


def transfer(job: Job) -> None:
    wanted, settings = job.params.transfers[job.name], job.params.audit
    source, target = replace(job, name=wanted.train), replace(job, name=wanted.test)
    train, test = _labelled(source, wanted.layer), _labelled(target, wanted.layer)
    classifier = classifier_for(source.corpus.schema, settings, job.encoder, job.cache, job.map)
    mitigations = mitigations_in(settings) if source.topics.names else []
    scores = method.transfer(train, source.topics, test, classifier, mitigations, job.encoder, job.params.seed)
    folder = job.root / "transfers" / job.name
    write_json(scores.to_dicts(), folder / "scores.json")
    simulated = source.corpus.origin.simulated or target.corpus.origin.simulated
    page = render(f"{wanted.train} → {wanted.test}", [transfer_section(scores, wanted.train, wanted.test)], simulated)
    (folder / "report.html").write_text(page, encoding="utf-8")


def _labelled(job: Job, name: str) -> Labelled:
    for layer in job.corpus.schema.layers:
        if layer.name == name:
            return labelled_texts(job.corpus, layer, job.topics, job.params.seed)
    raise EmobiasError(
        f"The corpus {job.name} has no layer '{name}'. Name one that both have in the transfer's `layer`."
    )
