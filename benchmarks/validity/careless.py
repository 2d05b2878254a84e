"""Screening, with careless readers and dissenters planted among the real readers of real texts."""

from dataclasses import replace

import numpy as np
import polars as pl

from benchmarks.common import write_table
from benchmarks.replay import crowd_kit, encoded
from emobias.curation.frames import screen_frame
from emobias.curation.weighing import by_readers_alone, with_the_text

PAGE = "results.md"
MIN_TEXTS, DRAWS = 20, 3
SHARES = {"random": 0.05, "same": 0.05, "stricter": 0.05, "much stricter": 0.05}


def planted(corpus, seed, shares=SHARES):
    """A corpus of one scale, or one yes-or-no layer, in which some readers' answers are simulated; and their kinds.

    A reader of under 20 texts has no kind.
    """
    random, answers = np.random.default_rng(seed), corpus.answers
    readers, given = answers["reader_id"].to_numpy(), answers["value"].to_numpy()
    points, kinds = np.unique(given), np.full(len(corpus.readers), None)
    eligible = random.permutation(np.flatnonzero(np.bincount(readers) >= MIN_TEXTS))
    named = [kind for kind, share in shares.items() for _ in range(round(share * len(eligible)))]
    kinds[eligible] = named + ["real"] * (len(eligible) - len(named))
    others = others_means(corpus)
    instead = {
        "random": random.choice(points, len(given)),
        "same": random.choice(points, len(kinds))[readers],
        "reversed": points[0] + points[-1] - given,
    }
    if corpus.schema.dimensions:
        instead |= {"stricter": np.minimum(given + 1, points[-1]), "much stricter": np.minimum(given + 2, points[-1])}
    else:
        instead |= {
            "stricter": np.maximum(given, others > 0),
            "much stricter": np.maximum(given, random.random(len(given)) < 0.3 + others / 2),
        }
    values = np.select([kinds[readers] == kind for kind in instead], list(instead.values()), given)
    return replace(corpus, answers=answers.with_columns(value=values)), kinds


def others_means(corpus):
    value = pl.col("value")
    return (
        corpus.answers.select(((value.sum() - value) / (pl.len() - 1)).over("text_id").fill_nan(0))
        .to_series()
        .to_numpy()
    )


def auc(scores, kinds):
    from sklearn.metrics import roc_auc_score

    counted = np.not_equal(kinds, None)
    return 100 * roc_auc_score(np.isin(kinds[counted], ["random", "same"]), np.asarray(scores)[counted])


def run():
    """A reader who is too few to tell counts as not careless, and one answer throughout as a correlation of 0."""
    rows = []
    for name in ("popquorn", "md-agreement"):
        (whole, text), found = encoded(name), []
        for seed in range(DRAWS):
            corpus, kinds = planted(whole, seed)
            screens = [screen_frame(corpus, one) for one in (by_readers_alone(corpus), with_the_text(corpus, text))]
            own = (
                corpus.answers.with_columns(others=others_means(corpus))
                .group_by("reader_id")
                .agg(pl.corr("value", "others"))
            )
            scores = [crowd_kit("MACE", corpus).spamming_[:, 0], -own.sort("reader_id")["value"].fill_nan(0).to_numpy()]
            # crowd-kit numbers readers as they first appear, which is in order.
            scores += [one["careless"].fill_null(0) for one in screens]
            flagged = (screens[1]["careless"] >= 0.9).fill_null(False).to_numpy()
            groups = ["random"], ["same"], ["stricter", "much stricter"], ["real"]
            found.append(
                [*(auc(one, kinds) for one in scores), *(100 * flagged[np.isin(kinds, own)].mean() for own in groups)]
            )
        rows.append([name, *map(float, np.mean(found, axis=0))])
        print(rows[-1], flush=True)
    header = [f"AUC: {one}" for one in ("MACE", "correlation", "without the text", "`screen`")]
    write_table(
        PAGE,
        "careless",
        ["corpus", *header, *(f"% flagged: {one}" for one in ("random", "one answer", "dissenters", "real readers"))],
        rows,
    )

    rows = []
    for name in (
        "popquorn",
        "md-agreement",
        "hs-brexit",
        "csc",
        "brighter-ron",
        "climate-brain",
        "emobank-pilot",
        "cawi2-sample",
    ):
        careless = screen_frame(corpus := encoded(name)[0], with_the_text(corpus, encoded(name)[1]))["careless"]
        rows.append([name, len(careless), careless.null_count(), int((careless >= 0.9).sum())])
    write_table(PAGE, "flags", ["corpus, untouched", "readers", "too few to tell", "flagged"], rows)
