"""A few patients who return, in a table whose only key reads as free text.

They are too few for `unnamed_keys.py`, which judges a whole column, so each label is judged alone.
To keep such rows in one fold can flatter nothing, and so needs no stop.
"""

import numpy as np
import pandas as pd

from penux_bench.data.audit.leaks import FALSE_ALARMS
from penux_bench.data.audit.patients import join_alike
from penux_bench.data.cells.variables import Variable
from penux_bench.phrases import counted

_NEARLY_ALL = 0.9
_FEWEST_VALUES = 12
"""A remark can fix a diagnosis or a grade, but not a number as varied as age."""
_MOST_TRAITS = 80


def join_returning(
    texts: list[Variable], predictors: list[Variable], rows: np.ndarray, patient: np.ndarray
) -> tuple[np.ndarray, list[str]]:
    """Patient codes for `rows`, and notes."""
    traits = [
        each for each in predictors if not each.levels and len(each.distinct) >= _FEWEST_VALUES
    ]
    notes = []
    for text in texts if traits else ():
        labels = pd.Series(text.values[rows])
        sizes = labels.value_counts()
        if not _NEARLY_ALL <= (sizes == 1).mean() < 1:
            continue
        chance = np.min(
            [_log_chance(each.values[rows], labels) for each in traits[:_MOST_TRAITS]], 0
        )
        alike = chance < np.log(FALSE_ALARMS / (sizes > 1).sum() / len(traits[:_MOST_TRAITS]))
        joined = join_alike(patient, np.where(alike, labels, -1 - np.arange(len(rows))).tolist())
        if joined.max() < patient.max():
            patient = joined
            notes.append(
                f"{counted(int(alike.sum()), 'row')} share their {text.name!r} with other rows, "
                "and agree with them as one patient's do. Such rows stay in one fold."
            )
    return patient, notes


def _log_chance(values: np.ndarray, labels: pd.Series) -> np.ndarray:
    """For each row, that all the rows with its label would share its value. Zeros tell nothing."""
    trait = pd.Series(values).where(values != 0)
    sizes = labels.map(labels.value_counts())
    agreeing = trait.groupby([labels, trait]).transform("size")
    share = trait.map(trait.value_counts(normalize=True))
    return np.asarray(((sizes - 1) * np.log(share)).where(agreeing == sizes, 0))
