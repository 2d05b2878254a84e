"""Fitting the profile model on multipico's votes, and on ten times as many, once the texts are encoded."""

from dataclasses import replace

import numpy as np
import polars as pl

from benchmarks.common import corpus, write_table
from benchmarks.speed.measuring import PAGE, call, cost, timed
from emobias.core.parallel import one_blas_thread
from emobias.encoders.encoder import CachedEncoder
from emobias.readers.profile.final import fit_reader_model
from emobias.settings import ReaderSettings
from emobias.text_model.basis import Encoded


def run():
    titles = {
        1: "multipico: 75,649 votes on 15,022 texts",
        10: "ten simulated copies, each with its own texts and readers",
    }
    write_table(
        PAGE,
        "votes",
        ["the profile model on", "cost"],
        [[titles[copies], cost(call(fit, copies))] for copies in titles],
    )


def fit(copies):
    read = corpus("multipico")
    vectors = Encoded.for_readers(read, ReaderSettings(), CachedEncoder.on_disk()).vectors

    def copied(table):
        shifts = {"text_id": len(read.texts), "reader_id": len(read.readers)}
        return pl.concat(
            table.with_columns(
                *(pl.col(ids) + copy * shifts[ids] for ids in shifts if ids in table.columns),
                pl.col("^text$") + "~" * copy,
            )
            for copy in range(copies)
        )

    many = replace(
        read, **{name: copied(getattr(read, name)) for name in ("texts", "readers", "answers", "last_parts")}
    )
    parts = many.texts_in(), many.last_parts["text"].to_list()
    encoded = Encoded(parts, [(view, np.tile(own, (copies, 1))) for view, own in vectors])
    with timed() as clock, one_blas_thread():
        fit_reader_model(many, encoded)
    return clock
