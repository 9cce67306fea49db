"""Inside the locked models: the gains and equations of boosted trees, and odds ratios."""

from collections.abc import Iterator

import pandas as pd

from penux_bench.model.plain.links import Line
from penux_bench.results.decision_facts import CalibratorFacts
from penux_bench.results.run import Run
from penux_bench.stats.small_groups import SMALLEST_CELL
from penux_leaderboard.blocks import Block, Cell, Code, Facts, Folded, Picker, Section, Table, Text
from penux_leaderboard.equations.notation import risk_steps, score_steps
from penux_leaderboard.sections.equations import TAB
from penux_leaderboard.standings import Standings
from penux_leaderboard.wording import Row, estimate, figure_cell, number, p_value, percent

FIRST_ROWS = 12


def sections(run: Run) -> Iterator[Section]:
    if (models := run.tables.get("gain_models")) is not None:
        gain = run.tables["gain"]
        options = {
            model["pipeline"]: list(
                _boosted(run, model, gain[gain["pipeline"] == model["pipeline"]])
            )
            for model in models.to_dict("records")
        }
        picker = Picker(options, why_not="Only a locked model of boosted trees has gains.")
        yield Section("Gain of boosted trees", [picker], TAB, 570)
    if (odds := run.tables.get("odds_ratios")) is not None:
        options = {
            str(name): list(_odds(run, own)) for name, own in odds.groupby("pipeline", sort=False)
        }
        picker = Picker(options, why_not="Only a locked logistic regression has odds ratios.")
        yield Section("Odds ratios", [picker], TAB, 580)


def _boosted(run: Run, model: Row, gain: pd.DataFrame) -> Iterator[Block]:
    development = f"{model['development_records']:,} for development"
    yield Facts(
        {
            "Total records": Cell(f"{model['total_records']:,}", development),
            "Development prevalence": Cell(percent(model["development_prevalence"], 1)),
            "scale_pos_weight": Cell(number(model["scale_pos_weight"], 3)),
            "Trees": Cell(f"{model['trees']:,}"),
        }
    )
    yield Text(
        f"Gain is the mean, over a predictor's splits, of {model['gain_measure']}. It has no sign "
        "and is not a coefficient: it does not say whether a high value raises or lowers the risk, "
        "and no score can be added up from it. For research use only."
    )
    rows = [
        {
            "Predictor": row["feature"],
            "Gain": figure_cell(row["gain"], 3),
            "Share of gain": Cell(percent(row["gain_weight"], 1), value=row["gain_weight"]),
            "Splits": figure_cell(row["split_count"]),
        }
        for row in gain.to_dict("records")
    ]
    caption = "The run folder has the same in model-weights.json."
    yield Table(
        rows, title="Gain table", data=gain, sortable=True, first=FIRST_ROWS, caption=caption
    )
    yield Folded("The model's equations", [Code(_equations(model, run.decisions["calibrator"]))])


def _equations(model: Row, calibrator: CalibratorFacts) -> str:
    line, smoothing = None, model["smoothing"] if pd.notna(model["smoothing"]) else None
    if pd.notna(slope := model["calibration_slope"]):
        shift = model["calibration_intercept"]
        line = Line(smoothing=smoothing, slope=slope, intercept=shift, tail=None)
    steps = risk_steps("log-odds", line)
    if calibrator["probabilities"] and not calibrator["linear"]:
        curve = f"{calibrator['name']}(s), a fitted calibrator with no formula here"
        steps = [*score_steps("log-odds", smoothing), ("risk", curve)]
    return "\n".join(
        [
            "b is the starting log-odds, and a tree gives the leaf that x reaches.",
            f"L = b + Σ tree_k(x),  k = 1 … {model['trees']}",
            *(f"{name} = {formula}" for name, formula in steps),
            f"alert if risk ≥ {model['threshold']:.6g}",
        ]
    )


def _odds(run: Run, odds: pd.DataFrame) -> Iterator[Block]:
    refitted, rows = odds["ratio"].notna().any(), []
    odds = odds.iloc[(-odds["model_ratio"].combine(1 / odds["model_ratio"], max)).argsort()]
    for row in odds.to_dict("records"):
        cells: dict[str, Cell | str] = {"Predictor": row["feature"], "Contrast": row["contrast"]}
        cells["In the locked model"] = figure_cell(row["model_ratio"], 2)
        if refitted:
            cells |= {"Unpenalised (95% CI)": estimate(row, "ratio"), "P": p_value(row["p"])}
        rows.append(cells)
    caption = (
        "Each ratio holds the other predictors fixed, and a number's step is one standard "
        "deviation. The locked model's ratios are for one step up from the mean, since it may draw "
        "in long tails. They include any penalty and come before recalibration. "
        f"A level that fewer than {SMALLEST_CELL} patients have is not listed. "
    ) + (
        "The intervals belong to a refit on the same predictors as recorded, with no penalty, "
        "weights or resampling; a term that others determine, or that separates the outcomes, is "
        "undefined."
        if refitted
        else "These rows cannot support an unpenalised refit, so there are no intervals."
    )
    if refitted and Standings(run).selects(odds["pipeline"].iloc[0]):
        yield Text(
            "These rows also chose the predictors, so the intervals are too narrow.", "warning"
        )
    yield Table(
        rows, title="Odds ratios", data=odds, sortable=True, first=FIRST_ROWS, caption=caption
    )
