"""Made-up rows that follow an export's summaries, for checks that compare with development."""

import numpy as np

from penux_bench.apply.export.document import Description, Input
from penux_bench.data.census import WITHHELD
from penux_bench.data.cohort import Cohort, Column

MOST_ROWS = 2000
MOST_CELLS = 4_000_000


def column_of(described: Input) -> Column:
    """A withheld label keeps its place, so that the others keep their codes."""
    texts = {int(level.value): level.text for level in described.levels}
    codes = range(max(texts, default=0) + 1)
    levels = tuple(texts.get(code, WITHHELD) for code in codes)
    is_category = described.kind == "category"
    return Column(described.name, levels if is_category else None, tuple(described.missing_codes))


def _values(described: Input, count: int) -> np.ndarray:
    if described.levels or described.kind == "category":
        times = [max(round((level.share or 0) * count), 1) for level in described.levels]
        named = np.repeat([level.value for level in described.levels], times)
        # Each withheld label is taken to have come once, which tells how often a new one will.
        withheld = max(count - len(named), 0) * (described.kind == "category")
        return np.append(named, -2.0 - np.arange(withheld))
    if not (described.usual and described.quantiles):
        return np.empty(0)
    ladder = np.array([described.usual[0], *described.quantiles, described.usual[1]])
    return ladder[np.linspace(0, len(ladder) - 1, count).round().astype(int)]


def made_up_cohort(described: Description) -> Cohort:
    """Each column is shuffled apart."""
    inputs, size, rng = described.inputs, described.performance, np.random.default_rng(0)
    count = max(min(size.rows, MOST_ROWS, MOST_CELLS // max(len(inputs), 1)), 2)
    X = np.full((count, len(inputs)), np.nan)
    for column, each in zip(X.T, inputs, strict=True):
        values = _values(each, round(count * (1 - each.gap_share)))[:count]
        column[: len(values)] = values
    places, columns = np.arange(count), tuple(map(column_of, inputs))
    rows = Cohort.unlabelled(rng.permuted(X, axis=0), columns)
    y, patient = places < count * size.events / size.rows, places * size.patients // size.rows
    return Cohort(rows.X, columns, y.astype(int), patient, places, rows.key)
