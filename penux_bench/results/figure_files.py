"""The figures that a run's folder holds, as objects that draw themselves in a notebook."""

from base64 import b64encode
from contextlib import suppress
from dataclasses import dataclass
from html import escape
from pathlib import Path
from xml.etree import ElementTree

FOLDER = "manuscript/figures"
NAMES = ("flow", "roc", "calibration", "decision-curve", "shap", "learning-curve", "forest")
NO_FIGURES = "This folder has no figures. penux_bench.report(run) draws them."
# A journal's column is small for a screen.
PIXELS_PER_MM = 5


@dataclass(frozen=True, repr=False)
class FigureFile:
    """One of a paper's figures. It draws itself as the last line of a notebook's cell."""

    path: Path
    """The SVG. `png` is the same at 300 dpi."""
    title: str
    caption: str
    width: int

    @property
    def png(self) -> Path:
        return self.path.with_suffix(".png")

    def __repr__(self) -> str:
        return f"{self.title}: {self.path}"

    def _repr_svg_(self) -> str:
        return self.path.read_text("utf-8")

    def _repr_png_(self) -> bytes | None:
        return self.png.read_bytes() if self.png.is_file() else None

    def _repr_html_(self) -> str:
        # As an image, the file can run no script, and its ids cannot clash with another's.
        source = f"data:image/svg+xml;base64,{b64encode(self.path.read_bytes()).decode()}"
        return (
            f'<figure style="display:inline-block;vertical-align:top;margin:1em 2em 1em 0;'
            f'width:{self.width}px;max-width:100%"><img src="{source}" alt="{escape(self.title)}" '
            f'style="width:100%;background:white"><figcaption><b>{escape(self.title)}.</b> '
            f"{escape(self.caption)}</figcaption></figure>"
        )


class Figures(dict[str, FigureFile]):
    """By name, in a paper's order."""

    @classmethod
    def of(cls, run: Path) -> "Figures":
        found = cls()
        for name in NAMES:
            with suppress(OSError, ValueError, ElementTree.ParseError):
                svg = ElementTree.parse(path := run / FOLDER / f"{name}.svg").getroot()
                title, caption = svg.findtext("{*}title", name), svg.findtext("{*}desc", "")
                width = PIXELS_PER_MM * float(svg.get("width", "").removesuffix("mm"))
                found[name] = FigureFile(path, title, caption, round(width))
        return found

    def __missing__(self, name: str) -> FigureFile:
        held = f"It has {', '.join(self)}." if self else NO_FIGURES
        raise KeyError(f"The run has no figure {name!r}. {held}")

    def _repr_html_(self) -> str:
        drawn = "".join(figure._repr_html_() for figure in self.values())
        return f"<div>{drawn}</div>" if drawn else f"<p>{NO_FIGURES}</p>"
