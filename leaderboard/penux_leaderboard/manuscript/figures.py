"""The figures of a paper: the page's own, for the primary model and the reference."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import pandas as pd

from penux_bench.results.description.baseline import OTHER
from penux_bench.results.run import Run
from penux_leaderboard.blocks import Figure
from penux_leaderboard.figures import curves, forests
from penux_leaderboard.figures.flow import flow_figure
from penux_leaderboard.figures.shap import beeswarm
from penux_leaderboard.manuscript.study import Group, Study
from penux_leaderboard.manuscript.tables import by_variable
from penux_leaderboard.readers_words import in_readers_words
from penux_leaderboard.wording import estimate, in_words, number

ORDER = ("flow", "roc", "calibration", "decision-curve", "shap", "learning-curve", "forest")
MOST_CURVES = 4
ROC = "Receiver operating characteristic curves"
USEFUL = "A model is useful where its curve lies above both treating everyone and treating no one."
Named = Iterator[tuple[str, Figure]]


def paper_figures(run: Run, study: Study | None = None) -> dict[str, Figure]:
    """`run` is as stored, and `study` is its own. A figure that lacks its tables is left out."""
    study = study or Study(in_readers_words(run))
    found = {"flow": flow_figure(study.run)}
    if study.standings.ranked and study.shown:
        found |= _curves(study)
        found |= _forest(study)
        found |= _explanations(study, run.development or run)
    return {
        name: replace(found[name], title=study.titled(found[name].title))
        for name in ORDER
        if name in found
    }


def _rows(table: pd.DataFrame | None, column: str, names: dict[str, str]) -> pd.DataFrame | None:
    """Under their names in words, and in that order, which is the legend's."""
    if table is None or not table[column].isin(list(names)).any():
        return None
    parts = (table[table[column] == key].assign(**{column: said}) for key, said in names.items())
    return pd.concat(parts)


def _of(
    study: Study, name: str, pipelines: Sequence[str], groups: Sequence[Group] = ()
) -> pd.DataFrame | None:
    """From development's table or, with `groups`, from the one that has each cohort."""
    run = study.run if groups else study.development
    table = run.tables.get(f"validation_{name}" if groups else name) if run else None
    table = _rows(table, "pipeline", {pipeline: study.name(pipeline) for pipeline in pipelines})
    return _rows(table, "cohort", {g.name: g.label for g in groups}) if groups else table


def _rivals(study: Study) -> list[str]:
    kept = {study.primary, study.reference, *study.of_kind("score")}
    return [name for name in study.shown if name in kept][:MOST_CURVES]


def _roc(study: Study) -> Named:
    note = "The key gives each area under the curve."
    if not study.developed.counts["frozen"]:
        note += " Curves from cross-validation are means over the outer folds."
    if study.new:
        aucs = {group.label: study.row(group, study.primary) for group in study.groups}
        title, by = f"{ROC} of {study.said(study.primary)}", "cohort"
        roc = _of(study, "roc", [study.primary], study.groups)
    else:
        aucs = {study.name(name): study.row(study.developed, name) for name in _rivals(study)}
        title, by, roc = ROC, "pipeline", _of(study, "roc", _rivals(study))
    if roc is not None:
        labels = {name: f"{name} ({number(row.get('auc'), 3)})" for name, row in aucs.items()}
        yield "roc", curves.roc_figure(title, roc, by, labels, note)


def _curves(study: Study) -> Named:
    """With new patients, the distribution of risks and net benefit are the last cohort's."""
    yield from _roc(study)
    groups, last, primary = study.groups * bool(study.new), study.groups[-1], [study.primary]
    where = last.phrase if study.new else study.internal_validation
    if (bins := _of(study, "calibration", primary, groups)) is not None:
        smooth = _of(study, "smooth_calibration", primary, groups)
        spread = _of(study, "risk_distribution", primary, groups[-1:])
        slope, intercept = (
            in_words(estimate(study.row(last, study.primary), f"calibration_{name}"))
            for name in ("slope", "intercept")
        )
        has_bars = study.new and spread is not None
        note = f"The bars are for {where}, where" if has_bars else f"In {where},"
        note += f" the slope was {slope} and the intercept {intercept}."
        title, by = f"Calibration of {study.said(study.primary)}", "cohort" * bool(study.new)
        yield "calibration", curves.calibration_figure(title, bins, smooth, spread, by, note)
    if (benefit := _of(study, "decision", _rivals(study), groups[-1:])) is not None:
        figure = curves.decision_figure(benefit, "pipeline", benefit["pipeline"].unique(), USEFUL)
        yield "decision-curve", replace(figure, title=f"Decision curves in {where}")


def _forest(study: Study) -> Named:
    if study.sites:
        groups = (study.developed, *study.sites)
        rows = [{**study.row(group, study.primary), "cohort": group.label} for group in groups]
        pooled = next(iter(study.own("pooled", pipeline=study.primary)), None)
        title = f"AUC of {study.said(study.primary)} in development and at each validation site"
        yield "forest", replace(forests.cohorts_forest(rows, pooled), title=title)
    elif study.new:
        rows = [
            {**row, "pipeline": study.name(name), "cohort": group.label}
            for name in study.shown
            for group in study.groups
            if (row := study.row(group, name))
        ]
        names, labels = list(map(study.name, study.shown)), [g.label for g in study.groups]
        figure = forests.carried_forest(pd.DataFrame(rows), names, labels)
        yield "forest", replace(figure, title="AUC in development and in new patients")
    elif study.standings.has_rivals:
        figure = forests.pipelines_forest(
            study.standings, study.standings.best_rows, "Primary model"
        )
        title = f"AUC of each model in {study.internal_validation}"
        caption = study.names.in_text(figure.caption)
        yield "forest", replace(study.names.in_figures(figure), title=title, caption=caption)


def _high_levels(stored: Run) -> dict[str, str]:
    """For each predictor with two levels, the one that counts as high: the later, as stored."""
    words, baseline = stored.dictionary, stored.tables.get("baseline")
    return {
        words.title(name): words.level(name, levels[1]["level"])
        for name, levels in ({} if baseline is None else by_variable(baseline)).items()
        if len(levels) == 2 and levels[1]["level"] != OTHER
    }


def _explanations(study: Study, stored: Run) -> Named:
    for name in dict.fromkeys(filter(None, (study.primary, study.standings.locked))):
        if (swarm := _of(study, "shap_beeswarm", [name])) is not None:
            scale = study.in_development("shap_importance", pipeline=name)[0]["scale"]
            title = f"Contributions of the leading predictors to {study.said(name)}"
            yield "shap", replace(beeswarm(swarm, scale, _high_levels(stored)), title=title)
            break
    learners = study.standings.learners[:MOST_CURVES]
    if (learned := _of(study, "learning_curve", learners)) is not None:
        yield "learning-curve", curves.learning_figure(learned)
