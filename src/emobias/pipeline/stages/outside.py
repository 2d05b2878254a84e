from emobias.core.errors import EmobiasError
from emobias.pipeline.job import Job
from emobias.topics.labelled import labelled_texts
from emobias.topics.outside import OutsideAudit, audit_column, audit_predictions, predict_with_model


def outside(job: Job) -> None:
    corpus, settings, seed = job.corpus, job.params.outside, job.params.seed
    names, audits = [layer.name for layer in corpus.schema.layers], {}
    if names and settings.layer not in (None, *names):
        raise EmobiasError(f"outside.layer is '{settings.layer}', but {job.name} has the layers {', '.join(names)}.")
    for layer in corpus.schema.layers:
        if audit := audit_column(corpus, layer, job.topics, seed):
            audits[f"the column of predictions for {layer.name}"] = audit
        if settings.model and layer.name == (settings.layer or names[0]):
            job.record_weights("outside", [settings.model])
            data = labelled_texts(corpus, layer, job.topics, seed)
            audit = audit_predictions(*predict_with_model(data, settings.model, settings.classes), seed)
            audits[f"{settings.model} on {layer.name}"] = audit
    OutsideAudit.joined(audits, "classifier").write(job.work("outside"))
