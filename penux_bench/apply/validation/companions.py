"""The columns that go with the predictors into a new cohort: clinical scores and subgroups."""

from contextlib import suppress

import numpy as np
import pandas as pd

from penux_bench.apply.intake.mapping import Mapping
from penux_bench.data.cells.labels import EMPTY_LEVEL
from penux_bench.data.cells.missing_codes import declared_codes
from penux_bench.data.cells.table import Table
from penux_bench.data.roles import Declared, declare, in_thirds
from penux_bench.errors import InputError
from penux_bench.phrases import counted
from penux_bench.results.recipe import Recipe
from penux_bench.settings.cohort import CohortSettings


def read_companions(
    table: Table, recipe: Recipe, mapping: Mapping, outcome: str
) -> tuple[pd.DataFrame, pd.DataFrame, list[str]]:
    """The scores, the subgroups and notes. A table need not have them."""
    declared = declare(table, CohortSettings(outcome=outcome))
    for pair in (*recipe.missing, *((n, c) for n in mapping.missing for c in mapping.missing[n])):
        # Development's codes may name columns that this table lacks.
        with suppress(InputError):
            for name, codes in declared_codes(table, CohortSettings(missing=(pair,))).items():
                declared.missing_codes[name] = (*declared.codes(name), *codes)
    scores, subgroups = (pd.DataFrame(index=range(table.rows)) for _ in range(2))
    notes = []
    for score in recipe.scores.values():
        values = None if score.graded else _numbers(declared, score.column, mapping)
        if values is None:
            why = "its grades were ranked" if score.graded else "the table has no numbers for it"
            notes.append(f"The score {score.column!r} is left out: {why}.")
            continue
        scores[score.column] = values
        if gaps := int(np.isnan(values).sum()):
            notes.append(
                f"The score {score.column!r} is empty in {counted(gaps, 'row')}, which get "
                "development's median. That can make the models look better beside it."
            )
    for column, ends in recipe.subgroups.items():
        if ends and (values := _numbers(declared, column, mapping)) is not None:
            subgroups[column] = in_thirds(values, ends)
        elif not ends and (found := table.lookup(column)):
            subgroups[column] = declared.labels(found).texts(EMPTY_LEVEL)
        else:
            notes.append(f"There are no subgroups by {column!r}: the table lacks it.")
    return scores, subgroups, notes


def _numbers(declared: Declared, column: str, mapping: Mapping) -> np.ndarray | None:
    if (found := declared.table.lookup(column)) is None:
        return None
    variable = declared.variable(found)
    if variable.kind != "number" or variable.problem or not len(variable.present):
        return None
    return mapping.converted(column, variable.values)
