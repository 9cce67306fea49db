"""A table exported again can differ in a few columns: rounded, converted or filled in."""

import numpy as np

MOST_PAIRS = 4_000_000
FEWEST_SAMPLED = 100
MOST_COLUMNS = 60
AGREEMENT = 0.8
"""The assumed chance that a copy keeps a cell as it was."""
FEWEST_PAIRS = 3
UNCHANGED = 0.9


def unchanged_columns(X: np.ndarray, old: np.ndarray, new: np.ndarray) -> np.ndarray | None:
    """The columns in which `new` rows agree with the `old` ones that they seem to copy, if any do.

    Pairs are weighed as in record linkage (Fellegi and Sunter, 1969). That takes the columns to
    be independent, so it only proposes columns: whether rows are copies is tested apart.
    """
    before, now = X[old], X[new]
    if not len(before) or not len(now):
        return None
    rng = np.random.default_rng(0)
    now = now[rng.permutation(len(now))[: max(MOST_PAIRS // len(before), FEWEST_SAMPLED)]]
    evidence = np.zeros((len(now), len(before)))
    for at in rng.permutation(before.shape[1])[:MOST_COLUMNS]:
        same, known = now[:, [at]] == before[:, at], ~np.isnan(now[:, at])
        ordered = np.sort(X[:, at])
        alike = ordered.searchsorted(now[:, at], "right") - ordered.searchsorted(now[:, at])
        chance = (alike - 1).clip(1) / len(X)
        agreeing = np.log(AGREEMENT / chance) * known
        differing = np.log((1 - AGREEMENT) / (1 - chance)) * known
        evidence += np.where(same, agreeing[:, None], differing[:, None])
    paired = evidence.max(axis=1) > np.log(10 * evidence.size)
    if paired.sum() < FEWEST_PAIRS:
        return None
    left, right = now[paired], before[evidence.argmax(axis=1)[paired]]
    agree = (left == right) | (np.isnan(left) & np.isnan(right))
    return np.flatnonzero(agree.mean(axis=0) >= UNCHANGED)
