"""The built-in blenders."""

import numpy as np

from penux_bench import Blender, hookimpl

# How firmly shares are held to the usual ones. The inner rows outweigh it only when they are many,
# or when they show that some models miss what others find.
FIRMNESS = 50.0
# A smaller share changes no risk to speak of, and would only make the model larger.
LEAST_SHARE = 0.015
LEAST_RISK = 1e-6
# `votes` starts with a vote each for the best models, then adds the most useful one by one.
FIRST_VOTES = 4
# More added votes pile up on one lucky model when the signal is weak.
ADDED_VOTES = 3


def _shrunk(y: np.ndarray, risks: np.ndarray, usual: np.ndarray) -> np.ndarray:
    """One Newton step of stacked logistic regression, from the usual shares."""
    from scipy.optimize import nnls
    from scipy.special import expit, logit

    log_odds = logit(risks.clip(LEAST_RISK, 1 - LEAST_RISK))
    risk = expit(usual @ log_odds)
    weight = risk * (1 - risk)
    centred = log_odds - np.average(log_odds, axis=1, weights=weight, keepdims=True)
    curvature = (centred * weight) @ centred.T + FIRMNESS * np.eye(len(usual))
    root = np.linalg.cholesky(curvature)
    shares, _ = nnls(root.T, root.T @ usual + np.linalg.solve(root, centred @ (y - risk)))
    shares = shares if shares.any() else usual
    return np.where(shares >= min(LEAST_SHARE * shares.sum(), shares.max()), shares, 0)


def _votes(y: np.ndarray, risks: np.ndarray, usual: np.ndarray) -> np.ndarray:
    """Forward selection with replacement (Caruana and others, 2004), by log loss."""
    likelihoods = np.where(y == 1, risks, 1 - risks) + 1e-12
    votes = (np.arange(len(risks)) < FIRST_VOTES).astype(float)
    for _ in range(ADDED_VOTES):
        votes[np.log(votes @ likelihoods + likelihoods).sum(axis=1).argmax()] += 1
    return votes


@hookimpl
def register_blenders() -> list[Blender]:
    shrunk = (
        "Non-negative weights that lower the inner log loss, shrunk towards each model's usual "
        "share, which was fixed beforehand."
    )
    votes = (
        f"A vote each for the {FIRST_VOTES} best models, then {ADDED_VOTES} more, one at a time, "
        "for the model that most lowers log loss."
    )
    return [
        Blender("shrunk", _shrunk, scale="log-odds", about=shrunk),
        Blender("votes", _votes, about=votes),
    ]
