"""One locked model, applied to a table of patients."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from penux_bench.cohort.labels import EMPTY_LEVEL
from penux_bench.cohort.spelling import counted
from penux_bench.cohort.table import Table
from penux_bench.errors import InputError
from penux_bench.locked.bootstrap import percentiles
from penux_bench.locked.contributions import Contributions, contributions
from penux_bench.locked.mapping import Mapping
from penux_bench.locked.models import Locked, notify
from penux_bench.locked.reading import encode
from penux_bench.locked.shift import outside_range, stop_at_unit_change

APPROXIMATE = (
    "The risks are exact, but with this many rows the contributions are approximate: they leave "
    "out interactions, and a row's largest can differ from SHAP's. For SHAP's own, use {}."
)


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

    def rows(self, table: Table, accept_shift: str | Iterable[str] = ()) -> np.ndarray:
        new = encode(table, self.locked, [self.name], self.mapping)
        stop_at_unit_change(self.locked, new.X, self.used, accept_shift, "the table")
        notify(new.notes)
        if blank := int(self.blank(new.X).sum()):
            notify([f"No risk is given for {counted(blank, 'row')} with every predictor empty."])
        return new.X

    def blank(self, X: np.ndarray) -> np.ndarray:
        """Rows that say nothing. An empty tick box means no, so a table of them has none."""
        if self.locked.trains_on_images(self.name):
            return np.zeros(len(X), bool)
        offered, columns = self.locked.offered([self.name]), self.locked.recipe.columns
        boxes = np.array([EMPTY_LEVEL in (columns[at].levels or ()) for at in offered], bool)
        return (np.isnan(X[:, offered]) | (boxes & (X[:, offered] == 0))).all(axis=1) & ~boxes.all()

    def risk(self, X: np.ndarray) -> np.ndarray:
        return np.where(self.blank(X), np.nan, self.locked.risks(X, [self.name])[self.name])

    def explain(self, X: np.ndarray, exact: bool = False) -> Contributions:
        """With one column of values for each of `features`."""
        self._refuse_networks("SHAP contributions")
        found = contributions(self.locked, self.name, X, exact)
        blank = self.blank(X)
        values = np.where(blank[:, None], np.nan, found.values[:, self.used])
        return Contributions(values, found.base, np.where(blank, np.nan, found.risk), found.method)

    def interval(self, X: np.ndarray) -> pd.DataFrame:
        self._refuse_networks("an interval, which takes 100 refits")
        ends = percentiles(self.locked, self.name, X)
        ends.loc[self.blank(X)] = np.nan
        return ends

    def _refuse_networks(self, asked: str) -> None:
        if self.locked.trains_on_images(self.name):
            raise InputError(
                f"{self.name} has a network that trains on images, so it cannot give {asked}. "
                "Choose another --pipeline."
            )

    def table(self, X: np.ndarray, most: int, interval: bool, exact: bool) -> pd.DataFrame:
        """`most` is the number of contributions to list for each row."""
        if most and self.locked.trains_on_images(self.name):
            most = 0
            notify(
                [f"{self.name} has a network that trains on images, so it lists no contributions."]
            )
        explained = self.explain(X, exact) if most and self.used else None
        risk = explained.risk if explained else self.risk(X)
        table = pd.DataFrame({"row": np.arange(len(X)), "risk": risk})
        alert = pd.Series(risk >= self.threshold, dtype=int)
        table["alert"] = (
            alert.astype("Int64").mask(np.isnan(risk)) if np.isnan(risk).any() else alert
        )
        table["threshold"] = self.threshold
        if interval:
            table = table.join(self.interval(X))
        table["missing_predictors"] = np.isnan(X[:, self.used]).sum(axis=1)
        table["outside_range"] = outside_range(self.locked, X)[:, self.used].sum(axis=1)
        if beyond := int((table["outside_range"] > 0).sum()):
            notify([f"Values outside the development range in {counted(beyond, 'row')}."])
        return table.join(self._largest(explained, most)) if explained else table

    def _largest(self, explained: Contributions, most: int) -> pd.DataFrame:
        order = np.argsort(-np.abs(explained.values), axis=1, kind="stable")[:, :most]
        values = np.take_along_axis(explained.values, order, axis=1).round(4) + 0.0
        names, columns = np.array(self.features, object), {}
        for place in range(order.shape[1]):
            moved = np.abs(values[:, place]) > 0
            columns[f"feature_{place + 1}"] = np.where(moved, names[order[:, place]], "")
            columns[f"shap_{place + 1}"] = values[:, place]
        if explained.method == "additive":
            notify([APPROXIMATE.format("--exact-shap")])
        return pd.DataFrame(columns).assign(shap_method=explained.method)
