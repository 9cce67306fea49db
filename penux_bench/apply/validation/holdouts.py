"""Score a run's locked models on its own named hold-outs."""

import pandas as pd

from penux_bench.apply.locked.models import Locked
from penux_bench.apply.risk.completion import every_risk
from penux_bench.apply.validation.evaluation import Evaluation, Tables
from penux_bench.model.rules import chosen_rules
from penux_bench.plan.plan import Plan
from penux_bench.results.folder import Folder
from penux_bench.settings.holdouts import TRAINING


def score_holdouts(locked: Locked, plan: Plan, tables: Tables) -> tuple[Tables, pd.DataFrame]:
    """Their tables and predictions. `tables` are the run's, which give the training column."""
    target = chosen_rules(plan.experiment, plan.registry).target_sensitivity
    evaluation = Evaluation(locked, tables, TRAINING, target, list(locked.recipe.scores))
    predictions = []
    for name, cohort in plan.holdouts.items():
        risks = every_risk(locked, cohort)
        evaluation.add(name, cohort, risks)
        predictions.append(evaluation.predictions(cohort, risks).assign(cohort=name))
    for name, table in evaluation.private_tables().items():
        Folder(locked.path).write_private(name, table)
    return evaluation.tables(), pd.concat(predictions)
