"""Adds the model `lda` to penux-bench."""

from typing import Any

from optuna.distributions import FloatDistribution

from penux_bench import Model, hookimpl


def lda(params: dict[str, Any], seed: int) -> Any:
    from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

    return LinearDiscriminantAnalysis(solver="lsqr", **params)


@hookimpl
def register_models() -> list[Model]:
    space = {"shrinkage": FloatDistribution(0.01, 1.0)}
    return [Model("lda", lda, space=space, defaults={"shrinkage": 0.5}, most_columns=1000)]
