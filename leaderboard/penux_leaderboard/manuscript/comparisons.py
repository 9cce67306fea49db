"""The supplement's tables of what else was tried: every pipeline, other inputs, and updates."""

import pandas as pd

from penux_leaderboard.decisions import score_gaps
from penux_leaderboard.manuscript.methods import imputation
from penux_leaderboard.manuscript.parts import PaperTable
from penux_leaderboard.manuscript.performance import (
    AUC_IS,
    INTERVALS,
    joined,
    with_interval,
    with_role,
)
from penux_leaderboard.manuscript.study import Study
from penux_leaderboard.standings import ENSEMBLE
from penux_leaderboard.wording import Row, capitalised, number, p_value, percent


def every_pipeline(study: Study) -> PaperTable | None:
    if not (study.development and study.has_choice):
        return None
    compared, rows = study.standings.against("reference"), []
    for name in study.standings.finished:
        if name == ENSEMBLE and not (study.standings.has_blend or name == study.primary):
            continue
        row, own = study.standings.rows[name], compared.get(name)
        cells = {"Pipeline": with_role(study, name), "AUC": with_interval(row, "auc")}
        if compared:
            cells["Difference from the reference"] = difference(own) if own else ""
            cells["P value"] = p_value(own["p_adjusted"]).text if own else ""
        short = {"Slope": "calibration_slope", "Intercept": "calibration_intercept"}
        cells |= {heading: number(row.get(key)) for heading, key in short.items()}
        rows.append(cells | {"Brier score": number(row.get("brier"), 3)})
    note = joined(
        f"Estimates are from {study.internal_validation}, in order of "
        f"{study.standings.rank_by['label']}. The highest of many estimates is optimistic.",
        "P values are corrected as the methods describe, and the intervals are not."
        * bool(compared),
        score_gaps(study.development),
        *(INTERVALS, "Slope and intercept are those of calibration.", AUC_IS),
    )
    return PaperTable("Performance of every pipeline in development", rows, note)


def difference(compared: Row) -> str:
    if pd.isna(compared["difference"]):
        return "undefined"
    ends = {"difference_low": compared["low"], "difference_high": compared["high"]}
    return with_interval({**compared, **ends}, "difference", "+")


def inputs_table(study: Study) -> PaperTable:
    def named(row: Row, side: str) -> str:
        return imputation(row[side]) if row["choice"] == "imputer" else row[side]

    rows = [
        {
            "Comparison": capitalised(
                f"{named(row, 'level')} against {named(row, 'baseline_level')}"
            ),
            "Pairs of pipelines": f"{row['pairs']:,.0f}",
            "Difference in AUC": difference(row),
            "P value": p_value(row["p_adjusted"]).text,
        }
        for row in study.in_development("input_comparisons")
        if pd.notna(row["p_adjusted"])
    ]
    note = (
        "Each difference is a mean over pipelines that were alike in all else. P values are "
        "corrected by Holm’s method."
    )
    title = "Effect of the choice of predictors or of imputation"
    return PaperTable(title, rows, joined(note, INTERVALS, AUC_IS))


def updating_table(study: Study) -> PaperTable:
    rows = [
        {
            "Patients": group.label,
            "Observed risk": percent(row["prevalence"], 1),
            "Mean predicted risk": percent(row["mean_risk"], 1),
            "Brier score, unchanged": number(row["brier"], 3),
            "With a new intercept": number(row["brier_new_intercept"], 3),
            "With a new intercept and slope": number(row["brier_new_slope"], 3),
        }
        for group in (*study.new, *study.sites)
        for row in study.own("recalibration", cohort=group.name, pipeline=study.primary)
    ]
    note = "Each update was scored on patients that it had not been fitted to. Lower is better."
    return PaperTable(f"Effect of recalibrating {study.subject} in new patients", rows, note)


def refitting_table(study: Study) -> PaperTable:
    rows = [
        {
            "Site left out": site.label,
            "Records for fitting": f"{row['training_rows']:,}",
            "AUC, unchanged": with_interval(study.row(site, study.primary), "auc"),
            "AUC, refitted": with_interval(row, "auc"),
        }
        for site in study.sites
        for row in study.own("leave_one_out", cohort=site.name, pipeline=study.primary)
    ]
    note = (
        "The model kept its hyperparameters, and was refitted on development and the other sites."
    )
    return PaperTable(
        f"{capitalised(study.subject)} refitted without each site",
        rows,
        joined(note, INTERVALS, AUC_IS),
    )
