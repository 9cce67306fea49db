"""The settings matched to a table's columns, and the columns kept beside the predictors."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from penux_bench.data.cells.codes import as_codes
from penux_bench.data.cells.dates import read_dates
from penux_bench.data.cells.labels import EMPTY_LEVEL, Labels, read_labels
from penux_bench.data.cells.limits import MOST_SUBGROUPS
from penux_bench.data.cells.missing_codes import declared_codes
from penux_bench.data.cells.table import Table
from penux_bench.data.cells.variables import Kind, Variable, read_variable
from penux_bench.errors import InputError
from penux_bench.phrases import counted, listing
from penux_bench.settings.cohort import CohortSettings

SPLITTING_ROLES = ("group", "site", "time", "folds_from")
_MOST_UNBINNED_VALUES = 6


@dataclass
class Declared:
    """What the user said, under the table's own column names."""

    table: Table
    outcome: str
    splitting: dict[str, str]
    """Columns by setting, of `SPLITTING_ROLES`."""
    subgroups: list[str]
    scores: list[str]
    other_outcomes: list[str]
    subtype: str | None
    dropped: set[str]
    kept: set[str]
    late: set[str]
    kinds: dict[str, Kind]
    missing_codes: dict[str, tuple[str, ...]]
    imaging: dict[str, str]
    """Columns by role: `image`, `mask` and `pixel size`."""
    holdout_columns: set[str] = field(default_factory=set)
    _read: dict[str, Variable] = field(default_factory=dict)

    @cached_property
    def _with_a_role(self) -> set[str]:
        return set(self.roles())

    def codes(self, name: str) -> tuple[str, ...]:
        return self.missing_codes.get(name, ())

    def variable(self, name: str) -> Variable:
        if name not in self._read:
            kind, codes = self.kinds.get(name), self.codes(name)
            variable = read_variable(self.table, name, kind, codes, main_unit_only=bool(kind))
            if kind is None and name not in self._with_a_role:
                variable = as_codes(self.table, variable, codes)
            if name in self.table.split_from:
                variable.remarks.append("one of the two numbers of a blood pressure")
            self._read[name] = variable
        return self._read[name]

    def labels(self, name: str) -> Labels:
        return read_labels(self.table.columns[name], self.codes(name))

    def roles(self) -> dict[str, str]:
        """The role of each column that has one other than predictor."""
        roles = dict.fromkeys(self.scores, "score")
        roles |= {name: role for role, name in reversed(self.splitting.items())}
        roles |= dict.fromkeys(self.other_outcomes, "other outcome")
        roles |= {self.subtype: "subtype"} if self.subtype else {}
        roles |= {name: role for role, name in self.imaging.items()}
        return roles | {self.outcome: "outcome"}


def flag(setting: str) -> str:
    return f"--{setting.replace('_', '-')}"


def declare(table: Table, settings: CohortSettings) -> Declared:
    if settings.outcome is None:
        raise InputError(
            f"Name the column to predict with --outcome, one of {listing(table.columns, 12)}."
        )
    outcome = table.find(settings.outcome, "--outcome")
    splitting = {
        role: table.find(name, flag(role))
        for role in SPLITTING_ROLES
        if (name := getattr(settings, role)) is not None
    }
    table = _whole_or_split(table, {outcome, *splitting.values()}, settings)
    scores = table.select(settings.scores, "--score")
    subgroups = table.select(settings.subgroups, "--subgroup")
    imaging = _imaging(table, settings)
    if outcome in (*splitting.values(), *imaging.values(), *scores, *subgroups):
        raise InputError(f"{outcome!r} is the outcome, so it cannot have another role too.")
    known_at = {
        name: time
        for pattern, time in settings.known_at
        for name in table.select([pattern], "--known-at")
    }
    kinds: dict[str, Kind] = dict.fromkeys(table.select(settings.numeric, "--numeric"), "number")
    kinds |= dict.fromkeys(table.select(settings.categorical, "--categorical"), "category")
    return Declared(
        table,
        outcome,
        splitting,
        subgroups,
        scores,
        table.select(settings.other_outcomes, "--other-outcome"),
        None if settings.subtype is None else table.find(settings.subtype, "--subtype"),
        set(table.select(settings.drop, "--drop")),
        set(table.select(settings.keep, "--keep")),
        {name for name, time in known_at.items() if time > (settings.predict_at or 0)},
        kinds,
        declared_codes(table, settings),
        imaging,
    )


