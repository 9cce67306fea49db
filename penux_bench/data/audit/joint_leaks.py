"""A few columns that give the outcome away together, as the parts of a composite outcome do.

A small logistic model is grown from columns, their logarithms and their best cuts. That covers
"any of", "two of three", a score above a limit, a difference and a ratio.
"""

from dataclasses import dataclass
from math import log

import numpy as np

from penux_bench.data.audit.leaks import FALSE_ALARMS, luck_among, mark_of_events, split
from penux_bench.data.cells.variables import Variable

MOST_COLUMNS = 4
_MOST_EVENTS = 0.7
_MOST_LEVELS = 20
_MOST_SEARCHED = 100
# Shares of the outcome's entropy that a model leaves unexplained.
_LEFT_BY_A_LEAK = 0.15
_LEFT_BY_AN_HONEST_MODEL = 0.35
_WORTH_REVISING = 0.6
_WORTH_GROWING = 0.85
_RIDGE = 1e-4
_NEWTON_STEPS = 14


@dataclass(frozen=True)
class Leak:
    names: list[str]
    evidence: str
    is_follow_up: bool = False


@dataclass(frozen=True)
class _Model:
    columns: list[int]
    terms: list[np.ndarray]
    risk: np.ndarray
    loss: float


def marks_of_events(variables: list[Variable], y: np.ndarray) -> Leak | None:
    """Columns that are each marked only in events, even if some events have none of the marks."""
    # Each needs less proof than a column that stops alone, since they must fit together.
    luck = luck_among(variables) + log(100)
    marks = {each.name: mark_of_events(each, y, luck) for each in variables}
    left = {name: mark for name, mark in marks.items() if mark is not None}
    names = sorted(left, key=lambda name: -left[name].sum())[:MOST_COLUMNS]
    if len(names) < 2:
        return None
    marked = np.any([left[name] for name in names], axis=0)
    if y @ marked < _MOST_EVENTS * y.sum():
        return None
    return Leak(names, f"one or another is marked in {split(marked, y)}")


def joint_leak(variables: list[Variable], rows: np.ndarray, y: np.ndarray) -> Leak | None:
    """`y` holds 0 and 1, one for each of `rows`."""
    variables = [each for each in variables if len(each.levels or ()) <= _MOST_LEVELS]
    if len(variables) < 2:
        return None
    tried, variables = len(variables), _most_promising(variables, rows, y)
    search = _Search(np.column_stack([_numbers(each, rows, y) for each in variables]), y)
    entropy = search.empty.loss
    for model in search.models():
        # What it takes to name the columns, and their cuts or weights, could be had by luck.
        luck = len(model.columns) * log(tried * len(y) ** 0.5) - log(FALSE_ALARMS) / 2
        if model.loss <= min(_LEFT_BY_A_LEAK * entropy, _LEFT_BY_AN_HONEST_MODEL * entropy - luck):
            called = model.risk > 0.5
            return Leak(
                [variables[at].name for at in sorted(model.columns)],
                f"together they pick out {called[y == 1].mean():.0%} of events and "
                f"{1 - called[y == 0].mean():.0%} of other rows",
            )
    return None


def _most_promising(variables: list[Variable], rows: np.ndarray, y: np.ndarray) -> list[Variable]:
    """Of a wide table, the columns at its ends and those that are best alone."""
    if len(variables) <= _MOST_SEARCHED:
        return variables
    values = _standardised(np.array([each.values[rows] for each in variables]).T)
    promise = np.abs((y - y.mean()) @ values)
    ends = _MOST_SEARCHED // 4
    promise[:ends] = promise[-ends:] = np.inf
    return [variables[at] for at in np.sort(np.argsort(-promise)[:_MOST_SEARCHED])]


