"""Training the paper's networks. torch is imported only for a corpus that has ratings."""

from emobias.core.stored import Array, restore, store
from emobias.pipeline.job import Job, write_json
from emobias.pipeline.stages.features import design_of, embedded, features_of, with_ratings
from emobias.readers.scores import score
from emobias.readers.vectors import mean_pooled, normalised

Stored = dict[str, dict[str, Array]]


@with_ratings
def scenarios(job: Job) -> None:
    from emobias.readers.scenarios import run_scenarios

    design, texts, found = design_of(job), embedded(job), features_of(job)
    predictions = run_scenarios(
        design,
        mean_pooled(texts.vectors, texts.spec),
        found.peb,
        found.demographics,
        job.params.networks,
        job.map_small,
    )
    store(predictions, Stored, job.work("scenarios") / "predictions")
    scores = {
        task: {name: one.overall.value for name, one in score(design, task, named).items()}
        for task, named in predictions.items()
    }
    write_json(scores, job.work("scenarios") / "scores.json")


@with_ratings
def sizes(job: Job) -> None:
    from emobias.readers.sizes import run_sizes

    texts, lengths = embedded(job), job.params.readers.history_lengths
    predictions = run_sizes(
        design_of(job), mean_pooled(texts.vectors, texts.spec), lengths, job.params.networks, job.map_small
    )
    store({"regression": predictions}, Stored, job.work("sizes") / "predictions")


@with_ratings
def studies(job: Job) -> None:
    predictions = {}
    if wanted := job.params.readers.studies:
        from emobias.readers.studies import run_studies

        texts = embedded(job)
        inputs = mean_pooled(texts.vectors, texts.spec), normalised(texts.vectors), features_of(job).peb
        predictions = run_studies(design_of(job), *inputs, wanted, job.params.networks, job.map_small)
    store({"regression": predictions}, Stored, job.work("studies") / "predictions")


def network_predictions(job: Job) -> Stored:
    merged: Stored = {}
    for stage in ("scenarios", "sizes", "studies"):
        for task, named in restore(Stored, job.work(stage) / "predictions").items():
            merged.setdefault(task, {}).update(named)
    return merged
