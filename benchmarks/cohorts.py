"""The cohorts that the speed and accuracy benchmarks share, each with fixed outer folds."""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.datasets import load_breast_cancer
from sklearn.model_selection import StratifiedGroupKFold

SHARED = Path(__file__).resolve().parents[2] / "shared"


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


def _real(table: pd.DataFrame, outcome: str, event: object, drop: list[str]) -> pd.DataFrame:
    y = (table[outcome] == event).astype(int)
    return pd.concat([table.drop(columns=[outcome, *drop]), y.rename("y")], axis=1)


def load(name: str, shared: Path = SHARED) -> pd.DataFrame:
    """Predictors, `y`, `fold`, and `Patient` where patients repeat."""
    folder = shared / "cohorts"
    match name:
        case "guilin":
            table = pd.read_csv(folder / "guilin/multiml.csv")
            table = _real(table, "Diagnostic Result", 0, ["ID No. "])
        case "guilin-lnn":
            table = pd.read_excel(folder / "guilin/lnn.xlsx", engine="calamine")
            table = _real(table, "严重程度", 0, ["序号"])
        case "post-ercp":
            table = pd.read_csv(folder / "post-ercp/indo_rct.csv")
            table = _real(table, "outcome", "1_yes", ["id", "bleed"])
        case "lung-radiomics":
            table = pd.read_csv(folder / "lung-radiomics/cohort.csv")
            table = _real(table, "label", 1, ["patient_id"])
        case "breast-cancer":
            table = _real(load_breast_cancer(as_frame=True).frame, "target", 0, [])
        case "simulated-small":
            table = simulated(400, 20, seed=1)
        case "simulated-medium":
            table = simulated(3000, 30, seed=2)
        case "simulated-extremes":
            table = extremes(2500, seed=4)
        case _:
            raise ValueError(f"no benchmark cohort is called {name!r}")
    splitter = StratifiedGroupKFold(5, shuffle=True, random_state=0)
    fold = np.zeros(len(table), int)
    for k, (_, test) in enumerate(
        splitter.split(table, table.y, table.get("Patient", table.index))
    ):
        fold[test] = k
    return table.copy().assign(fold=fold)
