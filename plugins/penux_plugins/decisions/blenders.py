"""The built-in blenders."""

import numpy as np

from penux_bench import Blender, hookimpl

# The ensemble starts with a vote each for the best models, then adds the most useful one by one.
FIRST_VOTES = 4
# More added votes pile up on one lucky model when the signal is weak.
ADDED_VOTES = 3


def _votes(y: np.ndarray, risks: np.ndarray) -> np.ndarray:
    """Forward selection with replacement (Caruana and others, 2004), by log loss."""
    likelihoods = np.where(y == 1, risks, 1 - risks) + 1e-12
    votes = (np.arange(len(risks)) < FIRST_VOTES).astype(float)
    for _ in range(ADDED_VOTES):
        votes[np.log(votes @ likelihoods + likelihoods).sum(axis=1).argmax()] += 1
    return votes


@hookimpl
def register_blenders() -> list[Blender]:
    about = (
        f"A vote each for the {FIRST_VOTES} best models, then {ADDED_VOTES} more, one at a time, "
        "for the model that most lowers log loss."
    )
    return [Blender("votes", _votes, about=about)]
