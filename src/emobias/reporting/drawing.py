"""Vega-Lite drawn to plain SVG. Users' names enter only as data, never as part of a specification."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from hashlib import sha256
from typing import Any
from xml.etree import ElementTree

import polars as pl
import vl_convert

from emobias.reporting.blocks import Drawing, Table
from emobias.reporting.names import short_names

# Okabe and Ito's colours, which stay distinct under colour blindness.
COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000"]
INK, FONT = "#1c2430", "Arial, sans-serif"
SVG = "http://www.w3.org/2000/svg"
# Vega would cut names that start alike to the same label, so they are cut here and it has no limit.
LABELS = {"labelFontSize": 11, "labelLimit": 0, "titleFontSize": 12, "titleFontWeight": "normal"}
NOT_IN_XML = r"[\x00-\x1f\x7f-\x9f\ufffe\uffff]"
HOVER = {"description": {"field": "mark"}}
"""The encoding of a mark that shows its row of the figure's table."""
MOST_ACROSS = 15
Spec = dict[str, Any]


@dataclass(frozen=True)
class Layout:
    width: int
    """Of a plot with names beside it."""
    cells_width: int
    """The most that a heat map's cells may take."""
    name_length: int
    panel_columns: int
    legend: Spec


WIDE = Layout(420, 750, 36, 5, {"orient": "top", "direction": "horizontal"})
NARROW = Layout(200, 240, 22, 2, {"orient": "top", "direction": "vertical"})


def amount(field: str, title: str | None, **more: Any) -> Spec:
    return {"field": field, "type": "quantitative", "title": title, **more}


def nominal(field: str, title: str | None = None, **more: Any) -> Spec:
    return {"field": field, "type": "nominal", "title": title, "sort": None, **more}


def draw(marks: pl.DataFrame, values: Table, spec: Callable[[Layout], Spec], across: bool = False) -> Drawing:
    """`values` has a row for each of `marks`, which is all that the mark says on hover, and may have its link.

    The columns name, row, column and panel of `marks` are cut to fit. With `across`, see `_pivoted`.
    """
    wide, narrow = (_svg(marks, values, spec(layout), layout) for layout in (WIDE, NARROW))
    values = replace(values, anchors=())
    return Drawing(
        _as_text(wide), round(float(wide.attrib["width"])), _as_text(narrow), _pivoted(values) if across else values
    )


def _pivoted(values: Table) -> Table:
    """With a column for each value of the last column but one, if they are few and every row has them all."""
    rows: dict[tuple[Any, ...], dict[Any, Any]] = {}
    for *key, column, value in values.rows:
        rows.setdefault(tuple(key), {})[column] = value
    columns = [*dict.fromkeys(row[-2] for row in values.rows)]
    if len(columns) > MOST_ACROSS or len(rows) * len(columns) != len(values.rows):
        return values
    *keys, column, value = values.header
    cells = [[*key, *map(own.__getitem__, columns)] for key, own in rows.items()]
    return Table(f"{value}, by {column}.", [*keys, *map(str, columns)], cells, values.decimals_at(-1))


def _svg(table: pl.DataFrame, values: Table, spec: Spec, layout: Layout) -> ElementTree.Element:
    table = table.with_row_index("place").with_columns(
        pl.col(pl.Float64, pl.Float32).fill_nan(None).round(3),
        pl.col(pl.String).str.replace_all(NOT_IN_XML, " "),
        mark=pl.col("place").cast(pl.String),
    )
    lengths = dict.fromkeys(("name", "row"), layout.name_length) | dict.fromkeys(("column", "panel"), 24)
    for column in lengths.keys() & table.columns:
        names = table[column].unique(maintain_order=True).to_list()
        table = table.with_columns(pl.col(column).replace(names, short_names(names, lengths[column])))
    config = {
        "font": FONT,
        "view": {"stroke": None},
        "range": {"category": COLOURS},
        "mark": {"color": COLOURS[0]},
        "axis": LABELS | {"gridColor": "#eef1f5", "maxExtent": 400},
        "axisQuantitative": {"labelSeparation": 6, "tickCount": 6},
        "legend": LABELS | layout.legend | {"symbolOpacity": 1, "offset": 8},
        "header": {"labelFontSize": 11, "labelPadding": 4, "title": None},
    }
    whole = {"data": {"values": table.to_dicts()}, "config": config, **spec}
    root = ElementTree.fromstring(vl_convert.vegalite_to_svg(whole, allowed_base_urls=[]))
    _describe_marks(root, values)
    for decoration in root.iterfind(".//*[@aria-hidden='true']"):
        decoration.set("pointer-events", "none")  # Or a cell's number would keep the pointer from the cell.
    _drop_repeated_attributes(root)
    _name_gradients(root, sha256(repr(whole).encode()).hexdigest()[:12])
    return root


def _describe_marks(root: ElementTree.Element, values: Table) -> None:
    """Browsers show a title on hover, so the page needs no script."""
    for group in root.findall(".//*[@role='graphics-symbol'][@aria-label]/.."):
        for at, mark in enumerate(group):
            if mark.tag != f"{{{SVG}}}g" and "aria-label" in mark.attrib:
                place = int(mark.attrib.pop("aria-label"))
                ElementTree.SubElement(mark, f"{{{SVG}}}title").text = _in_words(values, values.rows[place])
                if values.anchors and values.anchors[place]:
                    # The keyboard reaches the same texts through their table, without a stop at every cell.
                    group[at] = ElementTree.Element(f"{{{SVG}}}a", href=f"#{values.anchors[place]}", tabindex="-1")
                    group[at].append(mark)


def _drop_repeated_attributes(root: ElementTree.Element) -> None:
    """Vega puts them on every mark, and a page has each figure three times."""
    root.set("font-family", FONT)
    for element in root.iterfind(".//*"):
        element.attrib.pop("font-family", None)
        element.attrib.pop("aria-roledescription", None)


def _in_words(values: Table, row: Sequence[Any]) -> str:
    cells = (f"{values.header[place]}: {values.shown(cell, place)}" for place, cell in enumerate(row))
    return re.sub(NOT_IN_XML, " ", "; ".join(cells))


def _name_gradients(root: ElementTree.Element, figure: str) -> None:
    """Vega numbers them through the process's life, so the same figure would differ from one drawing to the next."""
    for number, gradient in enumerate(root.iter(f"{{{SVG}}}linearGradient")):
        for shape in root.iterfind(f".//*[@fill='url(#{gradient.attrib['id']})']"):
            shape.set("fill", f"url(#gradient-{figure}-{number})")
        gradient.set("id", f"gradient-{figure}-{number}")


def _as_text(root: ElementTree.Element) -> str:
    ElementTree.register_namespace("", SVG)
    return ElementTree.tostring(root, encoding="unicode")
