"""The cohorts that the benchmarks share: the datasets, and a few simulations."""

from collections.abc import Callable
from functools import cache, partial

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.model_selection import StratifiedGroupKFold

from penux_bench import Dataset
from penux_bench.plugin_api.registry import discover


def simulated(rows: int, columns: int, seed: int) -> pd.DataFrame:
    """Correlated, partly skewed labs with gaps; the risk has a step and an interaction."""
    rng = np.random.default_rng(seed)
    labs = 0.85 * rng.normal(size=(rows, columns)) + 0.5 * rng.normal(size=(rows, 1))
    log_odds = (
        labs[:, :6] @ [0.7, -0.6, 0.5, -0.4, 0.3, 0.2]
        + 0.9 * (labs[:, 6] > 0.8)
        + 0.5 * labs[:, 0] * labs[:, 7]
        - 2.8
    )
    labs[:, ::3] = np.exp(labs[:, ::3])
    labs[:, 1::5][rng.random(labs[:, 1::5].shape) < 0.08] = np.nan
    table = pd.DataFrame(labs.round(4)).add_prefix("lab_")
    return table.assign(y=(rng.random(rows) < expit(log_odds)).astype(int))


def extremes(rows: int, seed: int) -> pd.DataFrame:
    """The risk jumps when any of four labs is in its top 2%, and is otherwise nearly flat."""
    rng = np.random.default_rng(seed)
    labs = rng.normal(size=(rows, 10))
    log_odds = 3.5 * (labs[:, :4] > 2.05).any(axis=1) + 0.4 * labs[:, 4] - 3
    table = pd.DataFrame(np.exp(labs).round(3)).add_prefix("lab_")
    return table.assign(y=(rng.random(rows) < expit(log_odds)).astype(int))


def rows_of(dataset: Dataset) -> pd.DataFrame:
    """Those with an outcome."""
    return _loaded(dataset.load, dataset.settings["outcome"])


@cache
def _loaded(load: Callable[[], pd.DataFrame], outcome: str) -> pd.DataFrame:
    return load().dropna(subset=outcome, ignore_index=True)


def outcome_of(dataset: Dataset, table: pd.DataFrame) -> np.ndarray:
    settings = dataset.settings
    return (table[settings["outcome"]].astype(str) == str(settings["positive"])).to_numpy(int)


def for_peers(dataset: Dataset, table: pd.DataFrame) -> pd.DataFrame:
    """The dataset's settings, put into the table itself, since a peer reads no settings."""
    settings = dataset.settings
    codes = {
        name: table[name].map("code {}".format, na_action="ignore")
        for name in settings.get("categorical", ())
    }
    unused = [settings["outcome"], *settings.get("other_outcomes", ()), *settings.get("drop", ())]
    predictors = table.assign(**codes).drop(columns=unused)
    named = predictors.rename(columns={settings.get("group"): "Patient"})
    return named.copy().assign(y=outcome_of(dataset, table))


SIMULATED = {
    "simulated-small": partial(simulated, 400, 20, seed=1),
    "simulated-medium": partial(simulated, 3000, 30, seed=2),
    "simulated-extremes": partial(extremes, 2500, seed=4),
}


def load(name: str) -> pd.DataFrame:
    """A dataset or a simulation: predictors, `y`, `fold`, and `Patient` where patients repeat."""
    if name in SIMULATED:
        table = SIMULATED[name]()
    else:
        dataset = discover().get(Dataset, name)
        table = for_peers(dataset, rows_of(dataset))
    splitter = StratifiedGroupKFold(5, shuffle=True, random_state=0)
    fold = np.zeros(len(table), int)
    for k, (_, test) in enumerate(
        splitter.split(table, table.y, table.get("Patient", table.index))
    ):
        fold[test] = k
    return table.copy().assign(fold=fold)
