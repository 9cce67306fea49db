"""Forward selection of whole predictors, by the score test in a logistic regression."""

import numpy as np
from scipy.special import expit

MOST_ROWS = 20_000
MOST_DEVIATIONS = 3
# Akaike's price for a degree of freedom, so that a category cannot win by having many levels.
PRICE = 2
NEWTON_STEPS = 4


def _candidates(source: np.ndarray, numbers: np.ndarray) -> list[np.ndarray]:
    """The terms of each way to enter a predictor, in one array for each number of terms.

    A number can enter with its square, so that one which is risky at both ends is found.
    """
    terms: dict[int, list[int]] = {}
    for at, column in enumerate(source.tolist()):
        terms.setdefault(column, []).append(at)
    curved = [[*terms[source[at]], len(source) + k] for k, at in enumerate(numbers)]
    by_width: dict[int, list[list[int]]] = {}
    for block in (*terms.values(), *curved):
        by_width.setdefault(len(block), []).append(block)
    return [np.array(blocks) for blocks in by_width.values()]


def _risks(held: np.ndarray, y: np.ndarray, start: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A ridge of 1 keeps separated outcomes finite. The first column is the intercept's."""
    ridge = np.diag(np.arange(held.shape[1]) > 0).astype(float)
    slopes = np.pad(start, (0, held.shape[1] - len(start)))

    def loss(tried: np.ndarray) -> float:
        odds = held @ tried
        return float(np.logaddexp(0, odds).sum() - y @ odds + tried[1:] @ tried[1:] / 2)

    for _ in range(NEWTON_STEPS):
        risk = expit(held @ slopes)
        information = (held.T * (risk * (1 - risk))) @ held + ridge
        step = np.linalg.solve(information, held.T @ (y - risk) - ridge @ slopes)
        # With a rare outcome a whole step can overshoot.
        slopes = min((slopes + step * share for share in (1, 0.5, 0.2, 0)), key=loss)
    return expit(held @ slopes), slopes


def _gains(
    terms: np.ndarray, held: np.ndarray, y: np.ndarray, risk: np.ndarray, blocks: list[np.ndarray]
) -> list[np.ndarray]:
    """Each candidate's chi-squared beside the terms that are `held`, less its price."""
    root = np.sqrt(risk * (1 - risk))
    basis = np.linalg.qr(held * root[:, None])[0]
    weighted = terms * root
    shared = weighted @ basis
    score = terms @ (y - risk) - shared @ (basis.T @ ((y - risk) / root.clip(1e-6)))
    gains = []
    for block in blocks:
        ridge, own, known = np.eye(block.shape[1]), weighted[block], shared[block]
        whole = own @ own.transpose(0, 2, 1) + ridge
        left = whole - known @ known.transpose(0, 2, 1)
        found = (score[block] * np.linalg.solve(left, score[block][..., None])[..., 0]).sum(axis=1)
        freedom = block.shape[1] - np.trace(np.linalg.inv(whole), axis1=1, axis2=2)
        gains.append(found - PRICE * freedom)
    return gains


def forward(
    design: np.ndarray,
    source: np.ndarray,
    numbers: np.ndarray,
    y: np.ndarray,
    count: int,
    seed: int,
) -> dict[int, float]:
    """`count` predictors in the order that they entered, each with its gain.

    `source` gives each term's predictor, and `numbers` the terms that are standardised numbers.
    """
    rng = np.random.default_rng(seed)
    sides = (rng.permutation(np.flatnonzero(y == side)) for side in (0, 1))
    rows = np.sort(np.concatenate([side[: MOST_ROWS // 2] for side in sides]))
    terms, y = design[rows].T.clip(-MOST_DEVIATIONS, MOST_DEVIATIONS), y[rows].astype(float)
    terms = np.vstack([terms, terms[numbers] ** 2 / MOST_DEVIATIONS], dtype=float)
    terms -= terms.mean(axis=1, keepdims=True)
    blocks, held = _candidates(source, numbers), np.ones((len(y), 1))
    slopes = np.array([np.log((y.sum() + 0.5) / (len(y) - y.sum() + 0.5))])
    chosen: dict[int, float] = {}
    while len(chosen) < count:
        risk, slopes = _risks(held, y, slopes)
        gains = _gains(terms, held, y, risk, blocks)
        width = int(np.argmax([gain.max() for gain in gains]))
        best = blocks[width][gains[width].argmax()]
        chosen[int(source[best[0]])] = float(gains[width].max())
        held = np.column_stack([held, terms[best].T])
        blocks = [block[source[block[:, 0]] != source[best[0]]] for block in blocks]
        blocks = [block for block in blocks if len(block)]
    return chosen
