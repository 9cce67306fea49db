"""A REDCap data dictionary's rows, as entries."""

import html
import re
from collections.abc import Mapping

from penux_bench.data.cells.units import is_unit
from penux_bench.data.dictionary.entries import Entry
from penux_bench.data.dictionary.levels import distinct_levels

HEADINGS = {
    "column": ("variable / field name", "field_name"),
    "label": ("field label", "field_label"),
    "type": ("field type", "field_type"),
    "levels": ("choices, calculations, or slider labels", "select_choices_or_calculations"),
    "note": ("field note", "field_note"),
    "validation": (
        "text validation type or show slider number",
        "text_validation_type_or_show_slider_number",
    ),
    "min": ("text validation min", "text_validation_min"),
    "max": ("text validation max", "text_validation_max"),
}
"""As its web page and its API write them."""
_YES_NO = {"0": "No", "1": "Yes"}
_FIXED_LEVELS = {"yesno": _YES_NO, "truefalse": {"0": "False", "1": "True"}}
_MARKUP = re.compile(r"</?(?:div|span|p|br|b|i|u|em|strong|font|h\d|su[bp]|center|a)\b[^<>]*>")
_LONGEST_UNIT = 20


def _plain(text: str) -> str:
    """REDCap's editor saves labels as HTML."""
    return " ".join(html.unescape(_MARKUP.sub(" ", text)).split()).removesuffix(":")


def has_range(row: Mapping[str, str]) -> bool:
    """Dates and times have ends too, and those are not numbers."""
    return row["validation"].startswith(("integer", "number")) or row["type"] == "slider"


def entries(row: Mapping[str, str]) -> dict[str, Entry]:
    """An export has a column for each box of a checkbox field."""
    name, label, kind = row["column"], _plain(row["label"]), row["type"].casefold()
    levels = _FIXED_LEVELS.get(kind, {})
    if kind in ("radio", "dropdown", "checkbox"):
        choices = (each.partition(",") for each in row["levels"].split("|") if each.strip())
        levels = distinct_levels([(code, _plain(said)) for code, _, said in choices])
    if kind == "checkbox":
        return {
            f"{name}___{re.sub(r'[-.]', '_', code.lower())}": Entry(
                label=f"{label}: {choice}", levels=_YES_NO
            )
            for code, choice in levels.items()
        }
    note = _plain(row["note"]).strip("()[]").removeprefix("in ")
    unit = note if len(note) <= _LONGEST_UNIT and is_unit(note) else ""
    return {} if kind == "descriptive" else {name: Entry(label=label, unit=unit, levels=levels)}
