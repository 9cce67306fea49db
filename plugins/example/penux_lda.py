"""Adds the model `lda` to penux-bench."""

from typing import Any

from optuna.distributions import FloatDistribution

from penux_bench import Formula, Model, hookimpl


def lda(params: dict[str, Any], seed: int) -> Any:
    from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

    return LinearDiscriminantAnalysis(solver="lsqr", **params)


def formula(fitted: Any) -> Formula:
    """With this, the model can be exported."""
    return Formula(intercept=fitted.intercept_[0], weights=fitted.coef_[0])


@hookimpl
def register_models() -> list[Model]:
    space = {"shrinkage": FloatDistribution(0.01, 1.0)}
    defaults = {"shrinkage": 0.5}
    return [Model("lda", lda, space=space, defaults=defaults, most_columns=1000, formula=formula)]
