"""A small cohort whose names would be markup, formulas or shell code if they were not escaped."""

import numpy as np
import pandas as pd

from penux_bench import Model

SCRIPT = "</script><script>window.injected=1</script>"
TAG = "<b>CRP</b> &amp; %{x}"
FORMULA = "=1+1"
CHINESE = "入院时血清钙浓度（毫摩尔每升）"
LONG = "Highest C-reactive protein in the first 48 hours after admission to any ward (mg/L)"
OUTCOME = "严重程度 <i>'x'</i>"
SCORE = "<u>BISAP</u>"
SUBGROUP = "<img src=x onerror=window.injected=1>"
SITE_WITHOUT_EVENTS = "<a href='#'>C</a>"
REASON = "<em>no luck</em>"
SETTINGS = {
    "outcome": OUTCOME,
    "positive": "severe",
    "group": "patient",
    "site": "site",
    "splitter": "stratified",
    "subgroups": [SUBGROUP],
    "scores": [SCORE],
    "models": "logistic,naive_bayes,broken",
    "imbalance": "none,downsample",
    "threshold": "sensitivity:0.98",
    "folds": 3,
    "trials": 2,
}


def awkward_cohort(rows: int = 300) -> pd.DataFrame:
    rng = np.random.default_rng(0)
    names = [SCRIPT, TAG, FORMULA, CHINESE, LONG]
    table = pd.DataFrame(rng.normal(size=(rows, len(names))), columns=names)
    site = rng.choice(["A", "=2+2", SITE_WITHOUT_EVENTS], rows, p=[0.5, 0.4, 0.1])
    risk = table.to_numpy() @ [1, 0.8, -0.7, 0.6, 0.5]
    event = (risk + rng.logistic(size=rows) > 1.8) & (site != SITE_WITHOUT_EVENTS)
    table[SCORE] = np.clip(np.round(risk / 2 + rng.normal(2, 1.5, rows)), 0, 5)
    table[SUBGROUP] = rng.choice(["<65", "65+"], rows)
    table["site"] = site
    table["patient"] = [f"MRN-{7_000_000 + row % (rows - 20)}" for row in range(rows)]
    table[OUTCOME] = np.where(event, "severe", "mild")
    return table.round(9)


def _refuse(params, seed):
    raise RuntimeError(REASON)


def broken_model() -> Model:
    return Model("broken", _refuse)
