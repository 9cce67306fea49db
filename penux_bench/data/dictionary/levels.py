"""A list of level names, as people type it: `1=Man; 2=Woman`."""

import re

from penux_bench.data.dictionary.entries import level_key

EXAMPLE = "1=Man; 2=Woman"
# The sign in ">=65" belongs to the text.
_EQUALS = re.compile(r"(?<![<>!])[=＝]")
_BETWEEN = re.compile(r"[;；|\r\n]")
_BEFORE_A_CODE = re.compile(r"[,，](?=[^,，=]*[^,，=<>!]=)")
_NUMBERED = re.compile(r"(-?\d+(?:\.\d+)?) ?(?:[:,：]| -) *(\D.*)")


def parse_levels(text: str) -> dict[str, str]:
    """Bare values only set the order. A `ValueError` says what is wrong."""
    items = _BETWEEN.split(text)
    if len(items) == 1 and len(_EQUALS.findall(text)) > 1:
        items = _BEFORE_A_CODE.split(text)
    items = [item.strip() for item in items if item.strip()]
    pairs = [_EQUALS.split(item) for item in items]
    numbered = [found for item in items if (found := _NUMBERED.fullmatch(item))]
    if len(numbered) == len(items) > 1 and all(len(pair) == 1 for pair in pairs):
        pairs = [list(found.groups()) for found in numbered]
    for item, pair in zip(items, pairs, strict=True):
        if len(pair) > 2 or not pair[0].strip() or len(pair) < max(map(len, pairs)) == 2:
            raise ValueError(f"{item!r} is not one value with its name")
    if len(pairs) == 1 == len(pairs[0]):
        raise ValueError(f"{text!r} is not a list of values")
    return distinct_levels([(pair[0], pair[-1]) for pair in pairs])


def distinct_levels(pairs: list[tuple[str, str]]) -> dict[str, str]:
    levels: dict[str, str] = {}
    for written in pairs:
        code, name = (" ".join(part.split()) for part in written)
        if level_key(code) in map(level_key, levels):
            raise ValueError(f"the value {code!r} is listed twice")
        levels[code] = name or code
    return levels


def levels_text(levels: dict[str, str]) -> str:
    """Empty where a value or a name holds one of the list's own marks."""
    texts = [*levels, *levels.values()]
    if any(_BETWEEN.search(t) or _EQUALS.search(t) or t.endswith(tuple("<>!")) for t in texts):
        return ""
    return "; ".join(f"{code}={name * (name != code)}" for code, name in levels.items())
