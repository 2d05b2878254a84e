"""The paper's scenario grid."""

from emobias.pipeline.job import Job, write_json
from emobias.readers.features import Features
from emobias.readers.grid import paper_grid


def run(job: Job) -> None:
    grid = paper_grid(job.corpus, Features.load(job.work("features")), job.params, job.runtime)
    write_json(grid.scores, grid.save(job.work("scenarios")) / "scores.json")
