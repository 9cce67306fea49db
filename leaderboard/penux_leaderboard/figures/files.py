"""A paper's figures as SVG and PNG, with no browser."""

import re
import unicodedata
from typing import NamedTuple

from markupsafe import escape

from penux_bench.notes import notify
from penux_leaderboard.blocks import Figure
from penux_leaderboard.figures.spec import COLUMN_SPAN, specification
from penux_leaderboard.rendering import plain, writable

COLUMN_MM, DOTS_PER_INCH, MM_PER_INCH, POINTS_PER_INCH = 85, 300, 25.4, 72
MM_PER_PIXEL = COLUMN_MM / COLUMN_SPAN
_SIZE = re.compile(r' width="([\d.]+)" height="([\d.]+)"([^>]*>)')
# XML has no way to hold these.
_CONTROLS = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
# Few fonts have these, and for want of one letter the whole label would change its font.
_SCRIPTS = re.compile("(?:(?P<super>[⁰¹²³⁴-⁾]+)|(?P<sub>[₀-₎]+))(?=[^<>]*<)")
_LETTER = (
    '<svg xmlns="http://www.w3.org/2000/svg" width="20" height="20">'
    '<text y="15" font-family="sans-serif">{}</text></svg>'
)
_NO_LETTER = "\u0378"


class Rendered(NamedTuple):
    name: str
    title: str
    caption: str
    svg: bytes
    png: bytes
    width_mm: float


def rendered(figures: dict[str, Figure]) -> list[Rendered]:
    drawn = [_rendered(name, figure) for name, figure in figures.items()]
    shown = "".join(each.svg.decode().partition("</desc>")[2] for each in drawn)
    if lacking := _without_a_font(shown):
        problem = f"No font on this computer has letters such as {lacking}"
        fix = "Install one, such as a Noto font, and run `penux-bench report`."
        notify([f"{problem}, so the paper's PNG figures show boxes. {fix}"])
    return drawn


def _without_a_font(text: str) -> str:
    """One letter of each script is tried: it looks like a code that is no letter."""
    from vl_convert import svg_to_png

    scripts = {unicodedata.name(c, "?").split()[0]: c for c in sorted(set(text)) if c.isalpha()}
    tried = [letter for script, letter in scripts.items() if script not in ("LATIN", "GREEK")]
    box = tried and svg_to_png(_LETTER.format(_NO_LETTER))
    return "".join(letter for letter in tried if svg_to_png(_LETTER.format(letter)) == box)


def _shifted(scripts: re.Match[str]) -> str:
    letters = unicodedata.normalize("NFKC", scripts[0])
    return f'<tspan baseline-shift="{scripts.lastgroup}" font-size="70%">{letters}</tspan>'


def _rendered(name: str, figure: Figure) -> Rendered:
    from vl_convert import svg_to_png, vega_to_svg

    spec = specification(figure)
    spec["data"].insert(0, {"name": "rows", "values": plain(figure.data.to_dict("records"))})
    spec["marks"] = [mark for mark in spec["marks"] if mark.get("role") != "hover"]
    drawing = _CONTROLS.sub(" ", vega_to_svg(spec, allowed_base_urls=[]))
    drawing = _SCRIPTS.sub(_shifted, drawing)
    png = svg_to_png(drawing, POINTS_PER_INCH * MM_PER_PIXEL / MM_PER_INCH, DOTS_PER_INCH)
    size = next(_SIZE.finditer(drawing))
    width, height = (float(pixels) * MM_PER_PIXEL for pixels in size.groups()[:2])
    words = f"<title>{escape(figure.title)}</title><desc>{escape(figure.caption)}</desc>"
    opening = f' width="{width:.1f}mm" height="{height:.1f}mm"{size[3]}{_CONTROLS.sub(" ", words)}'
    svg = drawing[: size.start()] + opening + drawing[size.end() :]
    return Rendered(name, figure.title, figure.caption, writable(svg).encode(), png, width)
