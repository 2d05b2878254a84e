"""The profile model: on the folds, on all ratings, and on held-out topics."""

from emobias.core.stored import Array, store
from emobias.pipeline.job import Job
from emobias.pipeline.stages.features import design_of, embedded, with_ratings
from emobias.readers.joined import join_studies
from emobias.readers.profile.evaluation import evaluate_profile
from emobias.readers.profile.model import ReaderModel, fit_reader_model
from emobias.topics.topics import OUTLIER


@with_ratings
def profile(job: Job) -> None:
    texts, settings = embedded(job), job.params.readers
    unknown_history = "unknown_history" in settings.studies
    # First, so that its memory isn't needed beside the folds' workers and predictions.
    model = fit_reader_model(job.corpus, texts.spec, texts.vectors, job.params.seed)
    store(model, ReaderModel, job.work("profile") / "model")
    predictions = evaluate_profile(
        design_of(job), texts.vectors, settings.history_lengths, unknown_history, spec=texts.spec
    )
    store(predictions, dict[str, Array], job.work("profile") / "predictions")


@with_ratings
def join(job: Job) -> None:
    if (job.topics.of_text[job.corpus.ratings["text_id"].to_numpy()] != OUTLIER).any():
        join_studies(design_of(job), job.topics.of_text, embedded(job).vectors).write(job.work("join"))
