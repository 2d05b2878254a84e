"""Recording the run in MLflow, and promoting the models that have earned it."""

from emobias.core.progress import note
from emobias.pipeline.job import Job, read_json, write_json
from emobias.registry.promotion import Registration, register_model
from emobias.registry.tracking import connect, record_run


def run(job: Job) -> None:
    root, experiment = job.experiment_of or job.root, job.experiment_of is not None
    settings = job.params.model_dump(mode="json", exclude={"corpora", "topic_names", "transfers", "compute"})
    settings["source"] = job.params.corpora[job.name].model_dump(mode="json", exclude_defaults=True)
    metrics = {name: read_json(job.results / f"{name}.json") for name in ("readers", "topics")}
    folders = sorted(job.models.iterdir())
    with connect(root) as client:
        title = ", ".join([job.name + " (experiment)" * experiment, *job.params.departures])
        recorded = record_run(client, root, job.name, settings, metrics, job.results / "report.html", folders, title)
        outcomes = [
            register_model(client, f"{job.name}-{folder.name}", folder, recorded, experiment) for folder in folders
        ]
        registration = Registration(
            run=recorded,
            experiment_id=client.get_run(recorded).info.experiment_id,
            by_dvc_experiment=experiment,
            models=outcomes,
        )
    for outcome in outcomes:
        note(f"{outcome.name} version {outcome.version} is {outcome.standing}: {outcome.reason}")
    write_json(registration, job.work("register") / "registry.json")
