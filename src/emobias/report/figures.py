"""Figures, as Vega-Lite drawn to plain SVG. Users' names enter only as data, never as part of a specification."""

from typing import Any
from xml.etree import ElementTree

import polars as pl
import vl_convert

# Okabe and Ito's colours, which stay distinct under colour blindness.
COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000"]
CONFIG = {
    "font": "sans-serif",
    "view": {"stroke": None},
    "range": {"category": COLOURS},
    "mark": {"color": COLOURS[0]},
    "axis": {
        "labelFontSize": 11,
        "titleFontSize": 12,
        "titleFontWeight": "normal",
        "gridColor": "#eef1f5",
        "labelLimit": 220,
    },
    "legend": {"symbolOpacity": 1, "labelFontSize": 11, "titleFontWeight": "normal", "labelLimit": 220},
    "header": {"labelFontSize": 12, "title": None},
}
SVG = "http://www.w3.org/2000/svg"
PANEL_COLUMNS = 5
Spec = dict[str, Any]


def _amount(field: str, title: str | None, **more: Any) -> Spec:
    return {"field": field, "type": "quantitative", "title": title, **more}


def _name(field: str, title: str | None = None, **more: Any) -> Spec:
    return {"field": field, "type": "nominal", "title": title, "sort": None, **more}


def _panels(spec: Spec, independent: str | None = None) -> Spec:
    resolve = {"scale": {independent: "independent"}} if independent else {}
    return {
        "facet": _name("panel"),
        "columns": PANEL_COLUMNS,
        "spec": spec | {"width": 140, "height": 100},
        "resolve": resolve,
    }


def _draw(table: pl.DataFrame, spec: Spec) -> str:
    # XML has no place for control characters.
    plain = table.with_columns(
        pl.col(pl.Float64, pl.Float32).fill_nan(None).round(3), pl.col(pl.String).str.replace_all(r"\p{Cc}", " ")
    )
    root = ElementTree.fromstring(
        vl_convert.vegalite_to_svg(
            {"data": {"values": plain.to_dicts()}, "config": CONFIG, **spec}, allowed_base_urls=[]
        )
    )
    for mark in root.iterfind(".//*[@role='graphics-symbol'][@aria-label]"):
        if mark.tag != f"{{{SVG}}}g":  # Browsers show a title on hover, so the page needs no script.
            ElementTree.SubElement(mark, f"{{{SVG}}}title").text = mark.attrib.pop("aria-label")
    ElementTree.register_namespace("", SVG)
    return ElementTree.tostring(root, encoding="unicode")


def intervals(table: pl.DataFrame, axis: str) -> str:
    """Columns: name, value, low, high, and perhaps group."""
    grouped = {"color": _name("group"), "yOffset": _name("group")} if "group" in table.columns else {}
    x = _amount("low", axis, scale={"zero": False})
    layers = [
        {"mark": {"type": "rule", "strokeWidth": 1.5}, "encoding": {"x": x, "x2": {"field": "high"}}},
        {
            "mark": {"type": "point", "filled": True, "size": 70, "opacity": 1},
            "encoding": {"x": _amount("value", axis)},
        },
    ]
    return _draw(
        table,
        {
            "width": 420,
            "height": {"step": 9 if grouped else 22},
            "encoding": {"y": _name("name", scale={"paddingInner": 0.45} if grouped else {}), **grouped},
            "layer": layers,
        },
    )


