from emobias.pipeline.job import Job


def name_topics(job: Job) -> None:
    job.name_topics()
