"""Penalised logistic regression by Newton's method, for following a path of penalties.

scikit-learn's own logistic solvers take many small steps, or cannot start from the last solution.
Its least-squares LASSO can, so a Newton step with an L1 penalty is handed to that.
"""

import numpy as np

MOST_STEPS = 30
MOST_HALVINGS = 30
FEWEST_NEWCOMERS = 25
# A Newton step this small leaves an error of about its square.
SETTLED = 3e-5


class PenalisedLogistic:
    """Minimises the mean log loss + `l1` |w| + `l2` w² / 2. Each fit starts from the one before."""

    def __init__(
        self,
        columns: np.ndarray,
        y: np.ndarray,
        mass: np.ndarray | None = None,
        settled: float = SETTLED,
        most_steps: int = MOST_STEPS,
    ) -> None:
        """`columns` is the transposed design, and `mass` gives each row's weight."""
        self.columns, self.y = np.array(columns, float, order="C"), y
        self.settled, self.most_steps = settled, most_steps
        self.share = np.full(len(y), 1 / len(y)) if mass is None else mass / mass.sum()
        prevalence = np.clip(y @ self.share, 1e-6, 1 - 1e-6)
        self.intercept = float(np.log(prevalence / (1 - prevalence)))
        self.weights = np.zeros(len(columns))
        self.margin = np.full(len(y), self.intercept)

    def fit(self, l1: float = 0, l2: float | np.ndarray = 0) -> np.ndarray:
        """The coefficients. `l2` may differ between columns."""
        ridge, moved = np.broadcast_to(l2, self.weights.shape), np.inf
        for _ in range(self.most_steps):
            risk = 1 / (1 + np.exp(-self.margin.clip(-30, 30)))
            working, is_whole = self._working(risk, l1)
            if moved < (self.settled if is_whole else self.settled**2):
                break
            moved = self._step(working, risk, l1, ridge[working])
        return self.weights.copy()

    def _working(self, risk: np.ndarray, l1: float) -> tuple[np.ndarray, bool]:
        """The columns for the next step, and whether the last step had them all."""
        if not l1:
            return np.arange(len(self.weights)), True
        pull = np.abs(self.columns @ (self.share * (self.y - risk)))
        used = np.flatnonzero(self.weights)
        waiting = np.flatnonzero((pull > l1 * (1 + 1e-4)) & (self.weights == 0))
        ranked = waiting[np.argsort(-pull[waiting], kind="stable")]
        entering = ranked[: max(FEWEST_NEWCOMERS, len(used))]
        return np.sort(np.concatenate([used, entering])), not len(waiting)

    def _step(self, working: np.ndarray, risk: np.ndarray, l1: float, l2: np.ndarray) -> float:
        """How far a whole step would move the log-odds. It is halved until the loss falls."""
        variance = np.maximum(risk * (1 - risk), 1e-4)
        mass, response = self.share * variance, self.margin + (self.y - risk) / variance
        columns = self.columns if len(working) == len(self.columns) else self.columns[working]
        centre, level = columns @ mass / mass.sum(), response @ mass / mass.sum()
        design, root, start = columns - centre[:, None], np.sqrt(mass), self.weights[working]
        design *= root
        weights = _least_squares(design, (response - level) * root, l1, l2, start)
        intercept = level - centre @ weights
        margin = intercept + weights @ columns
        moved = float(mass @ np.square(margin - self.margin))

        def loss(log_odds: np.ndarray, w: np.ndarray) -> float:
            misfit = np.logaddexp(0, log_odds) - self.y * log_odds
            return self.share @ misfit + l1 * np.abs(w).sum() + l2 @ np.square(w) / 2

        if moved >= SETTLED:
            before = loss(self.margin, start)
            for _ in range(MOST_HALVINGS):
                if loss(margin, weights) <= before:
                    break
                weights, margin = (weights + start) / 2, (margin + self.margin) / 2
                intercept = (intercept + self.intercept) / 2
        self.weights[working], self.intercept, self.margin = weights, intercept, margin
        return moved


def _least_squares(
    design: np.ndarray, target: np.ndarray, l1: float, l2: np.ndarray, start: np.ndarray
) -> np.ndarray:
    from sklearn import config_context
    from sklearn.linear_model import enet_path

    if not len(design):
        return start
    gram, pull = design @ design.T, design @ target
    if not l1:
        # With no penalty at all, equal or constant columns would leave no single solution.
        np.fill_diagonal(gram, gram.diagonal() * (1 + 1e-12) + l2 + 1e-30)
        return np.linalg.solve(gram, pull)
    np.fill_diagonal(gram, gram.diagonal() + l2)
    with config_context(skip_parameter_validation=True):
        return enet_path(
            design.T,
            target,
            l1_ratio=1.0,
            alphas=np.array([l1 / len(target)]),
            precompute=gram,
            Xy=pull,
            coef_init=start.copy(),
            check_input=False,
            tol=1e-6,
            max_iter=300,
        )[1][:, 0]
