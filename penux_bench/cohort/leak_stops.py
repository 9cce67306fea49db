"""What the audit does about a suspected leak: stop, or go on with a note."""

import numpy as np

from penux_bench.cohort.leaks import suspicions
from penux_bench.cohort.spelling import listing
from penux_bench.cohort.variables import Variable
from penux_bench.errors import InputError

_MOST_REPORTED = 8


def stop_at_leaks(variables: list[Variable], y: np.ndarray, kept: set[str]) -> list[str]:
    """Notes on the suspect columns that may stay."""
    leaking, strong, notes = [], [], []
    for name, suspicion in suspicions(variables, y).items():
        if not suspicion.stops:
            strong.append(name)
        elif name in kept:
            notes.append(
                f"{name!r} all but gives the outcome away ({suspicion.evidence}) and was "
                "kept on request. The results hold only if it is known before the outcome."
            )
        else:
            leaking.append(f"  {name!r}: {suspicion.evidence}")
    if leaking:
        more = len(leaking) - _MOST_REPORTED
        lines = leaking[:_MOST_REPORTED] + ([f"  and {more:,} more"] if more > 0 else [])
        subject = "This column all but gives" if len(leaking) == 1 else "These columns all but give"
        raise InputError(
            "\n".join([f"{subject} the outcome away:", *lines])
            + "\nUse --drop for a column that is recorded with or after the outcome, and --keep "
            "for one that is truly known beforehand."
        )
    if strong:
        notes.append(
            f"Very strong alone, with an AUC of 0.9 or more: {listing(strong)}. "
            "Check that each is known before the outcome."
        )
    return notes
