"""Render sections as one HTML file that needs no network and may use none."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from markupsafe import Markup, escape

from penux_leaderboard.blocks import Section
from penux_leaderboard.figures import library
from penux_leaderboard.names import Names
from penux_leaderboard.payload import Payload
from penux_leaderboard.rendering import asset, permit, template_named, writable

SCRIPTS = ("data.js", "figures.js", "downloads.js", "tables.js", "choices.js", "controls.js")


class _Rendered(NamedTuple):
    order: float
    tab: str
    html: Markup


class Document:
    def __init__(self, names: Names | None = None, choices: Sequence[str] = ()) -> None:
        """With `names`, a run's pipelines are shown in words. `choices` are the pipelines among
        which the reader chooses, for the whole page."""
        self._payload, self._names, self._choices = Payload(), names, choices
        self._sections: list[_Rendered] = []

    def add(self, sections: Iterable[Section]) -> None:
        """Adds them all or, if it raises, none."""
        payload, template, rendered = self._payload.copy(), template_named("blocks.html"), []
        pipelines = set(self._names.model_of if self._names else ())
        for section in sections:
            if not isinstance(section, Section):
                raise TypeError(f"it must yield Sections, not a {type(section).__name__}")
            if section.blocks:
                shown = self._names.in_figures(section) if self._names else section
                html = Markup(template.render(section=shown, payload=payload, pipelines=pipelines))
                html = self._names.in_html(html) if self._names else html
                rendered.append(_Rendered(float(section.order), str(section.tab or ""), html))
        self._payload = payload
        self._sections += rendered

    def html(self, title: str, subtitle: str = "", footer: str = "") -> str:
        tabs: dict[str, list[Markup]] = {"": []}
        for section in sorted(self._sections, key=lambda section: section.order):
            tabs.setdefault(section.tab, []).append(section.html)
        scripts = ["\n".join(map(asset, SCRIPTS))]
        if any("<figure" in section.html for section in self._sections):
            scripts.insert(0, library.library_source())
        names = self._names
        described = [[n, names.title(n), m] for n, m in names.model_of.items()] if names else []
        page = template_named("document.html").render(
            title=title,
            subtitle=subtitle,
            footer=footer,
            opening=tabs.pop(""),
            tabs=tabs,
            slug=lambda name: "-".join(re.findall(r"\w+", name.lower())),
            choices={name: names.title(name) for name in self._choices} if names else {},
            style=Markup(asset("page.css")),
            data=self._payload.json(pipelines=described),
            scripts=map(Markup, scripts),
            permitted=" ".join(map(permit, scripts)),
        )
        return writable(page)


def for_site(page: str, root: str) -> str:
    """The page with the site's one copy of the plotting library, and a way back up to `root`."""
    source = library.library_source()
    linked = page.replace(f"<script>{source}", f'<script src="{root}{library.FILE}">', 1)
    # Browsers disagree on whether a file on disk is of the page's own origin.
    linked = linked.replace(escape(permit(source)), "'self' file:", 1)
    back = f'<p><a href="{root}index.html">← All cohorts</a></p>' * bool(root)
    return linked.replace("<h1", f"{back}<h1", 1)
