"""The smooth model that a scorecard imitates. Cuts sought in the outcomes alone chase noise."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from penux_plugins.models.points.bands import ranked

MOST_TERMS = 80
# A bend's variance, as a share of a straight term's.
BEND = 0.3
TAIL = 0.01
# Keeps a near copy of a chosen term, of which little is left, from looking valuable.
DAMPING = 0.1


@dataclass(frozen=True)
class Terms:
    """Each column as a straight term and, if it has more than two values, a bend."""

    values: np.ndarray
    column: np.ndarray
    prior: np.ndarray
    """Each term's share of the prior's variance."""

    def strongest(self, y: np.ndarray, weights: np.ndarray) -> "Terms":
        surprise = weights * (y - np.average(y, weights=weights))
        strength = (surprise @ self.values) ** 2 * self.prior
        chosen = np.sort(np.argsort(-strength, kind="stable")[:MOST_TERMS])
        return Terms(self.values[:, chosen], self.column[chosen], self.prior[chosen])


def _standard(values: np.ndarray) -> np.ndarray:
    values -= values.mean(axis=0)
    # Rounding error is not scaled up into a term.
    values /= np.maximum(np.sqrt(np.einsum("ij,ij->j", values, values) / len(values)), 1e-3)
    return values


def terms_of(X: np.ndarray) -> Terms:
    """Made from ranks, since a cut knows only the order of the values. Every column must vary."""
    straight, share, graded = np.empty(X.shape, order="F"), np.empty(X.shape[1]), []
    for place, values in enumerate(X.T):
        _, which, shares = ranked(values)
        middles = shares.cumsum() - shares / 2
        straight[:, place] = ndtri(middles.clip(TAIL, 1 - TAIL))[which]
        share[place] = shares[0]
        graded.append(len(shares) > 2)
    line = _standard(straight)[:, graded]
    bend = np.sqrt(1 + line**2)
    bend = _standard(bend - line * (line * bend).mean(axis=0))
    # One SD of a rare finding is a small change, so less is expected of it.
    prior = np.where(graded, 1, 2 * np.sqrt(share * (1 - share)))
    return Terms(
        np.hstack([straight, bend]),
        np.concatenate([np.arange(X.shape[1]), np.flatnonzero(graded)]),
        np.concatenate([prior, np.full(sum(graded), BEND)]),
    )


def narrowed(
    values: np.ndarray, slopes: np.ndarray, source: np.ndarray, weights: np.ndarray, most: int
) -> np.ndarray:
    """The slopes by which at most `most` predictors best imitate them all. `weights` add to 1."""
    rooted = (values - weights @ values) * np.sqrt(weights)[:, None]
    gram = rooted.T @ rooted + 1e-3 * np.eye(len(slopes))
    left, chosen = gram.copy(), np.zeros(len(slopes), bool)
    for _ in range(most):
        free = ~chosen
        if not free.any():
            break
        gains = (left[free] @ slopes) ** 2 / (left.diagonal()[free] + DAMPING)
        names, which = np.unique(source[free], return_inverse=True)
        added = source == names[np.bincount(which, gains).argmax()]
        left -= left[:, added] @ np.linalg.solve(left[np.ix_(added, added)], left[added])
        chosen |= added
    fewer = np.zeros(len(slopes))
    fewer[chosen] = np.linalg.solve(gram[np.ix_(chosen, chosen)], gram[chosen] @ slopes)
    return fewer
