"""Vega-Lite drawn to plain SVG. Users' names enter only as data, never as part of a specification."""

from collections.abc import Callable
from dataclasses import dataclass
from hashlib import sha256
from typing import Any
from xml.etree import ElementTree

import polars as pl
import vl_convert

from emobias.reporting.blocks import Drawing
from emobias.reporting.names import short_names

# Okabe and Ito's colours, which stay distinct under colour blindness.
COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000"]
INK = "#1c2430"
SVG = "http://www.w3.org/2000/svg"
# Vega would cut names that start alike to the same label, so they are cut here and it has no limit.
LABELS = {"labelFontSize": 11, "labelLimit": 0, "titleFontSize": 12, "titleFontWeight": "normal"}
Spec = dict[str, Any]


@dataclass(frozen=True)
class Layout:
    width: int
    """Of a plot with names beside it."""
    name_length: int
    panel_columns: int
    legend: Spec


WIDE = Layout(420, 36, 5, {"orient": "top", "direction": "horizontal"})
NARROW = Layout(200, 22, 2, {"orient": "top", "direction": "vertical"})


def amount(field: str, title: str | None, **more: Any) -> Spec:
    return {"field": field, "type": "quantitative", "title": title, **more}


def nominal(field: str, title: str | None = None, **more: Any) -> Spec:
    return {"field": field, "type": "nominal", "title": title, "sort": None, **more}


def with_hover(table: pl.DataFrame, describe: Callable[[dict[str, Any]], str]) -> pl.DataFrame:
    return table.with_columns(hover=pl.Series([describe(row) for row in table.to_dicts()], dtype=pl.String))


def draw(table: pl.DataFrame, spec: Callable[[Layout], Spec], for_phones: bool = True) -> Drawing:
    """`table` has a column `hover`. Its columns name, row, column and panel are cut to fit."""
    wide = _svg(table, spec(WIDE), WIDE)
    narrow = _as_text(_svg(table, spec(NARROW), NARROW)) if for_phones else None
    return Drawing(_as_text(wide), round(float(wide.attrib["width"])), narrow)


def _svg(table: pl.DataFrame, spec: Spec, layout: Layout) -> ElementTree.Element:
    # XML has no place for control characters.
    table = table.with_columns(
        pl.col(pl.Float64, pl.Float32).fill_nan(None).round(3),
        pl.col(pl.String).str.replace_all(r"[\p{Cc}\x{fffe}\x{ffff}]", " "),
    )
    lengths = dict.fromkeys(("name", "row"), layout.name_length) | dict.fromkeys(("column", "panel"), 24)
    for column in lengths.keys() & table.columns:
        names = table[column].unique(maintain_order=True).to_list()
        table = table.with_columns(pl.col(column).replace(names, short_names(names, lengths[column])))
    config = {
        "font": "Arial, sans-serif",
        "view": {"stroke": None},
        "range": {"category": COLOURS},
        "mark": {"color": COLOURS[0]},
        "axis": LABELS | {"gridColor": "#eef1f5", "maxExtent": 400},
        "axisQuantitative": {"labelSeparation": 6, "tickCount": 6},
        "legend": LABELS | layout.legend | {"symbolOpacity": 1, "offset": 8},
        "header": {"labelFontSize": 11, "labelPadding": 4, "title": None},
    }
    whole = {"data": {"values": table.with_row_index("place").to_dicts()}, "config": config, **spec}
    root = ElementTree.fromstring(vl_convert.vegalite_to_svg(whole, allowed_base_urls=[]))
    for mark in root.iterfind(".//*[@role='graphics-symbol'][@aria-label]"):
        if mark.tag != f"{{{SVG}}}g":  # Browsers show a title on hover, so the page needs no script.
            ElementTree.SubElement(mark, f"{{{SVG}}}title").text = mark.attrib.pop("aria-label")
    for decoration in root.iterfind(".//*[@aria-hidden='true']"):
        decoration.set("pointer-events", "none")  # Or a cell's number would keep the pointer from the cell.
    _name_gradients(root, sha256(repr(whole).encode()).hexdigest()[:12])
    return root


def _name_gradients(root: ElementTree.Element, figure: str) -> None:
    """Vega numbers them through the process's life, so the same figure would differ from one drawing to the next."""
    for number, gradient in enumerate(root.iter(f"{{{SVG}}}linearGradient")):
        for shape in root.iterfind(f".//*[@fill='url(#{gradient.attrib['id']})']"):
            shape.set("fill", f"url(#gradient-{figure}-{number})")
        gradient.set("id", f"gradient-{figure}-{number}")


def _as_text(root: ElementTree.Element) -> str:
    ElementTree.register_namespace("", SVG)
    return ElementTree.tostring(root, encoding="unicode")
