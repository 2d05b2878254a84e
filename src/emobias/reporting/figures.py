"""The kinds of figure. Each comes with the table of its values, which has the names in full."""

from collections.abc import Callable, Mapping
from math import ceil
from typing import Any

import numpy as np
import polars as pl
from scipy.optimize import isotonic_regression

from emobias.core.estimates import Estimate
from emobias.core.frames import measured
from emobias.reporting.blocks import Block, Drawing, Figure, Table, number
from emobias.reporting.drawing import COLOURS, HOVER, INK, Layout, Spec, amount, draw, nominal

POINT = {"type": "point", "filled": True, "opacity": 1}
LABEL_HEIGHT = 14
# Pixels that a heat map's cells share, before each gets only the room that its number needs.
HEAT_MAP_WIDTH = 280


def values_of(table: pl.DataFrame, headers: Mapping[str, str], decimals: int = 1) -> Table:
    """`headers` is by column, of which any may be absent. `value` takes its interval, if it has one."""
    columns = {header: table[column].to_list() for column, header in headers.items() if column in table.columns}
    if "low" in table.columns:
        columns[headers["value"]] = [Estimate(*row) for row in table.select("value", "low", "high").rows()]
    return Table("", list(columns), list(zip(*columns.values(), strict=True)), decimals)


def _series(table: pl.DataFrame, column: str) -> Spec:
    """Colour and shape share one legend only if their domains are spelt out alike. These names are never users'."""
    return nominal(column, scale={"domain": table[column].unique(maintain_order=True).to_list()})


def _panels(spec: Spec, layout: Layout, **more: Any) -> Spec:
    return {
        "facet": nominal("panel", sort={"field": "place", "op": "min"}),
        "columns": layout.panel_columns,
        "spacing": 14,
        "spec": spec | {"width": 140, "height": 90},
        **more,
    }


def of_measured(caption: str, table: pl.DataFrame, drawn: Callable[[pl.DataFrame], Drawing], name: str) -> Block:
    """A figure of the rows that have an interval, or else the reason why there is none."""
    if len(rows := measured(table)):
        return Figure(caption, drawn(rows), name)
    return " ".join([caption, "This can't be drawn.", *table["reason"].unique(maintain_order=True)])


def intervals(table: pl.DataFrame, names: str, axis: str, decimals: int = 1, mark_zero: bool = False) -> Drawing:
    """Columns: name, value, low, high, and perhaps group. `names` says what they name."""
    grouped = {"color": _series(table, "group"), "yOffset": nominal("group")} if "group" in table.columns else {}
    rows = {"y": nominal("name", scale={"paddingInner": 0.45} if grouped else {}), **grouped, **HOVER}
    # Shapes tell the groups apart in black and white too.
    shape = {"shape": grouped["color"]} if grouped else {}
    span = {"x": amount("low", axis, scale={"zero": mark_zero}), "x2": {"field": "high"}}
    zero = {"mark": {"type": "rule", "color": "#8a94a3", "aria": False}, "encoding": {"x": {"datum": 0}}}
    layers = [
        {"mark": {"type": "rule", "strokeWidth": 1.5}, "encoding": rows | span},
        {"mark": POINT | {"size": 70}, "encoding": rows | shape | {"x": amount("value", axis)}},
        *([zero] if mark_zero else []),
    ]
    values = values_of(table, {"name": names, "group": "case", "value": axis}, decimals)
    spec = {"height": {"step": 9 if grouped else 22}, "layer": layers}
    return draw(table, values, lambda layout: spec | {"width": layout.width}, across=bool(grouped))


def curves(table: pl.DataFrame, x: str, y: str) -> Drawing:
    """Columns: x, value, low, high, banded, series, and perhaps style, or panel."""
    ticks = {"values": table["x"].unique().sort().to_list(), "format": "d", "labelSeparation": 2}
    encoding = {
        "x": amount("x", x, axis=ticks, scale={"nice": False, "zero": False}),
        "y": amount("value", y, scale={"zero": False}),
        "color": _series(table, "series"),
    }
    style = {"strokeDash": nominal("style")} if "style" in table.columns else {}
    layers = [
        {
            "transform": [{"filter": "datum.banded"}],
            "mark": {"type": "area", "opacity": 0.12, "aria": False},
            "encoding": {"y": amount("low", y, scale={"zero": False}), "y2": {"field": "high"}},
        },
        {"mark": {"type": "line", "aria": False}, "encoding": style},
        {"mark": POINT | {"size": 35}, "encoding": {"shape": encoding["color"], **HOVER}},
    ]
    spec = {"encoding": encoding, "layer": layers}
    values = values_of(table, {"panel": "question", "series": "scenario", "style": "history", "x": x, "value": y})
    if "panel" in table.columns:
        return draw(
            table, values, lambda layout: _panels(spec, layout, resolve={"axis": {"x": "independent"}}), across=True
        )
    return draw(table, values, lambda layout: spec | {"width": layout.width + 90, "height": 260}, across=True)


def histograms(table: pl.DataFrame, x: str, y: str) -> Drawing:
    """Columns: panel, bin, value."""
    bins = nominal("bin", x, axis={"labelAngle": 0, "labelOverlap": True, "labelSeparation": 4})
    spec = {"mark": "bar", "encoding": {"x": bins, "y": amount("value", y), **HOVER}}
    table = table.with_columns(pl.col("bin").str.replace(r"^-(\d)", "−$1"))
    values = values_of(table, {"panel": "question", "bin": x, "value": y})
    return draw(
        table, values, lambda layout: _panels(spec, layout, resolve={"scale": {"x": "independent"}}), across=True
    )


