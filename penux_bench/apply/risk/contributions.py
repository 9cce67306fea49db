"""Each predictor's Shapley value in the log-odds of the risk, against the development rows.

A calibrator, a forest's probabilities and a blend all bend the scale on which a model's own values
add up. Stretching those values would not give Shapley values, so the bend is worked out too.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from penux_bench.apply.locked.log_odds import log_odds
from penux_bench.apply.locked.models import Locked
from penux_bench.apply.risk.linear_shap import MOST_ENUMERATED, curved_values
from penux_bench.digests import seed_from
from penux_bench.model.estimators import gives_probability, output
from penux_bench.model.plain.sums import Sum
from penux_bench.model.shap.explainer import Explainer, background_rows, declines
from penux_bench.model.shap.shortcuts import Shortcut, evenly, on_scale
from penux_bench.model.shap.walks import Walks
from penux_bench.stats.log_odds import expit

# Predictions for each row. The less a member's own values leave to be sampled, the fewer.
PREDICTIONS = {"log-odds": 400, "score": 400, "probability": 1500}
PLAIN_PREDICTIONS = 12_000
FEWEST_PAIRS = 3
# One patient's values are read more closely than a point on the page.
EFFORT = 3
ROWS_AT_ONCE = 100
MOST_EXACT_NODES = 8000
FOREST_BACKGROUND = 400
# Rough costs. They are not timed, so that every machine leaves out the same contributions.
BUDGET_SECONDS = 8
PREDICTION_SECONDS = 2e-6
LEAF_SECONDS = 5e-7
# A model with no shortcut may compare each row with all its training rows.
PLAIN_SECONDS = 1e-5


@dataclass(frozen=True)
class Contributions:
    values: np.ndarray
    """Rows by cohort columns. A row's values and its base add up to the log-odds of its risk."""
    base: np.ndarray
    """The mean log-odds of the development rows."""
    risk: np.ndarray
    method: str


def declining(locked: Locked, name: str) -> list[str]:
    """The models behind this leaderboard row that will not have their values sampled."""
    slow = [member for member in locked.members([name]) if not locked.applied(member).sampled_shap]
    return [
        locked.recipe.members[member].model
        for member, design in locked.designs(locked.development.X, slow)
        if declines(locked.applied(member), locked.shortcuts(member), design)
    ]


def within_budget(locked: Locked, name: str, rows: int) -> bool:
    """Whether so many rows can be explained in a few seconds."""
    return rows * _game(locked, name).seconds_a_row() <= BUDGET_SECONDS


def contributions(locked: Locked, name: str, X: np.ndarray) -> Contributions:
    """A row's values do not depend on the rows beside it."""
    game = _game(locked, name)
    designs = dict(locked.designs(X, list(game.members)))
    risk = game.decision.risk(game.outputs(designs))
    base = np.full(len(X), game.base)
    values, is_exact = np.zeros((len(X), len(locked.recipe.columns))), True
    if len(X) and len(game.columns):
        found, is_exact = game.values(designs)
        # Sampling starts from some of the background. What that misses is shared out by size.
        missed, size = log_odds(risk) - base - found.sum(axis=1), np.abs(found) + 1e-12
        values[:, game.columns] = found + size * (missed / size.sum(axis=1))[:, None]
    return Contributions(values, base, risk, "exact" if is_exact else "sampled")


def _large_forests(locked: Locked, name: str) -> dict[str, Sum]:
    """A blend's trees, if they are many. Their own exact values would take several times as long
    as the walks, and would be only a correction to them."""
    formulas = {member: locked.formula(member) for member in locked.members([name])}
    sums = {m: each.formula for m, each in formulas.items() if each and each.formula.trees}
    nodes = sum(len(each.trees.column) for each in sums.values() if each.trees)
    return sums if len(formulas) > 1 and nodes > MOST_EXACT_NODES else {}


