"""Linear models."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from optuna.distributions import CategoricalDistribution, FloatDistribution

from penux_bench import Model, Path, Training
from penux_plugins.models import formulas

SOLVING = ("l1_ratio", "max_iter", "solver", "tol")
MOST_RIDGE_COLUMNS = 250
NEWTON = "newton"


def logistic(params: dict[str, Any], seed: int) -> Any:
    from sklearn.linear_model import LogisticRegression

    return LogisticRegression(**{"max_iter": 1000, "random_state": seed, **params})


def elastic_net(params: dict[str, Any], seed: int) -> Any:
    """Settings that name no solver were stored when it was saga."""
    if params.get("solver") == NEWTON:
        from penux_plugins.models.newton import NewtonLogistic

        return NewtonLogistic(**{name: params[name] for name in params.keys() - {"solver"}})
    return logistic({"solver": "saga", "tol": 2e-3, "max_iter": 300, **params}, seed)


def linear_svm(params: dict[str, Any], seed: int) -> Any:
    from sklearn.svm import LinearSVC

    return LinearSVC(**{"random_state": seed, "intercept_scaling": 10, "dual": False, **params})


def _by_warm_starts(
    training: Training, model: Any, penalties: tuple[float, ...]
) -> Iterator[tuple[np.ndarray, float]]:
    from sklearn import config_context

    model.warm_start = True
    for index, C in enumerate(penalties):
        model.C = C
        with config_context(skip_parameter_validation=index > 0):
            model.fit(training.X, training.y, sample_weight=training.weights)
        yield model.coef_[0], model.intercept_[0]


def _penalty_path(build: Any, values: tuple[float, ...]) -> Path:
    def predict(
        training: Training,
        params: dict[str, Any],
        seed: int,
        penalties: tuple[Any, ...],
        X: np.ndarray,
    ) -> np.ndarray:
        from scipy.special import expit

        from penux_plugins.models.newton import NewtonLogistic

        # With its default settings, scikit-learn's ridge converges to the same answer.
        is_narrow_ridge = not params and training.X.shape[1] <= MOST_RIDGE_COLUMNS
        model = NewtonLogistic() if is_narrow_ridge and build is logistic else build(params, seed)
        if isinstance(model, NewtonLogistic):
            lines = model.lines(training.X, training.y, training.weights, penalties)
        else:
            lines = _by_warm_starts(training, model, penalties)
        return np.array([expit(X @ w.astype(float) + intercept) for w, intercept in lines])

    return Path("C", values, predict)


MODELS = [
    Model(
        "logistic",
        logistic,
        path=_penalty_path(logistic, (0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1.0, 10.0)),
        scaling="robust",
        takes_weights=True,
        quick=True,
        other_parameters=SOLVING,
        reference=True,
        formula=formulas.linear,
        cost=10,
        about="Logistic regression",
        traits={"ridge penalty": ("l1_ratio",)},
    ),
    Model(
        "elastic_net",
        elastic_net,
        space={"l1_ratio": CategoricalDistribution((0.15, 0.5, 0.9))},
        defaults={"l1_ratio": 0.5, "solver": NEWTON},
        path=_penalty_path(elastic_net, (0.003, 0.01, 0.03, 0.1, 0.3, 1.0)),
        scaling="robust",
        takes_weights=True,
        most_columns=1000,
        quick=True,
        other_parameters=SOLVING,
        formula=formulas.linear,
        cost=8,
        about="Elastic-net logistic regression",
    ),
    Model(
        "linear_svm",
        linear_svm,
        space={"C": FloatDistribution(1e-4, 1, log=True)},
        defaults={"C": 0.003},
        scaling="robust",
        takes_weights=True,
        most_columns=2000,
        other_parameters=("max_iter", "penalty", "tol"),
        formula=formulas.linear,
        cost=5,
        about="Linear support vector machine",
    ),
]
