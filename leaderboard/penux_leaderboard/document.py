"""Render sections as one HTML file that needs no network and may use none."""

import base64
import hashlib
import json
import math
from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np
import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from penux_bench.files import FORMULA
from penux_leaderboard.blocks import Cell, Section
from penux_leaderboard.plots import PALETTE

DIGITS = 6
SCRIPTS = ("data.js", "figures.js", "tables.js", "controls.js")


class Payload:
    """What the scripts read. A table is stored once, however many blocks use it."""

    def __init__(self) -> None:
        self.tables: dict[int, tuple[int, pd.DataFrame]] = {}
        self.figures: list[dict[str, Any]] = []

    def table(self, table: pd.DataFrame) -> int:
        return self.tables.setdefault(id(table), (len(self.tables), table))[0]

    def figure(self, **spec: Any) -> int:
        self.figures.append(spec)
        return len(self.figures) - 1

    def json(self) -> Markup:
        content = {
            "tables": [_columns(table) for _, table in self.tables.values()],
            "figures": _plain(self.figures),
            "palette": PALETTE,
            "formula": FORMULA.pattern,
        }
        text = json.dumps(content, separators=(",", ":"), ensure_ascii=False, allow_nan=False)
        return Markup(text.replace("<", "\\u003c"))


def _plain(value: Any) -> Any:
    if isinstance(value, float):
        return float(f"{value:.{DIGITS}g}") if math.isfinite(value) else None
    if isinstance(value, str | int):
        return value
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, np.generic | np.ndarray | pd.Series | pd.Index):
        return _plain(value.tolist())
    return None if pd.isna(value) else str(value)


def _rounded(values: np.ndarray) -> list[float | None]:
    with np.errstate(all="ignore"):
        scale = 10 ** (DIGITS - np.ceil(np.log10(np.abs(values))))
        rounded = np.where(values == 0, 0, np.round(values * scale) / scale)
    return np.where(np.isfinite(rounded), rounded, np.array(None)).tolist()


def _packed(column: pd.Series) -> Any:
    """Long tables repeat a few names many times, so each name is stored once."""
    values = column.to_numpy()
    if values.dtype.kind == "f":
        return _rounded(values.astype(float))
    if values.dtype.kind in "biu":
        return values.tolist()
    codes, levels = pd.factorize(values)
    return {"levels": _plain(levels), "codes": codes.tolist()}


def _columns(table: pd.DataFrame) -> list[tuple[str, Any]]:
    return [(str(name), _packed(column)) for name, column in table.items()]


def _asset(name: str) -> str:
    return (files(__package__) / "assets" / name).read_text("utf-8")


def _permit(script: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()}'"


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader("penux_leaderboard"),
        autoescape=True,
        # Each run compiles the templates afresh, and optimising costs more than it saves.
        optimized=False,
        extensions=["jinja2.ext.loopcontrols"],
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters["kind"] = lambda block: type(block).__name__
    templates.filters["cell"] = lambda cell: cell if isinstance(cell, Cell) else Cell(cell)
    templates.filters["headings"] = lambda rows: list({key: 0 for row in rows for key in row})
    return templates


def render(title: str, sections: Iterable[Section], subtitle: str = "", footer: str = "") -> str:
    tabs: dict[str, list[Section]] = {"": []}
    for section in sorted(sections, key=lambda section: section.order):
        if section.blocks:
            tabs.setdefault(section.tab, []).append(section)
    payload = Payload()
    body = (
        _templates()
        .get_template("blocks.html")
        .render(opening=tabs.pop(""), tabs=tabs, payload=payload)
    )
    scripts = ["\n".join(map(_asset, SCRIPTS))]
    if payload.figures:
        scripts.insert(0, (files("plotly") / "package_data" / "plotly.min.js").read_text("utf-8"))
    return (
        _templates()
        .get_template("document.html")
        .render(
            title=title,
            subtitle=subtitle,
            footer=footer,
            body=Markup(body),
            style=Markup(_asset("page.css")),
            data=payload.json(),
            scripts=map(Markup, scripts),
            permitted=" ".join(map(_permit, scripts)),
        )
    )
