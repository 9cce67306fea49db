"""Kernel, neighbour, Bayes and network models."""

from typing import Any

import numpy as np
from optuna.distributions import CategoricalDistribution, FloatDistribution

from penux_bench import Model, Path, Training
from penux_plugins.models import formulas

MOST_COLUMNS = 1000


def svm(params: dict[str, Any], seed: int) -> Any:
    from penux_plugins.models.adapted import KernelMachine

    return KernelMachine(**params)


def knn(params: dict[str, Any], seed: int) -> Any:
    from penux_plugins.models.adapted import Neighbours

    return Neighbours(**params)


def neighbour_path(
    training: Training, params: dict[str, Any], seed: int, counts: tuple[Any, ...], X: np.ndarray
) -> np.ndarray:
    widest = knn({**params, "n_neighbors": max(counts)}, seed).fit(training.X, training.y)
    return widest.risks(X, counts)


def naive_bayes(params: dict[str, Any], seed: int) -> Any:
    from penux_plugins.models.adapted import NaiveBayes

    return NaiveBayes(**params)


def mlp(params: dict[str, Any], seed: int) -> Any:
    from sklearn.neural_network import MLPClassifier

    from penux_plugins.models.network import Network

    params = {"random_state": seed, "solver": "lbfgs", "max_iter": 40, **params}
    return (Network if params.pop("float32", False) else MLPClassifier)(**params)


MODELS = [
    Model(
        "svm",
        svm,
        space={
            "C": CategoricalDistribution((0.1, 0.3, 2.0)),
            "width": CategoricalDistribution((0.7, 2.0, 6.0)),
        },
        defaults={"C": 0.3, "width": 2.0, "squared": True},
        scaling="robust",
        takes_weights=True,
        other_parameters=("gamma",),
        glimpse={"most_per_class": 150},
        most_columns=MOST_COLUMNS,
        holds_patients=True,
        cost=12,
        about="Support vector machine",
        traits={
            "RBF kernel": (),
            "squared hinge loss": ("squared",),
            "at most 1,500 training rows of each class": (),
        },
    ),
    Model(
        "knn",
        knn,
        space={"weights": CategoricalDistribution(("uniform", "distance"))},
        defaults={"weights": "distance"},
        path=Path("n_neighbors", (150, 100, 60, 40, 25, 15, 9, 5), neighbour_path),
        scaling="robust",
        other_parameters=("p",),
        most_rows=20_000,
        most_columns=MOST_COLUMNS,
        holds_patients=True,
        cost=8,
        about="k-nearest neighbours",
    ),
    Model(
        "naive_bayes",
        naive_bayes,
        space={"var_smoothing": CategoricalDistribution((0.001, 0.03, 0.3, 3.0))},
        defaults={"var_smoothing": 0.3},
        scaling="robust",
        takes_weights=True,
        most_columns=MOST_COLUMNS,
        other_parameters=(),
        formula=formulas.naive_bayes,
        cost=2,
        about="Gaussian naive Bayes",
    ),
    Model(
        "mlp",
        mlp,
        space={
            "hidden_layer_sizes": CategoricalDistribution((8, 16, 32)),
            "alpha": FloatDistribution(1, 100, log=True),
        },
        defaults={"hidden_layer_sizes": 16, "alpha": 15.0, "float32": True},
        scaling="robust",
        takes_weights=True,
        most_columns=MOST_COLUMNS,
        glimpse={"max_iter": 10},
        formula=formulas.network,
        cost=14,
        other_parameters=("activation", "batch_size", "learning_rate_init", "max_iter", "solver"),
        about="Neural network",
        traits={"one hidden layer": ("hidden_layer_sizes",)},
    ),
]
