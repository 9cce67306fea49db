"""Each predictor's SHAP contribution, on one scale for every model: the risk's log-odds."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from penux_bench.digests import seed_from
from penux_bench.fitting.estimators import gives_probability, output
from penux_bench.fitting.shap_values import attribute
from penux_bench.hooks.model import Model
from penux_bench.locked.additive import additive_values
from penux_bench.locked.models import Locked

# Beyond this many rows, SHAP takes too long for any model that is not linear.
MOST_ROWS = {"exact": 2000, "sampled": 50}
METHODS = ("exact", "sampled", "additive")
BACKGROUND_ROWS = 2000


@dataclass(frozen=True)
class Contributions:
    values: np.ndarray
    """Rows by cohort columns. A row's values and its base add up to the log-odds of its risk."""
    base: np.ndarray
    risk: np.ndarray
    method: str


def log_odds(risk: np.ndarray) -> np.ndarray:
    return logit(np.clip(risk, 1e-9, 1 - 1e-9))


def within_budget(locked: Locked, name: str, rows: int) -> bool:
    """Whether so many rows can be explained in a few seconds."""
    estimators = (locked.fitted(member).estimator for member in locked.members([name]))
    return rows <= MOST_ROWS["sampled"] or all(hasattr(each, "coef_") for each in estimators)


def contributions(locked: Locked, name: str, X: np.ndarray, exact: bool = False) -> Contributions:
    """An ensemble's are its members', each weighted by how far it moves the blended risk."""
    decision = locked.recipe.decisions[name]
    designs = locked.designs(X, list(decision.members))
    parts = [_of_member(locked, member, design, exact) for member, design in designs]
    if decision.blend is None:
        return parts[0]
    weights = np.array(decision.weights)
    on_risk = sum(
        weight * _rescaled(part.values, part.risk, expit(part.base))
        for weight, part in zip(weights, parts, strict=True)
    )
    risk = decision.blend((weights @ [part.risk for part in parts]).clip(0, 1))
    base = log_odds(decision.blend((weights @ [expit(part.base) for part in parts]).clip(0, 1)))
    values = _rescaled(np.asarray(on_risk), log_odds(risk), base)
    return Contributions(values, base, risk, max((p.method for p in parts), key=METHODS.index))


def _rescaled(values: np.ndarray, end: np.ndarray, start: np.ndarray) -> np.ndarray:
    """Carry values through a rising function, keeping their signs and proportions."""
    total = values.sum(axis=1)
    moved = np.abs(total) > 1e-12
    slope = np.divide(end - start, total, out=np.ones(len(total)), where=moved)
    return values * slope[:, None]


def _of_member(locked: Locked, member: str, design: np.ndarray, exact: bool) -> Contributions:
    fitted, link = locked.fitted(member), locked.recipe.decisions[member].members[member]
    seed, estimator = seed_from(locked.recipe.seed, "contributions"), fitted.estimator
    given = output(estimator, design)
    risk, values = link(given), np.zeros((len(design), len(locked.recipe.columns)))
    if not design.shape[1]:
        return Contributions(values, log_odds(risk), risk, "exact")
    chosen = np.random.default_rng(seed).permutation(len(locked.development))[:BACKGROUND_ROWS]
    background = fitted.preparation.design(locked.development.X[chosen])
    shortcuts = {model.name: model.shap for model in locked.registry.all(Model)}
    shortcut = shortcuts.get(locked.recipe.members[member].model)
    unlimited = exact or hasattr(estimator, "coef_")
    if unlimited or len(design) <= MOST_ROWS["exact"]:
        probe = attribute(fitted, shortcut, design[:1], background, seed)
        convertible = probe.scale != "score" or not gives_probability(estimator)
        if convertible and (
            exact or probe.method == "exact" or len(design) <= MOST_ROWS["sampled"]
        ):
            # Sampling a row at a time gives a patient the same values in any table.
            batches = [design] if probe.method == "exact" else np.split(design, len(design))
            found = [attribute(fitted, shortcut, rows, background, seed) for rows in batches]
            own = np.vstack([part.values for part in found]).astype(float)
            base = log_odds(link(_base_output(given, own.sum(axis=1), found[0].scale)))
            values[:, probe.columns] = _rescaled(own, log_odds(risk), base)
            return Contributions(values, base, risk, probe.method)

    def predict(rows: np.ndarray) -> np.ndarray:
        return log_odds(link(output(estimator, rows)))

    columns, player = np.unique(fitted.preparation.source, return_inverse=True)
    own = additive_values(predict, design, background, player, seed)
    base = np.full(len(design), predict(background).mean())
    # What the curves miss is shared out in proportion to size.
    missed, size = log_odds(risk) - base - own.sum(axis=1), np.abs(own) + 1e-12
    values[:, columns] = own + size * (missed / size.sum(axis=1))[:, None]
    return Contributions(values, base, risk, "additive")


def _base_output(given: np.ndarray, total: np.ndarray, scale: str) -> np.ndarray:
    """The model's output with every contribution taken away."""
    if scale == "log-odds":
        # An output that rounds to 0 or 1 has lost its log-odds, but all rows share the base.
        surest = np.abs(given - 0.5).argmin()
        return np.full(len(given), expit(log_odds(given[surest]) - total[surest]))
    return (given - total).clip(0, 1) if scale == "probability" else given - total
