from emobias.corpus.translation.languages import spelled_as_in
from emobias.pipeline.job import Job
from emobias.pipeline.stages.features import design_of, embedded, features_of, with_ratings
from emobias.pipeline.stages.translation import translated_corpus


@with_ratings
def compare(job: Job) -> None:
    corpus, settings = translated_corpus(job), job.params.readers
    if settings.compare_languages != "all":
        named = (*settings.compare_languages, *job.params.translate.languages)
        languages = tuple(spelled_as_in(corpus.languages, language) for language in named)
        settings = settings.model_copy(update={"compare_languages": languages})
    if settings.compare_encoders or settings.compare_languages:
        from emobias.readers import variants
        from emobias.readers.scenarios import run_scenarios

        design, found = design_of(job), features_of(job)
        # Every variant's texts first, so that a wrong name or path fails before any training.
        inputs = {
            variant: variants.text_inputs(variant, corpus, settings, job.encoder)
            for variant in variants.variants_of(corpus, settings, embedded(job).spec)
        }
        job.record_weights("compare", (variant.encoder for variant in inputs))
        predictions = {
            variant: run_scenarios(design, texts, found.peb, found.demographics, job.params.networks, job.map_small)
            for variant, texts in inputs.items()
        }
        variants.compare(design, predictions).write(job.work("compare"))
