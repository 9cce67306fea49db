"""Describe a model's inputs by what enough patients share."""

import numpy as np

from penux_bench.apply.export.document import Input, Level
from penux_bench.apply.intake.bounds import bounds, rounded, takes_only_codes
from penux_bench.apply.intake.gaps import is_tick_box
from penux_bench.apply.locked.models import Locked
from penux_bench.apply.locked.stand_ins import COMPLETIONS
from penux_bench.data.audit.predictors import TICKS
from penux_bench.data.cells.labels import EMPTY_LEVEL
from penux_bench.data.cells.spelling import NO, YES, fold, names_nobody, number_label
from penux_bench.data.dictionary.entries import Dictionary
from penux_bench.stats.small_groups import (
    SMALLEST_CELL,
    Cells,
)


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


def level_label(words: Dictionary, column: str, text: str, is_box: bool) -> str:
    """A tick box's blank is No and its mark is Yes, unless the dictionary names them."""
    if (label := words.level(column, text)) != text or not is_box:
        return label
    return "No" if text == EMPTY_LEVEL else "Yes" if fold(text) in TICKS else text


def _levels(locked: Locked, at: int, harmless: set[str]) -> list[Level]:
    name, words, found = locked.recipe.columns[at].name, locked.dictionary, {}
    for text, (value, patients, share) in _patients(locked, at).items():
        is_common = patients >= SMALLEST_CELL
        if is_common or names_nobody(text) or fold(text) in harmless:
            label = level_label(words, name, text, is_tick_box(locked, at))
            shown = rounded(share) if is_common else None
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
    values, gap_share = rows.X[known, at], round(1 - known.mean(), 2)
    ends, entry = bounds(locked, at), locked.dictionary.entry(column.name)
    quantiles = ends.quantiles
    typical = np.append(values[np.isin(values, [level.value for level in levels])], quantiles)
    return Input(
        name=column.name,
        label=locked.dictionary.label(column.name),
        unit=entry.unit or None,
        kind="number" if column.levels is None else "category",
        levels=levels,
        choices={} if levels or column.levels else entry.levels,
        only_choices=takes_only_codes(locked, at),
        tick_box=is_tick_box(locked, at),
        fills_only=importance is None,
        missing_codes=[c for c in column.missing_codes if names_nobody(c) or c in harmless],
        usual=ends.usual,
        median=quantiles[len(quantiles) // 2] if quantiles else None,
        possible=ends.possible,
        limits=(entry.low, entry.high),
        importance=rounded(importance or 0),
        gap_share=gap_share,
        quantiles=quantiles,
        stand_ins=_stand_ins(typical, gap_share, at),
    )
