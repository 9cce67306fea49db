"""Whether the model held up, in one sentence for the page and the terminal."""

import math

from markupsafe import Markup

from penux_bench.results.run import Run
from penux_leaderboard.standings import records
from penux_leaderboard.validation.judging import (
    CLOSE_AUC,
    CLOSE_FACTOR,
    FAR_AUC,
    FAR_FACTOR,
    LEAST_TARGET_AUC,
    NEAR_CHANCE,
    Judgement,
    State,
    judge,
)
from penux_leaderboard.wording import Row, count, estimate, number, percent

RULE = (
    f"Discrimination held up if the AUC was at most {CLOSE_AUC:.2f} below development’s (taken as "
    f"at least {LEAST_TARGET_AUC}), and its 95% interval ruled out a fall of {FAR_AUC:.2f}. "
    f"Calibration held up if the slope and the average odds were each within a factor of "
    f"{CLOSE_FACTOR} of the ideal, and their intervals within a factor of {FAR_FACTOR}. An aspect "
    "fell short if its estimate was further off and the 95% interval of its difference from the "
    "target excluded zero. It did not hold up if the estimate was also past the wider margin, or "
    f"was an AUC under {NEAR_CHANCE}. Otherwise there were too few events to tell. These margins "
    "are penux-bench’s own, not a clinical standard."
)


def judged_cohorts(run: Run) -> list[str]:
    """A validation's new patients as a whole, or each of a run's named hold-outs."""
    return [row["cohort"] for row in records(run.tables.get("cohorts")) if row["role"] == "cohort"]


def judgement(run: Run, cohort: str) -> Judgement:
    before = _row(run, "validation", run.tables["cohorts"]["cohort"].iloc[0])
    exploratory = _row(run, "cohorts", cohort)["exploratory"]
    return judge(_row(run, "validation", cohort), before, exploratory)


def verdict(run: Run, cohort: str | None = None) -> Markup:
    """Of the recommended model. With no `cohort`, there is a sentence for each that is judged."""
    if cohort is None:
        return Markup(" ").join(verdict(run, name) for name in judged_cohorts(run))
    about, now = _row(run, "cohorts", cohort), _row(run, "validation", cohort)
    first, found = run.tables["cohorts"]["cohort"].iloc[0], judgement(run, cohort)
    ranking = _ranking(found.ranking, now, _row(run, "validation", first), first)
    level = _level(found.level, now, _row(run, "recalibration", cohort))
    return Markup("<b>{}</b>, on the {} ({}) of {}“{}”: {}; {}; and {}.").format(
        _opening(found, about),
        count(about["n"], "record"),
        count(about["events"], "event"),
        "the hold-out " * (not run.is_validation),
        cohort,
        ranking,
        level,
        _spread(found.spread, now),
    )


def _opening(found: Judgement, about: Row) -> str:
    few = "events" if 2 * about["events"] <= about["n"] else "patients without the event"
    if found.ranking is State.HELD:
        calibration = {
            State.HELD: "and in calibration",
            State.SLIPPED: "but fell somewhat short in calibration",
            State.FAILED: "but not in calibration",
        }.get(found.overall, f"but there were too few {few} to judge its calibration")
        return f"The model held up in discrimination {calibration}"
    return {
        State.SLIPPED: "The model fell short",
        State.FAILED: "The model did not hold up",
    }.get(found.overall, f"There were too few {few} to tell whether the model held up")


def _row(run: Run, table: str, cohort: str) -> Row:
    """The cohort's and, where there are several, the recommended model's."""
    rows = (row for row in records(run.tables.get(table)) if row["cohort"] == cohort)
    return next((r for r in rows if r.get("pipeline", run.recommended) == run.recommended), {})


def _figure(row: Row, metric: str) -> str:
    cell = estimate(row, metric)
    return f"{cell.text}, 95% CI {cell.detail}" if cell.detail else cell.text


def _ranking(state: State, now: Row, before: Row, first: str) -> str:
    apart = "high-risk from low-risk patients"
    if math.isnan(now.get("auc", math.nan)):
        return f"how well it separated {apart} could not be measured"
    how = f"less well than in {first}"
    if now["auc"] < NEAR_CHANCE:
        how = "little better than chance" if now["auc"] > 0.5 else "no better than chance"
    well = "at least as well" if now["auc"] > before.get("auc", 1) + CLOSE_AUC else "about as well"
    said = {
        State.HELD: f"it separated {apart} {well} as in {first}",
        State.UNSURE: f"how well it separated {apart} is uncertain",
        State.DOUBTFUL: f"it seemed to separate {apart} {how}",
    }.get(state, f"it separated {apart} {how}")
    was = number(before.get("auc"), 3)
    return f"{said} (AUC {_figure(now, 'auc')}, against {was})"


def _level(state: State, now: Row, means: Row) -> str:
    if math.isnan(intercept := now.get("calibration_intercept", math.nan)):
        return "whether its risks were right on average could not be measured"
    way = "too high" if intercept < 0 else "too low"
    said = {
        State.HELD: "its risks were about right on average",
        State.UNSURE: "whether its risks were right on average is uncertain",
        State.DOUBTFUL: f"its risks seemed {way} on average",
    }.get(state, f"its risks were {way} on average")
    if not means:
        return f"{said} (calibration intercept {_figure(now, 'calibration_intercept')})"
    predicted, observed = (percent(means[key], 1) for key in ("mean_risk", "prevalence"))
    return f"{said} ({predicted} predicted, {observed} observed)"


def _spread(state: State, now: Row) -> str:
    if math.isnan(slope := now.get("calibration_slope", math.nan)):
        return "whether they were too extreme could not be measured"
    way = "too extreme" if slope < 1 else "too close together"
    if slope <= 0:
        way = "no guide to who had the event"
    elif slope < 1 / 2 and state is not State.DOUBTFUL:
        way = f"far {way}"
    said = {
        State.HELD: "they were spread about right",
        State.UNSURE: "whether they were too extreme is uncertain",
        State.DOUBTFUL: f"they seemed {way}",
    }.get(state, f"they were {way}")
    return f"{said} (calibration slope {_figure(now, 'calibration_slope')}, ideally 1)"