def _numbers(variable: Variable, rows: np.ndarray, y: np.ndarray) -> np.ndarray:
    """A label becomes its share of events. A gap is one more label, or else the median."""
    values = variable.values[rows]
    if variable.levels is None and len(variable.distinct) > 2:
        return np.where(np.isnan(values), variable.present[len(variable.present) // 2], values)
    codes = variable.distinct.searchsorted(values)
    # Rare labels are pooled, or each would only repeat the outcomes of its own few rows.
    codes = np.where(np.bincount(codes)[codes] < 5, 0, codes + 1)
    return np.bincount(codes, y)[codes] / np.bincount(codes)[codes]


def _standardised(values: np.ndarray) -> np.ndarray:
    known = ~np.isnan(values)
    values = np.where(known, values, 0)
    values = known * (values - values.sum(axis=0) / np.maximum(known.sum(axis=0), 1))
    spread = values.std(axis=0)
    return values / np.where(spread > 1e-12, spread, np.inf)


class _Search:
    def __init__(self, X: np.ndarray, y: np.ndarray) -> None:
        self.X, self.y = X, y
        logarithms = np.log(np.where((X > 0).all(axis=0), X, 1))
        self.smooth = _standardised(np.hstack((X, logarithms)))
        self.order = np.argsort(X.T, axis=1)
        self.ordered = np.take_along_axis(X.T, self.order, axis=1)
        self.empty = self.fit([], [])

    def models(self) -> list[_Model]:
        """Models of two columns and more, smallest first."""
        models = []
        for model in (self._grown(self.empty), self._best_pair()):
            models += [model] if len(model.columns) > 1 else []
            while len(model.columns) < min(MOST_COLUMNS, self.X.shape[1]):
                if len(model.columns) > 1 and model.loss > _WORTH_GROWING * self.empty.loss:
                    break
                model = self._revised(self._grown(model))
                models.append(model)
        return sorted(models, key=lambda each: (len(each.columns), each.loss))

    def fit(self, columns: list[int], terms: list[np.ndarray]) -> _Model:
        design = np.column_stack((np.ones(len(self.y)), *terms))
        weights, ridge = np.zeros(design.shape[1]), _RIDGE * np.eye(design.shape[1])
        risk = np.full(len(self.y), 0.5)
        for _ in range(_NEWTON_STEPS):
            curvature = design.T * (risk * (1 - risk)) @ design + ridge
            step = np.linalg.solve(curvature, (self.y - risk) @ design - ridge @ weights)
            weights += step
            risk = 0.5 + 0.5 * np.tanh(design @ weights / 2)
            if np.abs(step).max() < 0.05:
                break
        # The floor keeps a mistyped row or two from hiding a rule that the rest obey.
        loss = -np.log(np.maximum(np.where(self.y == 1, risk, 1 - risk), 0.01)).sum()
        return _Model(columns, terms, risk, float(loss))

    def _best_pair(self) -> _Model:
        """By least squares, since each side of a difference may tell nothing alone."""
        count, width = self.smooth.shape
        alone, shared = self.y @ self.smooth / count, self.smooth.T @ self.smooth / count
        explained = alone**2 + alone[:, None] ** 2 - 2 * shared * np.outer(alone, alone)
        column = np.arange(width) % self.X.shape[1]
        explained = np.where(column == column[:, None], -1, explained / (1.0001 - shared**2))
        pair = list(divmod(int(explained.argmax()), width))
        return self._revised(self.fit(column[pair].tolist(), list(self.smooth[:, pair].T)))

    def _grown(self, model: _Model) -> _Model:
        """With the term that the score test prefers: a column as it is, or cut in two."""
        width = self.X.shape[1]
        among = [at for at in range(width) if at not in model.columns]
        error, weight = self.y - model.risk, model.risk * (1 - model.risk) + 1e-3
        both = [*among, *(at + width for at in among)]
        design = np.column_stack((np.ones(len(error)), *model.terms))
        smooth, weighted = self.smooth[:, both], design.T * weight
        smooth -= design @ np.linalg.lstsq(weighted @ design, weighted @ smooth)[0]
        best = both[int(((error @ smooth) ** 2 / (weight @ smooth**2 + 1e-6)).argmax())]
        order, ordered = self.order[among], self.ordered[among]
        below, mass = error[order].cumsum(axis=1)[:, :-1], weight[order].cumsum(axis=1)[:, :-1]
        gain = (ordered[:, 1:] > ordered[:, :-1]) * below**2 / (mass * (weight.sum() - mass))
        at, row = np.unravel_index(gain.argmax(), gain.shape)
        options = [
            (best % width, self.smooth[:, best]),
            (among[at], (self.X[:, among[at]] > ordered[at, row]).astype(float)),
        ]
        grown = (self.fit([*model.columns, at], [*model.terms, term]) for at, term in options)
        return min(grown, key=lambda each: each.loss)

    def _revised(self, model: _Model) -> _Model:
        """Each term chosen again given the others, since an early one may be a mere proxy."""
        if model.loss > _WORTH_REVISING * self.empty.loss:
            return model
        for _ in model.columns:
            columns, terms = model.columns, model.terms
            other = self._grown(self.fit(columns[1:], terms[1:]))
            same = _Model(columns[1:] + columns[:1], terms[1:] + terms[:1], model.risk, model.loss)
            model = other if other.loss < model.loss else same
        return model
