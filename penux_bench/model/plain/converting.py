"""Write a fitted pipeline down as plain numbers, and check them against it."""

from typing import Any

import numpy as np

from penux_bench.errors import describe
from penux_bench.model.estimators import FittedPipeline, NoPredictors, gives_probability, output
from penux_bench.model.imputation import Imputation
from penux_bench.model.plain.checked import NoFormula, require
from penux_bench.model.plain.pipeline import (
    DesignColumn,
    Fill,
    Gap,
    Indicator,
    Number,
    PlainModel,
    Rescale,
)
from penux_bench.model.plain.sums import Sum, read_columns
from penux_bench.model.preparation import Preparation
from penux_bench.plugin_api.formula import Formula
from penux_bench.plugin_api.model import Model
from penux_bench.plugin_api.steps import Imputer

CHECKED_ROWS = 200
# Some libraries add up in 32 bits, so they are themselves no closer to their formula than this.
SAME_OUTPUT = 1e-5


def plain_model(
    fitted: FittedPipeline, model: Model, imputer: Imputer, X: np.ndarray
) -> PlainModel:
    """`X` holds rows of the cohort, on which the result must give the pipeline's outputs."""
    if model.images:
        raise NoFormula(f"{model.name} reads images")
    if model.holds_patients:
        raise NoFormula(f"{model.name} keeps the patients that it was fitted on")
    if model.formula is None:
        raise NoFormula(f"{model.name} does not give its formula")
    steps, estimator, probes = fitted.preparation, fitted.estimator, probing_rows(X)
    if imputer.filling is None and len(steps.imputation.numeric):
        raise NoFormula(
            f"its imputer, {imputer.name}, has no formula and may keep patients to fill gaps from "
            "(--imputer median and iterative keep none)"
        )
    try:
        filling = _filling(steps.imputation, imputer)
        constant = isinstance(estimator, NoPredictors)
        formula = _constant(estimator) if constant else model.formula(estimator)
        design = steps.design(probes)
        total = checked_sum(formula, estimator, design)
        read, every = read_columns(formula, design.shape[1]), _columns(steps)
        columns = [every[at] for at in read]
        plain = PlainModel(filling=_trimmed(filling, columns), columns=columns, formula=total)
        same = np.allclose(plain.design(probes), design[:, read], rtol=1e-6, atol=1e-6)
        require(same, "its columns are not the model's")
    except Exception as error:
        raise NoFormula(f"the formula of {model.name} is wrong ({describe(error)})") from error
    return plain


def checked_sum(formula: Formula, estimator: Any, design: np.ndarray) -> Sum:
    total, read = Sum.of(formula, design.shape[1]), read_columns(formula, design.shape[1])
    total.check(len(read))
    fits = (total.scale != "score") == gives_probability(estimator)
    require(fits, "its scale must be 'score' if, and only if, there is no predict_proba")
    theirs = output(estimator, design)
    allowed = SAME_OUTPUT * (1 + np.abs(theirs) + np.median(np.abs(theirs)))
    same = np.abs(total.output(design[:, read]) - theirs) <= allowed
    require(same.all(), "it does not give the fitted model's outputs")
    return total


def probing_rows(X: np.ndarray) -> np.ndarray:
    """Some rows as they are, then with each column shuffled and a few more gaps."""
    rng, real = np.random.default_rng(0), X[:: len(X) // CHECKED_ROWS + 1]
    mixed = np.where(rng.random(real.shape) < 0.05, np.nan, rng.permuted(real, axis=0))
    return np.vstack([real, mixed])


def _constant(estimator: NoPredictors) -> Formula:
    return Formula(scale="probability", intercept=estimator.risk)


def _filling(imputation: Imputation, imputer: Imputer) -> Fill:
    if imputation.filler is None or imputer.filling is None:
        return Fill(inputs=[], start=[])
    return Fill.of(imputer.filling(imputation.filler), imputation.numeric.tolist())


def _trimmed(filling: Fill, columns: list[DesignColumn]) -> Fill:
    numbers = {column.input for column in columns if column.kind == "number"}
    if filling.rounds and numbers:
        return filling
    pairs = zip(filling.inputs, filling.start, strict=True)
    kept = {at: value for at, value in pairs if at in numbers}
    return Fill(inputs=list(kept), start=list(kept.values()))


def _columns(steps: Preparation) -> list[DesignColumn]:
    imputation, columns = steps.imputation, list[DesignColumn]()
    for place, at in zip(steps.kept.tolist(), imputation.source[steps.kept].tolist(), strict=True):
        if place < len(imputation.numeric):
            shifts = [
                Rescale(centre=s.centre[place], spread=s.spread[place] or 1, asinh=s.squash)
                for s in steps.shifts
            ]
            columns.append(Number(input=at, shifts=shifts))
        elif at not in imputation.levels:
            columns.append(Gap(input=at))
        elif (levels := imputation.levels[at]).count <= 2:
            seen = levels.seen.tolist()
            columns.append(Indicator(input=at, ones=seen[1:], zeros=seen[:1], other=0.5))
        else:
            codes = levels.code(levels.seen)
            ones = (levels.seen[codes == code].tolist() for code in range(levels.count))
            columns += [Indicator(input=at, ones=each) for each in ones]
    return columns
