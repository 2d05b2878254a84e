"""A corpus's studies, as the last stages load them.

The first stage of a format 1 workspace depends on a file of this name, and must start for that workspace to upgrade.
"""

from emobias.corpus.tables import Corpus
from emobias.pipeline.job import Job
from emobias.pipeline.plan import read_plan
from emobias.pipeline.topic_names import name_topics
from emobias.readers.studied import why_no_study
from emobias.readers.study import ReaderStudy
from emobias.topics.study import TopicAudit


def study_of(job: Job) -> ReaderStudy | None:
    return ReaderStudy.load(job.work("readers")) if job.name in read_plan(job.root)["rated"] else None


def why_no_study_of(corpus: Corpus) -> str | None:
    """None too where nobody would expect one, since it has no readers' answers."""
    return why_no_study(corpus) if corpus.counts["ratings"] or corpus.counts["votes"] else None


def audit_of(job: Job) -> TopicAudit | None:
    """With the user's names for its topics."""
    if job.name not in read_plan(job.root)["labelled"]:
        return None
    return TopicAudit.load(job.work("audit")).renamed(name_topics(job))
