"""Every table of estimates, from the out-of-fold predictions. docs/tables.md lists the columns."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from penux_bench.plugin_api.metric import AUC, Metric
from penux_bench.stats.alerts import class_table, confusion_table, target_table
from penux_bench.stats.breakdowns import fold_table, handler_table, subgroup_table
from penux_bench.stats.comparisons import compare
from penux_bench.stats.contrasts import group_table, input_table, risk_table
from penux_bench.stats.curves import curve_tables
from penux_bench.stats.discrimination import Area, area
from penux_bench.stats.leaderboard import leaderboard_table
from penux_bench.stats.ranking import Standing, best_first
from penux_bench.stats.recorded import where_recorded
from penux_bench.stats.sample import Predicted, Sample, unpack
from penux_bench.stats.sample_size import riley_table
from penux_bench.stats.variance import is_exploratory, method


def _ranked(
    sample: Sample, predicted: Mapping[str, Predicted], order: list[str], by: Metric | None
) -> dict[str, Area]:
    """Best first, and equals keep `order`. A row with no AUC has no rank."""
    areas = {name: area(sample, predicted[name].risk) for name in order if name in predicted}
    standings = {
        name: Standing.of(by, sample, predicted[name], found.value)
        for name, found in areas.items()
        if np.isfinite(found.value)
    }
    return {name: areas[name] for name in best_first(standings)}


def _featured(board: pd.DataFrame, reference: str | None) -> list[str]:
    """The best model, the reference, and every row that is not a single model."""
    is_model = board["kind"] == "model"
    best = is_model & (is_model.cumsum() == 1)
    return list(board["pipeline"][best | ~is_model | (board["pipeline"] == reference)])


def _overview(sample: Sample, ranked: Mapping[str, Area], reference: str | None) -> pd.DataFrame:
    row = {
        "n": sample.n,
        "patients": sample.patients,
        "events": sample.events,
        "event_patients": sample.class_patients[0],
        "repeats": len(sample.repeats),
        "folds": len(sample.splits) // max(len(sample.repeats), 1),
        "folds_without_auc": sum(not np.ptp(sample.y[part]) for part in sample.splits),
        "frozen": sample.frozen,
        "exploratory": is_exploratory(sample),
        "method": method(sample),
        "leader": next(iter(ranked), None),
        "reference": reference if reference in ranked else None,
    }
    return pd.DataFrame([row])


def _labels(metrics: Sequence[Metric]) -> pd.DataFrame:
    rows = [
        (m.name, m.label or m.name, m.about, m.reads, m.ideal, *map(float, m.bounds))
        for m in metrics
    ]
    columns = ["metric", "label", "about", "reads", "ideal", "lowest", "highest"]
    return pd.DataFrame(rows, columns=columns).astype({"ideal": float})


def summarise(
    predictions: pd.DataFrame,
    *,
    patient: pd.Series,
    pipelines: pd.DataFrame,
    metrics: Sequence[Metric],
    reference: str | None,
    test_share: float,
    subgroups: pd.DataFrame,
    target_sensitivity: float | None,
    predictors: int,
    seed: int,
    rank_by: Metric | None = None,
    person: pd.Series | None = None,
    recommended: str | None = None,
    recorded: Mapping[str, np.ndarray] | None = None,
) -> dict[str, pd.DataFrame]:
    """Aggregate tables only: nothing in them belongs to one patient.

    With no `rank_by`, rows are ranked by AUC. Paired comparisons are of AUC either way.
    `person` is whom the disclosure rule counts, if that is not `patient`. Both are indexed by row.
    `recommended` against `reference` is the one comparison that was fixed beforehand.
    `recorded` gives, for each clinical score that has gaps, the rows without one.
    """
    sample, predicted = unpack(predictions, patient, test_share)
    ranked = _ranked(sample, predicted, list(pipelines["pipeline"]), rank_by)
    # AUC has its own route, whichever plugin describes it.
    others = [metric for metric in metrics if metric.name != AUC]

    def in_auc(some: pd.DataFrame) -> pd.DataFrame:
        part, risks = unpack(some, patient, test_share)
        areas = {name: area(part, risks[name].risk) for name in ranked}
        defined = {name: found for name, found in areas.items() if np.isfinite(found.value)}
        return compare(defined, reference, recommended)

    def in_risk(some: pd.DataFrame) -> pd.DataFrame:
        return risk_table(*unpack(some, patient, test_share), reference)

    with_gaps = predictions, recorded or {}
    comparisons = where_recorded(compare(ranked, reference, recommended), in_auc, *with_gaps)
    board = leaderboard_table(sample, predicted, others, pipelines, ranked, comparisons, seed)
    predicted = {name: predicted[name] for name in board["pipeline"] if name in predicted}
    featured = {name: predicted[name] for name in _featured(board, reference) if name in predicted}
    people = sample.patient if person is None else person.loc[sample.row].to_numpy()
    confusion = confusion_table(sample, predicted)
    models = pipelines[(pipelines["kind"] == "model") & pipelines["pipeline"].isin(list(ranked))]
    groups = subgroup_table(sample, featured, others, subgroups, people, seed)
    return {
        "leaderboard": board,
        "overview": _overview(sample, ranked, reference),
        "metrics": _labels(metrics),
        "comparisons": comparisons,
        "risk_comparisons": where_recorded(
            risk_table(sample, predicted, reference), in_risk, *with_gaps
        ),
        "input_comparisons": input_table(models, ranked),
        "subgroup_comparisons": group_table(groups),
        "confusion": confusion,
        "classes": class_table(confusion),
        "target_sensitivity": target_table(sample, predicted, target_sensitivity),
        "fold_metrics": fold_table(sample, predicted, others),
        "subgroups": groups,
        "handlers": handler_table(sample, predicted, others, models, ranked),
        "riley": riley_table(sample, predictors),
    } | curve_tables(sample, predicted, people)
