"""Follow-up time. It ends at the event, so it is shorter in events and known only afterwards."""

import re

import numpy as np

from penux_bench.data.audit.leaks import log_chance_of_area, thinned
from penux_bench.data.cells.spelling import name_words
from penux_bench.data.cells.variables import Variable
from penux_bench.stats.auc import beaten

_UNIT = r"(time|days?|weeks?|wks?|months?|mos?|mths?|years?|yrs?|duration|length|period)"
_ENDPOINT = r"(death|event|outcome|censor(ing|ed)?|relapse|recurrence|progression|failure)"
_FOLLOWING = (
    r"(follow(ed)?(up)?|f(ollow)?u|fup|(overall)?surv(ival|ived)?|os|[dpre]fs|dss|css|dmfs"
    rf"|(disease|event|progression|relapse|recurrence)free(survival)?|{_ENDPOINT}|atrisk)"
)
_FOLLOW_UP = re.compile(
    rf"(total|last|len)?(follow(ed)?up|(overall|\w+free)survival|lenfol|tte)(in)?{_UNIT}*"
    rf"|{_FOLLOWING}(in)?{_UNIT}+|{_UNIT}+(of|in)?(follow(ed)?(up)?|fu|surv(ival|ived)?|atrisk)"
    rf"{_UNIT}?|{_UNIT}+(to|2|until|till)({_ENDPOINT}|last(follow|fu|contact|seen))\w*"
    r"|person(time|years|months|days)"
    r"|(tiempo|tempo|dias|meses|duree|durée)?(de|di)?(seguimi?ento|suivi|survie|supervivencia)\w*"
    r"|(nachbeobachtung|überlebenszeit|ueberlebenszeit)\w*|\w*(随访|生存)(时间|期|天数|月数)\w*"
)
"""Names that mean nothing else."""
_A_TIME = re.compile(
    rf"({_FOLLOWING}|t|tt[dfp]|t?stop|exit|[a-z]?time|days|weeks|months|years|tiempo"
    rf"|tempo|temps|zeit|d[ií]as|meses|jours|mois|tage|monate|时间)(in)?{_UNIT}?|time\d"
    rf"|(obs(ervation)?|study){_UNIT}+|{_UNIT}+(alive|observed|(in|on|under)(study|observation))"
    rf"|\w*(follow|surviv|censor|随访)\w*{_UNIT}\w*|\w*{_UNIT}\w*(follow|surviv|censor)\w*"
)
"""Names that a time before the prediction could have too."""
_A_WAIT = re.compile(rf"\w*{_UNIT}(to|2|until|till)(?P<end>\w+)|duration(in)?{_UNIT}?")
"""Often honest, as the time to antibiotics is, unless it is the time to the outcome itself."""
_TOO_STRONG_FOR_A_WAIT = 0.85
_FEWEST_TIMES = 8
_FEWEST_UNNAMED_TIMES = 25
_CHANCE_FOR_A_TIME = np.log(0.01)


def follow_up_evidence(
    variable: Variable, y: np.ndarray, outcome: str, luck: float, *, by_shape: bool
) -> str | None:
    """Why the column is taken for follow-up time. The plainer its name, the less else is needed."""
    times = variable.distinct
    if variable.kind != "number" or len(times) < _FEWEST_TIMES:
        return None
    name = "".join(name_words(variable.name))
    if _FOLLOW_UP.fullmatch(name):
        return "it is named as follow-up time"
    is_a_time, is_a_wait = _A_TIME.fullmatch(name), _A_WAIT.fullmatch(name)
    if not (by_shape or is_a_time or is_a_wait) or not 0 <= times[0] < times[-1] / 4:
        return None
    values, y = variable.values[thinned(y)], y[thinned(y)]
    if variable.gaps:
        values, y = values[~np.isnan(values)], y[~np.isnan(values)]
    events, others = np.sort(values[y == 1]), np.sort(values[y == 0])
    if not len(events) or not len(others) or _at(events, 0.5) >= _at(others, 0.5):
        return None
    area = _shorter(events, others)
    if is_a_time or is_a_wait:
        luck = _CHANCE_FOR_A_TIME
    if is_a_time or (is_a_wait and (area >= _TOO_STRONG_FOR_A_WAIT or _awaits(is_a_wait, outcome))):
        evidence = "it is named as a time and is shorter in events"
    elif (by_shape or is_a_wait) and _ends_with_a_study(variable, events, others):
        evidence = "it starts near 0 in events and runs to a common limit in the rest"
    else:
        return None
    shorter = area >= 0.55 and log_chance_of_area(area, len(events), len(others)) < luck
    return f"it looks like follow-up time, since {evidence}" if shorter else None


def _awaits(wait: re.Match[str], outcome: str) -> bool:
    """Whether it is the time to the outcome, as `days_to_stroke` is for `stroke_1y`."""
    end = wait["end"] or ""
    return any(word == end or (len(word) > 3 and word in end) for word in name_words(outcome))


def _at(ordered: np.ndarray, share: float) -> float:
    return float(ordered[round(share * (len(ordered) - 1))])


def _shorter(events: np.ndarray, others: np.ndarray) -> float:
    return float(beaten(others, events).mean() / len(events))


def _ends_with_a_study(variable: Variable, events: np.ndarray, others: np.ndarray) -> bool:
    """Events thin out from the start. The rest stop short, where a measurement would tail off."""
    end, everyone = _at(others, 0.99), variable.present
    # Many zeros are a dose or a count, and a limit of 1 is a proportion's.
    if len(variable.distinct) < _FEWEST_UNNAMED_TIMES or _at(everyone, 0.1) == 0 or end <= 1:
        return False
    if _at(events, 0.5) > 0.6 * _at(others, 0.5) or _at(events, 0.1) > 0.14 * end:
        return False
    late = _at(others, 0.75) / end
    if late < 0.62 or (late < 0.7 and _shorter(events, others) < 0.8):
        return False
    # A risk factor that is spread evenly over its range would look the same in each class.
    evenly = np.linspace(everyone[0], everyone[-1], len(everyone))
    return bool(np.abs(everyone - evenly).max() > 1.5 * np.ptp(everyone) / np.sqrt(len(everyone)))
