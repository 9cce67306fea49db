"""What the audit does about a suspected leak: stop, or go on with a note."""

import numpy as np

from penux_bench.cohort.follow_up import follow_up_evidence
from penux_bench.cohort.joint_leaks import Leak, joint_leak, marks_of_events
from penux_bench.cohort.leaks import MANY_STRONG, Suspicion, luck_among, suspicions
from penux_bench.cohort.spelling import listing
from penux_bench.cohort.variables import Variable
from penux_bench.errors import InputError

_MOST_REPORTED = 8


def stop_at_leaks(variables: list[Variable], y: np.ndarray, kept: set[str]) -> list[str]:
    """Notes on the suspect columns that may stay."""
    found, luck = suspicions(variables, y), luck_among(variables)
    # Among many strong measurements, as in cytology, a few can honestly tell nearly every row.
    ordinary = sum(not why.stops for why in found.values()) < MANY_STRONG
    for variable in variables:
        if evidence := follow_up_evidence(variable, y, luck, by_shape=ordinary):
            found[variable.name] = Suspicion(evidence, stops=True)
    strong = [name for name, why in found.items() if not why.stops]
    leaks = [Leak([name], why.evidence) for name, why in found.items() if why.stops]
    whole = {name for name, why in found.items() if why.stops and not why.partial}
    parts = [
        each
        for each in variables
        if each.name not in whole and (ordinary or len(each.distinct) < 3)
    ]
    if joint := marks_of_events(parts, y) or joint_leak(parts, y):
        leaks = [joint, *(leak for leak in leaks if leak.names[0] not in joint.names)]
    if unsettled := [leak for leak in leaks if not kept.issuperset(leak.names)]:
        raise InputError(_refusal(unsettled))
    notes = [
        f"Kept on request, though it gives the outcome away: {listing(leak.names)} "
        f"({leak.evidence}). The results hold only if it is known before the outcome."
        for leak in leaks
    ]
    if strong:
        notes.append(
            f"Very strong alone, with an AUC of 0.9 or more: {listing(strong)}. "
            "Check that each is known before the outcome."
        )
    return notes


def _refusal(leaks: list[Leak]) -> str:
    lines = [f"  {listing(leak.names)}: {leak.evidence}" for leak in leaks[:_MOST_REPORTED]]
    if len(leaks) > _MOST_REPORTED:
        lines.append(f"  and {len(leaks) - _MOST_REPORTED:,} more")
    subject = (
        "This column gives" if len(leaks) == len(leaks[0].names) == 1 else "These columns give"
    )
    return (
        "\n".join([f"{subject} the outcome away:", *lines])
        + "\nUse --drop for a column that is recorded with or after the outcome, and --keep "
        "for one that is truly known beforehand."
    )
