"""Units of measurement, as they are written after a number or under a header."""

import re

import numpy as np

from penux_bench.data.cells.spelling import tidy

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
_USUAL_TIMES = {
    **dict.fromkeys(("age", "年龄"), "years"),
    **dict.fromkeys(("gestation", "gestational", "ga"), "weeks"),
    **dict.fromkeys(("stay", "los"), "days"),
}
_VOLUMES = {"l", "dl", "cl", "ml", "cc", "litre", "litres", "liter", "liters"}
_FEWEST_FOR_A_RANGE = 20
_FEWEST_FOR_A_MEDIAN = 5
_WORD = re.compile(r"[^\W\d_]+?(?:(?<=[a-z])(?=[A-Z][a-z])|(?![^\W\d_]))(?:/[^\W\d_]+)*")
"""In a header: `ageMonths` is two, and `mg/dL` is one."""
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


def with_litres(units: np.ndarray, flagged_low: np.ndarray, values: np.ndarray) -> np.ndarray:
    """`0.5 L` is a result flagged as low, except beside millilitres, named or not."""
    if not flagged_low.any():
        return units
    bare = values[(units == "") & ~flagged_low & ~np.isnan(values)]
    thousandth = len(bare) and 50 * values[flagged_low].max() < np.median(bare) >= 100
    return np.where(flagged_low, "l", units) if thousandth or _VOLUMES & set(units) else units


def differs_from_bare(name: str, unit: str, written: np.ndarray, bare: np.ndarray) -> bool:
    """Whether values `written` with a unit seem to be on another scale than those with none."""
    if not len(written) or not len(bare):
        return False
    named = set(map(unit_key, _WORD.findall(tidy(name))))
    if unit in named:
        return False
    if unit in _TIMES or (unit == "m" and "age" in named):
        # People write the unit of a time where it is not the column's: `10 months` among ages.
        usual = {_USUAL_TIMES[word] for word in named & _USUAL_TIMES.keys()}
        presumed = named & _TIMES.keys() or usual
        if unit in presumed:
            return False
        if presumed or unit not in ("years", "seconds"):
            return True
    few, many = sorted((written, bare), key=len)
    if len(many) < _FEWEST_FOR_A_RANGE:
        return False
    slack = 1 if len(few) >= _FEWEST_FOR_A_MEDIAN else 10
    low, high = np.quantile(np.abs(many), [0.01, 0.99])
    return not low / slack <= np.median(np.abs(few)) <= high * slack
