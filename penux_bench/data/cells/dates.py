"""Recognising dates, so that they are not predictors, and ordering them for `--time`."""

import re
import warnings

import numpy as np
import pandas as pd

from penux_bench.data.cells.labels import Labels
from penux_bench.data.cells.spelling import tidy
from penux_bench.errors import InputError

_MONTH = r"(?:jan|feb|m[aä]r|apr|ma[iy]|jun|jul|aug|sep|o[ck]t|nov|de[cz])[a-z]*\.?"
_YEAR_LAST = re.compile(r"(\d{1,2})([-/.])(\d{1,2})\2(\d{4}|\d{2})(?!\d)")
_DATE = re.compile(
    rf"(?:\d{{4}}[-/.年]\d{{1,2}}[-/.月]\d{{1,2}}日?|(?:19|20)\d\d[-/][01]\d|{_YEAR_LAST.pattern}"
    rf"|(?:[a-z]+, )?(?:\d{{1,2}}(?:st|nd|rd|th|\.)?[ -]?)?{_MONTH}[ -]?(?:\d{{1,2}},? )?\d{{2,4}}"
    r"|\d{1,2}:\d\d(?::\d\d)?(?: ?[ap]m)?)(?:[ t:,]+\d{1,2}:\d\d.*)?",
    re.IGNORECASE,
)
_DATE_NAME = re.compile(r"(?<![a-z])(date|dob|datetime|timestamp|fecha)(?![a-z])|datum|日期")
_SERIALS = (36_526, 51_136)
"""Excel's numbers for the years 2000 to 2039."""
_EPOCH_SECONDS = (946_684_800, 2_208_988_800)


def written_as_dates(labels: Labels) -> bool:
    sample = labels.names[:: len(labels.names) // 200 + 1]
    return sum(bool(_DATE.fullmatch(tidy(name))) for name in sample) > 0.7 * len(sample)


def numbered_as_dates(name: str, distinct: np.ndarray) -> bool:
    """Whether sorted numbers are Excel serials, epoch times or dates such as 20240131."""
    low, high = distinct[0], distinct[-1]
    if high < 10_000 or len(distinct) < 5:
        return False
    if _DATE_NAME.search(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold()):
        return True
    if low >= 19_000_101 and high <= 21_001_231:
        return bool(((distinct % 100 <= 31) & (distinct // 100 % 100 <= 12)).all())
    spans = [_SERIALS, _EPOCH_SECONDS, tuple(1000 * limit for limit in _EPOCH_SECONDS)]
    return len(distinct) >= 20 and any(first <= low and high <= last for first, last in spans)


def read_dates(name: str, labels: Labels, order: str | None, asker: str) -> pd.Series:
    """Each row's date, in UTC where a zone is written; NaT where there is none."""
    texts = pd.Series([tidy(text) for text in labels.names], dtype=object)
    texts = texts.str.replace(r"[年月]", "-", regex=True).str.replace("日", "")
    year_last = np.array([bool(_YEAR_LAST.match(text)) for text in texts], bool)
    dates = _parse(texts[~year_last], day_first=False)
    if year_last.any():
        day_first = _day_comes_first(name, list(texts[year_last]), order, asker)
        dates = pd.concat([dates, _parse(texts[year_last], day_first=day_first)]).sort_index()
    return dates.reindex(labels.codes).reset_index(drop=True)


def _parse(texts: pd.Series, *, day_first: bool) -> pd.Series:
    with warnings.catch_warnings(action="ignore"):
        dates = pd.to_datetime(texts, format="mixed", dayfirst=day_first, utc=True, errors="coerce")
    return dates.dt.tz_localize(None).astype("datetime64[us]")


def _day_comes_first(name: str, texts: list[str], order: str | None, asker: str) -> bool:
    parts = [match for text in texts if (match := _YEAR_LAST.match(text))]
    day_first = next((match[0] for match in parts if int(match[1]) > 12), None)
    month_first = next((match[0] for match in parts if int(match[3]) > 12), None)
    if day_first and month_first:
        raise InputError(
            f"{asker}: {name!r} has both {day_first} and {month_first}. Use one order."
        )
    if against := {"day-first": month_first, "month-first": day_first}.get(order or ""):
        raise InputError(f"--date-order: {against} in {name!r} is not {order}.")
    if order or day_first or month_first:
        return order == "day-first" or bool(day_first)
    # No country writes month-first dates with dots.
    if all(match[2] == "." for match in parts):
        return True
    raise InputError(
        f"{asker}: {parts[0][0]} in {name!r} could be day-first or month-first. "
        "Say which with --date-order."
    )