def _whole_or_split(table: Table, with_a_role: set[str], settings: CohortSettings) -> Table:
    """A column such as `120/80` gives way to its two numbers, unless it is wanted as labels."""
    whole = with_a_role.union(table.select(settings.categorical, "--categorical"))
    split_from = {part: name for part, name in table.split_from.items() if name not in whole}
    unused = {*split_from.values(), *(table.split_from.keys() - split_from.keys())}
    columns = {name: cells for name, cells in table.columns.items() if name not in unused}
    return replace(table, columns=columns, split_from=split_from)


def _imaging(table: Table, settings: CohortSettings) -> dict[str, str]:
    named = {"image": settings.image, "mask": settings.mask}
    if isinstance(size := settings.pixel_size, str) and not size.replace(".", "", 1).isdecimal():
        named["pixel size"] = size
    found = {
        role: table.find(name, flag(role.replace(" ", "_")))
        for role, name in named.items()
        if name is not None
    }
    if len(set(found.values())) < len(found):
        raise InputError("--image, --mask and --pixel-size must name different columns.")
    return found


def pixel_sizes(declared: Declared, stated: str | float | None) -> np.ndarray:
    """For every row of the table; NaN where it is left to the image's file."""
    if name := declared.imaging.get("pixel size"):
        variable = _usable(declared.variable(name))
        if variable.kind != "number" and len(variable.distinct):
            raise InputError(f"--pixel-size: {name!r} must hold numbers, in millimetres.")
        return variable.values
    if stated is not None and not 0 < float(stated) < np.inf:
        raise InputError(f"--pixel-size must be above 0, not {stated}.")
    return np.full(declared.table.rows, np.nan if stated is None else float(stated))


def splitting_column(
    declared: Declared, role: str, rows: np.ndarray, date_order: str | None, asker: str = ""
) -> pd.Series:
    """The `site`, `time` or `folds_from` column for the analysed rows, with no gap.

    `asker` is the setting to name in an error, if not the role's own flag.
    """
    name, asker = declared.splitting[role], asker or flag(role)
    variable = declared.variable(name)
    if role != "site" and variable.kind == "number":
        column = pd.Series(_usable(variable).values)
    elif role != "time":
        column = declared.labels(name).texts()
    elif variable.kind == "date":
        column = read_dates(name, declared.labels(name), date_order, asker)
    else:
        raise InputError(f"{asker}: {name!r} holds neither dates nor numbers, so it has no order.")
    column = column.iloc[rows].reset_index(drop=True).rename(name)
    if (gaps := np.flatnonzero(column.isna())).size:
        raise InputError(
            f"{asker}: {name!r} is empty or unreadable in {counted(len(gaps), 'row')}, first "
            f"in data row {rows[gaps[0]] + 1}. Fill those in, or remove the rows."
        )
    whole = column.dtype.kind == "f" and not (column % 1).any() and column.abs().max() < 2**53
    return column.astype(np.int64) if whole else column


def _usable(variable: Variable) -> Variable:
    if variable.problem:
        raise InputError(variable.problem)
    return variable


def score_values(variable: Variable) -> np.ndarray:
    """Numbers; or, for grades such as 3, 4a and 4b, their rank."""
    if variable.kind == "date" or not all(level[:1].isdigit() for level in variable.levels or ()):
        raise InputError(f"--score: {variable.name!r} must hold numbers, higher for higher risk.")
    return _usable(variable).values


def cut_into_thirds(declared: Declared, name: str, rows: np.ndarray) -> dict[str, float]:
    """Each third's label and upper end; none for a column of labels or of a few numbers."""
    variable = declared.variable(name)
    if variable.kind != "number" or len(variable.distinct) <= _MOST_UNBINNED_VALUES:
        if (count := len(declared.labels(name).names)) > MOST_SUBGROUPS:
            raise InputError(
                f"--subgroup: {name!r} has {count:,} values; the limit is {MOST_SUBGROUPS}."
            )
        return {}
    values = _usable(variable).values[rows]
    if np.isnan(values).all():
        return {}
    cuts = sorted({float(f"{cut:.4g}") for cut in np.nanquantile(values, [1 / 3, 2 / 3])})
    middle = [f"{cuts[0]:g} to {cuts[1]:g}"] if len(cuts) == 2 else []
    names = [f"{cuts[0]:g} or less", *middle, f"over {cuts[-1]:g}"]
    return dict(zip(names, [*cuts, np.inf], strict=True))


def in_thirds(values: np.ndarray, ends: dict[str, float]) -> pd.Series:
    # A gap sorts past every end.
    place = np.searchsorted(list(ends.values()), values)
    return pd.Series(np.array([*ends, EMPTY_LEVEL], object)[place], dtype="str")


def subgroup_labels(declared: Declared, name: str, ends: dict[str, float]) -> pd.Series:
    """For every row of the table."""
    if ends:
        return in_thirds(declared.variable(name).values, ends)
    return declared.labels(name).texts(EMPTY_LEVEL)
