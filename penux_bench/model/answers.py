"""Call a calibrator, threshold rule or blender, and refuse an answer that would spoil a figure."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np

from penux_bench.errors import InputError, describe
from penux_bench.plugin_api.decisions import Blender, Calibrator, ThresholdRule


@contextmanager
def _asking(kind: str, name: str) -> Iterator[None]:
    try:
        with np.errstate(all="ignore"):
            yield
    except Exception as error:
        raise InputError(
            f"The {kind} {name!r} failed. {describe(error)}. Mend it, or choose another."
        ) from error


def checked_output(answer: Any, shape: tuple[int, ...], giver: str = "the model") -> np.ndarray:
    values = np.asarray(answer, float)
    if values.shape != shape:
        raise ValueError(f"{giver} gave an answer of the shape {values.shape}, not {shape}")
    if not np.isfinite(values).all():
        raise ValueError(f"{giver} gave NaN or infinity")
    return values


_numbers = partial(checked_output, giver="it")


def _risks(answer: Any, shape: tuple[int, ...]) -> np.ndarray:
    values = _numbers(answer, shape)
    if ((values < -1e-9) | (values > 1 + 1e-9)).any():
        raise ValueError("it gave a risk outside 0 to 1")
    return values.clip(0, 1)


def _listed(value: object) -> object:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    raise TypeError(f"fit must give JSON values, not a {type(value).__name__}")


# Plugins get copies of arrays, since one that sorted in place would spoil every later figure.


def calibrator_values(calibrator: Calibrator, y: np.ndarray, score: np.ndarray) -> dict[str, Any]:
    """As they will be read back, so that a locked model gives the risks that the run saw."""
    with _asking("calibrator", calibrator.name):
        values = dict(calibrator.fit(y.copy(), np.array(score, float)))
        return json.loads(json.dumps(values, allow_nan=False, default=_listed))


def calibrated(calibrator: Calibrator, values: Mapping[str, Any], score: np.ndarray) -> np.ndarray:
    flat = np.array(score, float).ravel()
    with _asking("calibrator", calibrator.name):
        risk = _risks(calibrator.apply(values, flat), flat.shape) if len(flat) else flat
    return risk.reshape(np.shape(score))


def calibrator_line(
    calibrator: Calibrator, values: Mapping[str, Any]
) -> tuple[float, float] | None:
    if calibrator.line is None:
        return None
    with _asking("calibrator", calibrator.name):
        slope, intercept = _numbers(calibrator.line(values), (2,)).tolist()
    return slope, intercept


def chosen_threshold(
    rule: ThresholdRule, values: tuple[float, ...], y: np.ndarray, risk: np.ndarray
) -> float:
    with _asking("threshold rule", rule.name):
        return float(_risks(rule.choose(y.copy(), risk.copy(), *values), ()))


def blend_shares(
    blender: Blender, y: np.ndarray, risks: np.ndarray, usual: np.ndarray
) -> np.ndarray:
    with _asking("blender", blender.name):
        shares = _numbers(blender.share(y.copy(), risks.copy(), usual.copy()), usual.shape)
        if shares.min() < 0 or not shares.any():
            raise ValueError("its shares must be 0 or more, and not all 0")
        return shares / shares.sum()
