"""Penalised logistic regression in which the rows themselves set each term's penalty."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import cho_solve, lapack
from scipy.special import expit, logit

FEWEST_ROUNDS, MOST_ROUNDS = 5, 25
# In any row's log-odds. A whole Newton step overshoots where a rare finding foretells a rare event.
LONGEST_STEP, SETTLED = 4.0, 0.5
# The prior's variance of a straight term, in log-odds for one SD, before the rows revise it.
FIRST_VARIANCE = 0.04
# The prior is Student's t, which lets a few strong terms escape the shrinking of the rest.
FREEDOM = 4.0


@dataclass
class Shrunk:
    design: np.ndarray
    """Its first column is the intercept's."""
    y: np.ndarray
    weights: np.ndarray
    slopes: np.ndarray
    penalty: np.ndarray

    def step(self) -> tuple[float, np.ndarray]:
        """Newton's. Gives the most that it moved a row, and the curvature's Cholesky factor."""
        design, risk = self.design, expit(self.design @ self.slopes)
        rooted = design * np.sqrt(self.weights * risk * (1 - risk))[:, None]
        factor, _ = lapack.dpotrf(rooted.T @ rooted + np.diag(self.penalty), lower=True)
        gradient = (self.weights * (self.y - risk)) @ design - self.penalty * self.slopes
        step = cho_solve((factor, True), gradient, check_finite=False)
        length = float(np.abs(design @ step).max())
        self.slopes = self.slopes + step / max(1, length / LONGEST_STEP)
        return length, factor

    def tightened(self, by: float) -> np.ndarray:
        """The slopes under that many times the penalty."""
        other = Shrunk(self.design, self.y, self.weights, self.slopes, self.penalty * by)
        for _ in range(MOST_ROUNDS):
            if other.step()[0] < SETTLED:
                break
        return other.slopes


def by_evidence(terms: np.ndarray, prior: np.ndarray, y: np.ndarray, weights: np.ndarray) -> Shrunk:
    """Empirical Bayes (MacKay, 1992). `prior` is each term's share of the prior's variance."""
    design = np.column_stack([np.ones(len(y)), terms])
    start = np.append(logit(np.average(y, weights=weights)), np.zeros(len(prior)))
    fit = Shrunk(design, y, weights, start, np.zeros(len(start)))
    common, own = FIRST_VARIANCE, np.ones(len(prior))
    for rounds in range(1, MOST_ROUNDS + 1):
        fit.penalty = np.append(1e-6, 1 / (common * own * prior))
        length, factor = fit.step()
        if rounds >= FEWEST_ROUNDS and length < SETTLED:
            break
        root, _ = lapack.dtrtri(factor, lower=True)
        squares, doubt = fit.slopes[1:] ** 2 / prior, np.einsum("ij,ij->j", root, root)[1:]
        learned = (1 - doubt * fit.penalty[1:]).sum()
        common = ((squares / own).sum() + FIRST_VARIANCE) / (learned + 1)
        own = (FREEDOM + (squares + doubt / prior) / common) / (FREEDOM + 1)
    return fit
