"""Describe a model's inputs by what enough patients share."""

import math
from dataclasses import replace

import numpy as np

from penux_bench.apply.export.document import PERCENTILES, Input, Level
from penux_bench.apply.export.limits import possible_range
from penux_bench.apply.intake.gaps import is_tick_box
from penux_bench.apply.locked.models import Locked
from penux_bench.apply.locked.stand_ins import COMPLETIONS
from penux_bench.apply.risk.contributions import log_odds
from penux_bench.data.audit.predictors import TICKS
from penux_bench.data.cells.labels import EMPTY_LEVEL
from penux_bench.data.cells.spelling import NO, YES, fold, names_nobody, number_label
from penux_bench.stats.small_groups import (
    SMALLEST_CELL,
    Cells,
    can_summarise,
    capped,
    common_range,
)

DIGITS = 3
RANKED_PREDICTIONS = 8000
FEWEST_RANKED_ROWS, MOST_RANKED_ROWS = 10, 400


def _rounded(value: float) -> float:
    return float(f"{value:.{DIGITS}g}")


def _on_a_grid(values: np.ndarray, span: float) -> list[float]:
    """To three digits, or finer where those would blur a narrow range such as that of pH."""
    places = 1 - math.floor(math.log10(span)) if span > 0 else -300
    return [min(_rounded(v), round(v, places), key=lambda r: abs(r - v)) for v in values.tolist()]


def _outwards(low: float, high: float) -> tuple[float, float]:
    def end(value: float, outwards: int) -> float:
        size = min(abs(value), high - low) or abs(value) or 1
        step = 10.0 ** (math.floor(math.log10(size)) - 1)
        return float(f"{outwards * math.ceil(round(outwards * value / step, 6)) * step:.12g}") + 0.0

    return end(low, -1), end(high, 1)


def importances(locked: Locked, name: str, columns: list[int]) -> np.ndarray:
    """How far the log-odds move when each column's values are shuffled, as shares of the total."""
    rng, patients = np.random.default_rng(0), locked.patients
    count = np.clip(
        RANKED_PREDICTIONS // max(len(columns), 1), FEWEST_RANKED_ROWS, MOST_RANKED_ROWS
    )
    rows, lenders = (patients.take(rng.permutation(len(patients))[:count]) for _ in range(2))
    moves, own = [], log_odds(locked.risks(rows, [name])[name])
    size = max(RANKED_PREDICTIONS // len(rows) * 100 // max(rows.X.shape[1], 100), 1)
    for first in range(0, len(columns), size):
        some = columns[first : first + size]
        mixed = rows.take(np.tile(np.arange(len(rows)), len(some)))
        X = mixed.X.reshape(len(some), len(rows), -1)
        X[np.arange(len(some)), :, some] = lenders.X[:, some].T
        risks = locked.risks(replace(mixed, X=np.concatenate(X)), [name])[name]
        moves += np.abs(log_odds(risks).reshape(len(some), -1) - own).mean(axis=1).tolist()
    shares = np.array(moves) + 1e-12
    return shares / shares.sum()


def _patients(locked: Locked, at: int) -> dict[str, tuple[float, int, float]]:
    """By each label's text: its value, its patients, and its share of the rows that have one."""
    column, rows = locked.recipe.columns[at], locked.patients
    if (values := locked.levels(at)) is None or not len(values):
        return {}
    known = ~np.isnan(rows.X[:, at])
    code = values.searchsorted(rows.X[known, at])
    patients = Cells(code, 0, rows.person[known], len(values)).counts[:, 0]
    texts = [column.levels[int(v)] if column.levels else number_label(v) for v in values.tolist()]
    facts = zip(values.tolist(), patients, np.bincount(code) / len(code), strict=True)
    return dict(zip(texts, facts, strict=True))


def common_labels(locked: Locked) -> set[str]:
    """Folded. They name nobody, even in a column where they are rare."""
    found = {*YES, *NO, *TICKS, EMPTY_LEVEL}
    for at in np.flatnonzero(locked.categorical).tolist():
        counts = _patients(locked, at).items()
        found |= {fold(text) for text, (_, patients, _) in counts if patients >= SMALLEST_CELL}
    return found


def _levels(locked: Locked, at: int, harmless: set[str]) -> list[Level]:
    name, words, found = locked.recipe.columns[at].name, locked.dictionary, {}
    for text, (value, patients, share) in _patients(locked, at).items():
        is_common = patients >= SMALLEST_CELL
        if is_common or names_nobody(text) or fold(text) in harmless:
            label = words.level(name, text).replace(EMPTY_LEVEL, "No")
            shown = _rounded(share) if is_common else None
            found[text] = Level(value=value, text=text, label=label, share=shown)
    return [found[text] for text in words.ordered(name, found)]


def _stand_ins(values: np.ndarray, gap_share: float, seed: int) -> list[float | None]:
    gaps = round(gap_share * COMPLETIONS) if len(values) else COMPLETIONS
    places = (
        (2 * np.arange(COMPLETIONS - gaps) + 1) * len(values) // max(2 * (COMPLETIONS - gaps), 1)
    )
    ordered = [*np.sort(values)[places].tolist(), *[None] * gaps]
    return [ordered[at] for at in np.random.default_rng(seed).permutation(COMPLETIONS)]


def described_input(locked: Locked, at: int, importance: float | None, harmless: set[str]) -> Input:
    """With no `importance`, it only fills others' gaps. `harmless` texts have met the rule."""
    column, rows, levels = locked.recipe.columns[at], locked.patients, _levels(locked, at, harmless)
    known = ~np.isnan(rows.X[:, at])
    values, person, gap_share = rows.X[known, at], rows.person[known], round(1 - known.mean(), 2)
    usual, quantiles, typical = None, [], values[:0]
    possible: tuple[float | None, float | None] = None, None
    if locked.levels(at) is not None:
        typical = values[np.isin(values, [level.value for level in levels])]
    elif can_summarise(values, person):
        usual = _outwards(*sorted(common_range(values, person)))
        inside, span = capped(values, person), usual[1] - usual[0]
        quantiles = _on_a_grid(np.percentile(inside, PERCENTILES, method="nearest"), span)
        typical = np.array(quantiles)
        names = [column.name, locked.dictionary.title(column.name)]
        possible = possible_range(names, usual, quantiles, (values.min(), values.max()))
    entry = locked.dictionary.entry(column.name)
    low, high = (
        guess and _rounded(guess) if stated is None else stated
        for stated, guess in zip((entry.low, entry.high), possible, strict=True)
    )
    return Input(
        name=column.name,
        label=locked.dictionary.label(column.name),
        unit=entry.unit or None,
        kind="number" if column.levels is None else "category",
        levels=levels,
        choices={} if levels or column.levels else entry.levels,
        tick_box=is_tick_box(locked, at),
        fills_only=importance is None,
        missing_codes=[c for c in column.missing_codes if names_nobody(c) or c in harmless],
        usual=usual,
        median=quantiles[len(quantiles) // 2] if quantiles else None,
        possible=(low, high),
        limits=(entry.low, entry.high),
        importance=_rounded(importance or 0),
        gap_share=gap_share,
        quantiles=quantiles,
        stand_ins=_stand_ins(typical, gap_share, at),
    )
