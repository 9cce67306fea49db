"""Units of measurement, as they are written after a number or under a header."""

import re

from penux_bench.cohort.spelling import tidy

_TIMES = {
    "years": "y yr yrs year yo y/o j jahr jahre an ans año años 岁 年",
    "months": "mo mos mth mths month monat monate mois mes meses 月 个月",
    "weeks": "w wk wks week 周",
    "days": "d day tag tage 天 日",
    "hours": "h hr hrs hour 小时",
    "minutes": "min mins minute 分钟",
    "seconds": "s sec secs second 秒",
}
_SPELLINGS = {word: unit for unit, words in _TIMES.items() for word in [unit, *words.split()]}
_SYMBOL = re.compile(
    r"[kdcmμunpf]?(g|l|m[23]?|mol|eq|i?u|s|pa|gy|v)|mm ?hg|cmh2o|bpm|lbs?|oz|in|ft|cc|hu|kcal"
    r"|%|‰|°[cf]?|ratio|score|points?|count|units?|n|[x×*]? ?10[\^*e]?\d+"
)


def unit_key(unit: str) -> str:
    """The key under which spellings of one unit meet: `yrs` and `Years`, `ug` and `µg`."""
    key = re.sub(r"^(u|mc)(?=g|mol|l)", "μ", tidy(unit).casefold().removesuffix("."))
    return _SPELLINGS.get(key, key)


def is_unit(text: str) -> bool:
    """Whether text is a unit and nothing else, such as `years`, `(mg/L)` or `beats/min`."""
    parts = [unit_key(part) for part in text.strip("()[] ").split("/")]
    return any(part in _TIMES or _SYMBOL.fullmatch(part) for part in parts)
