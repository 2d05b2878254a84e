"""Simulated texts and readers, with effects planted at known strengths. Nothing here is anyone's real answer."""

import numpy as np
import polars as pl

from emobias.corpus.demo.phrases import FAVOURITE_EMOTION, FEELINGS, SAYS_NOTHING, TOPICS, WHEN
from emobias.corpus.schema import PAPER_SCALES

DIMENSIONS = [dimension.name for dimension in PAPER_SCALES]
# The average reader's rating of each emotion's texts, in the order of the paper's scales.
CONSENSUS = {
    "joy": (0.3, 2.2, 3.1, 0.3, 1.6, 0.2, 2.6, 0.2, 2.0, 2.0),
    "sadness": (3.0, 0.9, 0.3, 1.3, 1.0, 0.6, 1.2, 0.9, 1.6, -1.6),
    "fear": (1.2, 1.9, 0.3, 3.0, 1.9, 0.7, 0.7, 0.9, 2.7, -1.3),
    "anger": (1.3, 1.0, 0.2, 0.8, 1.5, 1.7, 0.5, 3.0, 2.6, -1.8),
    "disgust": (0.9, 0.8, 0.2, 0.9, 1.7, 3.1, 0.5, 1.7, 2.0, -1.9),
}
DIVISIVE_TOPIC = "football"
UNSTATED_SHARE = 0.35
ODD_READERS = ("random", "random", "same", "reversed", *["dissenting"] * 10)
# The dissenting group reads every text, and finds more to be angry about in each.
DISSENT = {"anger": 1, "disgust": 1, "trust": -1, "valence": -1}


def simulate_texts(count: int, shortcut: float, seed: int) -> pl.DataFrame:
    """A share `shortcut` of each topic's texts takes its favourite emotion. At 0, the two are independent."""
    # The legacy generator's stream is frozen, which keeps the demo's bytes, and so data.dvc, the same everywhere.
    random, texts = np.random.RandomState(seed), dict[str, tuple[str, str]]()

    def pick(options: tuple[str, ...]) -> str:
        return options[random.randint(len(options))]

    while len(texts) < count:
        topic = list(TOPICS)[len(texts) % len(TOPICS)]
        emotion = FAVOURITE_EMOTION[topic] if random.rand() < shortcut else pick(tuple(FEELINGS))
        feeling = pick(SAYS_NOTHING if random.rand() < UNSTATED_SHARE else FEELINGS[emotion])
        events, details = TOPICS[topic]
        texts.setdefault(f"{pick(events)} {pick(WHEN)}. {pick(details)} {feeling}", (emotion, topic))
    return pl.DataFrame(
        [(text, *rest) for text, rest in texts.items()], ["text", "emotion", "planted_topic"], orient="row"
    )


def simulate_ratings(
    texts: pl.DataFrame, readers: int, ratings_each: int, reader_effect: float, seed: int
) -> pl.DataFrame:
    """A row for each rating. `reader_effect` scales everything that sets one reader apart; at 0 they are all alike."""
    random, width = np.random.RandomState(seed), len(DIMENSIONS)
    consensus = np.array([CONSENSUS[emotion] for emotion in texts["emotion"]]) + 0.2 * random.randn(len(texts), width)
    topics = np.array([list(TOPICS).index(topic) for topic in texts["planted_topic"]])
    ages, genders = random.randint(18, 75, readers), random.randint(2, size=readers)
    offsets = 0.4 * random.randn(readers, 1) + 0.45 * random.randn(readers, width) + (46 - ages[:, None]) / 80
    slopes = 0.25 * random.randn(readers, 1)
    tastes = (
        random.randn(readers, len(TOPICS), width)
        * np.where(np.array(list(TOPICS)) == DIVISIVE_TOPIC, 0.9, 0.2)[:, None]
    )

    who = np.repeat(np.arange(readers), ratings_each)
    what = np.concatenate([random.choice(len(texts), ratings_each, replace=False) for _ in range(readers)])
    personal = offsets[who] + slopes[who] * (consensus[what] - consensus.mean(axis=0)) + tastes[who, topics[what]]
    felt = consensus[what] + reader_effect * personal + 0.6 * random.randn(len(who), width)
    ratings = np.clip(np.round(felt), [scale.low for scale in PAPER_SCALES], [scale.high for scale in PAPER_SCALES])
    people = pl.DataFrame(
        {
            "reader": [f"simulated-{number:04}" for number in range(readers)],
            "age": ages,
            "gender": np.array(["woman", "man"])[genders],
        }
    )
    return people[who].hstack(texts[what]).hstack(pl.DataFrame(ratings.astype(int), DIMENSIONS))


def with_odd_readers(table: pl.DataFrame, seed: int) -> pl.DataFrame:
    """Of `simulate_ratings`' table. The first few readers become careless, and the next ones a group that dissents.

    Each answer also gets the seconds that it took.
    """
    random, ratings = np.random.RandomState(seed), table.select(DIMENSIONS).to_numpy().copy()
    reader = table["reader"].rank("dense").to_numpy().astype(int) - 1
    lows, highs = np.array([(scale.low, scale.high) for scale in PAPER_SCALES], int).T
    kind = np.array([*ODD_READERS, *["usual"] * reader.max()])[reader]
    ratings[kind == "random"] = random.randint(lows, highs + 1, ((kind == "random").sum(), len(lows)))
    ratings[kind == "same"] = 2
    ratings[kind == "reversed"] = lows + highs - ratings[kind == "reversed"]
    ratings[kind == "dissenting"] += np.array([DISSENT.get(name, 0) for name in DIMENSIONS])
    pace = np.exp(0.3 * random.randn(reader.max() + 1))[reader] * np.where(kind == "random", 0.15, 1)
    seconds = np.ceil(25 * pace * np.exp(0.3 * random.randn(len(reader)))).astype(int)
    return table.with_columns(*pl.DataFrame(np.clip(ratings, lows, highs), DIMENSIONS), seconds=seconds)
