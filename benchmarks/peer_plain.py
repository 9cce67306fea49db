"""The speed peer: nested cross-validation with Optuna and scikit-learn, on every core.

    python benchmarks/peer_plain.py cohort.csv

The file holds predictors, the outcome `y`, each row's outer `fold` and, if patients repeat,
`Patient`. The last line printed is JSON. Its spaces and budgets are fixed, since a weaker or a
slower peer would flatter us.
"""

import argparse
import json
import warnings
from dataclasses import dataclass
from functools import partial

import numpy as np
import optuna
import pandas as pd
from catboost import CatBoostClassifier
from joblib import Parallel, delayed
from lightgbm import LGBMClassifier
from optuna.distributions import CategoricalDistribution as Choice
from optuna.distributions import FloatDistribution as Real
from optuna.distributions import IntDistribution as Whole
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedGroupKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits
from xgboost import XGBClassifier

INNER_FOLDS, SEED = 4, 0
ROUNDS, RATE, COLUMNS = Whole(50, 500), Real(0.01, 0.3, log=True), Real(0.3, 1.0)
# The slowest come first, so that no core idles at the end.
MODELS = {
    "catboost": (
        partial(CatBoostClassifier, thread_count=1, verbose=0, allow_writing_files=False),
        {
            "iterations": ROUNDS,
            "learning_rate": RATE,
            "depth": Whole(3, 6),
            "l2_leaf_reg": Real(1, 30, log=True),
        },
    ),
    "lightgbm": (
        partial(LGBMClassifier, n_jobs=1, verbose=-1),
        {
            "n_estimators": ROUNDS,
            "learning_rate": RATE,
            "num_leaves": Whole(4, 63, log=True),
            "min_child_samples": Whole(5, 50, log=True),
            "colsample_bytree": COLUMNS,
        },
    ),
    "xgboost": (
        partial(XGBClassifier, n_jobs=1),
        {
            "n_estimators": ROUNDS,
            "learning_rate": RATE,
            "max_depth": Whole(2, 7),
            "subsample": Real(0.6, 1.0),
            "colsample_bytree": COLUMNS,
            "reg_lambda": Real(0.1, 30, log=True),
        },
    ),
    "random_forest": (
        partial(RandomForestClassifier, random_state=SEED),
        {
            "n_estimators": Whole(100, 500),
            "max_features": Choice(["sqrt", "log2"]),
            "min_samples_leaf": Whole(1, 20, log=True),
        },
    ),
    "logistic": (partial(LogisticRegression, max_iter=1000), {"C": Real(1e-3, 1e2, log=True)}),
}


@dataclass(frozen=True)
class Rows:
    X: np.ndarray
    y: np.ndarray
    patient: np.ndarray

    def __getitem__(self, chosen: np.ndarray) -> "Rows":
        return Rows(self.X[chosen], self.y[chosen], self.patient[chosen])


def tested(model: str, settings: dict, train: Rows, test: Rows) -> float:
    steps = SimpleImputer(strategy="median"), StandardScaler(), MODELS[model][0](**settings)
    fitted = make_pipeline(*steps).fit(train.X, train.y)
    return roc_auc_score(test.y, fitted.predict_proba(test.X)[:, 1])


def tuned(model: str, rows: Rows, trials: int) -> dict:
    splitter = StratifiedGroupKFold(INNER_FOLDS, shuffle=True, random_state=SEED)
    folds = [(rows[a], rows[b]) for a, b in splitter.split(rows.X, rows.y, rows.patient)]
    study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=SEED), direction="maximize")
    for _ in range(trials):
        trial = study.ask(MODELS[model][1])
        study.tell(trial, np.mean([tested(model, trial.params, *fold) for fold in folds]))
    return study.best_params


def outer_auc(model: str, train: Rows, test: Rows, trials: int) -> float:
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        return tested(model, tuned(model, train, trials), train, test)


def cross_validated(table: pd.DataFrame, trials: int) -> dict[str, float]:
    """Each model's mean AUC over the outer folds."""
    predictors = pd.get_dummies(table.drop(columns=["y", "fold", "Patient"], errors="ignore"))
    patient, fold = np.asarray(table.get("Patient", table.index)), table["fold"].to_numpy()
    rows = Rows(predictors.to_numpy(float), table["y"].to_numpy(), patient)
    aucs = Parallel(n_jobs=-1)(
        delayed(outer_auc)(model, rows[fold != number], rows[fold == number], trials)
        for model in MODELS
        for number in np.unique(fold)
    )
    return dict(zip(MODELS, np.reshape(aucs, (len(MODELS), -1)).mean(axis=1), strict=True))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file")
    parser.add_argument("--trials", type=int, default=20)
    given = parser.parse_args()
    print(json.dumps({"auc": cross_validated(pd.read_csv(given.file), given.trials)}))
