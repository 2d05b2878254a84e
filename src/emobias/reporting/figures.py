"""The kinds of figure. Each mark says on hover what it is, with its name in full."""

from collections.abc import Callable
from typing import Any

import numpy as np
import polars as pl
from scipy.optimize import isotonic_regression

from emobias.core.estimates import Estimate
from emobias.core.frames import measured
from emobias.reporting.blocks import Block, Drawing, Figure, number
from emobias.reporting.drawing import COLOURS, INK, Layout, Spec, amount, draw, nominal, with_hover

HOVER = {"description": {"field": "hover"}}
POINT = {"type": "point", "filled": True, "opacity": 1}
LABEL_HEIGHT = 14
# Pixels that a heat map's cells share, before each gets only the room that its number needs.
HEAT_MAP_WIDTH = 280


def _estimate(row: dict[str, Any], decimals: int = 1) -> str:
    return f"{Estimate(row['value'], row['low'], row['high']):.{decimals}f}"


def _joined(row: dict[str, Any], *columns: str) -> str:
    return ", ".join(row[column] for column in columns if column in row)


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


def of_measured(caption: str, table: pl.DataFrame, drawn: Callable[[pl.DataFrame], Drawing]) -> Block:
    """A figure of the rows that have an interval, or else the reason why there is none."""
    if len(rows := measured(table)):
        return Figure(caption, drawn(rows))
    return " ".join([caption, "This can't be drawn.", *table["reason"].unique(maintain_order=True)])


def intervals(table: pl.DataFrame, axis: str, decimals: int = 1, mark_zero: bool = False) -> Drawing:
    """Columns: name, value, low, high, and perhaps group."""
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
    table = with_hover(table, lambda row: f"{_joined(row, 'name', 'group')}; {axis}: {_estimate(row, decimals)}")
    return draw(
        table, lambda layout: {"width": layout.width, "height": {"step": 9 if grouped else 22}, "layer": layers}
    )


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
    table = with_hover(
        table, lambda row: f"{_joined(row, 'panel', 'series', 'style')}; {x}: {row['x']}; {y}: {_estimate(row)}"
    )
    if "panel" in table.columns:
        return draw(table, lambda layout: _panels(spec, layout, resolve={"axis": {"x": "independent"}}))
    return draw(table, lambda layout: spec | {"width": layout.width + 90, "height": 260})


def histograms(table: pl.DataFrame, x: str, y: str) -> Drawing:
    """Columns: panel, bin, value."""
    bins = nominal("bin", x, axis={"labelAngle": 0, "labelOverlap": True, "labelSeparation": 4})
    spec = {"mark": "bar", "encoding": {"x": bins, "y": amount("value", y), **HOVER}}
    table = table.with_columns(pl.col("bin").str.replace(r"^-(\d)", "−$1"))
    table = with_hover(table, lambda row: f"{row['panel']}; {x}: {row['bin']}; {y}: {number(row['value'])}")
    return draw(table, lambda layout: _panels(spec, layout, resolve={"scale": {"x": "independent"}}))


def stacked_bars(table: pl.DataFrame, axis: str) -> Drawing:
    """Columns: name, group, value. The last group is the remainder, in grey."""
    encoding = {
        "y": nominal("name"),
        "x": amount("value", axis, scale={"nice": False}),
        "color": nominal("group", scale={"range": [*COLOURS[: table["group"].n_unique() - 1], "#d8dde5"]}),
        "order": {"field": "place"},
        **HOVER,
    }
    table = with_hover(table, lambda row: f"{_joined(row, 'name', 'group')}; {axis}: {number(row['value'])}")
    mark = {"type": "bar", "stroke": "#fff"}
    return draw(table, lambda layout: {"mark": mark, "width": layout.width, "encoding": encoding})


def scatter(table: pl.DataFrame, x: str, y: str) -> Drawing:
    """Columns: x, y."""
    encoding = {"x": amount("x", x, scale={"zero": False}), "y": amount("y", y, scale={"zero": False}), **HOVER}
    spec = {"mark": POINT | {"size": 20, "opacity": 0.5}, "height": 260, "encoding": encoding}
    table = with_hover(table, lambda row: f"{x}: {number(row['x'], 2)}; {y}: {number(row['y'], 2)}")
    return draw(table, lambda layout: spec | {"width": layout.width + 90})


def named_scatter(table: pl.DataFrame, x: str, y: str) -> Drawing:
    """Columns: name, x, y, hover. The names stand in the margin, each with a line to its point."""
    values, height = table["y"].to_numpy(), max(260, LABEL_HEIGHT * len(table))
    margin = 0.06 * np.ptp(values) or 1
    low, high = float(values.min() - margin), float(values.max() + margin)
    table = table.with_columns(label_y=_spread(values, (high - low) * LABEL_HEIGHT / height, low, high))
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

    return draw(table, spec)


def _spread(values: np.ndarray, gap: float, low: float, high: float) -> np.ndarray:
    """The nearest places that are `gap` apart: less their gaps they need only be in order, an isotonic regression."""
    order, gaps = np.argsort(values, kind="stable"), gap * np.arange(len(values))
    places = np.clip(isotonic_regression(values[order] - gaps).x, low, high - gaps[-1]) + gaps
    return places[np.argsort(order)]


def heat_map(
    table: pl.DataFrame, rows: str, columns: str, legend: str, domain: tuple[float, float], decimals: int
) -> Drawing:
    """Columns: row, column, value, hover, and marked, which outlines a cell. A domain that spans 0 has two hues."""
    two_hues = domain[0] < 0
    # Only the paler blues, on which the outlines show.
    scheme = "blueorange" if two_hues else {"name": "blues", "extent": [0, 0.6]}
    scale = {"scheme": scheme, "domain": domain, "clamp": True}
    dark = ~pl.col("value").is_between(0.7 * domain[0], 0.8 * domain[1]) & two_hues  # Blue darkens sooner.
    cells = table.with_columns(
        text=pl.Series([number(value, decimals) for value in table["value"]]),
        ink=pl.when(dark).then(pl.lit("#fff")).otherwise(pl.lit(INK)),
    )
    colour = amount("value", legend, scale=scale, legend={"gradientLength": 140, "gradientThickness": 10})
    layers = [
        {"mark": "rect", "encoding": {"color": colour, **HOVER}},
        {
            "mark": {"type": "rect", "filled": False, "stroke": INK, "strokeWidth": 1.5, "aria": False},
            "encoding": {"strokeOpacity": {"condition": {"test": "datum.marked", "value": 1}, "value": 0}},
        },
        {
            "mark": {"type": "text", "fontSize": 10, "aria": False},
            "encoding": {"text": nominal("text"), "color": nominal("ink", scale=None)},
        },
    ]
    longest = max(map(len, table["column"]))
    apart, slant = {"paddingInner": 0.12}, {"labelAngle": -45 if longest > 3 else 0}
    step = np.clip(HEAT_MAP_WIDTH // table["column"].n_unique(), 34 if decimals else 23, 48)
    spec = {
        "width": {"step": int(step)},
        "height": {"step": 22},
        "encoding": {"y": nominal("row", rows, scale=apart), "x": nominal("column", columns, axis=slant, scale=apart)},
        "layer": layers,
        "resolve": {"scale": {"color": "independent"}},
    }
    # Cells can't be narrower than their numbers, so a phone scrolls.
    return draw(cells, lambda _: spec, for_phones=False)
