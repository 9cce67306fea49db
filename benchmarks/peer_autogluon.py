"""The accuracy peer: AutoGluon's weighted ensemble of seven bagged models.

    PYTHON_WITH_AUTOGLUON benchmarks/peer_autogluon.py cohort.csv

The file holds predictors, the outcome `y` and each row's test `fold`; rows of fold -1 only train.
The last line printed is JSON. This runs in AutoGluon's own environment, without penux-bench.
"""

import argparse
import json
import tempfile
import time

import numpy as np
import pandas as pd
from autogluon.tabular import TabularPredictor
from sklearn.metrics import roc_auc_score

BAGS = 5
MODELS = {
    "GBM": [{}, {"extra_trees": True, "ag_args": {"name_suffix": "XT"}}],
    "CAT": {},
    "XGB": {},
    "RF": {},
    "XT": {},
    "LR": {},
}


def trained(rows: pd.DataFrame, folder: str, **budget: object) -> TabularPredictor:
    predictor = TabularPredictor(label="y", eval_metric="roc_auc", path=folder, verbosity=0)
    return predictor.fit(
        rows,
        hyperparameters=MODELS,
        num_bag_folds=BAGS,
        num_stack_levels=0,
        ag_args_ensemble={"fold_fitting_strategy": "sequential_local"},
        **budget,
    )


def cross_validated(table: pd.DataFrame, **budget: object) -> dict:
    fold, y = table["fold"].to_numpy(), table["y"].to_numpy()
    predictors = table.drop(columns=["fold", "y"])
    # The boosters refuse some characters in a column's name.
    predictors.columns = [f"c{place}" for place in range(predictors.shape[1])]
    risks, aucs, models, predicting = np.zeros(len(y)), [], [], 0.0
    for number in np.unique(fold[fold >= 0]):
        test = fold == number
        with tempfile.TemporaryDirectory() as folder:
            predictor = trained(predictors.assign(y=y)[~test], folder, **budget)
            before = time.process_time()
            risks[test] = predictor.predict_proba(predictors[test], as_multiclass=False)
            predicting += time.process_time() - before
            models.append(len(predictor.model_names(level=1)))
        aucs.append(roc_auc_score(y[test], risks[test]))
    return {
        "auc": float(np.mean(aucs)),
        "fewest_models": min(models),
        "predicting_cpu_seconds": predicting,
        "risks": risks[fold >= 0].tolist(),
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file")
    parser.add_argument("--seconds", type=int, default=30, help="for each fold; 0 for no limit")
    parser.add_argument("--cores", type=int, help="all of them by default")
    given = parser.parse_args()
    limits = {"time_limit": given.seconds or None, "num_cpus": given.cores or "auto"}
    print(json.dumps(cross_validated(pd.read_csv(given.file), **limits)))