def curves(table: pl.DataFrame, x: str, y: str) -> str:
    """Columns: x, value, low, high, series, and perhaps style, or panel. Rows without low and high get no band."""
    encoding = {
        "x": _amount("x", x, axis={"tickMinStep": 1}, scale={"nice": False}),
        "y": _amount("value", y, scale={"zero": False}),
        "color": _name("series"),
    }
    style = {"strokeDash": _name("style")} if "style" in table.columns else {}
    band = {"y": _amount("low", y, scale={"zero": False}), "y2": {"field": "high"}}
    layers = [
        {
            "transform": [{"filter": "isValid(datum.low)"}],
            "mark": {"type": "area", "opacity": 0.1, "aria": False},
            "encoding": band,
        },
        {"mark": "line", "encoding": style},
        {"mark": {"type": "point", "filled": True, "size": 25, "opacity": 1}},
    ]
    spec = {"encoding": encoding, "layer": layers}
    return _draw(table, _panels(spec) if "panel" in table.columns else spec | {"width": 460, "height": 260})


def histograms(table: pl.DataFrame, x: str, y: str) -> str:
    """Columns: panel, name, value."""
    encoding = {"x": _name("name", x, axis={"labelAngle": 0, "labelOverlap": True}), "y": _amount("value", y)}
    return _draw(table, _panels({"mark": "bar", "encoding": encoding}, "x"))


def stacked_bars(table: pl.DataFrame, axis: str) -> str:
    """Columns: name, group, value."""
    order = table.with_columns(
        order=pl.col("group").cast(pl.Enum(table["group"].unique(maintain_order=True))).to_physical()
    )
    colour = _name("group", scale={"range": [*COLOURS[: table["group"].n_unique() - 1], "#d8dde5"]})
    encoding = {
        "y": _name("name"),
        "x": _amount("value", axis, scale={"nice": False}),
        "color": colour,
        "order": {"field": "order"},
    }
    return _draw(order, {"mark": "bar", "width": 420, "encoding": encoding})


def scatter(table: pl.DataFrame, x: str, y: str) -> str:
    """Columns: x, y, and perhaps name."""
    named = "name" in table.columns
    layers: list[Spec] = [
        {"mark": {"type": "point", "filled": True, "size": 60 if named else 20, "opacity": 1 if named else 0.5}}
    ]
    if named:
        layers.append(
            {
                "mark": {"type": "text", "align": "left", "dx": 7, "color": "#1c2430"},
                "encoding": {"text": _name("name")},
            }
        )
    encoding = {"x": _amount("x", x, scale={"zero": False}), "y": _amount("y", y, scale={"zero": False})}
    return _draw(table, {"width": 400, "height": 260, "encoding": encoding, "layer": layers})


def heat_map(table: pl.DataFrame, rows: str, columns: str, legend: str, signed: bool) -> str:
    """Columns: row, column, value, text, and marked, which outlines a cell."""
    values = table["value"].fill_nan(None).drop_nulls().to_list()
    low, high = (-0.6, 0.6) if signed else (min(values), max(values))
    scale = {"scheme": "blueorange" if signed else "blues", "domain": [low, high], "clamp": True}
    dark = pl.col("value").abs() > 0.45 if signed else pl.col("value") > low + 0.6 * (high - low)
    ink = {"field": "ink", "type": "nominal", "scale": None}
    layers = [
        {"mark": "rect", "encoding": {"color": _amount("value", legend, scale=scale)}},
        {
            "mark": {"type": "rect", "filled": False, "stroke": "#1c2430", "strokeWidth": 2, "aria": False},
            "encoding": {"strokeOpacity": _amount("outline", None, scale=None)},
        },
        {"mark": {"type": "text", "fontSize": 10, "aria": False}, "encoding": {"text": _name("text"), "color": ink}},
    ]
    cells = table.with_columns(
        ink=pl.when(dark).then(pl.lit("#fff")).otherwise(pl.lit("#1c2430")), outline=pl.col("marked").cast(pl.Int8)
    )
    apart = {"paddingInner": 0.1}
    encoding = {
        "y": _name("row", rows, scale=apart),
        "x": _name("column", columns, axis={"labelAngle": -40}, scale=apart),
    }
    size = {"width": {"step": 42}, "height": {"step": 26}}
    return _draw(cells, size | {"encoding": encoding, "layer": layers, "resolve": {"scale": {"color": "independent"}}})
