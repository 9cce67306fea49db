"""Learn how far stand-ins pull a risk towards the average.

They ignore the rest of a row, but a patient who is ill in what is known tends to be ill in what is
not. So development rows are scored with inputs hidden, and the log-odds are fitted to the risks
that similar patients' values give: a shift and a slope for each hidden input. The rows' own values
would not do, since a forest remembers its patients, and the slopes would come out too steep.
"""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from penux_bench.apply.export.document import Document
from penux_bench.apply.locked.log_odds import log_odds
from penux_bench.apply.locked.stand_ins import StandIns
from penux_bench.apply.risk.completion import MOST_DONORS
from penux_bench.apply.risk.donors import Donors

CELLS, FEWEST_ROWS, MOST_ROWS = 60_000, 100, 1000
ROWS_AT_ONCE = 100
DECIMALS = 4
SOME_DONORS = slice(2, None, 5)
# An input with few hidden rows takes what all have in common, in proportion to its importance.
OWN_PENALTY, COMMON_PENALTY = 2.0, 0.01


def _hidden(stand_ins: StandIns, count: int, rng: np.random.Generator) -> np.ndarray:
    """Rows by inputs. Half lose any inputs, and half the lesser ones, as in a half-filled form."""
    importance = stand_ins.importance
    noise = rng.normal(size=(count, len(importance))) * rng.choice([0.3, 100], (count, 1))
    order = np.argsort(np.log(importance + 1e-12) + noise, axis=1)
    most = stand_ins.most_unknown * np.minimum(rng.uniform(0, 1.3, (count, 1)), 1)
    hidden = np.zeros(order.shape, bool)
    np.put_along_axis(hidden, order, importance[order].cumsum(axis=1) <= most, axis=1)
    return hidden & (importance > 0)


def corrections(document: Document, X: np.ndarray) -> list[tuple[float, float]]:
    """Each input's shift and slope. `X` is development's rows by the document's inputs."""
    stand_ins, rng, width = document.stand_ins, np.random.default_rng(0), X.shape[1]
    hidden = _hidden(stand_ins, np.clip(CELLS // max(width, 1), FEWEST_ROWS, MOST_ROWS), rng)
    if not len(hidden := hidden[hidden.any(axis=1)]):
        return [(0.0, 0.0)] * width
    X = X[rng.permutation(len(X))[:MOST_DONORS]]
    categorical = np.array([each.kind == "category" for each in document.inputs])
    donors, rows = Donors(X, categorical, document.risk(X)), np.resize(X, hidden.shape)

    def mean_risk(source: Donors | StandIns, turns: slice) -> np.ndarray:
        means = []
        for first in range(0, len(rows), ROWS_AT_ONCE):
            some = slice(first, first + ROWS_AT_ONCE)
            filled = source.completed(rows[some], hidden[some])[:, turns]
            means.append(document.risk(np.concatenate(filled)).reshape(len(filled), -1).mean(1))
        return np.concatenate(means)

    before, wanted = log_odds(mean_risk(stand_ins, slice(None))), mean_risk(donors, SOME_DONORS)
    found = _fitted(before, wanted, hidden, stand_ins.importance)
    return [(shift, slope) for shift, slope in found.round(DECIMALS).tolist()]


def _fitted(
    before: np.ndarray, wanted: np.ndarray, hidden: np.ndarray, importance: np.ndarray
) -> np.ndarray:
    """By log loss, so that the mean risk is right at each level. The last row is the common one."""
    centre = before.mean()
    parts = np.column_stack([hidden, hidden @ importance])
    basis = np.column_stack([np.ones(len(before)), before - centre])
    penalty = np.append(np.full(len(importance), OWN_PENALTY), COMMON_PENALTY)[:, None]

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        pairs = flat.reshape(-1, 2)
        after = before + (parts @ pairs * basis).sum(axis=1)
        value = (np.logaddexp(0, after) - wanted * after).sum() + (penalty * pairs**2).sum() / 2
        gradient = parts.T @ ((expit(after) - wanted)[:, None] * basis) + penalty * pairs
        return value, gradient.ravel()

    pairs = minimize(loss, np.zeros(2 * len(penalty)), jac=True, method="L-BFGS-B").x.reshape(-1, 2)
    shift, slope = (pairs[:-1] + importance[:, None] * pairs[-1]).T
    return np.column_stack([shift - slope * centre, slope])
