from benchmarks.common import run_parts
from benchmarks.papers import audits, familiarity, lewidi, readers, topics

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
        "seeds": audits.seeds,
        "efforts": audits.efforts,
        "plans": audits.plans,
        "splits": audits.splits,
        "feelings": audits.feelings,
        "sweeps": topics.sweeps,
        "transfers": topics.transfers,
        "finetuning": topics.finetuning,
    }
)
