"""How a new cohort's predictors differ from development's, and when a unit has changed."""

import re
from collections.abc import Collection, Iterable

import numpy as np
import pandas as pd

from penux_bench.apply.intake.mapping import development_name
from penux_bench.apply.locked.models import Locked
from penux_bench.data.cells.spelling import name_words, number_label
from penux_bench.data.cohort import Cohort, Column
from penux_bench.errors import InputError
from penux_bench.model.scaling import IQR_PER_SD
from penux_bench.phrases import listing
from penux_bench.results.description.levels import level_names
from penux_bench.stats.small_groups import (
    SMALLEST_CELL,
    SMALLEST_GROUP,
    Cells,
    can_summarise,
    patients_in,
    undominated,
)

Side = tuple[np.ndarray, np.ndarray]
"""One cohort's recorded values of a predictor, and their patients."""

MOST_CODES = 3
FEWEST_VALUES = 5
ENOUGH_VALUES = 10
# An export's percentiles skip rarer values, which a few new patients may well have.
ENOUGH_AGAINST_SUMMARY = 20
# A sicker cohort can double a widely spread marker, so a move must also be large against the
# column's own spread. Each rule is the least ratio of medians, and the least move in SDs of the
# logarithm. The first is for pounds against kilograms.
UNIT_RULES = ((1.8, 1.8), (5.0, 0.7))
# Haemoglobin in mmol/L is only 1.6-fold, so the spread must have been multiplied too.
SMALL_UNIT_RULE = (1.5, 1.8)
# Cohorts differ widely in age, and its next unit is the month.
AGE = re.compile(r"\bage\b|年龄")
AGE_RATIO = 8.0
LONE_MOVE = 8.0
# Scanners differ by less than this; centimetres and micrometres by more.
PIXEL_RATIO = 5.0
MOST_DERIVED = 10


def outside_range(locked: Locked, X: np.ndarray) -> np.ndarray:
    low, high = locked.ranges
    numeric = np.array([c.levels is None and not c.derived_by for c in locked.recipe.columns])
    return ((low > X) | (high < X)) & numeric


def _added(sizes: np.ndarray, new_sizes: np.ndarray, step: float) -> bool:
    """Whether the values clearly moved by a constant, not by a factor. Both are logarithms, `step`
    apart: a factor keeps their spread, while a constant changes it by the opposite of the step."""
    before, now = (np.ptp(np.percentile(side, [5, 95])) for side in (sizes, new_sizes))
    chance = 2.5 * np.sqrt(1 / len(sizes) + 1 / len(new_sizes))
    widening = np.log(now / before) if before and now else 0
    return bool(-np.sign(step) * widening > max(abs(step) / 2, chance))


def unit_doubt(
    before: np.ndarray, now: np.ndarray, least_ratio: float = 1, has_every_value: bool = True
) -> str | None:
    """Why a numeric column seems to be in another unit or coding, if it does."""
    before, now = before[~np.isnan(before)], now[~np.isnan(now)]
    if not len(before) or not len(now):
        return None
    codes = np.unique(before)
    if len(codes) <= MOST_CODES:
        # One more code is a new level. One that replaces another is a new coding.
        replaced = len(codes) > 1 and not np.isin(codes, now).all()
        is_telling = has_every_value or len(now) >= ENOUGH_AGAINST_SUMMARY
        if replaced and is_telling and np.isin(now, codes, invert=True).mean() > 0.2:
            here = listing(map(number_label, np.unique(now).tolist()), 4)
            return f"holds {here}, but {listing(map(number_label, codes.tolist()))} in development"
        return None
    # Zero is the same in any unit, and often stands for a test that was not done.
    sizes, new_sizes = np.log(np.abs(before[before != 0])), np.log(np.abs(now[now != 0]))
    # A lone value is doubted only beyond all of development's.
    if not len(new_sizes) or (len(new_sizes) == 1 and sizes.min() <= new_sizes[0] <= sizes.max()):
        return None
    first, middle, third = np.percentile(sizes, [25, 50, 75])
    centre = float(np.median(new_sizes))
    ratio = float(np.exp(abs(centre - middle)))
    move = abs(centre - middle) / ((third - first) / IQR_PER_SD or sizes.std() or 1)
    distinct, changed = len(np.unique(new_sizes)), False
    enough = distinct >= min(ENOUGH_VALUES, len(codes) / 2 + 1)
    low, high = np.percentile(sizes, [1, 99])
    if enough or (distinct >= FEWEST_VALUES and not low <= centre <= high):
        chance = 4 / np.sqrt(min(len(sizes), len(new_sizes) if enough else distinct))
        small = len(codes) > ENOUGH_VALUES and not _added(sizes, new_sizes, centre - middle)
        rules = (*UNIT_RULES, SMALL_UNIT_RULE) if small else UNIT_RULES
        changed = any(ratio >= least and move >= far + chance for least, far in rules)
    if not enough:
        # A few patients can be truly extreme, or near zero in a column that reaches it.
        under = sizes.min() - centre if before.min() > 0 else 0
        beyond = max(centre - sizes.max(), under) >= np.log(2)
        changed |= beyond and move >= LONE_MOVE / np.sqrt(distinct)
    if not changed or ratio < least_ratio:
        return None
    direction = "higher" if centre > middle else "lower"
    return (
        f"is typically {np.exp(centre):.3g}, against {np.exp(middle):.3g} in development "
        f"({ratio:.3g} times {direction})"
    )