class _Game:
    """One leaderboard row's members, each with the same background rows."""

    def __init__(self, locked: Locked, name: str) -> None:
        recipe, development = locked.recipe, locked.background
        self.decision, self.seed = recipe.decisions[name], seed_from(recipe.seed, "contributions")
        chosen = background_rows(len(development), self.seed)
        self.fitted = {member: locked.applied(member) for member in self.decision.members}
        designs = dict(locked.designs(development.X[chosen], list(self.fitted)))
        stored = {member: np.array(recipe.members[member].background) for member in designs}
        given = {m: outputs for m, outputs in stored.items() if len(outputs) == len(chosen)}
        given |= self.outputs({m: design for m, design in designs.items() if m not in given})
        odds = log_odds(self.decision.risk(given))
        order, self.base = np.argsort(odds, kind="stable"), odds.mean()
        self.given = {member: outputs[order] for member, outputs in given.items()}
        whole = locked.has_patients and len(chosen) == len(development)
        self.forests = _large_forests(locked, name)
        models = {m: locked.shortcuts(m) for m in self.fitted if m not in self.forests}
        self.members = {
            m: Explainer(fitted, models.get(m), designs[m][order], whole, EFFORT)
            for m, fitted in self.fitted.items()
        }
        self.columns = np.array(locked.used([name]), int)
        self.shortcuts: dict[str, Shortcut] = {
            member: each.shortcut
            for member, each in self.members.items()
            # The risk follows a model's probability, which a score may say little about.
            if each.shortcut
            and (each.shortcut.scale == "score") != gives_probability(each.estimator)
        }

    def outputs(self, designs: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
        return {m: output(self.fitted[m].estimator, design) for m, design in designs.items()}

    def _alone(self) -> Shortcut | None:
        return next(iter(self.shortcuts.values()), None) if self.decision.blend is None else None

    def _predictions(self) -> int:
        found, plain = map(self.shortcuts.get, self.members), PLAIN_PREDICTIONS // len(self.members)
        return max(PREDICTIONS[shortcut.scale] if shortcut else plain for shortcut in found)

    def seconds_a_row(self) -> float:
        if not len(self.columns) or ((alone := self._alone()) and alone.linear):
            return 0
        leaves = sum(shortcut.leaves for shortcut in self.shortcuts.values())
        plain = len(self.members) - len(self.shortcuts) - len(self.forests)
        prediction = len(self.members) * PREDICTION_SECONDS + plain * PLAIN_SECONDS
        return leaves * LEAF_SECONDS + self._predictions() * prediction

    def values(self, designs: dict[str, np.ndarray]) -> tuple[np.ndarray, bool]:
        """Rows by `columns`, and whether they are exact."""
        if shortcut := self._alone():
            [(member, explainer)] = self.members.items()
            link = self.decision.members[member]
            if link.calibrator is None and shortcut.scale == "log-odds":
                return shortcut.values(designs[member]), explainer.exact
            if shortcut.linear:
                # A table of the curve blurs any steps in it.
                smooth = link.calibrator is None or link.line is not None
                exact = smooth and explainer.exact and len(self.columns) <= MOST_ENUMERATED
                return self._linear(member, designs[member]), exact
        return self._sampled(designs), False

    def _linear(self, member: str, design: np.ndarray) -> np.ndarray:
        shortcut, link = self.shortcuts[member], self.decision.members[member]
        theirs, given = shortcut.values(self.members[member].background), self.given[member]
        # A probability near 0 or 1 has lost its log-odds, but all rows share the intercept.
        surest = np.abs(given - 0.5).argmin()
        intercept = on_scale(given, shortcut.scale)[surest] - theirs[surest].sum()
        unit = 1.0
        if shortcut.scale == "score":
            # The table's steps are sized for log-odds, and a score may have any unit.
            unit = link.line[0] if link.line and link.line[0] else 1 / (given.std() or 1)

        def curve(total: np.ndarray) -> np.ndarray:
            own = total / unit + intercept
            if shortcut.scale == "score":
                return log_odds(link(own))
            return log_odds(link(expit(own) if shortcut.scale == "log-odds" else own.clip(0, 1)))

        return curved_values(unit * shortcut.values(design), unit * theirs, curve, self.seed)

    def _sampled(self, designs: dict[str, np.ndarray]) -> np.ndarray:
        """Where a member's own values are known, the walks' error in them is taken out."""
        each = [explainer.watched(self.given[m]) for m, explainer in self.members.items()]
        watched, background = np.unique(np.concatenate(each)), next(iter(self.given.values()))
        pairs = max(FEWEST_PAIRS, self._predictions() // (2 * (len(watched) + 2)))
        walks = Walks.draw(watched, len(background), 1, pairs, self.seed)
        known = {m: shortcut.values(designs[m]) for m, shortcut in self.shortcuts.items()}
        leans = {member: -self._lean(member, walks) for member in self.forests}
        scales = {m: each.scale for m, each in self.shortcuts.items()}
        scales |= {m: each.scale for m, each in self.forests.items()}
        found = []
        for start in range(0, len(next(iter(designs.values()))), ROWS_AT_ONCE):
            rows = slice(start, start + ROWS_AT_ONCE)
            along = {m: one.along(walks, designs[m][rows]) for m, one in self.members.items()}
            odds = log_odds(self.decision.risk(along))
            values = walks.values(odds, self.columns)
            own = {m: on_scale(along[m], scale) for m, scale in scales.items()}
            for member, slope in zip(own, _slopes(odds, list(own.values())), strict=True):
                if (error := leans.get(member)) is None:
                    error = walks.values(own[member], self.columns)
                    places = self.columns.searchsorted(self.members[member].columns)
                    error[:, places] -= known[member][rows]
                values -= slope[:, None] * error
            found.append(values)
        return np.vstack(found)

    def _lean(self, member: str, walks: Walks) -> np.ndarray:
        """By `columns`, how far the walks' few starts lie above the whole background."""
        explainer, trees = self.members[member], self.forests[member].trees
        assert trees
        rows = explainer.background
        lean = trees.lean(rows[walks.starts[0]], evenly(rows, FOREST_BACKGROUND))
        lean *= np.isin(explainer.source, walks.watched)
        return np.bincount(self.columns.searchsorted(explainer.source), lean, len(self.columns))


_game = lru_cache(maxsize=2)(_Game)


def _slopes(target: np.ndarray, parts: list[np.ndarray]) -> np.ndarray:
    """Parts by rows: how far the target steps with each part along a row's walks."""
    if not parts:
        return np.empty((0, len(target)))
    steps = np.stack([np.diff(part).reshape(len(target), -1) for part in parts], axis=2)
    return (np.linalg.pinv(steps, 1e-4) @ np.diff(target).reshape(len(target), -1, 1))[:, :, 0].T