def stacked_bars(table: pl.DataFrame, axis: str) -> Drawing:
    """Columns: name, group, value. The last group is the remainder, in grey."""
    encoding = {
        "y": nominal("name"),
        "x": amount("value", axis, scale={"nice": False}),
        "color": nominal("group", scale={"range": [*COLOURS[: table["group"].n_unique() - 1], "#d8dde5"]}),
        "order": {"field": "place"},
        **HOVER,
    }
    values = values_of(table, {"name": "question", "group": "source", "value": axis})
    mark = {"type": "bar", "stroke": "#fff"}
    return draw(table, values, lambda layout: {"mark": mark, "width": layout.width, "encoding": encoding}, across=True)


def named_scatter(table: pl.DataFrame, values: Table) -> Drawing:
    """Columns: name, x, y, as `values` has them too. The names stand in the margin, each with a line to its point."""
    (_, x, y), heights, height = values.header, table["y"].to_numpy(), max(260, LABEL_HEIGHT * len(table))
    margin = 0.06 * np.ptp(heights) or 1
    low, high = float(heights.min() - margin), float(heights.max() + margin)
    table = table.with_columns(label_y=_spread(heights, (high - low) * LABEL_HEIGHT / height, low, high))
    point = {
        "x": amount("x", x, scale={"zero": False, "padding": 10}),
        "y": amount("y", y, scale={"domain": [low, high], "nice": False, "zero": False}),
    }

    def spec(layout: Layout) -> Spec:
        edge = {"value": layout.width + 10}
        layers = [
            {
                "mark": {"type": "rule", "color": "#aab2be", "strokeWidth": 0.7, "aria": False},
                "encoding": point | {"x2": edge, "y2": {"field": "label_y"}},
            },
            {"mark": POINT | {"size": 60}, "encoding": point | HOVER},
            {
                "mark": {"type": "text", "align": "left", "dx": 3, "color": INK},
                "encoding": {"x": edge, "y": amount("label_y", y), "text": nominal("name"), **HOVER},
            },
        ]
        return {"width": layout.width, "height": height, "layer": layers}

    return draw(table, values, spec)


def _spread(values: np.ndarray, gap: float, low: float, high: float) -> np.ndarray:
    """The nearest places that are `gap` apart: less their gaps they need only be in order, an isotonic regression."""
    order, gaps = np.argsort(values, kind="stable"), gap * np.arange(len(values))
    places = np.clip(isotonic_regression(values[order] - gaps).x, low, high - gaps[-1]) + gaps
    return places[np.argsort(order)]


def heat_map(table: pl.DataFrame, values: Table, domain: tuple[float, float]) -> Drawing:
    """Columns: row, column, value, as `values` starts too, and marked, which outlines a cell.

    A domain that spans 0 has two hues.
    """
    (rows, columns, legend), decimals, two_hues = values.header[:3], values.decimals, domain[0] < 0
    # Only the paler blues, on which the outlines show.
    scheme = "blueorange" if two_hues else {"name": "blues", "extent": [0, 0.6]}
    scale = {"scheme": scheme, "domain": domain, "clamp": True}
    dark = ~pl.col("value").is_between(0.7 * domain[0], 0.8 * domain[1]) & two_hues  # Blue darkens sooner.
    cells = table.with_columns(
        text=pl.Series([number(value, decimals) for value in table["value"]]),
        ink=pl.when(dark).then(pl.lit("#fff")).otherwise(pl.lit(INK)),
        across=pl.col("column").cast(pl.Enum(table["column"].unique(maintain_order=True))).to_physical(),
    )
    colour = amount(
        "value", legend, scale=scale, legend={"direction": "horizontal", "gradientLength": 140, "gradientThickness": 10}
    )
    layers = [
        {"mark": "rect", "encoding": {"color": colour, **HOVER}},
        {
            "transform": [{"filter": "datum.marked"}],
            "mark": {"type": "rect", "filled": False, "stroke": INK, "strokeWidth": 1.5, "aria": False},
        },
        {
            "mark": {"type": "text", "fontSize": 10, "aria": False},
            "encoding": {"text": nominal("text"), "color": nominal("ink", scale=None)},
        },
    ]
    longest, count = max(map(len, table["column"])), table["column"].n_unique()
    apart, slant = {"paddingInner": 0.12}, {"labelAngle": -45 if longest > 3 else 0}
    narrowest = 34 if decimals else 23

    def spec(layout: Layout) -> Spec:
        """Cells can't be narrower than their numbers, so columns that don't fit continue below."""
        side_by_side = ceil(count / ceil(count / (layout.cells_width // narrowest)))
        part = {
            "width": {"step": int(np.clip(min(HEAT_MAP_WIDTH, layout.cells_width) // side_by_side, narrowest, 48))},
            "height": {"step": 22},
            "encoding": {
                "y": nominal("row", rows, scale=apart),
                "x": nominal("column", columns, axis=slant, scale=apart),
            },
            "layer": layers,
            "resolve": {"scale": {"color": "independent"}},
        }
        ranges = ([first, first + side_by_side - 1] for first in range(0, count, side_by_side))
        return {"vconcat": [part | {"transform": [{"filter": {"field": "across", "range": own}}]} for own in ranges]}

    return draw(cells, values, spec, across=len(values.header) == 3)
