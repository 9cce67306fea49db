"""Gradient-boosted trees. Each training set is binned once, and one fit scores every length."""

from typing import Any

import numpy as np
from optuna.distributions import CategoricalDistribution, FloatDistribution, IntDistribution
from scipy.special import expit

from penux_bench import Model, Path, Training
from penux_plugins.models import formulas
from penux_plugins.models.boosted_trees import catboost_trees, lightgbm_trees, xgboost_trees
from penux_plugins.models.gains import CATBOOST_GAINS, LIGHTGBM_GAINS, XGBOOST_GAINS

BINS, MOST_BINS = 32, 128
LENGTHS = (15, 25, 40, 60, 100)
SMALLER_STEPS = 3
SMALL, LARGE = 2000, 8000


def smaller_steps(params: dict[str, Any]) -> dict[str, Any]:
    """Tuning takes large steps. The same distance in smaller ones gives a steadier model."""
    return {
        **params,
        "n_estimators": params["n_estimators"] * SMALLER_STEPS,
        "learning_rate": params["learning_rate"] / SMALLER_STEPS,
    }


def _bins(rows: int) -> int:
    """Risk often lies in the extreme 1% of a lab value. Larger cohorts can show that."""
    return min(MOST_BINS, max(BINS, rows // 24))


def _xgboost_for(rows: int) -> dict[str, Any]:
    deeper = {"max_depth": 6, "learning_rate": 0.2} if rows > LARGE else {}
    return {"max_bin": _bins(rows), **deeper}


def _lightgbm_for(rows: int) -> dict[str, Any]:
    """Random split points steady a small cohort's trees, but miss a large one's sharp edges."""
    deeper = {"num_leaves": 24, "min_child_samples": 20} if rows > LARGE else {}
    return {"max_bin": _bins(rows), "extra_trees": rows <= SMALL, **deeper}


def _catboost_for(rows: int) -> dict[str, Any]:
    deeper = {"depth": 5, "learning_rate": 0.25} if rows > LARGE else {}
    return {"border_count": _bins(rows), **deeper}


def _segments(lengths: tuple[int, ...]) -> tuple[list[tuple[int, int]], np.ndarray]:
    """Runs of trees that add up to each length, and where each length falls among them."""
    ends, place = np.unique(lengths, return_inverse=True)
    return list(zip([0, *ends[:-1].tolist()], ends.tolist(), strict=True)), place


def _xgboost_params(params: dict[str, Any], seed: int) -> dict[str, Any]:
    fixed = {"objective": "binary:logistic", "max_bin": BINS, "n_jobs": 1, "verbosity": 0}
    return {**fixed, "random_state": seed, **params}


def xgboost(params: dict[str, Any], seed: int) -> Any:
    from xgboost import XGBClassifier

    return XGBClassifier(**_xgboost_params(params, seed))


def xgboost_path(
    training: Training, params: dict[str, Any], seed: int, lengths: tuple[int, ...], X: np.ndarray
) -> np.ndarray:
    from xgboost import QuantileDMatrix

    from penux_plugins.models.xgb import UnnamedBooster

    params = _xgboost_params(params, seed)
    bins = params["max_bin"]
    binned = training.once(
        ("xgboost", bins),
        lambda: QuantileDMatrix(
            training.X, training.y, weight=training.weights, max_bin=bins, nthread=1
        ),
    )
    booster = UnnamedBooster(params, [binned])
    for iteration in range(max(lengths)):
        booster.update(binned, iteration)
    return np.array([booster.inplace_predict(X, iteration_range=(0, n)) for n in lengths])


def _lightgbm_params(params: dict[str, Any], seed: int) -> dict[str, Any]:
    # Left to choose a layout, LightGBM times both, and the winner changes the rounding.
    fixed = {"objective": "binary", "max_bin": BINS, "force_col_wise": True, "subsample_freq": 1}
    quiet = {"n_jobs": 1, "verbose": -1, "feature_pre_filter": False, "metric": "none"}
    return {**fixed, **quiet, "random_state": seed, **params}


def lightgbm(params: dict[str, Any], seed: int) -> Any:
    from lightgbm import LGBMClassifier

    return LGBMClassifier(**_lightgbm_params(params, seed))


def lightgbm_path(
    training: Training, params: dict[str, Any], seed: int, lengths: tuple[int, ...], X: np.ndarray
) -> np.ndarray:
    from lightgbm import Booster, Dataset

    params = _lightgbm_params(params, seed)
    binning = _lightgbm_params({"max_bin": params["max_bin"]}, seed)
    binned = training.once(
        ("lightgbm", params["max_bin"], seed),
        lambda: Dataset(
            training.X, training.y, weight=training.weights, params=binning
        ).construct(),
    )
    booster = Booster(params, binned)
    segments, place = _segments(lengths)
    margins = np.zeros((len(segments), len(X)))
    for margin, (start, end) in zip(margins, segments, strict=True):
        before = booster.current_iteration()
        for _ in range(start, end):
            booster.update()
        # An update that finds no split adds no tree.
        if added := booster.current_iteration() - before:
            margin += booster.predict(X, before, added, raw_score=True, n_jobs=1)
    return expit(np.cumsum(margins, axis=0)[place])


def catboost(params: dict[str, Any], seed: int) -> Any:
    from penux_plugins.models.cat import CatBoost

    return CatBoost({"random_seed": seed, "border_count": BINS, **params})


def catboost_path(
    training: Training, params: dict[str, Any], seed: int, lengths: tuple[int, ...], X: np.ndarray
) -> np.ndarray:
    from penux_plugins.models.cat import Trial

    model = catboost({**params, "n_estimators": max(lengths)}, seed)
    binned = training.once(
        ("catboost", model.params["border_count"]),
        lambda: model.binned(training.X, training.y, training.weights),
    )
    segments, place = _segments(lengths)
    margins = model.fit_binned(binned, Trial).margins(X, segments)
    return expit(np.cumsum(margins, axis=0)[place])


BOOSTER: dict[str, Any] = {
    "scaling": "none",
    "takes_weights": True,
    "most_columns": 1000,
    "quick": True,
    "glimpse": {"n_estimators": 25},
    "refit": smaller_steps,
    "refit_about": f"{SMALLER_STEPS} times the tuned number of trees, at 1/{SMALLER_STEPS} of the "
    "learning rate",
}

MODELS = [
    Model(
        "xgboost",
        xgboost,
        space={
            "learning_rate": FloatDistribution(0.05, 0.25, log=True),
            "max_depth": IntDistribution(1, 6),
            "min_child_weight": FloatDistribution(0.3, 8, log=True),
            "colsample_bytree": FloatDistribution(0.2, 1, log=True),
            "subsample": FloatDistribution(0.5, 1),
            "reg_lambda": FloatDistribution(2, 60, log=True),
        },
        defaults={
            "learning_rate": 0.14,
            "max_depth": 4,
            "min_child_weight": 0.5,
            "colsample_bytree": 0.6,
            "colsample_bynode": 0.3,
            "subsample": 0.7,
            "reg_lambda": 25.0,
        },
        for_rows=_xgboost_for,
        other_parameters=("colsample_bylevel", "gamma", "max_bin", "max_delta_step", "reg_alpha"),
        path=Path("n_estimators", LENGTHS, xgboost_path),
        trees=xgboost_trees,
        gains=XGBOOST_GAINS,
        formula=formulas.xgboost,
        cost=20,
        about="XGBoost",
        **BOOSTER,
    ),
    Model(
        "lightgbm",
        lightgbm,
        space={
            "learning_rate": FloatDistribution(0.05, 0.25, log=True),
            "num_leaves": IntDistribution(2, 24, log=True),
            "min_child_samples": IntDistribution(3, 30, log=True),
            "colsample_bytree": FloatDistribution(0.1, 0.6, log=True),
            "reg_lambda": FloatDistribution(0.3, 30, log=True),
            "extra_trees": CategoricalDistribution((True, False)),
        },
        defaults={
            "learning_rate": 0.12,
            "num_leaves": 8,
            "min_child_samples": 5,
            "colsample_bytree": 0.4,
            "subsample": 0.6,
            "reg_lambda": 5.0,
            "extra_trees": True,
        },
        for_rows=_lightgbm_for,
        other_parameters=(
            "max_bin",
            "max_depth",
            "min_child_weight",
            "min_split_gain",
            "reg_alpha",
        ),
        path=Path("n_estimators", LENGTHS, lightgbm_path),
        trees=lightgbm_trees,
        gains=LIGHTGBM_GAINS,
        formula=formulas.lightgbm,
        cost=13,
        about="LightGBM",
        **BOOSTER,
    ),
    Model(
        "catboost",
        catboost,
        space={
            "learning_rate": FloatDistribution(0.05, 0.25, log=True),
            "depth": IntDistribution(2, 5),
            "l2_leaf_reg": FloatDistribution(1, 30, log=True),
            "rsm": FloatDistribution(0.1, 0.4, log=True),
        },
        defaults={"learning_rate": 0.12, "depth": 4, "l2_leaf_reg": 5.0, "rsm": 0.2},
        for_rows=_catboost_for,
        other_parameters=(
            "border_count",
            "leaf_estimation_iterations",
            "random_strength",
            "subsample",
        ),
        path=Path("n_estimators", LENGTHS, catboost_path),
        trees=catboost_trees,
        gains=CATBOOST_GAINS,
        formula=formulas.catboost,
        cost=25,
        about="CatBoost",
        **BOOSTER,
    ),
]
