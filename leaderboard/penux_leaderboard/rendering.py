"""What every self-contained HTML file is made with: templates, assets and embedded data."""

import base64
import hashlib
import json
import math
import re
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np
import pandas as pd
from jinja2 import Environment, FunctionLoader, StrictUndefined, Template

from penux_leaderboard.blocks import Block, Cell

DIGITS = 6
_ENCODER = json.JSONEncoder(separators=(",", ":"), ensure_ascii=False, allow_nan=False)


def plain(value: Any) -> Any:
    """As JSON can hold it, with numbers to `DIGITS` significant digits."""
    if isinstance(value, str | int):
        return value
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, float):
        return float(f"{value:.{DIGITS}g}") if math.isfinite(value) else None
    if isinstance(value, np.generic | np.ndarray | pd.Series | pd.Index):
        return plain(value.tolist())
    return None if pd.isna(value) else str(value)


def script_json(content: Any) -> str:
    return _ENCODER.encode(content).replace("<", "\\u003c")


def writable(text: str) -> str:
    """Half of a surrogate pair would stop the whole file from being written."""
    return text.encode(errors="replace").decode()


def asset(name: str) -> str:
    return (files(__package__) / "assets" / name).read_text("utf-8")


@cache
def permit(script: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()}'"


def _kind(block: object) -> str:
    if not isinstance(block, Block):
        raise TypeError(f"a Section holds blocks such as Text, not a {type(block).__name__}")
    return type(block).__name__


def _unindented(name: str) -> str:
    """A block's template is written out hundreds of times in a page."""
    source = (files(__package__) / "templates" / name).read_text("utf-8")
    return re.sub(r"(?m)^ +(?=<)", "", source)


@cache
def template_named(name: str) -> Template:
    templates = Environment(
        loader=FunctionLoader(_unindented),
        autoescape=True,
        # Each run compiles the templates afresh, and optimising costs more than it saves.
        optimized=False,
        extensions=["jinja2.ext.loopcontrols"],
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters["kind"] = _kind
    templates.filters["cell"] = lambda cell: cell if isinstance(cell, Cell) else Cell(cell)
    templates.filters["headings"] = lambda rows: list({key: 0 for row in rows for key in row})
    return templates.get_template(name)
