from benchmarks.common import run_parts
from benchmarks.papers import familiarity, lewidi, readers, topics

run_parts(
    {
        "readers": readers.five_corpora,
        "languages": readers.languages,
        "encoders": readers.encoders,
        "lewidi": lewidi.run,
        "small": readers.small_studies,
        "taste": readers.taste,
        "familiarity": familiarity.run,
        "topics": topics.six_corpora,
        "seeds": topics.seeds,
        "sweeps": topics.sweeps,
        "transfers": topics.transfers,
        "finetuning": topics.finetuning,
    }
)
