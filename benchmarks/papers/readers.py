"""The reader study on real corpora."""

from typing import get_args

import numpy as np
import polars as pl

import emobias
from benchmarks.common import OUT, corpus, write_table
from benchmarks.jester import jester_table
from emobias.core.frames import estimate_in, where
from emobias.encoders.word_vectors import TOKEN
from emobias.readers.summary import HEADLINE
from emobias.settings import Study

PAGE = "results.md"
CORPORA = ("cawi2-sample", "climate-brain", "emobank-pilot", "popquorn", "csc")
SAMPLES = 8
COMPARISONS = {
    "PROFILE, no history": "PROFILE, no history",
    "CONSENSUS+PEB": "text model + PEB",
    "TXT+PEB on PROFILE's vectors": "TXT+PEB, cloze vectors",
    "TXT+PEB, one model for each dimension": "TXT+PEB, a model a dimension",
    "HuBi-Medium": "HuBi-Medium",
    "PROFILE, history texts unknown": "PROFILE, unknown history texts",
}


def five_corpora():
    runs = {
        name: emobias.run(name, OUT / name, settings={"readers.studies": list(get_args(Study))}) for name in CORPORA
    }

    def table(mark, header, cells):
        rows = [[name, *cells(run)] for name, run in runs.items()]
        columns = ([getattr(cell, "value", cell) for cell in column] for column in list(zip(*rows, strict=True))[1:])
        means = [None if None in column else float(np.mean(column)) for column in columns]
        write_table(PAGE, mark, ["corpus", *header], [*rows, ["mean", *means]])

    def by_rule(run, scenario, rule, length):
        """Where hardly anyone has so long a history, it is the whole history."""
        found = where(run.table("readers/sizes"), scenario=scenario, rule=rule, length=length, dimension=None)
        return found["value"].item() or run.readers["r2"][scenario]

    def by_fold(run, scenario):
        return where(run.table("readers/scores"), task="regression", scenario=scenario, dimension=None)[
            "fold_mean"
        ].item()

    table(
        "r2",
        [*HEADLINE, "lead over the strongest"],
        lambda run: [
            *map((run.readers["r2"] | run.readers["baselines"]["r2"]).get, HEADLINE),
            estimate_in(run.table("readers/leads"), task="regression"),
        ],
    )
    table(
        "pooling",
        [f"{name}, {how}" for name in ("TXT", "TXT+PEB", "PROFILE") for how in ("pooled", "mean of folds")],
        lambda run: [
            one for name in ("TXT", "TXT+PEB", "PROFILE") for one in (run.readers["r2"][name], by_fold(run, name))
        ],
    )
    table("f1", HEADLINE, lambda run: map((run.readers["f1"] | run.readers["baselines"]["f1"]).get, HEADLINE))
    table(
        "comparisons",
        [*COMPARISONS.values(), "PROFILE"],
        lambda run: [*map(run.readers["r2_of_comparisons"].get, COMPARISONS), run.readers["r2"]["PROFILE"]],
    )
    histories = [("TXT+PEB", "random", 2), ("TXT+PEB", "random", 5)]
    histories += [("PROFILE", rule, 2) for rule in ("random", "controversial", "ask")] + [("PROFILE", "random", 5)]
    table(
        "histories",
        [*(f"{name}, {length} {rule}" for name, rule, length in histories), "80% coverage", "audience ρ × 100"],
        lambda run: [
            *(by_rule(run, *history) for history in histories),
            run.readers["interval_coverage"],
            100 * run.table("readers/audience").select(pl.corr("predicted", "observed", method="spearman")).item(),
        ],
    )


