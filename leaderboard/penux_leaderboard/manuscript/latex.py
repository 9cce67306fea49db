"""A document as LaTeX that compiles as it is, and a table as a fragment to `\\input`."""

import re
import unicodedata
from collections.abc import Iterable, Iterator

from penux_leaderboard.manuscript.layout import (
    MARGIN_MM,
    PADDING_MM,
    TALLEST_PICTURE_MM,
    TEXT_WIDTH_MM,
    is_wide,
    laid_out,
)
from penux_leaderboard.manuscript.parts import (
    Exhibit,
    Heading,
    Manuscript,
    PaperTable,
    Paragraph,
    Picture,
    kind,
    label,
    printable,
)

_SYMBOLS = {"≥": r"\geq", "≤": r"\leq", "∞": r"\infty", "√": r"\surd"}
_SYMBOLS |= {"≈": r"\approx", "≠": r"\neq", "→": r"\rightarrow"}
ESCAPES = {
    **{character: f"\\{character}" for character in "&%$#{}"},
    **{character: f"{{{character}}}" for character in "[]*"},
    **{character: f"${command}$" for character, command in _SYMBOLS.items()},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "_": r"\_\allowbreak{}",
    "–": "--",
    "−": r"\textminus{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    **{
        letter: f"$\\{unicodedata.name(letter).split()[-1].lower().replace('lamda', 'lambda')}$"
        for letter in "αβγδεζηθικλμνξπρστυφχψω"
    },
    **{letter: f"$\\{unicodedata.name(letter).split()[-1].title()}$" for letter in "ΓΔΘΞΠΣΦΨΩ"},
    **{
        letter: f"\\text{place}script{{{plain}}}"
        for place, letters in (("super", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻"), ("sub", "₀₁₂₃₄₅₆₇₈₉₊₋"))
        for letter, plain in zip(letters, [*"0123456789+", r"\textminus"], strict=True)
    },
}
_TRANSLATION = str.maketrans(ESCAPES)
# pdfLaTeX knows the Latin letters, but for these few, and the usual punctuation.
_OTHER_SCRIPT = re.compile("(?:[^\x00-\u017e‘’“”—…•†‡‰€™]|[ĦħĸĿŀŉŦŧ])+")
OTHER_SCRIPT = r"\otherscript"
TIMES = ("TeX Gyre Termes", "Times New Roman", "Liberation Serif")
WIDE_FONTS = ("Noto Sans CJK SC", "Microsoft YaHei", "Songti SC", "WenQuanYi Zen Hei")
BROAD_FONTS = ("DejaVu Sans", "Arial Unicode MS", "Segoe UI")


def _other_script(found: re.Match[str]) -> str:
    spaced = (c + r"\allowbreak{}" * is_wide(c) for c in found[0])
    return f"{OTHER_SCRIPT}{{{''.join(spaced)}}}"


def _tex(text: str, line_break: str = " ") -> str:
    escaped = unicodedata.normalize("NFC", printable(text)).strip().translate(_TRANSLATION)
    return _OTHER_SCRIPT.sub(_other_script, escaped).replace("\n", line_break)


def _reference(exhibit: Exhibit) -> str:
    return label(exhibit).lower().replace(" ", ":")


def _table(table: PaperTable) -> Iterator[str]:
    layout = laid_out(table)

    def column(width: float, is_text: bool) -> str:
        share, side = width / TEXT_WIDTH_MM - 0.001, "raggedright" if is_text else "centering"
        return rf">{{\{side}\arraybackslash}}p{{\dimexpr {share:.3f}\linewidth-2\tabcolsep}}"

    def line(cells: Iterable[str], style: str = "{}") -> str:
        # In a centred cell, \newline would push the line before it to the left.
        return " & ".join(style.format(_tex(cell, r"\par ")) for cell in cells)

    columns = (column(w, at < table.text_columns) for at, w in enumerate(layout.widths_mm))
    heading = line(layout.heading, r"\bfseries {}") + r" \\"
    yield rf"\begingroup\fontsize{{{layout.points:g}}}{{{1.25 * layout.points:g}}}\selectfont"
    yield rf"\setlength{{\tabcolsep}}{{{PADDING_MM}mm}}\setlength{{\extrarowheight}}{{2pt}}"
    yield r"\setlength{\LTpost}{4pt}\setlength{\LTcapwidth}{\linewidth}\hyphenpenalty=10000"
    yield rf"\begin{{longtable}}{{{''.join(columns)}}}"
    labelled = rf"\label{{{_reference(table)}}}" * bool(table.number)
    yield rf"\caption{{{_tex(table.title)}}}{labelled} \\"
    yield from (r"\toprule", heading, r"\midrule\endfirsthead")
    yield from (r"\toprule", heading, r"\midrule\endhead")
    across = rf"\multicolumn{{{len(layout.heading)}}}{{{column(TEXT_WIDTH_MM - 2, True)}}}"
    for cells, is_held in zip(layout.rows, layout.held, strict=True):
        if len(cells) > 1:
            yield line(cells) + r" \\" + "*" * is_held
        else:
            yield rf"{across}{{\bfseries {_tex(cells[0])}}} \\*"
    yield from (r"\bottomrule", r"\end{longtable}")
    yield rf"\noindent {_tex(table.note)}\par\endgroup"


def _picture(picture: Picture) -> Iterator[str]:
    size = f"width={min(picture.width_mm, TEXT_WIDTH_MM):g}mm,height={TALLEST_PICTURE_MM}mm"
    yield r"\par\bigskip\noindent\begin{minipage}{\linewidth}"
    yield rf"\centerline{{\includegraphics[{size},keepaspectratio]{{figures/{picture.name}.png}}}}"
    yield rf"\captionof{{figure}}{{{_tex(picture.title)}}}\label{{{_reference(picture)}}}"
    yield rf"\footnotesize {_tex(picture.note)}"
    yield r"\end{minipage}\par"


def _body(manuscript: Manuscript) -> Iterator[str]:
    for part in manuscript.parts:
        if isinstance(part, Heading):
            command = r"\clearpage" * part.new_page + f"\\{'sub' * (part.level - 1)}section*"
            yield f"{command}{{{_tex(part.text)}}}"
        elif isinstance(part, Paragraph):
            # A brace keeps the spaces at the ends of a piece.
            yield "".join(
                rf"{kind(cited)}~\ref{{{_reference(cited)}}}" if cited else _tex(f".{text}.")[1:-1]
                for text, cited in manuscript.citations(part.text)
            )
        else:
            yield from _table(part) if isinstance(part, PaperTable) else _picture(part)
        yield ""


def _first_installed(fonts: Iterable[str], command: str) -> Iterator[str]:
    """A later line overrules an earlier one."""
    for font in reversed(list(fonts)):
        yield rf"  \IfFontExistsTF{{{font}}}{{{command}{{{font}}}}}{{}}"


def _fonts(text: str) -> Iterator[str]:
    is_needed = OTHER_SCRIPT in text
    yield r"\ifPDFTeX"
    yield r"  \usepackage[T1]{fontenc}\usepackage{mathptmx}"
    if is_needed:
        yield rf"  \newcommand{{{OTHER_SCRIPT}}}[1]{{\textbf{{[needs XeLaTeX]}}}}"
    yield from (r"\else", r"  \usepackage{fontspec}")
    yield from _first_installed(TIMES, r"\setmainfont")
    if is_needed:
        yield r"  \newcommand{\otherfont}{}"
        yield rf"  \newcommand{{{OTHER_SCRIPT}}}[1]{{{{\otherfont #1}}}}"
        fonts = WIDE_FONTS * any(map(is_wide, set(text))) + BROAD_FONTS
        yield from _first_installed(fonts, r"\setfontfamily\otherfont")
    yield r"\fi"


def _file(lines: Iterable[str]) -> bytes:
    return "".join(f"{line}\n" for line in lines).encode()


def latex(manuscript: Manuscript) -> bytes:
    title, body = _tex(manuscript.title), list(_body(manuscript))
    text = "".join([title, *body])
    numbers = (part.number for part in manuscript.parts if isinstance(part, Exhibit))
    prefix = next(numbers, "").rstrip("0123456789")
    return _file(
        [
            f"% !TeX program = {'xelatex' if OTHER_SCRIPT in text else 'pdflatex'}",
            "% Compile it twice, in this folder, for the numbers of tables and figures.",
            r"\documentclass[11pt,a4paper]{article}",
            rf"\usepackage[margin={MARGIN_MM}mm]{{geometry}}",
            r"\usepackage{array,booktabs,caption,graphicx,iftex,longtable}",
            *_fonts(text),
            r"\captionsetup{font={small,bf},labelsep=period,singlelinecheck=false,skip=4pt}",
            *(rf"\renewcommand{{\the{n}}}{{{prefix}\arabic{{{n}}}}}" for n in ("table", "figure")),
            r"\frenchspacing\setlength{\emergencystretch}{6em}",
            r"\begin{document}",
            rf"{{\noindent\raggedright\Large\bfseries {title}\par}}",
            "",
            *body,
            r"\end{document}",
        ]
    )


def latex_tables(tables: Iterable[PaperTable]) -> bytes:
    lines = [line for table in tables for line in _table(table)]
    opening = [r"% \input this file. It needs \usepackage{array,booktabs,longtable}."]
    if any(OTHER_SCRIPT in line for line in lines):
        opening.append("% Some names need XeLaTeX, and a font that has their script.")
        opening.append(rf"\providecommand{{{OTHER_SCRIPT}}}[1]{{#1}}")
    return _file([*opening, *lines])
