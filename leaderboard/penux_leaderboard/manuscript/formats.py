"""A table as a Word file and as LaTeX."""

import re
import unicodedata
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from markupsafe import escape

from penux_leaderboard.manuscript.tables import PaperTable

OPEN_XML = "http://schemas.openxmlformats.org"
PACKAGING = {
    "[Content_Types].xml": (
        f'<Types xmlns="{OPEN_XML}/package/2006/content-types"><Default Extension="rels" '
        'ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
        '<Override PartName="/word/document.xml" ContentType="application/vnd.openxmlformats-'
        'officedocument.wordprocessingml.document.main+xml"/></Types>'
    ),
    "_rels/.rels": (
        f'<Relationships xmlns="{OPEN_XML}/package/2006/relationships"><Relationship Id="rId1" '
        f'Type="{OPEN_XML}/officeDocument/2006/relationships/officeDocument" '
        'Target="word/document.xml"/></Relationships>'
    ),
}
# A4 on its side with margins of 2 cm, in twentieths of a point.
PAGE_WIDTH, PAGE_HEIGHT, MARGIN = 16838, 11906, 1134
LONGEST_WORD, LONGEST_CELL = 24, 60
UNPRINTABLE = re.compile("[\x00-\x1f\x7f\ufffe\uffff]")
LATEX = {
    **{character: f"\\{character}" for character in "&%$#{}"},
    **{character: f"{{{character}}}" for character in "[]*"},
    **{character: f"${character}$" for character in "<>|"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "_": r"\_\allowbreak{}",
    "+": r"+\allowbreak{}",
    "–": "--",
    "−": "$-$",
    "±": r"$\pm$",
    "≥": r"$\geq$",
    "≤": r"$\leq$",
    **{
        letter: f"$\\{unicodedata.name(letter).split()[-1].lower().replace('lamda', 'lambda')}$"
        for letter in "αβγδεζηθικλμνξπρστυφχψω"
    },
    **{letter: f"$\\{unicodedata.name(letter).split()[-1].title()}$" for letter in "ΓΔΘΞΠΣΦΨΩ"},
    **{
        letter: f"\\text{place}script{{{plain}}}"
        for place, letters in (("super", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻"), ("sub", "₀₁₂₃₄₅₆₇₈₉₊₋"))
        for letter, plain in zip(letters, "0123456789+-", strict=True)
    },
}


def _shares(table: PaperTable) -> list[float]:
    """Each column's share of the width: room for its longest word, and some for the rest."""
    longest = []
    for heading in table.rows[0]:
        cells = [heading, *(row[heading] for row in table.rows)]
        word = max(len(word) for cell in cells for word in re.split("[ +_]", cell))
        longest.append(2 + min(word, LONGEST_WORD) + min(max(map(len, cells)), LONGEST_CELL) / 3)
    return [length / sum(longest) for length in longest]


def _paragraph(text: str, bold: bool = False) -> str:
    return (
        '<w:p><w:pPr><w:spacing w:before="40" w:after="40"/></w:pPr>'
        f'<w:r><w:rPr>{"<w:b/>" * bold}<w:sz w:val="18"/></w:rPr>'
        f'<w:t xml:space="preserve">{escape(UNPRINTABLE.sub(" ", text))}</w:t></w:r></w:p>'
    )


def word(table: PaperTable) -> bytes:
    """Three rules and a heading row that repeats, as journals ask."""
    widths = [round(share * (PAGE_WIDTH - 2 * MARGIN)) for share in _shares(table)]
    top, bottom = (f'<w:{edge} w:val="single" w:sz="8"/>' for edge in ("top", "bottom"))

    def row(cells: list[str], heading: bool = False) -> str:
        rule = f"<w:tcBorders>{bottom}</w:tcBorders>" * heading
        inside = "".join(
            f'<w:tc><w:tcPr><w:tcW w:w="{width}" w:type="dxa"/>{rule}</w:tcPr>'
            f"{_paragraph(text, heading)}</w:tc>"
            for text, width in zip(cells, widths, strict=True)
        )
        return f"<w:tr><w:trPr><w:cantSplit/>{'<w:tblHeader/>' * heading}</w:trPr>{inside}</w:tr>"

    grid = "".join(f'<w:gridCol w:w="{width}"/>' for width in widths)
    margins = " ".join(f'w:{side}="{MARGIN}"' for side in ("top", "right", "bottom", "left"))
    document = (
        f'<w:document xmlns:w="{OPEN_XML}/wordprocessingml/2006/main"><w:body>'
        f"{_paragraph(table.title, bold=True)}<w:tbl><w:tblPr>"
        f'<w:tblW w:w="{sum(widths)}" w:type="dxa"/><w:tblBorders>{top}{bottom}</w:tblBorders>'
        f"</w:tblPr><w:tblGrid>{grid}</w:tblGrid>{row(list(table.rows[0]), heading=True)}"
        f"{''.join(row(list(cells.values())) for cells in table.rows)}</w:tbl>"
        f'{_paragraph(table.note)}<w:sectPr><w:pgSz w:w="{PAGE_WIDTH}" w:h="{PAGE_HEIGHT}" '
        f'w:orient="landscape"/><w:pgMar {margins}/></w:sectPr></w:body></w:document>'
    )
    buffer = BytesIO()
    with ZipFile(buffer, "w") as package:
        for name, xml in (PACKAGING | {"word/document.xml": document}).items():
            # A bare ZipInfo has a fixed date, so the same table gives the same bytes.
            declared = f'<?xml version="1.0" encoding="UTF-8" standalone="yes"?>{xml}'
            package.writestr(ZipInfo(name), declared, ZIP_DEFLATED)
    return buffer.getvalue()


def _tex(text: str) -> str:
    return "".join(LATEX.get(character, character) for character in UNPRINTABLE.sub(" ", text))


def latex(table: PaperTable) -> bytes:
    columns = "".join(
        rf">{{\raggedright\arraybackslash}}p{{\dimexpr {share - 0.001:.3f}\linewidth-2\tabcolsep}}"
        for share in _shares(table)
    )
    heading, *rows = (
        " & ".join(map(_tex, cells)) + r" \\"
        for cells in (table.rows[0], *(row.values() for row in table.rows))
    )
    lines = [
        r"% \input this file. It needs \usepackage{array,booktabs,longtable},",
        "% and XeLaTeX with a suitable font if names are in a script other than Latin or Greek.",
        r"\begingroup\footnotesize\setlength{\tabcolsep}{3pt}",
        rf"\begin{{longtable}}{{{columns}}}",
        rf"\caption{{{_tex(table.title)}}} \\",
        *(r"\toprule", heading, r"\midrule\endfirsthead"),
        *(r"\toprule", heading, r"\midrule\endhead"),
        *rows,
        r"\bottomrule",
        r"\end{longtable}",
        rf"\noindent {_tex(table.note)}\par\endgroup",
    ]
    return "".join(f"{line}\n" for line in lines).encode()
