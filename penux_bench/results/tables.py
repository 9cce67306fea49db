"""Every shareable table of a run. The page is drawn from these alone."""

import json

import numpy as np
import pandas as pd

from penux_bench.execute.stages import Fitted
from penux_bench.model.decisions import Decision, best_of_each_model
from penux_bench.model.outputs import Columns, Tuned
from penux_bench.model.pipeline import Split
from penux_bench.model.rules import chosen_rules
from penux_bench.plan.plan import Plan
from penux_bench.plan.reference import recorded_rows
from penux_bench.plan.spaces import space_rows
from penux_bench.plugin_api.metric import Metric
from penux_bench.results.description.subtypes import subtype_errors
from penux_bench.results.explanations import explanation_tables
from penux_bench.results.predictions import BLENDS, Combined
from penux_bench.results.predictor_tables import locked_model_tables, selection_tables
from penux_bench.results.simplicity import predictors_needed, simplicity_table
from penux_bench.results.stability import stability_table
from penux_bench.stats.summary import summarise


def patient_table(plan: Plan) -> pd.DataFrame:
    return pd.DataFrame({"row": plan.cohort.rows, "patient": plan.cohort.patient})


def statistics(plan: Plan, combined: Combined) -> dict[str, pd.DataFrame]:
    cohort = plan.cohort
    subgroups = cohort.subgroups.set_axis(cohort.rows)
    if (site := plan.experiment.site) and "site" in cohort.roles:
        subgroups[str(cohort.roles["site"].name or site)] = (
            cohort.roles["site"].astype(str).to_numpy()
        )
    rules = chosen_rules(plan.experiment, plan.registry)
    return summarise(
        combined.predictions,
        patient=patient_table(plan).set_index("row")["patient"],
        person=pd.Series(cohort.person, cohort.rows),
        pipelines=combined.pipelines,
        metrics=plan.registry.all(Metric),
        reference=plan.reference,
        test_share=plan.splits.test_share,
        subgroups=subgroups,
        target_sensitivity=rules.target_sensitivity,
        predictors=sum(len(c.levels) - 1 if c.levels else 1 for c in cohort.table_columns),
        seed=plan.experiment.seed,
        rank_by=rules.rank_by,
        recommended=plan.recommended,
        recorded=recorded_rows(cohort),
    )


def all_tables(plan: Plan, fitted: Fitted, combined: Combined) -> dict[str, pd.DataFrame]:
    tables = statistics(plan, combined) | explanation_tables(plan, fitted, combined.decisions)
    tables |= selection_tables(plan, fitted) | locked_model_tables(plan, fitted, combined)
    tables |= _frames(fitted.description.shared)
    if (subtype := plan.cohort.roles.get("subtype")) is not None:
        person = pd.Series(plan.cohort.person, plan.cohort.rows)
        by_row = subtype.set_axis(plan.cohort.rows)
        tables["subtypes"] = subtype_errors(combined.predictions, by_row, person)
    tables["stability"] = stability_table(plan, fitted, combined.locked)
    tables["hyperparameters"] = _hyperparameters(plan, fitted)
    models = {pipeline.model.name: pipeline.model for pipeline in plan.runnable}.values()
    tables["spaces"] = pd.DataFrame(
        [row for model in models for row in space_rows(model, bool(plan.search.proposer(model)))]
    )
    tables["epochs"] = _epochs(fitted)
    tables["choices"] = _choices(plan, combined)
    tables["locked"] = _locked(fitted, combined)
    tables["simplicity"] = simplicity_table(plan, fitted, combined)
    tables["problems"] = _problems(plan, fitted)
    return {name: table for name, table in tables.items() if len(table)}


def private_tables(fitted: Fitted) -> dict[str, pd.DataFrame]:
    """The cohort's description with no cell suppressed."""
    return _frames(fitted.description.private)


def _frames(tables: dict[str, Columns]) -> dict[str, pd.DataFrame]:
    return {name: pd.DataFrame(columns) for name, columns in tables.items()}


def _hyperparameters(plan: Plan, fitted: Fitted) -> pd.DataFrame:
    rows = []
    for name, results in fitted.evaluations.items():
        pairs: list[tuple[Split, Tuned]] = list(zip(plan.splits.outer, results, strict=True))
        if not plan.splits.is_holdout:
            pairs.append((plan.splits.final, fitted.final[name]))
        rows += [
            (name, split.repeat, split.fold, result.inner_auc, json.dumps(result.params))
            for split, result in pairs
        ]
    table = pd.DataFrame(rows, columns=["pipeline", "repeat", "fold", "inner_auc", "params"])
    models = {name: pipeline.model.name for name, pipeline in plan.pipelines.items()}
    best = best_of_each_model(fitted.standings, models)
    return table.assign(best_of_model=table["pipeline"].isin(best))


def _epochs(fitted: Fitted) -> pd.DataFrame:
    """How the models of images trained, as the mean over the outer folds."""
    rows = [
        {"pipeline": name, "epoch": number, **epoch}
        for name, results in fitted.evaluations.items()
        for result in results
        for number, epoch in enumerate(result.epochs, 1)
    ]
    if not rows:
        return pd.DataFrame()
    keys, measures = (
        ["pipeline", "epoch", "stage"],
        ["loss", "accuracy", "test_loss", "test_accuracy"],
    )
    return (
        pd.DataFrame(rows, columns=keys + measures).groupby(keys, sort=False).mean().reset_index()
    )


def _share(decision: Decision, member: str) -> float:
    return dict(zip(decision.members, decision.shares, strict=True)).get(member, 0.0)


def _choices(plan: Plan, combined: Combined) -> pd.DataFrame:
    rows = [
        (
            blend,
            member,
            np.mean([member in d[blend].members for d in combined.decisions]),
            np.mean([_share(d[blend], member) for d in combined.decisions]),
            bool(final and member in final.members),
            _share(final, member) if final else 0.0,
        )
        for blend in BLENDS
        for final in [combined.locked[blend] if combined.locked else None]
        for member in plan.pipelines
    ]
    columns = ["pipeline", "member", "share_of_folds", "weight", "locked", "locked_weight"]
    table = pd.DataFrame(rows, columns=columns)
    return table[(table.share_of_folds > 0) | table.locked].reset_index(drop=True)


def _locked(fitted: Fitted, combined: Combined) -> pd.DataFrame:
    rows = [
        (name, decision.threshold, predictors_needed(fitted, decision))
        for name, decision in combined.locked.items()
    ]
    return pd.DataFrame(rows, columns=["pipeline", "threshold", "predictors"])


def _problems(plan: Plan, fitted: Fitted) -> pd.DataFrame:
    rows = [(name, stage, reason) for (name, stage), reason in fitted.failures.items()]
    rows += [(source, "load", reason) for source, reason in plan.registry.broken.items()]
    return pd.DataFrame(rows, columns=["name", "stage", "reason"])
