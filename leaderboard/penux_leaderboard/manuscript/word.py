"""A document as a Word file, set in styles that a journal's template can replace."""

from copy import deepcopy
from functools import cache
from io import BytesIO
from typing import Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

import docx
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Mm, Pt

from penux_leaderboard.manuscript.layout import (
    MARGIN_MM,
    PADDING_MM,
    SIZES,
    TALLEST_PICTURE_MM,
    TEXT_WIDTH_MM,
    Layout,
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

# Size, bold, and the space before and after, in points.
STYLES = {
    "Normal": (11, False, 0, 0),
    "Body Text": (12, False, 0, 8),
    "Title": (16, True, 0, 12),
    "Heading 1": (14, True, 16, 6),
    "Heading 2": (12, True, 12, 4),
    "Caption": (10, True, 14, 4),
    "Footer": (9, False, 0, 0),
    "Table Text": (SIZES[0], False, 1.5, 1.5),
    "Note": (9, False, 4, 10),
    "Figure": (11, False, 14, 0),
}
TABLE_STYLE = "Journal Table"
# What python-docx's own template has and no paper needs. Most of its bytes are these.
UNUSED_PARTS = ("stylesWithEffects", "thumbnail", "customXml", "numbering")
PAGE_MM = (210, 297)


def _element(tag: str, *children: Any, **attributes: object) -> Any:
    """For the few things that python-docx has no call for."""
    element = OxmlElement(f"w:{tag}", {qn(f"w:{k}"): str(v) for k, v in attributes.items()})
    element.extend(children)
    return element


def _rules(tag: str, *edges: str) -> Any:
    return _element(tag, *(_element(edge, val="single", sz=6) for edge in edges))


def _field(paragraph: Any, code: str, shown: str) -> None:
    """Word renumbers these when the author adds a table or a figure."""
    instruction = _element("instrText")
    instruction.text = code
    begin, separate, end = (
        _element("fldChar", fldCharType=t) for t in ("begin", "separate", "end")
    )
    for mark in (begin, instruction, separate):
        paragraph.add_run().element.append(mark)
    paragraph.add_run(shown)
    paragraph.add_run().element.append(end)


def _restyle(styles: Any) -> None:
    for style in list(styles):
        if not style.element.default:
            style.delete()
    for name, (size, bold, before, after) in STYLES.items():
        is_builtin = name not in ("Table Text", "Note", "Figure")
        if name != "Normal":
            styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH, is_builtin).base_style = styles[
                "Normal"
            ]
        style = styles[name]
        style.font.name, style.font.size, style.font.bold = "Times New Roman", Pt(size), bold
        spacing, style.quick_style = style.paragraph_format, True
        spacing.space_before, spacing.space_after = Pt(before), Pt(after)
        spacing.line_spacing = 1.5 if name == "Body Text" else 1
        spacing.keep_with_next, spacing.widow_control = bold or name == "Figure", True
        if name in ("Footer", "Figure"):
            spacing.alignment = WD_ALIGN_PARAGRAPH.CENTER
        if name.startswith("Heading"):
            style.element.pPr.append(_element("outlineLvl", val=int(name[-1]) - 1))
    sides = (_element(side, w=Mm(PADDING_MM).twips, type="dxa") for side in ("left", "right"))
    table = _element("tblPr", _rules("tblBorders", "top", "bottom"), _element("tblCellMar", *sides))
    styles.add_style(TABLE_STYLE, WD_STYLE_TYPE.TABLE).element.append(table)


@cache
def _template() -> bytes:
    document = docx.Document()
    for relations in (document.part.rels, document.part.package.rels):
        for key in [k for k, each in relations.items() if each.reltype.endswith(UNUSED_PARTS)]:
            del relations[key]
    _restyle(document.styles)
    document.core_properties._element.clear()
    # Without this, Word opens the file in compatibility mode.
    for mode in document.settings.element.xpath("//*[@w:name='compatibilityMode']"):
        mode.set(qn("w:val"), "15")
    page = document.sections[0]
    page.page_width, page.page_height = map(Mm, PAGE_MM)
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Mm(MARGIN_MM)
    page.footer_distance = Mm(MARGIN_MM / 2)
    _field(page.footer.paragraphs[0], "PAGE", "1")
    document.save(buffer := BytesIO())
    return buffer.getvalue()


def _bookmark(exhibit: Exhibit) -> str:
    return f"_Ref{label(exhibit).replace(' ', '')}"


