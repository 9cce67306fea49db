"""The paper's tables of how well the models did."""

from collections.abc import Iterable

from penux_bench.stats.variance import FEWEST_EVENTS
from penux_leaderboard.decisions import score_gaps, threshold_source
from penux_leaderboard.manuscript.parts import PaperTable
from penux_leaderboard.manuscript.study import Group, Study
from penux_leaderboard.standings import AUTO
from penux_leaderboard.wording import Row, count, estimate, percent, share

OF_RISKS = {
    "auc": "AUC",
    "calibration_slope": "Calibration slope",
    "calibration_intercept": "Calibration intercept",
    "brier": "Brier score",
}
OF_ALERTS = {
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "ppv": "PPV",
    "npv": "NPV",
    "accuracy": "Accuracy",
}
INTERVALS = "Values in parentheses are 95% confidence intervals."
AUC_IS = "AUC, area under the receiver operating characteristic curve."
IDEALS = (
    "The ideal calibration slope is 1 and the ideal intercept 0; a lower Brier score is better."
)
PREDICTIVE_VALUES = "PPV, positive predictive value; NPV, negative predictive value."
FEW = f"* Exploratory: fewer than {FEWEST_EVENTS} patients had the outcome, or were free of it."


def with_interval(row: Row, name: str, sign: str = "") -> str:
    cell = share(row, name) if name in OF_ALERTS else estimate(row, name, sign)
    return f"{cell.text} ({cell.detail})" if cell.detail else cell.text


def _cells(row: Row, metrics: dict[str, str]) -> dict[str, str]:
    return {heading: with_interval(row, name) for name, heading in metrics.items()}


def _events(row: Row) -> str:
    return f"{row['events']:,.0f}/{row['n']:,.0f}"


def _of_risks(study: Study) -> dict[str, str]:
    """The metric that ranked the pipelines leads."""
    metric = study.run.rank_by
    return ({} if metric["name"] in OF_ALERTS else {metric["name"]: metric["label"]}) | OF_RISKS


def with_role(study: Study, pipeline: str) -> str:
    if len(study.shown) == 1:
        return study.name(pipeline)
    role = {study.reference: " (reference)", study.primary: " (primary model)"}
    return study.name(pipeline) + role.get(pipeline, "")


def _by_model(study: Study, metrics: dict[str, str]) -> list[dict[str, str]]:
    rows = []
    for pipeline in study.shown:
        for place, group in enumerate(study.groups):
            if row := study.row(group, pipeline):
                cells = {"Model": "" if place else with_role(study, pipeline)}
                cells |= {"Patients": group.label} if study.new else {}
                rows.append(cells | _cells(row, metrics))
    return rows


def _sources(study: Study) -> str:
    if not study.new:
        counts = study.developed.counts
        return f"Estimates are from {study.internal_validation}, with {counts['events']:,} events."
    return (
        f"Development estimates are from {study.internal_validation}; the others are for the "
        "final model, applied unchanged."
    )


def _sources_of_rivals(study: Study) -> str:
    return joined(_sources(study), score_gaps(study.run, study.development))


def _unbounded(rows: Iterable[dict[str, str]]) -> str:
    is_open = any("∞" in cell for row in rows for cell in row.values())
    return "A slope whose interval reaches 0 has no upper limit (∞)." * is_open


def joined(*sentences: str) -> str:
    return " ".join(filter(None, sentences))


def _how_chosen(study: Study) -> str:
    models, notes = study.of_kind("model"), []
    if study.has_choice and AUTO in study.shown:
        notes.append(
            "The best single pipeline was chosen anew within each training set, so its estimate "
            "allows for that choice."
        )
        if study.new and (locked := study.standings.locked):
            notes.append(f"In new patients, it is the same model as {study.said(locked)}.")
    if study.development and set(models) - set(study.shown) and study.has_choice:
        by_test = study.standings.best_by_test_folds
        where = "test folds" if by_test else "inner folds of the final fit"
        notes.append(f"Each method is shown by its pipeline that did best on the {where}.")
        if by_test or not study.developed.counts["frozen"]:
            notes.append(
                "That choice used the same development patients, so these development estimates "
                "may be optimistic."
            )
    if study.has_choice:
        notes.append(
            "The highest of several estimates tends to be optimistic, so the primary model’s is "
            "the one to rely on."
        )
    return " ".join(notes)


