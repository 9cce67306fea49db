import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from penux_bench.model.answers import chosen_threshold
from penux_bench.model.rules import threshold_rule
from penux_bench.plugin_api.registry import discover
from penux_bench.settings.threshold import Threshold
from penux_bench.stats.summary import summarise
from penux_plugins.metrics import register_metrics

REFERENCE = Path(__file__).parents[1] / "reference"


@pytest.fixture(scope="session")
def from_r():
    return json.loads((REFERENCE / "expected.json").read_text())


@pytest.fixture(scope="session")
def scores_file():
    return REFERENCE / "scores.csv"


@pytest.fixture
def scores(scores_file):
    return pd.read_csv(scores_file)


@pytest.fixture(scope="session")
def tables_of():
    """Summarise a wide table whose `columns` are pipelines; `folds` names a column a repeat."""

    def build(table, columns, *, threshold=0.2, folds=(None,), group=None, about=None, **settings):
        rows = np.arange(len(table))
        parts = [
            pd.DataFrame(
                {
                    "row": rows,
                    "repeat": repeat,
                    "fold": table[fold].to_numpy() if fold else 0,
                    "pipeline": name,
                    "outcome": table["y"].to_numpy(),
                    "risk": table[name].to_numpy(),
                    "threshold": threshold,
                    "raw_risk": np.asarray(table.get(f"raw_{name}", np.full(len(rows), np.nan))),
                }
            )
            for name in columns
            for repeat, fold in enumerate(folds)
        ]
        plain = {"model": "m", "imbalance": "none", "selector": "none", "features": "all"}
        plain |= {"kind": "model", "status": "ok", "reason": "", "seconds": 0.0}
        described = {name: {} for name in columns} | (about or {})
        pipelines = [{"pipeline": name} | plain | more for name, more in described.items()]
        defaults = {
            "patient": pd.Series(table[group].to_numpy() if group else rows),
            "pipelines": pd.DataFrame(pipelines),
            "metrics": register_metrics(),
            "reference": columns[0],
            "test_share": 0.25,
            "subgroups": pd.DataFrame(index=rows),
            "target_sensitivity": None,
            "predictors": 0,
            "seed": 0,
        }
        predictions = pd.concat(parts).sample(frac=1, random_state=0)
        return summarise(predictions.astype({"pipeline": "category"}), **defaults | settings)

    return build


@pytest.fixture(scope="session")
def choose_threshold():
    registry = discover()

    def choose(y, risk, setting):
        written = Threshold.parse(setting)
        return chosen_threshold(threshold_rule(written, registry), written.values, y, risk)

    return choose
