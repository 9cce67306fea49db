"""The last step before anything shareable is written: text that we did not write ourselves.

Labels and summaries have met the rule where they were counted (stats/small_groups.py). What is left
is a plugin's error message, which may quote anything, and settings, which may repeat a cell.
"""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from typing import Any

import pandas as pd

from penux_bench.data.cells.spelling import fold
from penux_bench.data.census import WITHHELD, WORD, Census, names_nobody

CUT = "…"
_ROOT = r"(?:(?<!\w)[A-Za-z]:[\\/]|\\\\|~[\\/]|(?<![\w)\]/<])\.{0,2}/+(?=[^\s/]))"
# A path may hold spaces, so one that is not in quotes runs to the end of the message.
_PATH = re.compile(rf"""(['"]){_ROOT}.*?\1|{_ROOT}.*|[^\s'"]+[\\/]\S*(?:[\\/]|\.[^\W\d])\S*""")
_NUMBER = r"(?:-?\d+(?:\.\d*)?(?:e[-+]?\d+)?|nan)"
_VALUES = re.compile(rf"{_NUMBER}(?:[\s,\[\]()]+{_NUMBER}){{2,}}|(?<![^\W\d])\d+[\d.,/:-]+\d")
_TYPED_CELLS = ("positive", "missing", "holdouts")
_OPTIONS = ("dataset_options", "extractor_options", "selector_options", "spaces")


def without_paths(text: str) -> str:
    return _PATH.sub(CUT, text)


def safe_message(text: str, rare: Collection[str] = ()) -> str:
    """Without paths, numbers that could be a patient's, or `rare` words."""
    text = _VALUES.sub(CUT, without_paths(text))
    return WORD.sub(lambda word: CUT if fold(word[0]) in rare else word[0], text)


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts(item)


def _edited(value: Any, edit: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return {key: _edited(item, edit) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_edited(item, edit) for item in value]
    return edit(value) if isinstance(value, str) else value


def _rare(census: Census | None, texts: Iterable[str]) -> set[str]:
    return census.rare_words(texts) if census else set()


def _file_name(text: str) -> str:
    return re.split(r"[\\/]", text.rstrip("\\/"))[-1] if re.match(_ROOT, text) else text


def _settings(settings: dict[str, Any], rare: set[str]) -> dict[str, Any]:
    def typed(text: str) -> str:
        is_rare = not names_nobody(text) and not rare.isdisjoint(WORD.findall(fold(text)))
        return WITHHELD if is_rare else text

    edits = dict.fromkeys(_TYPED_CELLS, typed) | dict.fromkeys(_OPTIONS, _file_name)
    return {key: _edited(v, edits[key]) if key in edits else v for key, v in settings.items()}


def shareable_manifest(manifest: Mapping[str, Any], census: Census | None = None) -> dict[str, Any]:
    typed = [manifest["settings"].get(key) for key in _TYPED_CELLS]
    rare, safe = _rare(census, _texts(typed)), dict(manifest)
    for key in safe.keys() & {"settings", "given_settings"}:
        safe[key] = _settings(safe[key], rare)
    safe["identity"] = safe["identity"] | {"fixed": _settings(safe["identity"]["fixed"], rare)}
    safe["plan"] = safe["plan"] | {"skipped": _edited(safe["plan"]["skipped"], without_paths)}
    return safe


def shareable_tables(
    tables: dict[str, pd.DataFrame], census: Census | None = None
) -> dict[str, pd.DataFrame]:
    problems = tables.get("problems")
    rare = _rare(census, () if problems is None else problems["reason"])

    def edit(name: str, table: pd.DataFrame) -> pd.DataFrame:
        if name == "problems":
            return table.assign(reason=[safe_message(text, rare) for text in table["reason"]])
        if name in ("hyperparameters", "spaces"):
            column = "params" if name == "hyperparameters" else "values"
            return table.assign(**{column: table[column].map(_quoted_file_names)})
        if "undefined" not in table:
            return table
        reasons = [
            safe_message(reason, rare) if status == "failed" else without_paths(reason)
            for status, reason in zip(table["status"], table["reason"], strict=True)
        ]
        undefined = ["; ".join(map(safe_message, text.split("; "))) for text in table["undefined"]]
        return table.assign(reason=reasons, undefined=undefined)

    return {name: edit(name, table) for name, table in tables.items()}


def _quoted_file_names(text: str) -> str:
    """A path alone, or in JSON, keeps only its last part."""
    return re.sub(rf'(?<="){_ROOT}[^"]*', lambda path: _file_name(path[0]), _file_name(text))
