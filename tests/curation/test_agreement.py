import numpy as np
import polars as pl
import pytest
from support import rated_table

import emobias
from emobias.core.frames import estimate_in, where

# The worked example in Krippendorff (2011), "Computing Krippendorff's Alpha-Reliability": a row for each coder.
EXAMPLE = "123321412...", "1233224125.3", ".3332342251.", "12332441251."


def test_alpha_has_krippendorffs_own_values_at_each_level():
    rows = [
        (f"This is unit {unit}.", f"coder {coder}", int(value))
        for coder, row in enumerate(EXAMPLE)
        for unit, value in enumerate(row)
        if value != "."
    ]
    table = pl.DataFrame(rows, ["text", "reader", "rating"], orient="row").with_columns(
        label="c" + pl.col("rating").cast(str)
    )
    found = emobias.curate(emobias.read(table, ratings="rating=1:5", labels="label"), "quick").tables.agreement
    assert dict(found.select("level", pl.col("value").round(3)).rows()) == {
        "interval": 0.849,
        "ordinal": 0.815,
        "nominal": 0.743,
    }


def test_as_many_readers_as_are_said_to_be_needed_give_that_reliability():
    table = rated_table(readers=300, each=100, texts=400)
    turns = table.with_columns(turn=pl.int_range(pl.len()).shuffle(0).rank("ordinal").over("text"))

    def first(count):
        return turns.filter(pl.col("turn") <= count)

    needed = emobias.curate(emobias.read(first(4), ratings="fear=0:4"), "quick").tables.readers_needed
    plain, gold = where(needed, reliability=0.8).select("plain", "gold").row(0)
    truth = turns.filter(pl.col("turn") > 15).group_by("text").agg(truth=pl.col("fear").mean())
    means = first(plain).group_by("text").agg(fear_gold=pl.col("fear").mean())
    assert gold < plain
    for estimates in (means, emobias.gold(emobias.read(first(gold), ratings="fear=0:4"), "quick")):
        assert 0.75 < np.corrcoef(*estimates.join(truth, "text").select("fear_gold", "truth"))[0, 1] ** 2 < 0.87


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda table: table.with_columns(pl.col("joy").shuffle(0)), "no more than chance"),
        (lambda table: table.unique("text", maintain_order=True), "No text has answers from two readers"),
    ],
)
def test_no_number_of_readers_is_named_where_it_cant_be_measured(change, reason):
    curation = emobias.curate(emobias.read(change(rated_table()), ratings="joy=0:4"), "quick")
    assert reason in curation.tables.readers_needed["reason"].item()
    assert getattr(estimate_in(curation.tables.agreement, level="interval"), "low", 0) <= 0
