"""The models, as MLflow serves them."""

from emobias.pipeline.job import Job
from emobias.pipeline.stages.corpus import audit_of, study_of
from emobias.registry.packaging import package_model


def run(job: Job) -> None:
    study, audit = study_of(job), audit_of(job)
    job.models.mkdir(parents=True, exist_ok=True)
    for kind, model in (("readers", study and study.model), ("labels", audit and audit.fitted)):
        if model:
            package_model(model, job.models / kind)
