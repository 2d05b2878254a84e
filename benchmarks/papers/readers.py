"""The reader study on real corpora."""

from dataclasses import replace
from typing import get_args

import numpy as np
import polars as pl

import emobias
from benchmarks.common import OUT, corpus, data, write_table
from emobias.core.frames import estimate_in, where
from emobias.corpus.assemble import assemble
from emobias.corpus.catalog.rated import csc_part
from emobias.corpus.rows import Rows
from emobias.corpus.tables import Origin
from emobias.encoders.defaults import emotion_spec
from emobias.encoders.encoder import CachedEncoder
from emobias.encoders.word_vectors import TOKEN
from emobias.readers.profile.fitting import fit_reader_model
from emobias.readers.summary import HEADLINE
from emobias.settings import Study

PAGE = "results.md"
CORPORA = ("cawi2-sample", "climate-brain", "emobank-pilot", "popquorn", "csc")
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

    def gain(run, over):
        return estimate_in(run.table("readers/gains"), task="regression", scenario="PROFILE", over=over)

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
        [*HEADLINE, "PROFILE − TXT+PEB"],
        lambda run: [*map(run.readers["r2"].get, HEADLINE), gain(run, "TXT+PEB")],
    )
    table(
        "pooling",
        [f"{name}, {how}" for name in ("TXT", "TXT+PEB", "PROFILE") for how in ("pooled", "mean of folds")],
        lambda run: [
            one for name in ("TXT", "TXT+PEB", "PROFILE") for one in (run.readers["r2"][name], by_fold(run, name))
        ],
    )
    table("f1", HEADLINE, lambda run: map(run.readers["f1"].get, HEADLINE))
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


def lewidi():
    """Trained on the shared task's train set, with each reader's train ratings as their history."""
    schema, encoder = corpus("csc").schema, CachedEncoder.on_disk()
    train, dev = (assemble(csc_part(data("csc"), part), schema, Origin()) for part in ("train", "dev"))
    spec = emotion_spec(schema)
    model = fit_reader_model(train, spec, encoder(spec, train.texts_in()))
    history, asked = (
        Rows(
            part.texts["text"].gather(part.ratings.texts).to_list(),
            part.readers["reader"].gather(part.ratings.readers).to_list(),
            part.ratings.values,
        )
        for part in (train, dev)
    )

    def error(predicted):
        errors = pl.DataFrame(
            {"text_id": dev.ratings.texts, "error": (predicted - pl.Series(asked.values[:, 0])).abs() / 6}
        )
        return f"{errors.group_by('text_id').mean()['error'].mean():.4f}"

    unrated = replace(asked, values=np.full_like(asked.values, np.nan))
    rows = [
        [name, error(model.predict(unrated, told, encoder)["sarcasm_median"])]
        for name, told in (("PROFILE's median, with no history", None), ("PROFILE's median", history))
    ]
    write_table(PAGE, "lewidi", [f"on the dev set's {len(dev.texts)} texts", "error"], rows)