def performance_table(study: Study) -> PaperTable:
    rows = _by_model(study, _of_risks(study))
    return PaperTable(
        f"Discrimination and calibration of the model{'s' * (len(study.shown) > 1)}",
        rows,
        joined(
            _sources_of_rivals(study),
            INTERVALS,
            _how_chosen(study),
            IDEALS,
            _unbounded(rows),
            AUC_IS,
        ),
        text_columns=1 + bool(study.new),
    )


def alerts_table(study: Study) -> PaperTable:
    return PaperTable(
        "Classification at the alert threshold",
        _by_model(study, OF_ALERTS),
        joined(
            _sources_of_rivals(study), threshold_source(study.run), INTERVALS, PREDICTIVE_VALUES
        ),
        text_columns=1 + bool(study.new),
    )


def threshold_used(study: Study, group: Group) -> str:
    """Cross-validation has one for each fold."""
    if not (used := study.threshold(group)):
        return ""
    low, high = (percent(used[f"threshold_{end}"], 1) for end in ("min", "max"))
    return low if low == high else f"{low} to {high}"


def side_by_side(study: Study) -> PaperTable | None:
    if not study.new:
        return None
    columns = {}
    for group in study.groups:
        if row := study.row(group, study.primary):
            columns[group.label + "*" * bool(group.counts["exploratory"])] = (
                {"Events/records": _events(row)}
                | _cells(row, _of_risks(study))
                | {"Alert threshold": threshold_used(study, group)}
                | _cells(row, OF_ALERTS)
            )
    measures = next(iter(columns.values()), {})
    rows = [{"Measure": m} | {name: own[m] for name, own in columns.items()} for m in measures]
    varies = " to " in threshold_used(study, study.developed)
    note = joined(
        _sources(study),
        "Each training set chose its own threshold, so development has a range." * varies,
        *(INTERVALS, IDEALS, _unbounded(rows), AUC_IS, PREDICTIVE_VALUES),
        FEW * any(name.endswith("*") for name in columns),
    )
    return PaperTable(f"Performance of {study.subject} in development and validation", rows, note)


def _breakdown(title: str, heading: str, parts: list[tuple[str, Row]], note: str) -> PaperTable:
    """A part with no row heads the parts under it."""
    metrics = {k: OF_RISKS[k] for k in list(OF_RISKS)[:3]}
    metrics |= {k: OF_ALERTS[k] for k in ("sensitivity", "specificity")}
    rows = [
        {heading: name + "*" * bool(row.get("exploratory"))}
        | ({"Events/records": _events(row)} | _cells(row, metrics) if row else {})
        for name, row in parts
    ]
    few = FEW * any(row.get("exploratory") for _, row in parts)
    return PaperTable(title, rows, joined(note, INTERVALS, _unbounded(rows), AUC_IS, few))


def sites_table(study: Study) -> PaperTable:
    parts: list[tuple[str, Row]] = [
        (site.label, {**row, "exploratory": site.counts["exploratory"]})
        for site in study.sites
        if (row := study.row(site, study.primary))
    ]
    title = f"Performance of {study.subject} at each validation site"
    hidden = sum(g.counts["n"] for g in study.new) - sum(s.counts["n"] for s in study.sites)
    small = f"Small sites, with {count(hidden, 'record')} in all, are not shown." * (hidden > 0)
    return _breakdown(title, "Site", parts, joined("The final model was applied unchanged.", small))


def subgroup_rows(study: Study, group: Group) -> list[Row]:
    if study.new:
        return study.own("validation_subgroups", cohort=group.name, pipeline=study.primary)
    return study.own("subgroups", pipeline=study.primary)


def subgroups_table(study: Study) -> PaperTable:
    parts: list[tuple[str, Row]] = []
    for group in study.groups:
        if rows := subgroup_rows(study, group):
            parts += [(group.label, {})] * bool(study.new)
            parts += [(f"{row['variable']}: {row['level']}", row) for row in rows]
    title = f"Performance of {study.subject} in subgroups"
    return _breakdown(title, "Subgroup", parts, _sources(study))
