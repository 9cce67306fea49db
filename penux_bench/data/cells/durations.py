"""Lengths of time as pandas, Python and spreadsheets write them, read as days."""

import datetime
import re

import pandas as pd

from penux_bench.data.cells.spelling import name_words

_CLOCK = re.compile(r"(-?)(\d+):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?")
_WITH_DAYS = re.compile(r"(-?\d{1,5}) days?,? \+?(\d\d?:.*)")
_ISO = re.compile(r"P(-?\d{1,5}D)?T(\d{1,5}H)?(\d{1,5}M)?(\d{1,5}(\.\d+)?S)?(?<!T)")
_NAME = re.compile(
    r"durat[ia]|\b(dur|length|elapsed|delay|wait(ing)?|duraci[oó]n|dur[eé]e|time (to|since))\b"
    r"|dauer\b|时长"
)


def names_a_duration(name: str) -> bool:
    return bool(_NAME.search(" ".join(name_words(name))))


def in_days(duration: datetime.timedelta) -> float:
    return duration.total_seconds() / 86_400


def read_durations(labels: list[str], *, clocks_are_durations: bool) -> dict[int, float]:
    """Days, by position in `labels`. `04:41` is a time of day unless other labels say not."""
    days, clocks = {}, {}
    for at, label in enumerate(labels):
        if len(label) > 40:
            continue
        if (clock := _clock(label)) is not None:
            clocks[at] = in_days(clock)
        elif (found := _WITH_DAYS.fullmatch(label)) and (clock := _clock(found[2])) is not None:
            days[at] = in_days(datetime.timedelta(int(found[1])) + clock)
        elif _ISO.fullmatch(label):
            days[at] = in_days(pd.Timedelta(label))
    # Some systems write midnight as 24:00, and one slip of the pen makes no duration.
    beyond_a_day = sum(value > 1 for value in clocks.values()) > 1
    return days | clocks if days or beyond_a_day or clocks_are_durations else {}


def _clock(text: str) -> datetime.timedelta | None:
    if not (found := _CLOCK.fullmatch(text)) or len(found[2]) > 6:
        return None
    length = datetime.timedelta(
        hours=int(found[2]), minutes=int(found[3]), seconds=float(found[4] or 0)
    )
    return -length if found[1] else length