def _least_ratio(name: str) -> float:
    return AGE_RATIO if AGE.search(" ".join(name_words(name))) else 1


def unit_doubts(locked: Locked, rows: Cohort, columns: Iterable[int]) -> dict[str, str]:
    described = locked.recipe.columns
    found = {
        described[at].name: unit_doubt(
            locked.development.X[:, at],
            rows.X[:, at],
            _least_ratio(described[at].name),
            has_every_value=not locked.is_export or locked.levels(at) is not None,
        )
        for at in columns
        if described[at].levels is None and described[at].derived_by is None
    }
    if (imaging := locked.recipe.imaging) and imaging.pixel_column:
        from penux_bench.data.images import usual_pixel_size

        before, now = imaging.usual_pixel_size, usual_pixel_size(rows.images)
        if before and now and max(before / now, now / before) >= PIXEL_RATIO:
            doubt = f"is typically {now:.3g}, against {before:.3g} in development"
            found[imaging.pixel_column.name] = doubt
    return {name: doubt for name, doubt in found.items() if doubt}


def accepted_columns(locked: Locked, accepted: str | Iterable[str]) -> list[str]:
    """`accepted` names columns, or all of them as `*`."""
    accepted = [accepted] if isinstance(accepted, str) else list(accepted)
    known = locked.recipe.inputs
    if "*" in accepted:
        return known
    return [development_name(name, known, "--accept-shift") for name in accepted]


def stop_at_unit_change(
    locked: Locked, rows: Cohort, columns: list[int], accepted: str | Iterable[str], where: str
) -> None:
    known = accepted_columns(locked, accepted)
    doubts = {n: why for n, why in unit_doubts(locked, rows, columns).items() if n not in known}
    if doubts:
        lines = [f"  {name!r} {why}" for name, why in list(doubts.items())[:20]]
        raise InputError(
            "\n".join([f"The unit or coding seems to have changed in {where}:", *lines])
            + "\nConvert it, in the file or under [convert] or [labels] in --mapping. If the "
            f"difference is real, use --accept-shift {next(iter(doubts))!r}."
        )


