"""One locked model, applied to a table of patients."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from penux_bench.apply.intake.bounds import implausible
from penux_bench.apply.intake.mapping import Mapping
from penux_bench.apply.intake.new_labels import stop_at_new_labels
from penux_bench.apply.intake.reading import encode
from penux_bench.apply.intake.shift import outside_range, stop_at_unit_change
from penux_bench.apply.locked.models import Locked
from penux_bench.apply.risk.completion import Completion, absent, blank, why_blank
from penux_bench.apply.risk.contributions import (
    Contributions,
    contributions,
    declining,
    log_odds,
    within_budget,
)
from penux_bench.data.cells.table import Table
from penux_bench.data.cohort import Cohort
from penux_bench.errors import InputError
from penux_bench.notes import notify
from penux_bench.phrases import counted, listing

LISTED = 3


@dataclass(frozen=True)
class Predictor:
    locked: Locked
    name: str
    mapping: Mapping

    @property
    def threshold(self) -> float:
        return self.locked.recipe.decisions[self.name].threshold

    @cached_property
    def used(self) -> list[int]:
        return self.locked.used([self.name])

    @cached_property
    def features(self) -> list[str]:
        return [self.locked.recipe.columns[at].name for at in self.used]

    @cached_property
    def completion(self) -> Completion:
        return Completion(self.locked, self.name)

    @cached_property
    def declined(self) -> str | None:
        """Why there are no contributions, if one of the models declines them."""
        if slow := declining(self.locked, self.name):
            return f"{slow[0]} is too slow for SHAP values, so {self.name} lists no contributions."
        return None

    def rows(self, table: Table, accept_shift: str | Iterable[str] = ()) -> Cohort:
        new = encode(table, self.locked, [self.name], self.mapping)
        stop_at_unit_change(self.locked, new.cohort, self.used, accept_shift, "the table")
        stop_at_new_labels(self.locked, new, self.used, accept_shift, "the table")
        notify([*new.notes, *self.completion.notes(new.cohort)])
        if empty := int(self.blank(new.cohort).sum()):
            notify([f"No risk is given for {counted(empty, 'row')} with {why_blank(self.locked)}."])
        return new.cohort

    def blank(self, rows: Cohort) -> np.ndarray:
        return blank(self.locked, rows, [self.name])

    def risk(self, rows: Cohort) -> np.ndarray:
        risk = np.full(len(rows), np.nan)
        if (known := ~self.blank(rows)).any():
            risk[known] = self.completion.risk(rows.take(known))
        return risk

    def explain(self, rows: Cohort) -> Contributions:
        """With one column of values for each of `features`.

        A row with unknown values is explained in its most typical completion. What the patient
        lacks is no reason for a risk, so that part goes into the row's base.
        """
        self._refuse_networks("SHAP contributions")
        if self.declined:
            raise InputError(f"{self.declined} Choose another --pipeline.")
        typical, risk = self.completion.typical(rows)
        found = contributions(self.locked, self.name, typical)
        partial = self.completion.partial(rows.X)
        lacking = partial[:, None] & absent(self.locked, rows.X, self.used)
        values = np.where(lacking, 0, found.values[:, self.used])
        base = np.where(partial, log_odds(risk) - values.sum(axis=1), found.base)
        empty = self.blank(rows)
        values[empty] = base[empty] = risk[empty] = np.nan
        return Contributions(values, base, risk, found.method)

    def interval(self, rows: Cohort) -> pd.DataFrame:
        from penux_bench.apply.risk.bootstrap import percentiles

        self._refuse_networks("an interval, which takes many refits")
        _ = self.locked.patients
        ends = percentiles(self.completion, rows.X)
        ends.loc[self.blank(rows)] = np.nan
        return ends

    def _refuse_networks(self, asked: str) -> None:
        if self.locked.trains_on_images(self.name):
            raise InputError(
                f"{self.name} has a network that trains on images, so it cannot give {asked}. "
                "Choose another --pipeline."
            )

    def _listed(self, rows: int, asked: int | None) -> int:
        if asked == 0:
            return 0
        if self.locked.trains_on_images(self.name):
            why = f"{self.name} has a network that trains on images, so it lists no contributions."
        elif not self.used:
            return 0
        elif self.declined:
            why = self.declined
        elif asked or within_budget(self.locked, self.name, rows):
            return asked or LISTED
        else:
            why = (
                f"Contributions are left out, as they would take long for {counted(rows, 'row')}. "
                f"To get them, use --contributions {LISTED}."
            )
        notify([why])
        return 0

    def table(self, rows: Cohort, asked: int | None, interval: bool) -> pd.DataFrame:
        """`asked` is the number of contributions to list for each row, if the user gave one."""
        most = self._listed(len(rows), asked)
        explained = self.explain(rows) if most else None
        risk = explained.risk if explained else self.risk(rows)
        table = pd.DataFrame({"row": np.arange(len(rows)), "risk": risk})
        alert = pd.Series(risk >= self.threshold, dtype=int)
        table["alert"] = (
            alert.astype("Int64").mask(np.isnan(risk)) if np.isnan(risk).any() else alert
        )
        table["threshold"] = self.threshold
        if interval:
            table = table.join(self.interval(rows))
        table["missing_predictors"] = absent(self.locked, rows.X, self.used).sum(axis=1)
        if self.locked.is_export:
            table["approximate"] = (self.completion.partial(rows.X) & ~np.isnan(risk)).astype(int)
        outside = outside_range(self.locked, rows.X)
        which = "usual" if self.locked.is_export else "development"
        table["outside_range"] = self._counts(outside, f"Values outside the {which} range")
        table["implausible"] = self._counts(
            implausible(self.locked, rows.X, outside),
            "Implausible values were scored as they stand, so check them and do not trust the risk",
        )
        if explained is None:
            return table
        method = pd.Series(np.where(self.completion.partial(rows.X), "sampled", explained.method))
        return table.join(self._largest(explained, most)).assign(
            shap_method=method.mask(np.isnan(risk))
        )

    def _counts(self, cells: np.ndarray, opening: str) -> np.ndarray:
        """Of each row's marked predictors. A notice names the columns."""
        cells = cells[:, self.used]
        if rows := int(cells.any(axis=1).sum()):
            counts = pd.Series(cells.sum(axis=0), self.features)
            named = listing(counts[counts > 0].sort_values(ascending=False, kind="stable").index)
            notify([f"{opening} in {counted(rows, 'row')}: {named}."])
        return np.asarray(cells.sum(axis=1))

    def _largest(self, explained: Contributions, most: int) -> pd.DataFrame:
        order = np.argsort(-np.abs(explained.values), axis=1, kind="stable")[:, :most]
        values = np.take_along_axis(explained.values, order, axis=1).round(4) + 0.0
        names, columns = np.array(self.features, object), {}
        for place in range(order.shape[1]):
            moved = np.abs(values[:, place]) > 0
            columns[f"feature_{place + 1}"] = np.where(moved, names[order[:, place]], "")
            columns[f"shap_{place + 1}"] = values[:, place]
        return pd.DataFrame(columns)
