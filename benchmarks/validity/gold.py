"""Gold, what to send back and the readers that a text needs, replayed on real corpora."""

import numpy as np
import polars as pl

from benchmarks.common import data, write_table
from benchmarks.replay import Replay, columns_of, crowd_kit, crowdlab, encoded, plain_means
from emobias.corpus.columns import Columns
from emobias.curation.agreement import alpha
from emobias.curation.choices import choices_of
from emobias.curation.reliability import of_gold, of_the_plain_mean
from emobias.curation.weighing import by_readers_alone, with_the_text

PAGE = "results.md"
# For each corpus: the readers of a text that gold may see, the fewest others that must judge it, and the draws.
RATED = {
    "popquorn": (5, 3, 3),
    "cawi2-sample": (5, 3, 6),
    "climate-brain": (5, 3, 20),
    "emobank-pilot": (5, 3, 20),
    "csc": (4, 2, 2),
    "brighter-ron": (4, 1, 1),
}
# These have 50 readers of a text or more, so the others' mean is nearly the true consensus.
DEEP = ("cawi2-sample", "climate-brain", "emobank-pilot")


def replays(name, draws):
    return (Replay(*encoded(name), seed) for seed in range(draws))


def correlations(estimates, truth, judged):
    """For each column."""
    given = judged[:, None] & ~np.isnan(estimates + truth)
    return np.array(
        [
            np.corrcoef(one[rows], other[rows])[0, 1]
            for one, other, rows in zip(estimates.T, truth.T, given.T, strict=True)
        ]
    )


def ratings():
    rows = []
    for name, (most, judges, draws) in RATED.items():
        found = []
        for replay in replays(name, draws):
            schema, truth, judged = (
                replay.whole.schema,
                plain_means(replay.after(most)),
                replay.readers >= most + judges,
            )
            two = replay.gold(2)
            estimates = [
                columns_of(replay.gold(1), schema),
                columns_of(two, schema),
                columns_of(two, schema, "gold_without_text"),
            ]
            estimates += [plain_means(replay.first(count)) for count in (2, 4, 5) if count <= most]
            found.append([100 * correlations(one, truth, judged).mean() for one in estimates])
        rows.append([name, int(judged.sum()), *map(float, np.mean(found, axis=0)), *[None] * (5 - most)])
    header = ["gold of 1", "gold of 2", "the same without the text", "mean of 2", "mean of 4", "mean of 5"]
    write_table(PAGE, "gold", ["corpus", "texts judged", *header], rows)


def writers_emotions(corpus):
    written = pl.read_csv(data("envent-readers") / "enVent_val_Data.csv", infer_schema=False)
    felt = dict(written.select("text_id", "emotion").rows())
    return np.array([corpus.schema.layers[0].classes.index(felt[key]) for key in corpus.texts["key"]])


def labels():
    """CROWDLAB is given our own text model. A tied majority scores what a draw among its classes would."""
    corpus, text = encoded("envent-readers")
    truth, (layer,), rows = writers_emotions(corpus), corpus.schema.layers, []
    for count in range(1, 6):
        found = []
        for replay in replays("envent-readers", 1 if count == 5 else 3):
            part, gold = replay.first(count), replay.gold(count)
            shares, (alone,) = plain_means(part), by_readers_alone(part).questions[layer.name]
            most = shares == shares.max(axis=1, keepdims=True)
            said = [crowd_kit(method, part).labels_.sort_index().to_numpy() for method in ("DawidSkene", "MACE")]
            said.append(crowdlab(part, text(alone.choice, alone.fit)) if count > 1 else np.nan)  # It refuses one vote.
            said += [
                [*map(layer.classes.index, gold[f"{layer.name}_{kind}"])] for kind in ("gold_without_text", "gold")
            ]
            found.append(
                [
                    (most[np.arange(len(truth)), truth] / most.sum(axis=1)).mean(),
                    *(np.mean(one == truth) if np.ndim(one) else one for one in said),
                ]
            )
        rows.append([count, *(None if np.isnan(one) else float(one) for one in 100 * np.mean(found, axis=0))])
        print(rows[-1], flush=True)
    write_table(
        PAGE,
        "labels",
        ["readers a text", "majority", "Dawid–Skene", "MACE", "CROWDLAB", "gold without the text", "gold"],
        rows,
    )