def shift_table(
    locked: Locked, new: Cohort, columns: list[int], counted: Collection[tuple[str, str]] = ()
) -> pd.DataFrame:
    """One row for each predictor, the most shifted first. It gives quartiles, never an extreme.

    `counted` are the predictors' levels whose counts are shared already. The share of another
    could be subtracted from those that were merged with it.
    """
    X, cohorts = new.X, {"development": locked.development, "new": new}
    outside, doubts, rows = outside_range(locked, X), unit_doubts(locked, new, columns), []
    for at in _shown(locked, X, columns):
        column = locked.recipe.columns[at]
        known = {side: ~np.isnan(each.X[:, at]) for side, each in cohorts.items()}
        sides = {s: (c.X[known[s], at], c.person[known[s]]) for s, c in cohorts.items()}
        row: dict[str, object] = {f"{side}_missing": 1 - known[side].mean() for side in sides}
        if column.levels or len(np.unique(sides["development"][0])) == 2:
            named = {level for name, level in counted if name == column.name}
            if (shown := _level_to_show(column, named, *sides.values())) is not None:
                row["level"] = column.levels[int(shown)] if column.levels else number_label(shown)
                row |= _shares({s: (v == shown, p) for s, (v, p) in sides.items()})
        else:
            row |= _quartiles(sides)
        row |= {"feature": column.name, "outside_range": outside[:, at].mean()}
        rows.append(row | {"unit_doubt": column.name in doubts})
    parts = ("q1", "median", "q3", "share", "missing")
    described = [f"{side}_{part}" for side in ("development", "new") for part in parts]
    names = ["feature", "level", "smd", *described, "outside_range", "unit_doubt"]
    table = pd.DataFrame(rows, columns=names).astype({"level": "str", "smd": float})
    return table.sort_values("smd", key=abs, ascending=False, kind="stable", ignore_index=True)


def _shown(locked: Locked, X: np.ndarray, columns: list[int]) -> list[int]:
    """The table's own columns, and the most shifted of those derived from images."""
    described = locked.recipe.columns
    own = [at for at in columns if described[at].derived_by is None]
    derived = [at for at in columns if described[at].derived_by]
    before, now = (
        pd.DataFrame(side[:, derived], columns=derived) for side in (locked.development.X, X)
    )
    moves = (now.mean() - before.mean()).abs() / np.sqrt(now.var() + before.var())
    return [*own, *moves.nlargest(MOST_DERIVED).index]


def _quartiles(sides: dict[str, Side]) -> dict[str, float]:
    found: dict[str, float] = {}
    moments = []
    for side, (values, patient) in sides.items():
        if patients_in(patient) < SMALLEST_GROUP:
            continue
        if can_summarise(values, patient):
            quartiles = [float(f"{q:.3g}") for q in np.percentile(values, [25, 50, 75])]
            found |= zip((f"{side}_{q}" for q in ("q1", "median", "q3")), quartiles, strict=True)
        usual = undominated(values, patient)
        moments.append((usual.mean(), usual.var()))
    return found | _smd(moments)


def _shares(sides: dict[str, Side]) -> dict[str, float]:
    """A share that a few patients make, or lack, is withheld. So that the shift does not give it
    away, that is the least which any such share would give."""
    found: dict[str, float] = {}
    spans = []
    for side, (has, patient) in sides.items():
        if patients_in(patient) < SMALLEST_GROUP:
            continue
        few = np.array([1, SMALLEST_CELL - 1]) / patients_in(patient)
        if 0 < patients_in(patient[has]) < SMALLEST_CELL:
            spans.append(few)
        elif 0 < patients_in(patient[~has]) < SMALLEST_CELL:
            spans.append(1 - few[::-1])
        else:
            found[f"{side}_share"] = has.mean()
            spans.append(np.full(2, has.mean()))
    if len(spans) < 2:
        return found
    before = np.clip(spans[1].mean(), *spans[0])
    now = np.clip(before, *spans[1])
    return found | _smd([(share, share * (1 - share)) for share in (before, now)])


def _smd(moments: list[tuple[float, float]]) -> dict[str, float]:
    """From each side's mean and variance."""
    if len(moments) == 2 and (pooled := np.sqrt((moments[0][1] + moments[1][1]) / 2)):
        return {"smd": (moments[1][0] - moments[0][0]) / pooled}
    return {}


def _level_to_show(column: Column, named: set[str], before: Side, now: Side) -> float | None:
    """The level whose share changed most, among those too common to point at anyone."""
    levels, code = np.unique(before[0], return_inverse=True)
    common = levels[Cells(code, 0, before[1], len(levels)).counts[:, 0] >= SMALLEST_GROUP]
    if named:
        common = common[[name in named for name in level_names(column, common)]]

    def change(level: float) -> float:
        shares = [np.count_nonzero(side == level) / max(len(side), 1) for side, _ in (before, now)]
        return round(abs(shares[0] - shares[1]), 9)

    return max(common[::-1].tolist(), key=change, default=None)
