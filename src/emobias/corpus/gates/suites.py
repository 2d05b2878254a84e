"""Running rules as Great Expectations suites."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import polars as pl

from emobias.corpus.gates.rules import REBUILD, Rule, stop_on


@dataclass(frozen=True)
class Passed:
    file: str
    column: str
    rules_out: str
    rows: int


def run_gate(rules: Iterable[Rule], contracts: Mapping[str, tuple[pl.Schema, pl.Schema]] | None = None) -> list[Passed]:
    """`contracts` holds each table's columns as found and as promised. Raises GateError with every failure."""
    import great_expectations as gx
    import pandas as pd
    from great_expectations.data_context.types.base import ProgressBarsConfig

    context = gx.get_context(mode="ephemeral")
    context.variables.progress_bars = ProgressBarsConfig(globally=False)
    batches = (
        context.data_sources.add_pandas("gate").add_dataframe_asset("table").add_batch_definition_whole_dataframe("all")
    )

    def failures(table: pd.DataFrame, *expectations: Any) -> list[Any]:
        batch, suite = batches.get_batch({"dataframe": table}), gx.ExpectationSuite("gate", list(expectations))
        if batch.validate(suite, result_format="BOOLEAN_ONLY").success:
            return []
        return [result for result in batch.validate(suite, result_format="COMPLETE").results if not result.success]

    complaints, passed = [], []
    for name, schemas in (contracts or {}).items():
        found, promised = ([f"{column}: {kind}" for column, kind in schema.items()] for schema in schemas)
        if failures(
            pd.DataFrame(columns=found), gx.expectations.ExpectTableColumnsToMatchOrderedList(column_list=promised)
        ):
            complaints.append(f"{name} has the columns {found}, not {promised}. {REBUILD}")
        passed.append(Passed(name, "all", "another name or type", 0))
    for rule in rules:
        expectations = [
            gx.expectations.ExpectColumnValuesToBeBetween(column="value", min_value=rule.low, max_value=rule.high),
            gx.expectations.ExpectColumnValuesToNotBeNull(column="value"),
        ]
        if failed := failures(pd.DataFrame({"value": rule.numbers.to_numpy()}), *expectations):
            complaints.append(
                rule.complaint([row for result in failed for row in result.result["unexpected_index_list"]])
            )
        passed.append(Passed(rule.file, rule.column, rule.fault, len(rule.values)))
    stop_on(complaints)
    return passed
