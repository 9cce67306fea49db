"""What the audit does about a suspected leak: stop, or go on with a note."""

from dataclasses import replace

import numpy as np

from penux_bench.data.audit.follow_up import follow_up_evidence
from penux_bench.data.audit.joint_leaks import Leak, joint_leak, marks_of_events
from penux_bench.data.audit.leaks import Suspicion, luck_among, many_are_strong, suspicions
from penux_bench.data.cells.variables import Variable
from penux_bench.errors import InputError
from penux_bench.phrases import listing

_MOST_REPORTED = 8
_MOST_OF_A_CLASS = 500
_MOST_SHAPES = 2000
_LATE = "may be known only after the outcome"


def stop_at_leaks(
    variables: list[Variable], y: np.ndarray, outcome: str, kept: set[str]
) -> tuple[list[str], list[str]]:
    """Notes on the leaks that were kept, and on the other suspect columns."""
    found, luck = suspicions(variables, y), luck_among(variables)
    # Among strong measurements, or thousands of them, some are bound to have a follow-up's shape.
    by_shape = not many_are_strong(found) and len(variables) <= _MOST_SHAPES
    times = set()
    for variable in variables:
        if evidence := follow_up_evidence(variable, y, outcome, luck, by_shape=by_shape):
            times.add(variable.name)
            found[variable.name] = Suspicion(evidence, stops=True)
    leaks = [Leak([name], why.evidence, name in times) for name, why in found.items() if why.stops]
    whole = {name for name, why in found.items() if why.stops and not why.partial}
    if marks := marks_of_events([each for each in variables if each.name not in whole], y):
        leaks = [marks, *(leak for leak in leaks if leak.names[0] not in marks.names)]
    overruled, notes = _settled(leaks, kept), []
    if strong := [name for name, why in found.items() if not why.stops]:
        notes.append(
            f"Very strong alone, with an AUC of 0.9 or more: {listing(strong)}. "
            "Check that each is known before the outcome."
        )
    return overruled, notes


def stop_at_joint_leaks(
    predictors: list[Variable], rows: np.ndarray, y: np.ndarray, patient: np.ndarray, kept: set[str]
) -> list[str]:
    """A note, if the columns were kept. `y` and `patient` are for `rows`."""
    # Patients are counted, since a few with many rows each are easily told apart by luck.
    once = np.random.default_rng(0).permutation(np.unique(2 * patient + y, return_index=True)[1])
    sample = np.concatenate([once[y[once] == side][:_MOST_OF_A_CLASS] for side in (0, 1)])
    if joint_leak(predictors, rows[sample], y[sample]) is None:
        return []
    found = suspicions([replace(each, values=each.values[rows]) for each in predictors], y)
    rest = [each for each in predictors if each.name not in found or not found[each.name].stops]
    if many_are_strong(found):
        rest = [each for each in rest if len(each.distinct) <= 2]
    leak = joint_leak(rest, rows[sample], y[sample])
    return _settled([leak] if leak else [], kept)


def _settled(leaks: list[Leak], kept: set[str]) -> list[str]:
    if unsettled := [leak for leak in leaks if not kept.issuperset(leak.names)]:
        raise InputError(_refusal(unsettled))
    return [
        f"Kept on request, though it {_LATE if leak.is_follow_up else 'gives the outcome away'}: "
        f"{listing(leak.names)} "
        f"({leak.evidence}). The results hold only if it is known before the outcome."
        for leak in leaks
    ]


def _refusal(leaks: list[Leak]) -> str:
    lines = [f"  {listing(leak.names)}: {leak.evidence}" for leak in leaks[:_MOST_REPORTED]]
    if len(leaks) > _MOST_REPORTED:
        lines.append(f"  and {len(leaks) - _MOST_REPORTED:,} more")
    alone = len(leaks) == len(leaks[0].names) == 1
    away = f"all but give{'s' * alone} the outcome away"
    faults = " or ".join(sorted({_LATE if leak.is_follow_up else away for leak in leaks}))
    return (
        "\n".join([f"{'This column' if alone else 'These columns'} {faults}:", *lines])
        + "\nUse --drop for a column that is recorded with or after the outcome, and --keep "
        "for one that is truly known beforehand."
    )
