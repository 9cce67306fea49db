"""Tables of what the locked models and the selectors made of the predictors."""

from typing import Any

import numpy as np
import pandas as pd

from penux_bench.data.cohort import Column
from penux_bench.execute.stages import Fitted
from penux_bench.model.outputs import Kept
from penux_bench.plan.plan import Plan
from penux_bench.results.description.baseline import NOT_RECORDED
from penux_bench.results.predictions import Combined
from penux_bench.stats.ranking import best_first

Parts = dict[str, list[pd.DataFrame]]


def stacked(parts: Parts) -> dict[str, pd.DataFrame]:
    filled = {name: [table for table in tables if len(table)] for name, tables in parts.items()}
    return {name: pd.concat(tables, ignore_index=True) for name, tables in filled.items() if tables}


def labelled(table: pd.DataFrame, **labels: str) -> pd.DataFrame:
    return table.assign(**labels)[[*labels, *table.columns]]


def feature_names(plan: Plan, columns: Any) -> list[str]:
    return [plan.cohort.columns[column].name for column in columns]


def locked_model_tables(plan: Plan, fitted: Fitted, combined: Combined) -> dict[str, pd.DataFrame]:
    parts: Parts = {"gain": [], "gain_models": [], "odds_ratios": []}
    for name in best_first({name: fitted.standings[name] for name in fitted.locked}):
        result = fitted.locked[name]
        if result.split_count.any():
            parts["gain"].append(labelled(_gain(plan, result), pipeline=name))
            parts["gain_models"].append(pd.DataFrame([_equation(plan, name, result, combined)]))
        terms = [_named(plan.cohort.columns[term["column"]], term) for term in result.odds]
        parts["odds_ratios"].append(labelled(pd.DataFrame(terms), pipeline=name))
    return stacked(parts)


def _gain(plan: Plan, result: Kept) -> pd.DataFrame:
    used = np.flatnonzero(result.split_count)
    splits = result.split_count[used]
    gain = result.gain[used] / splits
    table = {"gain": gain, "gain_weight": gain / (gain.sum() or 1), "split_count": splits}
    return pd.DataFrame({"feature": feature_names(plan, used), **table}).sort_values(
        "gain", ascending=False, kind="stable"
    )


def _equation(plan: Plan, name: str, result: Kept, combined: Combined) -> dict[str, Any]:
    development, decision = plan.cohort.y[plan.splits.final.outer.train], combined.locked[name]
    link, gains = decision.members[name], plan.pipelines[name].model.gains
    slope, intercept = link.line or (np.nan, np.nan)
    return {
        "pipeline": name,
        "total_records": sum(len(part.y) for part in (plan.cohort, *plan.holdouts.values())),
        "development_records": len(development),
        "development_prevalence": development.mean(),
        "scale_pos_weight": result.scale_pos_weight,
        "trees": result.trees,
        "gain_measure": gains and gains.measure,
        "smoothing": link.smoothing,
        "calibrator": link.calibrator and link.calibrator.name,
        "calibration_slope": slope,
        "calibration_intercept": intercept,
        "threshold": decision.threshold,
    }


def _named(column: Column, term: dict[str, Any]) -> dict[str, Any]:
    def level(code: int | None) -> str:
        if code is None or code < 0:
            return "recorded" if code is None else NOT_RECORDED
        return (column.levels or ())[code]

    if "step" in term:
        contrast = f"per {np.format_float_positional(term['step'], 3, fractional=False, trim='-')}"
    else:
        contrast = f"{level(term['level'])} against {level(term['baseline'])}"
    figures = {k: v for k, v in term.items() if k not in ("column", "level", "baseline")}
    return {"feature": column.name, "contrast": contrast, "step": np.nan, **figures}


def selection_tables(plan: Plan, fitted: Fitted) -> dict[str, pd.DataFrame]:
    """How often the outer folds chose each predictor, and the selectors' own tables from the
    rows that the locked models train on."""
    parts: Parts = {"selection": [], "selection_sizes": []}
    inputs = {pipeline.inputs.name: pipeline.inputs for pipeline in plan.runnable}
    options = {
        selector.name: ", ".join(f"{key} = {value}" for key, value in selector.options.items())
        for each in inputs.values()
        for selector in each.selectors
    }
    parts["selectors"] = [pd.DataFrame(list(options.items()), columns=["selector", "options"])]
    for key, fits in fitted.selections.items():
        labels = {"selector": inputs[key].selector, "features": inputs[key].feature_set or ""}
        labels["imputer"] = (inputs[key].imputer or plan.imputer).name
        final, splits = fits[plan.splits.final.outer.name], plan.splits
        # One hold-out has one training set, so its inner folds show how steady the choice is.
        counted = splits.final.inner if splits.is_holdout else [s.outer for s in splits.outer]
        chosen = [fits[fit.name].chosen for fit in counted]
        times = np.bincount(np.concatenate(chosen), minlength=len(plan.cohort.columns))
        ever = np.union1d(np.flatnonzero(times), final.chosen)
        table = pd.DataFrame(
            {
                "feature": feature_names(plan, ever),
                "share": times[ever] / len(chosen),
                "locked": np.isin(ever, final.chosen),
            }
        ).sort_values(["share", "locked"], ascending=False, kind="stable")
        parts["selection"].append(labelled(table, **labels))
        sizes = [len(columns) for columns in chosen]
        row = {"offered": len(inputs[key].columns), "locked": len(final.chosen)}
        row |= {"training_sets": len(sizes), "fewest": min(sizes), "most": max(sizes)}
        parts["selection_sizes"].append(labelled(pd.DataFrame([row]), **labels))
        for own in final.tables:
            table = pd.DataFrame(own["columns"]).rename(columns={"column": "feature"})
            if "feature" in table:
                table["feature"] = feature_names(plan, table["feature"])
            table = labelled(table, **labels, step=own["selector"])
            parts.setdefault(f"selector_{own['name']}", []).append(table)
    return stacked(parts)
