"""Which predictors each model leans on."""

from collections.abc import Iterator

import pandas as pd

from penux_bench.results.run import Run
from penux_leaderboard.blocks import Block, Columns, Figure, Picker, Section, Text
from penux_leaderboard.figures.shap import ROW_HEIGHT, beeswarm
from penux_leaderboard.plots import (
    axes,
    axis,
    bars,
    names_axis,
)
from penux_leaderboard.standings import Standings, records
from penux_leaderboard.wording import count

IMPORTANCE, MOST_BARS = "shap_importance", 15
OWN_SCALE = "Values are on the model’s own {} scale, stretched like the risks by any recalibration."
COMBINED = "Values are on the {} scale of the final risk."
METHODS = {
    "approximate": "are worked out from those of the models behind it, so they add up to each "
    "prediction but are approximate",
    "exact": "are exact, against the real training rows",
    "sampled": "are estimated by sampling the real training rows, so small ones are noisy",
    "paths": "are against the rows that the trees were grown on, with any resampling or weights",
}


def sections(run: Run) -> Iterator[Section]:
    standings = Standings(run)
    importances, swarms = map(standings.by_pipeline, (IMPORTANCE, "shap_beeswarm"))
    options = {name: _explanation(own, swarms.get(name)) for name, own in importances.items()}
    unexplained = standings.by_pipeline("learning_curve").keys() - importances.keys()
    facts = run.manifest["plan"].get("model_facts", {})
    declined: list[Block] = [
        Text(f"{model} has no SHAP values, as it predicts too slowly to sample them.")
        for model in sorted({standings.rows[name]["model"] for name in unexplained})
        if model in facts and not facts[model].get("sampled_shap", True)
    ]
    if options or declined:
        about = Text(
            "A SHAP value is how far one predictor pushed one patient’s prediction towards the "
            "event (positive) or away from it. It describes the model, not a cause, and correlated "
            "predictors share their credit."
        )
        picker = Picker(options, why_not=why_unexplained(standings))
        blocks = [about, *declined, picker] if options else declined
        yield Section("What drives the predictions?", blocks, "Explanations", 500)


def why_unexplained(standings: Standings) -> str:
    how = "its top row" if standings.locked_by_test_folds else "the best on training patients"
    said = f"SHAP values are slow to compute, so each model has them for one pipeline: {how}."
    if standings.recommends_blend and standings.quoted not in standings.by_pipeline(IMPORTANCE):
        said += " This run has none for the blend, whose members may lean on different predictors."
    return said


def _explanation(importance: pd.DataFrame, swarm: pd.DataFrame | None) -> list[Block]:
    [stated] = records(importance.head(1))
    scale = stated["scale"]
    names = list(importance["feature"][:MOST_BARS])
    figures = [
        Figure(
            "SHAP importance",
            importance,
            [bars("feature", "mean_abs_shap")],
            axes(axis(f"Mean |SHAP| ({scale})"), names_axis(names, step=ROW_HEIGHT)),
            caption="The mean size of each predictor’s push, a category counting as one."
            + f" The CSV lists {len(importance)} predictors." * (len(importance) > MOST_BARS),
        )
    ]
    if swarm is not None:
        figures.append(beeswarm(swarm, scale))
    note = (
        f"{(COMBINED if stated['method'] == 'approximate' else OWN_SCALE).format(scale)} "
        f"They cover {count(stated['rows'], 'held-out record')}, and "
        f"{METHODS.get(stated['method'], 'are all 0')}."
    )
    return [Text(note), Columns(figures)]
