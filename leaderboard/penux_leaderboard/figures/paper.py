"""The figures of a paper: the page's own, for the recommended model and the reference."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import pandas as pd

from penux_bench.results.run import Run
from penux_leaderboard.blocks import Figure
from penux_leaderboard.figures import curves, forests
from penux_leaderboard.figures.flow import flow_figure
from penux_leaderboard.figures.shap import beeswarm
from penux_leaderboard.names import Names
from penux_leaderboard.standings import Standings, in_prose, records
from penux_leaderboard.wording import calibration_words, number

ORDER = ("flow", "roc", "calibration", "decision-curve", "shap", "learning-curve", "forest")
MOST_CURVES = 4
USEFUL = "A model is useful where its curve lies above both treating everyone and treating no one."
Named = Iterator[tuple[str, Figure]]


def paper_figures(run: Run) -> dict[str, Figure]:
    """`run` is in the reader's words. A figure whose tables it lacks is left out."""
    standings, found = Standings(run), {"flow": flow_figure(run)}
    if not standings.ranked:
        return found
    development = getattr(run, "development", None) if run.is_validation else run
    if development is not None:
        found |= _explanations(Standings(development))
    has_cohorts = "validation" in run.tables
    found |= _on_new_patients(standings) if has_cohorts else _in_development(standings)
    names, simulated = Names(run), " (simulated data)" * run.is_simulated
    return {
        name: replace(
            names.in_figures(figure),
            title=names.in_text(figure.title) + simulated,
            caption=names.in_text(figure.caption),
        )
        for name in ORDER
        if (figure := found.get(name))
    }


def _rows(table: pd.DataFrame | None, column: str, keys: Sequence[str]) -> pd.DataFrame | None:
    """In the order of `keys`, which is the legend's."""
    if table is None or not table[column].isin(keys).any():
        return None
    return pd.concat(table[table[column] == key] for key in keys)


def _rivals(standings: Standings) -> list[str]:
    names = [standings.quoted, standings.reference, *standings.of_kind("score")]
    return [name for name in dict.fromkeys(names) if name][:MOST_CURVES]


def _explanations(standings: Standings) -> Named:
    tables, quoted = standings.tables, standings.quoted
    swarms = standings.by_pipeline("shap_beeswarm")
    if explained := next((name for name in (quoted, standings.locked) if name in swarms), None):
        scale = standings.by_pipeline("shap_importance")[explained]["scale"].iloc[0]
        title = f"Contributions of the leading predictors in {in_prose(explained)} (SHAP values)"
        yield "shap", replace(beeswarm(swarms[explained], scale), title=title)
    learners = standings.learners[:MOST_CURVES]
    if (learned := _rows(tables.get("learning_curve"), "pipeline", learners)) is not None:
        yield "learning-curve", curves.learning_figure(learned)


def _in_development(standings: Standings) -> Named:
    tables, rivals, quoted = standings.tables, _rivals(standings), standings.quoted
    if (roc := _rows(tables.get("roc"), "pipeline", rivals)) is not None:
        yield "roc", curves.pipelines_roc(standings, roc)
    bins, smooth, spread = (
        _rows(tables.get(name), "pipeline", [quoted])
        for name in ("calibration", "smooth_calibration", "risk_distribution")
    )
    if bins is not None:
        title, note = (
            f"Calibration of {in_prose(quoted)}",
            calibration_words(standings.rows[quoted]),
        )
        yield "calibration", curves.calibration_figure(title, bins, smooth, spread, note=note)
    if (benefit := _rows(tables.get("decision"), "pipeline", rivals)) is not None:
        yield "decision-curve", curves.decision_figure(benefit, "pipeline", rivals, USEFUL)
    if standings.has_rivals:
        figure = forests.pipelines_forest(standings, standings.best_rows, "Primary model")
        yield "forest", replace(figure, title="AUC of the best pipeline of each model")


def _on_new_patients(standings: Standings) -> Named:
    """Development is the first cohort. Calibration and net benefit are those of the last."""
    tables, about = standings.tables, standings.records("cohorts")
    cohorts = [row["cohort"] for row in about if row["role"] != "site"]
    sites = [row["cohort"] for row in about if row["role"] == "site"]
    locked = list(tables["validation"]["pipeline"].unique())
    model = standings.quoted if standings.quoted in locked else standings.recommended
    rows = {
        row["cohort"]: row for row in standings.records("validation") if row["pipeline"] == model
    }

    def part(name: str, among: Sequence[str], pipelines: Sequence[str]) -> pd.DataFrame | None:
        own = _rows(tables.get(f"validation_{name}"), "pipeline", pipelines)
        return _rows(own, "cohort", among)

    if (roc := part("roc", cohorts, [model])) is not None:
        labels = {name: f"{name} ({number(rows[name]['auc'], 3)})" for name in cohorts}
        title = f"ROC curves of {in_prose(model)}"
        yield "roc", curves.roc_figure(title, roc, "cohort", labels, "AUCs are in brackets.")
    last = cohorts[-1]
    if (bins := part("calibration", cohorts, [model])) is not None:
        smooth = part("smooth_calibration", cohorts, [model])
        spread = part("risk_distribution", [last], [model])
        whose = f"The bars are for {last}. " * (spread is not None)
        note = f"{whose}In {last}: {calibration_words(rows[last])}"
        title = f"Calibration of {in_prose(model)}"
        yield "calibration", curves.calibration_figure(title, bins, smooth, spread, "cohort", note)
    rivals = [model, *(name for name in _rivals(standings)[1:] if name in locked)]
    if (benefit := part("decision", [last], rivals)) is not None:
        figure = curves.decision_figure(benefit, "pipeline", rivals, USEFUL)
        yield "decision-curve", replace(figure, title=f"Decision curves in {last}")
    if sites:
        pooled = next((r for r in records(tables.get("pooled")) if r["pipeline"] == model), None)
        figure = forests.cohorts_forest([rows[name] for name in (cohorts[0], *sites)], pooled)
        yield "forest", replace(figure, title=f"AUC of {in_prose(model)} in each cohort or site")
    else:
        shown = [name for name in locked if name not in standings.echoes]
        yield "forest", forests.carried_forest(tables["validation"], shown, cohorts)
