"""A scikit-learn classifier or Pipeline as a `Model`."""

import warnings
from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
from optuna.distributions import (
    BaseDistribution,
    CategoricalDistribution,
    FloatDistribution,
    IntDistribution,
)
from sklearn.base import clone, is_regressor
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import ColumnTransformer
from sklearn.ensemble import StackingClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, OrdinalEncoder, TargetEncoder
from sklearn.utils.validation import has_fit_parameter

from penux_bench.errors import InputError, describe, suggestion
from penux_bench.plugin_api.model import Model, Params

READ_A_TABLE = (
    ColumnTransformer,
    FunctionTransformer,
    OneHotEncoder,
    OrdinalEncoder,
    TargetEncoder,
)
MOST_CHOICES = 10_000


def seeded(template: Any, seed: int, params: Params | None = None) -> Any:
    """An unfitted copy that uses one thread, with `seed` wherever the user gave none."""
    copy = clone(template).set_params(**clone(params or {}, safe=False))
    found = {key: (key.rpartition("__")[2], value) for key, value in copy.get_params().items()}
    seeds = {
        key: seed for key, last in found.items() if last[0] == "random_state" and last[1] is None
    }
    threads = {key: 1 for key, last in found.items() if last[0] == "n_jobs" and last[1] is not None}
    return copy.set_params(**seeds, **threads)


def _build(template: Any, params: Params, seed: int) -> Any:
    return seeded(template, seed, params)


def final_step(estimator: Any) -> Any:
    return final_step(estimator.steps[-1][1]) if hasattr(estimator, "steps") else estimator


def _parts(thing: Any) -> list[Any]:
    inner = thing.get_params().values() if hasattr(thing, "get_params") else ()
    return [thing, *(p for p in inner if hasattr(p, "get_params") and not isinstance(p, type))]


def _searches(part: Any) -> bool:
    """As GridSearchCV and LogisticRegressionCV do."""
    return type(part).__name__.endswith("CV") and not isinstance(part, CalibratedClassifierCV)


def refuse_if_frozen(key: str, thing: Any) -> None:
    """A step that was fitted beforehand may have learned from the rows that will test it."""
    if any(isinstance(part, FrozenEstimator) for part in _parts(thing)):
        raise InputError(
            f"{key}: a FrozenEstimator is not refitted in each fold, so it may have seen the test "
            "rows. Give it unfrozen. To rank a model that was made on other patients, put its "
            "risks in a column and name that in `scores`."
        )


def _reads_a_table(estimator: Any) -> bool:
    """Whether some step picks columns, encodes labels, or is a stranger's, which may do either."""
    params = estimator.get_params()
    for key, part in params.items():
        is_foreign = type(part).__module__.partition(".")[0] not in ("sklearn", "imblearn")
        if isinstance(part, READ_A_TABLE) or (
            is_foreign and hasattr(part, "transform") and not hasattr(part, "predict")
        ):
            return True
        if key.endswith(("categorical_features", "cat_features")) and isinstance(
            part, list | tuple
        ):
            return True
    return False


def distribution(where: str, given: Any) -> BaseDistribution:
    if isinstance(given, BaseDistribution):
        return given
    if family := getattr(getattr(given, "dist", None), "name", None):
        low, high = given.support()
        if not np.isfinite([low, high]).all() and family in ("randint", "uniform", "loguniform"):
            raise InputError(f"{where}: check the limits of {family}. A log scale starts above 0.")
        if family == "randint":
            return IntDistribution(int(low), int(high))
        if family in ("uniform", "loguniform", "reciprocal"):
            return FloatDistribution(float(low), float(high), log=family != "uniform")
        raise InputError(
            f"{where}: scipy's {family} cannot be searched. Use uniform, loguniform or randint, "
            "an Optuna distribution, or a list."
        )
    if (
        not isinstance(given, list | tuple | range | np.ndarray)
        or not 0 < len(given) <= MOST_CHOICES
    ):
        raise InputError(f"{where} must be a list of choices or a distribution, not {given!r:.60}.")
    # Optuna warns that it could not store an object as a choice; it stores nothing here.
    with warnings.catch_warnings(action="ignore"):
        return CategoricalDistribution(
            given.tolist() if isinstance(given, np.ndarray) else list(given)
        )


def as_model(name: str, estimator: Any, space: Mapping[str, Any]) -> Model:
    kind = type(final_step(estimator)).__name__
    # A stack has neither method until its default last model is fitted.
    if not isinstance(final_step(estimator), StackingClassifier) and not any(
        hasattr(estimator, way) for way in ("predict_proba", "decision_function")
    ):
        is_number = hasattr(estimator, "__sklearn_tags__") and is_regressor(estimator)
        raise InputError(
            f"models: {kind} {'is a regressor' if is_number else 'gives no risk'}. "
            "Give a classifier that has predict_proba or decision_function."
        )
    try:
        template = clone(estimator)
    except Exception as error:
        raise InputError(
            f"models: {kind} cannot be copied for each fold ({describe(error)}). Give it "
            "get_params, or describe it with penux_bench.Model."
        ) from None
    known, last = template.get_params(), final_step(template)
    for key in space.keys() - known.keys():
        nested = [each for each in known if each.endswith(f"__{key}")]
        hint = f" Did you mean {nested[0]!r}?" if nested else suggestion(str(key), known)
        raise InputError(f"models: {name} has no parameter {key!r}.{hint}")
    return Model(
        name,
        partial(_build, template),
        space={key: distribution(f"{key} of {name}", given) for key, given in space.items()},
        other_parameters=tuple(known),
        takes_weights=has_fit_parameter(last, "sample_weight"),
        takes_table=_reads_a_table(template),
        own_dtypes=True,
        takes_groups="Group" in type(getattr(last, "cv", None)).__name__ and hasattr(last, "refit"),
        tunes_itself=any(map(_searches, _parts(template))),
        about=f"{name} ({kind}{' in a scikit-learn Pipeline' * hasattr(template, 'steps')})",
    )
