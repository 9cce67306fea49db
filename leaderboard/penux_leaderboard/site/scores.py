"""Each method's figures in one cohort. A method is a model, `auto` or `ensemble`."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from penux_bench.plugin_api.metric import AUC
from penux_bench.results.predictions import BLENDS
from penux_bench.stats.breakdowns import NO_HANDLER
from penux_bench.stats.ranking import DIGITS
from penux_leaderboard.site.counting import Tables

FOLD = ["repeat", "fold"]


class Measure(NamedTuple):
    """A row of the table `metrics`."""

    metric: str
    label: str
    about: str
    ideal: float
    lowest: float
    highest: float

    @property
    def is_two_sided(self) -> bool:
        """It can miss its ideal either way, as the calibration slope can."""
        return self.lowest < self.ideal < self.highest

    @property
    def sign(self) -> int:
        """Of a change for the better in what is `shown`."""
        return -1 if self.ideal < self.highest else 1

    def shown(self, values: pd.DataFrame) -> pd.DataFrame:
        return (values - self.ideal).abs() if self.is_two_sided else values


def measures(tables: list[Tables]) -> list[Measure]:
    """Every metric that any run has, AUC first."""
    found = {AUC: Measure(AUC, "AUC", "", 1.0, 0.0, 1.0)}
    for each in tables:
        rows = each["metrics"][list(Measure._fields)].itertuples(index=False)
        found |= {row[0]: Measure(*row) for row in rows}
    labels = [measure.label for measure in found.values()]
    return [
        m._replace(label=f"{m.label} ({m.metric})") if labels.count(m.label) > 1 else m
        for m in found.values()
    ]


def finished(tables: Tables) -> pd.DataFrame:
    board = tables["leaderboard"]
    return board[board["status"] == "ok"].set_index("pipeline")


def contenders(tables: Tables) -> pd.DataFrame:
    """The pipelines that models choose among. A handler that only some models were offered would
    be a larger budget, unless it is all that a model has."""
    offered = tables["leaderboard"].query("kind == 'model'")
    models = offered.groupby("imbalance")["model"].nunique()
    board = finished(tables).query("kind == 'model'")
    is_common = board["imbalance"].map(models) == offered["model"].nunique()
    return board[is_common | ~is_common.groupby(board["model"]).transform("any")]


def chosen_pipelines(tables: Tables) -> pd.DataFrame:
    """For each model and outer fold, its pipeline with the best inner AUC in that fold.

    A mean over folds would leak, as one fold's inner rows are the others' test rows. So would the
    leaderboard's order, and equals are therefore taken by name, with no handler first.
    """
    board = contenders(tables)
    folds = tables["fold_metrics"].join(board[["model", "imbalance"]], "pipeline", how="inner")
    folds = folds.merge(tables["hyperparameters"], "left", ["pipeline", *FOLD])
    order = pd.DataFrame(
        {
            "inner": -folds["inner_auc"].astype(float).round(DIGITS),
            "handled": folds["imbalance"] != NO_HANDLER,
            "name": folds["pipeline"],
        }
    )
    return folds.loc[order.sort_values(list(order)).index].drop_duplicates(["model", *FOLD])


def method_scores(tables: Tables, wanted: list[Measure]) -> pd.DataFrame:
    """Methods by metrics, with `seconds`: the time of all the pipelines that the method tried.

    A model's figure is the mean over folds of the chosen pipeline's leaderboard figure, moved by
    how far that fold lies from the pipeline's mean fold. For AUC and for means over rows, that is
    exactly the figure of the chosen predictions. With one pipeline it is the leaderboard's.
    """
    board, chosen, folds = finished(tables), chosen_pipelines(tables), tables["fold_metrics"]
    present = [measure for measure in wanted if measure.metric in board]
    names = [measure.metric for measure in present]

    def numbers(table: pd.DataFrame) -> np.ndarray:
        values = table[names].to_numpy(float, na_value=np.nan)
        return np.where(np.isfinite(values), values, np.nan)

    def mean(values: np.ndarray, rows: pd.DataFrame, by: str) -> pd.DataFrame:
        weights = np.where(np.array(names) == AUC, np.isfinite(numbers(rows)), rows[["n"]])
        parts = (values * weights, np.isfinite(values) * weights)
        total, weight = (pd.DataFrame(p, rows[by], names, float).groupby(by).sum() for p in parts)
        return total / weight

    usual = mean(numbers(folds), folds, "pipeline").loc[chosen["pipeline"]].to_numpy()
    # One small fold's calibration slope can be anything, and is no part of the pooled slope.
    moves = np.nan_to_num(numbers(chosen) - usual) * [not m.is_two_sided for m in present]
    scores = mean(numbers(board.loc[chosen["pipeline"]]) + moves, chosen, "model")
    scores["seconds"] = contenders(tables).groupby("model")["seconds"].sum(min_count=1)
    blends = board[board["kind"].isin(BLENDS)]
    blended = pd.DataFrame(numbers(blends), blends.index, names)
    return pd.concat([scores, blended.assign(seconds=scores["seconds"].sum())])
