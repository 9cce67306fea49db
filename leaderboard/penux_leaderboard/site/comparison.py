"""The methods over the cohorts that count, on each metric."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from penux_bench.results.predictions import BLENDS
from penux_bench.stats.across_cohorts import mean_ranks, pooled, verdicts
from penux_bench.stats.breakdowns import NO_HANDLER
from penux_leaderboard.site.counting import Tables
from penux_leaderboard.site.entries import Entry
from penux_leaderboard.site.scores import Measure, finished, measures, method_scores

COLUMNS = ["method", "cohorts", "mean_rank", "win_rate"]
COLUMNS += ["difference", "difference_low", "difference_high"]
REFERENCE = ""
"""Its column among the methods'. No model can have this name."""


@dataclass(frozen=True)
class Comparison:
    measure: Measure
    values: pd.DataFrame
    """Cohorts by methods, and `REFERENCE`."""

    def among(self, cohorts: Iterable[str]) -> "Comparison":
        return replace(self, values=self.values[self.values.index.isin(list(cohorts))])

    @cached_property
    def _shown(self) -> pd.DataFrame:
        return self.measure.shown(self.values)

    @cached_property
    def cohorts(self) -> int:
        return int(self.values.drop(columns=REFERENCE).notna().any(axis=1).sum())

    @cached_property
    def table(self) -> pd.DataFrame:
        """Best first, but a method that ran on few of the cohorts comes after the others."""
        methods = self._shown.drop(columns=REFERENCE)
        table = mean_ranks(methods * self.measure.sign)
        differences = methods[table.index].to_numpy().T - self._shown[REFERENCE].to_numpy()
        table[COLUMNS[-3:]] = np.reshape(list(map(pooled, differences)), (-1, 3))
        table["paired"] = np.isfinite(differences).sum(axis=1)
        table["wins"] = (differences.round(9) * self.measure.sign > 0).sum(axis=1)
        most = table["cohorts"].max()
        table["scarce"] = table["cohorts"] < max(most / 2, min(most, 2))
        # A blend that only repeats a model goes after it.
        order = table.assign(mean_rank=table["mean_rank"].round(9), blend=table.index.isin(BLENDS))
        best_first = order.sort_values(["scarce", "mean_rank", "blend"], kind="stable").index
        return table.loc[best_first].rename_axis("method").reset_index()

    @property
    def leader(self) -> str:
        return str(self.table["method"].iloc[0])

    @cached_property
    def _verdicts(self) -> pd.DataFrame:
        return verdicts(self._shown * self.measure.sign)

    def against(self, other: str, sign: int) -> list[str]:
        """The methods that are clearly better than `other` (1), worse (-1), or neither (0)."""
        return [
            m for m in self.table["method"] if m != other and self._verdicts.at[m, other] == sign
        ]

    @cached_property
    def level(self) -> list[str]:
        """Those that cannot be told apart from the leader, though they ran on enough cohorts."""
        scarce = set(self.table["method"][self.table["scarce"]])
        return [method for method in self.against(self.leader, 0) if method not in scarce]


class Suite:
    def __init__(self, counted: Mapping[Entry, Tables]) -> None:
        self.counted = counted
        self.measures = measures(list(counted.values()))
        self.scores = {e.name: method_scores(t, self.measures) for e, t in counted.items()}
        self.boards = {entry.name: finished(tables) for entry, tables in counted.items()}
        self.reference = self._reference()
        every = (self._compared(measure) for measure in self.measures if counted)
        self.comparisons = [comparison for comparison in every if comparison.cohorts]

    def _reference(self) -> str:
        """The one that most runs name. If none does, the pipeline that ran most widely."""
        named = Counter(t["overview"]["reference"].iloc[0] for t in self.counted.values())
        ran = Counter(
            (pipeline, handler)
            for board in self.boards.values()
            for pipeline, handler in board["imbalance"][~board["kind"].isin(BLENDS)].items()
        )
        order = sorted(ran, key=lambda p: (-named[p[0]], -ran[p], p[1] != NO_HANDLER, p[0]))
        return str(order[0][0]) if order else ""

    def column(self, name: str) -> pd.DataFrame:
        """Cohorts by methods."""
        found = {cohort: s[name] for cohort, s in self.scores.items() if name in s}
        return pd.DataFrame(found, dtype=float).T.sort_index(axis=1)

    def _compared(self, measure: Measure) -> Comparison:
        values = self.column(measure.metric)
        own = [self.boards[cohort][measure.metric].get(self.reference) for cohort in values.index]
        values[REFERENCE] = pd.Series(own, values.index, float).replace([np.inf, -np.inf], np.nan)
        return Comparison(measure, values)

    @cached_property
    def stored(self) -> Counter[str]:
        """The methods with a stored result, and in how many cohorts."""
        boards = ((entry, self.boards[entry.name]) for entry in self.counted)
        own = (set(board["model"][board.index.isin(entry.stored)]) for entry, board in boards)
        return Counter(method for methods in own for method in methods)

    @cached_property
    def reserved(self) -> list[str]:
        return [entry.name for entry in self.counted if entry.is_reserved]

    @cached_property
    def seconds(self) -> pd.Series:
        """On a typical cohort. Times are paired too, or one that skips large cohorts looks fast."""
        seconds = self.column("seconds")
        logs = seconds.where(seconds > 0).apply(np.log)
        anchor = logs[logs.count().idxmax()]
        return (logs.sub(anchor, axis=0).mean() + anchor.median()).map(np.exp)

    def methods_table(self) -> pd.DataFrame:
        """What `methods.csv` holds."""
        return self.comparisons[0].table[COLUMNS] if self.counted else pd.DataFrame(columns=COLUMNS)
