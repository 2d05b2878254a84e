"""Training on one corpus and testing on another."""

from dataclasses import replace

from emobias.pipeline.job import Job, write_json
from emobias.reporting.page import Report
from emobias.reporting.transfer import transfer_section
from emobias.topics.topics import Topics
from emobias.topics.transfer import transfer


def run(job: Job) -> None:
    wanted, folder = job.params.transfers[job.name], job.root / "transfers" / job.name
    train, test = replace(job, name=wanted.train), replace(job, name=wanted.test)
    sides = [(one.corpus, Topics.load(one.work("topics"))) for one in (train, test)]
    scores = transfer(sides[0], sides[1], wanted.layer, job.params, job.runtime)
    write_json(scores.to_dicts(), folder / "scores.json")
    simulated = train.corpus.origin.simulated or test.corpus.origin.simulated
    Report(f"{train.name} → {test.name}", [transfer_section(scores, train.name, test.name)], simulated).save(folder)