def _caption(document: Any, exhibit: Exhibit) -> None:
    caption = document.add_paragraph(style="Caption")
    if exhibit.number:
        prefix, place = exhibit.number.rstrip("0123456789"), len(document.element.body)
        caption._p.append(_element("bookmarkStart", id=place, name=_bookmark(exhibit)))
        caption.add_run(f"{kind(exhibit)} {prefix}")
        _field(caption, f"SEQ {kind(exhibit)}", exhibit.number.removeprefix(prefix))
        caption._p.append(_element("bookmarkEnd", id=place))
        caption.add_run(". ")
    caption.add_run(printable(exhibit.title))


def _blank_row(grid: Any, layout: Layout, text_columns: int, role: str, keep: bool) -> Any:
    """Rows are copied from these few, which is many times quicker than formatting each cell."""
    row = grid.add_row()
    marks = ("cantSplit", "tblHeader") if role == "heading" else ("cantSplit",)
    row._tr.get_or_add_trPr().extend(map(_element, marks))
    cells = [row.cells[0].merge(row.cells[-1])] if role == "group" else row.cells
    for place, cell in enumerate(cells):
        paragraph = cell.paragraphs[0]
        # By its id, as finding a style by name takes longer than all the rest.
        paragraph._p.style, paragraph.paragraph_format.keep_with_next = "TableText", keep or None
        if place >= text_columns:
            paragraph.alignment = WD_ALIGN_PARAGRAPH.CENTER
        font = paragraph.add_run(" ").font
        font.bold = role != "body" or None
        font.size = None if layout.points == SIZES[0] else Pt(layout.points)
        if role == "heading":
            cell._tc.get_or_add_tcPr().append(_rules("tcBorders", "bottom"))
    row._tr.getparent().remove(row._tr)
    return row._tr


def _table(document: Any, table: PaperTable) -> None:
    layout = laid_out(table)
    _caption(document, table)
    grid = document.add_table(0, len(layout.heading), TABLE_STYLE)
    grid.autofit = False
    for column, width in zip(grid.columns, layout.widths_mm, strict=True):
        column.width = Mm(width)
    blank = cache(lambda role, keep: _blank_row(grid, layout, table.text_columns, role, keep))
    for place, texts in enumerate([layout.heading, *layout.rows]):
        role = "heading" if not place else "body" if len(texts) > 1 else "group"
        row = deepcopy(blank(role, not place or layout.held[place - 1]))
        for slot, text in zip(list(row.iter(qn("w:t"))), texts, strict=True):
            if "\n" in text:
                slot.getparent().text = text
            else:
                slot.text = text
        grid._tbl.append(row)


def _picture(document: Any, picture: Picture) -> None:
    run = document.add_paragraph(style="Figure").add_run()
    shape = run.add_picture(BytesIO(picture.png), width=Mm(min(picture.width_mm, TEXT_WIDTH_MM)))
    scale = min(1, Mm(TALLEST_PICTURE_MM) / shape.height)
    shape.width, shape.height = round(scale * shape.width), round(scale * shape.height)
    shape._inline.docPr.set("descr", printable(picture.title))
    _caption(document, picture)


def word(manuscript: Manuscript) -> bytes:
    document = docx.Document(BytesIO(_template()))
    if title := printable(manuscript.title):
        document.add_paragraph(title, "Title")
    for part in manuscript.parts:
        if isinstance(part, Heading):
            heading = document.add_heading(printable(part.text), part.level)
            heading.paragraph_format.page_break_before = part.new_page or None
        elif isinstance(part, Paragraph):
            paragraph = document.add_paragraph(style="Body Text")
            for text, cited in manuscript.citations(printable(part.text)):
                if cited:
                    _field(paragraph, rf"REF {_bookmark(cited)} \h", text)
                else:
                    paragraph.add_run(text)
        else:
            _table(document, part) if isinstance(part, PaperTable) else _picture(document, part)
            document.add_paragraph(printable(part.note), "Note")
    document.save(saved := BytesIO())
    return _undated(saved)


def _undated(saved: BytesIO) -> bytes:
    """A bare ZipInfo has a fixed date, so the same document gives the same bytes."""
    with ZipFile(saved) as dated, ZipFile(buffer := BytesIO(), "w") as package:
        for name in dated.namelist():
            packing = ZIP_STORED if name.endswith(".png") else ZIP_DEFLATED
            package.writestr(ZipInfo(name), dated.read(name), packing)
    return buffer.getvalue()
