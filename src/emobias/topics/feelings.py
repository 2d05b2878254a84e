"""Which of a corpus's words name a feeling. A topic that was made of those would be tied to its label by definition."""

from collections.abc import Sequence

import numpy as np

from emobias.encoders.defaults import FEELINGS
from emobias.encoders.spec import Encoder, EncoderSpec
from emobias.inference.topic_rule import unit_vectors

# Examples on both sides, in English. A multilingual encoder puts other languages' words beside them.
NAMING_A_FEELING = (
    *FEELINGS,
    *"""feel feeling emotion mood happiness delighted thrilled glad pleased cheerful unhappy depressed miserable grief
    sorrow heartbroken rage mad irritated outraged frightened terrified panic worried horror revolted disgusting
    humiliated regret pride relief boredom amazed astonished love hate envy""".split(),  # noqa: SIM905
)
NAMING_OTHER_THINGS = tuple(
    """exam school teacher university job boss meeting salary money shop car bus road accident train flight holiday
    house garden kitchen food meat restaurant drunk party wedding birthday gift baby mother brother friend girlfriend
    neighbour dog spider hospital doctor cancer blood vomit toilet death died funeral war police thief stolen attack
    fight argument lie cheated promise failed won lost passed broke football game music film book phone computer news
    election government climate religion night dark rain fire river city year morning went said saw took found told
    walking waiting big old new young long first people man someone thing very because when never could""".split()  # noqa: SIM905
)
LIKELY = 0.7


def feeling_words(words: Sequence[str], encoder: Encoder, spec: EncoderSpec) -> frozenset[str]:
    """By a linear classifier over the words' own vectors."""
    from sklearn.linear_model import LogisticRegression

    if not words:
        return frozenset()
    examples = unit_vectors(encoder(spec, [*NAMING_A_FEELING, *NAMING_OTHER_THINGS]))
    classifier = LogisticRegression(C=30).fit(examples, np.arange(len(examples)) < len(NAMING_A_FEELING))
    return frozenset(
        np.array(words)[classifier.predict_proba(unit_vectors(encoder(spec, words)))[:, 1] > LIKELY].tolist()
    )
