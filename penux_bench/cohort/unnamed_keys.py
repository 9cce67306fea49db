"""A patient key that neither its name nor its look gives away.

Rows that share such a key agree on age or sex. Rows that share a measurement agree no more than
rows with neighbouring values do.
"""

import re
from math import log

import numpy as np

from penux_bench.cohort.identifiers import Identifier, identifier_kind, name_words
from penux_bench.cohort.leaks import FALSE_ALARMS, log_chance
from penux_bench.cohort.roles import Declared
from penux_bench.cohort.variables import Variable
from penux_bench.errors import InputError

_TRAIT = re.compile(
    r"\b([aâ]ge(?!n)|sex|gender|(fe)?male\b|[dy]ob\b|birth ?(date|year)|of birth"
    r"|alter\b|geschlecht|edad|idade)|年龄|性别"
)
_MOST_TRAITS = 6
_FEWEST_KEYS = 20
_YEARS_BETWEEN_VISITS = 2
_MOST_PATIENTS_SAMPLED = 50_000


def check_unnamed_keys(
    declared: Declared, rows: np.ndarray, patient: np.ndarray, *, group_is_named: bool
) -> list[str]:
    """Stop at a key that joins rows which `patient` keeps apart. A settled one gets a note."""
    one_each = rows[np.unique(patient, return_index=True)[1]][:_MOST_PATIENTS_SAMPLED]
    # Shuffled, since in a file sorted by age any two rows in order agree.
    one_each = np.random.default_rng(0).permutation(one_each)
    roles = declared.roles()
    variables = [declared.variable(name) for name in declared.table.columns if name not in roles]
    traits = [each for each in variables if _is_trait(each)][:_MOST_TRAITS]
    keys = [each for each in variables if traits and _could_be_key(each)]
    links = [
        (_log_chance_of_agreement(key, trait, one_each), key.name, trait.name)
        for key in keys
        for trait in traits
    ]
    if not links or min(links)[0] > log(FALSE_ALARMS / len(links)):
        return []
    _, key, trait = min(links)
    finding = f"{key!r} looks like a patient key: rows that share it agree on {trait!r}."
    if key in declared.dropped | declared.kept or group_is_named:
        return [f"{finding} If it is one, the results are too good: use --group {key!r}."]
    raise InputError(
        f"{finding} If it identifies patients, use --group {key!r}. "
        "If not, leave it out with --drop, or use it as a predictor with --keep."
    )


def _is_trait(variable: Variable) -> bool:
    return bool(_TRAIT.search(" ".join(name_words(variable.name))))


def _could_be_key(variable: Variable) -> bool:
    repeats = _FEWEST_KEYS <= len(variable.distinct) < len(variable.present)
    if not repeats or variable.kind == "date" or (variable.distinct % 1).any():
        return False
    # A first name goes with a sex, too.
    return not _is_trait(variable) and identifier_kind(variable) is not Identifier.PERSONAL


def _log_chance_of_agreement(key: Variable, trait: Variable, rows: np.ndarray) -> float:
    rows = rows[~np.isnan(key.values[rows] + trait.values[rows])]
    rows = rows[np.argsort(key.values[rows], kind="stable")]
    # Two rows of each value, so that one common value, such as 999 for all men, counts once.
    ordered = key.values[rows]
    rows = rows[np.arange(len(rows)) - ordered.searchsorted(ordered) < 2]
    shared = np.diff(key.values[rows]) == 0
    in_years = trait.kind == "number" and len(trait.distinct) > 10
    differs = np.abs(np.diff(trait.values[rows])) > (_YEARS_BETWEEN_VISITS if in_years else 0)
    if shared.all() or not shared.any():
        return 0.0
    within, between = differs[shared].mean(), differs[~shared].mean()
    return log_chance(differs, shared) if between >= 0.25 and within <= 0.15 * between else 0.0
