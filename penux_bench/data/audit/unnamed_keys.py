"""A patient key that neither its name nor its look gives away: rows that share it are alike.

A ward or a surgeon also fixes a few columns and shifts others. It differs in having many rows,
whose outcomes and measurements still vary.
"""

from dataclasses import dataclass
from math import log

import numpy as np

from penux_bench.data.audit.identifiers import Identifier, identifier_kind
from penux_bench.data.audit.leaks import FALSE_ALARMS
from penux_bench.data.audit.likeness import Likeness, Witnesses
from penux_bench.data.audit.patients import KeyInDoubt
from penux_bench.data.cells.spelling import name_words
from penux_bench.data.cells.variables import Variable
from penux_bench.data.roles import Declared
from penux_bench.phrases import listing

_MOST_KEYS = 150
_MOST_WITNESSES = 80
_MOST_PATIENTS_SAMPLED = 20_000
_FEWEST_KEYS = 12
_FEW_ROWS = 5
# Limits on `Likeness.ratio`. They match correlations within a patient of about 0.98, 0.7 and 0.45.
_FIXED, _CLOSE, _ALIKE = 0.15, 0.55, 0.75
_TRAITS = {"age", "sex", "gender"}


@dataclass(frozen=True)
class _Finding:
    key: Variable
    alike_in: list[str]
    strength: float


def check_unnamed_keys(
    declared: Declared, rows: np.ndarray, patient: np.ndarray, *, group_is_named: bool
) -> tuple[str | None, list[str]]:
    """Stop at a key that joins rows which `patient` keeps apart, or give it back with a note."""
    one_each = rows[np.unique(patient, return_index=True)[1]][:_MOST_PATIENTS_SAMPLED]
    # Shuffled, since in a file sorted by age any two rows in order agree.
    found = _likeliest_key(declared, np.random.default_rng(0).permutation(one_each))
    if found is None:
        return None, []
    key = found.key.name
    finding = (
        f"{key!r} looks like a patient key: rows that share it are far more alike than others "
        f"in {listing(found.alike_in, 4)}."
    )
    if key in declared.dropped | declared.kept or group_is_named:
        return key, [f"{finding} If it is one, the results are too good: use --group {key!r}."]
    raise KeyInDoubt(f"{finding} If it identifies patients, use --group {key!r}.")


def _likeliest_key(declared: Declared, rows: np.ndarray) -> _Finding | None:
    roles = declared.roles()
    names = [name for name in declared.table.columns if name not in roles]
    # A wide table has its keys and its facts about the patient at one end or the other.
    places = sorted(range(len(names)), key=lambda at: min(at, 3 * (len(names) - 1 - at)))
    variables = [declared.variable(names[at]) for at in places]
    keys = [each for each in variables if _repeats(each)]
    keys = sorted(keys, key=_is_fractional)[:_MOST_KEYS]
    if not keys:
        return None
    columns = [each for each in variables[: 5 * _MOST_WITNESSES] if _can_witness(each)]
    columns = [declared.variable(declared.outcome), *columns[:_MOST_WITNESSES]]
    witnesses = Witnesses(columns, rows)
    luck = log(FALSE_ALARMS / len(keys))
    findings = []
    for key in keys:
        likeness = witnesses.likeness(key)
        if likeness is None or likeness.ratio.min() > _ALIKE:
            continue
        if _is_a_patients(key, likeness, columns, luck):
            alike = [at for at in np.argsort(likeness.ratio) if likeness.ratio[at] <= _ALIKE]
            # A patient's height also repeats with them, but joins other patients too.
            strength = (1 - likeness.ratio[alike]).sum() + len(key.distinct) / len(key.present)
            strength += not _is_fractional(key) and key.kind != "date"
            findings.append(_Finding(key, [columns[at].name for at in alike], strength))
    return max(findings, key=lambda each: each.strength, default=None)


def _repeats(variable: Variable) -> bool:
    return _FEWEST_KEYS <= len(variable.distinct) <= len(variable.present) - _FEWEST_KEYS


def _is_fractional(variable: Variable) -> bool:
    return bool((variable.distinct[:50] % 1).any())


def _can_witness(variable: Variable) -> bool:
    """A long list of labels may only spell out a code, as a diagnosis does its number."""
    return len(variable.distinct) > 1 and len(variable.levels or ()) < _FEWEST_KEYS


def _is_a_patients(key: Variable, likeness: Likeness, columns: list[Variable], luck: float) -> bool:
    ratio, few_rows = likeness.ratio, likeness.rows_per_value <= _FEW_ROWS
    is_outcome = np.arange(len(columns)) == 0
    if ratio[0] <= 2 * _FIXED and likeness.log_chance(is_outcome) < luck:
        return True
    fixed = ratio <= _FIXED
    alike = ratio <= (_ALIKE if few_rows else _CLOSE)
    # An unrounded BMI fixes height and weight, a birthday fixes age, and a first name fixes sex.
    if _is_fractional(key) or key.kind == "date" or identifier_kind(key) is Identifier.PERSONAL:
        alike &= ratio > 2 * _FIXED
        fixed[:] = False
    fixed[fixed] = [_fits_one_patient(columns[at], likeness) for at in np.flatnonzero(fixed)]
    if any(likeness.log_chance(np.array([at])) < luck for at in np.flatnonzero(fixed)):
        return True
    enough = max(2, np.count_nonzero(likeness.varied[1:]) / (3 if few_rows else 2))
    return bool(alike.sum() >= enough) and likeness.log_chance(likeness.varied) < luck


def _fits_one_patient(fixed: Variable, likeness: Likeness) -> bool:
    """A surgeon's rows agree on the hospital, and only the name tells that from a sex."""
    most_rows = _FEW_ROWS if len(fixed.distinct) > _FEWEST_KEYS else _FEW_ROWS - 1
    return likeness.rows_per_value <= most_rows or not _TRAITS.isdisjoint(name_words(fixed.name))