def calibration():
    rows, kinds = [], [(count, with_text) for with_text in (True, False) for count in (2, 4)]
    for name in DEEP:
        found = []
        for replay in replays(name, RATED[name][2]):
            truth, schema = plain_means(replay.after(4)), replay.whole.schema
            ends = ([columns_of(replay.gold(*kind), schema, end) for end in ("low", "high")] for kind in kinds)
            found.append([100 * np.mean((low <= truth) & (truth <= high)) for low, high in ends])
        rows.append([f"{name}: % inside the 80% interval", *map(float, np.mean(found, axis=0))])
    for name in ("envent-readers", "md-agreement", "hs-brexit"):
        replay = next(replays(name, 1))
        truths = {"other readers": plain_means(replay.after(4))}
        if name == "envent-readers":
            truths["the writer"] = np.eye(len(replay.whole.schema.layers[0].classes))[writers_emotions(replay.whole)]
        stated = [columns_of(replay.gold(*kind), replay.whole.schema) for kind in kinds]
        rows += [
            [f"{name}: calibration error against {judge}", *(calibration_error(one, truth) for one in stated)]
            for judge, truth in truths.items()
        ]
    write_table(
        PAGE,
        "gold-calibration",
        ["", *(f"{count} readers{'' if text else ', no text'}" for count, text in kinds)],
        rows,
    )


def calibration_error(probabilities, truth):
    """In points: of the likeliest class's probability, over five ranges with as many texts each."""
    judged = np.flatnonzero(~np.isnan(truth[:, 0]))
    chosen = probabilities[judged].argmax(axis=1)
    stated, seen = probabilities[judged, chosen], truth[judged, chosen]
    return float(
        100 * np.mean([abs(stated[part].mean() - seen[part].mean()) for part in np.array_split(np.argsort(stated), 5)])
    )


def following_send_back(replay, most, rounds=2):
    """From two readers a text to an average of three. A text has no more than `most`."""
    counts, limit = np.minimum(replay.readers, 2), np.minimum(replay.readers, most)
    budget = int(np.minimum(replay.readers, 3).sum() - counts.sum())
    for size in map(len, np.array_split(np.arange(budget), rounds * 2)):
        order = np.argsort(replay.gold(counts)["send_back"].to_numpy())
        counts[order[counts[order] < limit[order]][:size]] += 1
    return counts


def send_back():
    """Ratings by their squared error, and labels by their error, as percentages of those with two readers."""
    rows = []
    designs = {
        "popquorn": (5, 8),
        "climate-brain": (12, 20),
        "emobank-pilot": (12, 20),
        "envent-readers": (5, 4),
        "md-agreement": (4, 2),
        "hs-brexit": (4, 6),
    }
    for name, (most, draws) in designs.items():
        found = []
        for replay in replays(name, draws):
            schema, truth = replay.whole.schema, plain_means(replay.after(most))
            if name == "envent-readers":
                truth = np.eye(truth.shape[1])[writers_emotions(replay.whole)]

            def error(counts, replay=replay, schema=schema, truth=truth):
                said = columns_of(replay.gold(counts), schema)
                return 100 * np.nanmean(
                    (said - truth) ** 2 if schema.dimensions else 1 - truth[np.arange(len(said)), said.argmax(axis=1)]
                )

            found.append([error(2), error(3), error(following_send_back(replay, most))])
        two, even, sent = np.transpose(found)
        better = f"{(sent < even).sum()} of {draws}"
        rows.append(
            [
                name,
                "squared error × 100" if schema.dimensions else "% wrong",
                *(f"{one.mean():.2f}" for one in (two, even, sent)),
                better,
            ]
        )
        print(rows[-1], flush=True)
    write_table(
        PAGE,
        "send-back",
        [
            "corpus",
            "measure",
            "2 readers",
            "3, evenly",
            "3 on average, by `send_back`",
            "draws in which that is better",
        ],
        rows,
    )


def reliability():
    """Foretold from three readers a text. Seen against the other readers' mean, allowing for its own reliability."""
    rows = []
    for name, count in (*((name, count) for name in DEEP for count in (2, 5, 10)), ("popquorn", 2), ("popquorn", 5)):
        found = []
        for replay in replays(name, min(RATED[name][2], 10)):
            schema, pilot, rest = replay.whole.schema, replay.first(3), replay.after(count)
            weighed, judged = with_the_text(pilot, replay.text), replay.readers >= count + 3
            agreement, whole = (alpha(one.ratings, Columns(schema.dimensions)) for one in (pilot, replay.whole))
            judges = np.array([next(choices_of(rest, one)).counts[judged] for one in schema.dimensions])
            of_judges = 1 / (1 + (1 / whole - 1) * (1 / np.maximum(judges, 1)).mean(axis=1))
            seen = [
                (correlations(one, plain_means(rest), judged) ** 2 / of_judges).mean()
                for one in (plain_means(replay.first(count)), columns_of(replay.gold(count), schema))
            ]
            plain = np.mean([of_the_plain_mean(max(one, 0))[count - 1] for one in agreement])
            found.append(
                [plain, seen[0], np.mean([of_gold(own)[count - 1] for own in weighed.questions.values()]), seen[1]]
            )
        rows.append([name, count, *map(float, 100 * np.mean(found, axis=0))])
    write_table(
        PAGE,
        "reliability",
        ["corpus", "readers a text", "plain mean, foretold", "seen", "gold, foretold", "seen"],
        rows,
    )