def small_studies():
    """Samples of real corpora, each studied with its own seed."""
    rows = []
    for name, readers, texts in (("climate-brain", 20, 48), ("emobank-pilot", 16, 40), ("brighter-ron", 7, 80)):
        whole, found = corpus(name), []
        for seed in range(SAMPLES):
            ids = [
                pl.col(ids).is_in(getattr(whole, table)[ids].sample(count, seed=seed).implode())
                for table, ids, count in (("readers", "reader_id", readers), ("texts", "text_id", texts))
            ]
            answers = whole.answers.filter(*ids).pivot("question", index=["reader_id", "text_id"], values="value")
            table = answers.join(whole.texts.select("text_id", "text"), "text_id").drop("text_id").with_columns(topic=0)
            scales = [f"{one.name}={one.low}:{one.high}" for one in whole.schema.dimensions]
            sample = emobias.read(table, ratings=scales, topic="topic", language=whole.schema.language)
            study = emobias.study_readers(
                sample, seed=seed, settings={"readers.grid": False, "readers.folds": 5, "readers.history_lengths": [2]}
            )
            overall = dict(where(study.scores, task="regression", dimension=None).select("scenario", "value").rows())
            from_two = where(study.sizes, rule="random", dimension=None)["value"].item()
            typical = np.median(np.repeat(study.histories["past_ratings"], study.histories["test_ratings"]))
            found.append(
                [typical, *(overall[one] for one in ("CONSENSUS+PEB", "CONSENSUS+OFFSET", "PROFILE")), from_two]
            )
        rows.append([name, readers, texts, len(scales), *map(float, np.mean(found, axis=0))])
    header = ["readers", "texts", "dimensions", "typical history", "CONSENSUS+PEB", "CONSENSUS+OFFSET", "PROFILE"]
    write_table(PAGE, "small", ["sample of", *header, "PROFILE, 2 ratings"], rows)


def taste():
    """The first 5,000 readers. A fifth are tested, on the jokes that aren't in their history."""
    table, rows = jester_table().filter(pl.col("reader") < 5000).sort("reader", "text", "funny"), []
    for length in (5, 15, 30):
        tested = (pl.col("reader") % 5 == 0) & (pl.struct("reader", "text").hash().rank().over("reader") > length)
        split = table.with_columns(part=pl.when(tested).then(pl.lit("test")).otherwise(pl.lit("train")), topic=0)
        sample = emobias.read(split, ratings="funny=-10:10", split="part", topic="topic")
        study = emobias.study_readers(sample, settings={"readers.history_lengths": [5]})
        gain = estimate_in(study.gains, task="regression", scenario="PROFILE", over="TXT+PEB")
        rows.append(
            [length, *(study.r2[name].value for name in ("TXT", "TXT+PEB", "CONSENSUS+OFFSET", "PROFILE")), gain]
        )
    write_table(
        PAGE,
        "taste",
        ["jokes in the history", "TXT", "TXT+PEB", "CONSENSUS+OFFSET", "PROFILE", "PROFILE − TXT+PEB"],
        rows,
    )


def _comparison(mark, name, settings):
    comparison = emobias.study_readers(name, settings=settings).comparison
    scores, shown = where(comparison.scores, dimension=None), ("TXT", "TXT+DEM", "PEB", "TXT+PEB", "ALL")
    shown = [scenario for scenario in shown if scenario in scores["scenario"]]
    tasks = {"R²": "regression", "F1": "classification"}
    rows = [
        [
            variant.rpartition("/")[2].replace("vectors.bin", "fastText + LSTM"),
            *(
                where(scores, variant=variant, task=task, scenario=s)["value"].item()
                for task in tasks.values()
                for s in shown
            ),
        ]
        for variant in scores["variant"].unique(maintain_order=True)
    ]
    write_table(PAGE, mark, ["", *(f"{measure} {scenario}" for measure in tasks for scenario in shown)], rows)
    print(f"{comparison.tests['significant'].sum()} of {len(comparison.tests)} tests are significant.")


def languages():
    _comparison(
        "languages", "cawi2-sample", {"readers.encoder": "xlm-roberta-base", "readers.compare_languages": "all"}
    )


def encoders():
    from gensim.models.fasttext import FastText, save_facebook_model

    texts = [text for name in ("isear", "envent", "tales", "csc", "popquorn") for text in corpus(name).texts_in()]
    vectors = FastText([TOKEN.findall(text) for text in texts], sg=1, bucket=100_000, min_count=3, workers=1, seed=0)
    save_facebook_model(vectors, str(OUT / "vectors.bin"))
    others = ["xlm-roberta", "all-MiniLM-L6-v2", f"fasttext:{OUT / 'vectors.bin'}"]
    _comparison("encoders", "emobank-pilot", {"readers.compare_encoders": others})
