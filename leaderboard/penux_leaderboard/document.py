"""Render sections as one HTML file that needs no network and may use none."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from markupsafe import Markup, escape

from penux_bench.files import FORMULA
from penux_leaderboard.blocks import Figure, Section
from penux_leaderboard.names import Names
from penux_leaderboard.plots import PALETTE
from penux_leaderboard.rendering import asset, permit, script_json, template_named, writable

DIGITS = 6
PLOTLY = "plotly.min.js"
SCRIPTS = ("data.js", "figures.js", "tables.js", "controls.js")


@dataclass
class Payload:
    """What the scripts read, as JSON. A table is stored once, however many blocks use it."""

    tables: dict[str, int] = field(default_factory=dict)
    figures: list[str] = field(default_factory=list)

    def copy(self) -> "Payload":
        return Payload(dict(self.tables), list(self.figures))

    def table(self, table: pd.DataFrame) -> int:
        return self.tables.setdefault(script_json(_columns(table)), len(self.tables))

    def figure(self, figure: Figure) -> int:
        spec = _plain({"traces": figure.traces, "layout": figure.layout, "height": figure.height})
        # The browser would draw an empty figure and say nothing.
        if lacking := set(_columns_named(spec)) - set(map(str, figure.data.columns)):
            raise ValueError(f"the data of {figure.title} have no column {min(lacking)}")
        self.figures.append(script_json(spec))
        return len(self.figures) - 1

    def json(self) -> Markup:
        return Markup(
            f'{{"tables":[{",".join(self.tables)}],"figures":[{",".join(self.figures)}],'
            f'"palette":{script_json(PALETTE)},"formula":{script_json(FORMULA.pattern)}}}'
        )


def _columns_named(spec: Any) -> Iterator[str]:
    if isinstance(spec, dict) and isinstance(spec.get("column"), str):
        yield spec["column"]
    elif isinstance(spec, dict | list):
        for part in spec.values() if isinstance(spec, dict) else spec:
            yield from _columns_named(part)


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


@cache
def plotly_source() -> str:
    return (files("plotly") / "package_data" / PLOTLY).read_text("utf-8")


class _Rendered(NamedTuple):
    order: float
    tab: str
    html: Markup


class Document:
    def __init__(self, names: Names | None = None) -> None:
        """With `names`, a run's pipelines are shown in words."""
        self._payload, self._names = Payload(), names
        self._sections: list[_Rendered] = []

    def add(self, sections: Iterable[Section]) -> None:
        """Adds them all or, if it raises, none."""
        payload, template, rendered = self._payload.copy(), template_named("blocks.html"), []
        for section in sections:
            if not isinstance(section, Section):
                raise TypeError(f"it must yield Sections, not a {type(section).__name__}")
            if section.blocks:
                shown = self._names.in_figures(section) if self._names else section
                html = Markup(template.render(section=shown, payload=payload))
                html = self._names.in_html(html) if self._names else html
                rendered.append(_Rendered(float(section.order), str(section.tab or ""), html))
        self._payload = payload
        self._sections += rendered

    def html(self, title: str, subtitle: str = "", footer: str = "") -> str:
        tabs: dict[str, list[Markup]] = {"": []}
        for section in sorted(self._sections, key=lambda section: section.order):
            tabs.setdefault(section.tab, []).append(section.html)
        scripts = ["\n".join(map(asset, SCRIPTS))]
        if self._payload.figures:
            scripts.insert(0, plotly_source())
        page = template_named("document.html").render(
            title=title,
            subtitle=subtitle,
            footer=footer,
            opening=tabs.pop(""),
            tabs=tabs,
            style=Markup(asset("page.css")),
            data=self._payload.json(),
            scripts=map(Markup, scripts),
            permitted=" ".join(map(permit, scripts)),
        )
        return writable(page)


def for_site(page: str, root: str) -> str:
    """The page with the site's one copy of the plotting library, and a way back up to `root`."""
    linked = page.replace(f"<script>{plotly_source()}", f'<script src="{root}{PLOTLY}">', 1)
    # Browsers disagree on whether a file on disk is of the page's own origin.
    linked = linked.replace(escape(permit(plotly_source())), "'self' file:", 1)
    back = f'<p><a href="{root}index.html">← All cohorts</a></p>' * bool(root)
    return linked.replace("<h1", f"{back}<h1", 1)
