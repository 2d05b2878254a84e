"""The reader study."""

from emobias.pipeline.job import Job
from emobias.readers.features import Features
from emobias.readers.grid import ScenarioGrid
from emobias.readers.study import study_readers
from emobias.topics.topics import Topics


def run(job: Job) -> None:
    features, grid = Features.load(job.work("features")), ScenarioGrid.load(job.work("scenarios"))
    study = study_readers(
        job.corpus, features, grid, Topics.load(job.work("topics")), job.params, job.runtime, job.flagged
    )
    study.save(job.work("readers"))
    others = [view.spec.model for view in study.model.reader_model.other_views]
    job.record_weights("readers", [*others, *(study.comparison.models if study.comparison else ())])
