"""The columns that go with the predictors into a new cohort: clinical scores and subgroups."""

import re
from contextlib import suppress

import numpy as np
import pandas as pd

from penux_bench.apply.intake.mapping import Mapping
from penux_bench.data.cells.labels import EMPTY_LEVEL
from penux_bench.data.cells.missing_codes import declared_codes
from penux_bench.data.cells.table import Table
from penux_bench.data.roles import Declared, declare
from penux_bench.errors import InputError
from penux_bench.model.decisions import Decider
from penux_bench.phrases import counted
from penux_bench.plan.plan import Plan
from penux_bench.results.predictions import fill_and_sign, score_name
from penux_bench.results.recipe import Recipe, Score
from penux_bench.settings.cohort import CohortSettings

THIRD = re.compile(r"(\S+) or less|\S+ to (\S+)|over \S+")


def lock_scores(plan: Plan) -> dict[str, Score]:
    """Each is treated as in an outer fold, but on all development rows."""
    cohort, final, settings, scores = plan.cohort, plan.splits.final, plan.experiment, {}
    decider = Decider(cohort.y[final.inner_rows], settings.threshold, settings.calibrate)
    for column in cohort.scores:
        name, (fill, sign) = score_name(column), fill_and_sign(plan, final, column)
        filled = cohort.scores[column].fillna(fill).to_numpy(float)
        scores[name] = Score(
            column=column,
            graded=not _is_number(plan, column),
            fill=fill,
            sign=sign,
            decision=decider.single(name, sign * filled[final.inner_rows], probability=False),
        )
    return scores


def lock_subgroups(plan: Plan) -> dict[str, dict[str, float]]:
    """For a column that was cut into thirds, the upper end of each."""
    found: dict[str, dict[str, float]] = {}
    for column, labels in plan.cohort.subgroups.items():
        thirds = filter(None, map(THIRD.fullmatch, set(labels) if _is_number(plan, column) else ()))
        ends = {third[0]: float(third[1] or third[2] or "inf") for third in thirds}
        if ends and np.isfinite(top := max(ends.values())):
            ends[f"over {top:g}"] = np.inf
        found[str(column)] = dict(sorted(ends.items(), key=lambda pair: pair[1]))
    return found


def _is_number(plan: Plan, column: object) -> bool:
    return any(c["name"] == column and c["kind"] == "number" for c in plan.cohort.audit["columns"])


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
            # A gap sorts past every end.
            place = np.searchsorted(list(ends.values()), values)
            subgroups[column] = np.array([*ends, EMPTY_LEVEL])[place]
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
