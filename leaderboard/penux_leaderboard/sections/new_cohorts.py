"""What only a validation's page has."""

from collections.abc import Iterator

from penux_bench.results.run import Run
from penux_bench.stats.variance import FEWEST_EVENTS
from penux_leaderboard.blocks import Block, Bullets, Cell, Facts, Folded, Section, Table, Text
from penux_leaderboard.cautions import cautions
from penux_leaderboard.decisions import recalibration, threshold_rule
from penux_leaderboard.headline import against_reference
from penux_leaderboard.sections import ranking
from penux_leaderboard.sections._cohort_baselines import baseline_sections
from penux_leaderboard.standings import in_prose, metric_labels, records
from penux_leaderboard.validation import differences, sites, updating
from penux_leaderboard.validation.side_by_side import Cohorts, auc_forest, auc_table, details
from penux_leaderboard.validation.summary import failing_sites, rows_left_out, verdict_blocks
from penux_leaderboard.validation.verdict import RULE
from penux_leaderboard.wording import figure_cell, listed, percent, share

LEFT_OUT = {
    "rows_in_table": "Rows in the table",
    "known_by_key": "In development, by key",
    "known_by_values": "In development, by copied rows or images",
    "without_outcome": "No outcome",
    "without_predictors": "Too few known predictors",
}


def sections(run: Run) -> Iterator[Section]:
    cohorts = Cohorts(run)
    yield Section("", [*verdict_blocks(run), *_warnings(run, cohorts), *_model(run, cohorts)])
    yield Section("Development and validation, side by side", [details(cohorts)], "Results", 50)
    yield from updating.sections(cohorts, "Results", 55)
    yield from sites.sections(cohorts)
    yield from differences.sections(cohorts, "Patients", 70)
    yield from baseline_sections(run, "Patients", 71)
    if len(cohorts.pipelines) > 1 or (run.leaderboard["status"] != "ok").any():
        every = [auc_forest(cohorts), Folded("The same as a table", [auc_table(cohorts)])]
        yield Section("Every locked model", every, "Leaderboard", 80)
        for board in ranking.sections(run):
            yield Section(f"Leaderboard on {cohorts.names[1]}", board.blocks, "Leaderboard", 90)
    yield Section("Who was analysed", _rows(run), "Methods", 700)
    yield Section("What was done", [Bullets(_methods(run, cohorts))], "Methods", 710)


def _warnings(run: Run, cohorts: Cohorts) -> Iterator[Text]:
    said = [failing_sites(run)]
    if run.is_simulated:
        said.append("These models were developed on simulated patients.")
    if cohorts.about[cohorts.names[1]]["exploratory"]:
        few = f"Fewer than {FEWEST_EVENTS} new patients had the rarer outcome."
        said.append(f"These results are exploratory. {few}")
    said += [
        note["text"] for note in run.manifest["validation"]["notes"] if note["code"] != "remark"
    ]
    is_whole = run.tables["left_out"]["rows_in_table"].sum() == cohorts.about[cohorts.names[1]]["n"]
    yield Text(rows_left_out(run), "note" if is_whole else "warning")
    yield from (Text(text, "warning") for text in (*said, *cautions(run)) if text)


def _model(run: Run, cohorts: Cohorts) -> Iterator[Block]:
    (before, name), model = cohorts.names, cohorts.recommended
    members = run.manifest["validation"]["members"][run.recommended]
    what = members[0] if len(members) == 1 else f"a blend of {len(members)} models"
    rates = (percent(cohorts.about[each]["prevalence"], 1) for each in (name, before))
    yield Text(
        "The event, {}, occurred in {} of records, against {} in development. ".format(
            run.dictionary.event, *rates
        )
        + f"The model is {what}. It was chosen before these patients were seen, so its figures "
        "are the ones to quote. Nothing was refitted."
    )
    if not run.is_of_export and (compared := against_reference(cohorts.standings)):
        yield Text(compared)
    then, now, labels = (
        cohorts.rows[before, model],
        cohorts.rows[name, model],
        metric_labels(run.tables),
    )
    facts = {
        labels[metric]: Cell(
            share(now, metric).text,
            f"{share(now, metric).detail}; was {share(then, metric).text}".lstrip("; "),
        )
        for metric in ("sensitivity", "specificity", "ppv", "npv")
        if metric in labels
    }
    threshold = Cell(cohorts.threshold(model), f"as {cohorts.threshold_kind}")
    yield Facts({"Alert threshold": threshold} | facts)


def _rows(run: Run) -> list[Block]:
    table = run.tables["left_out"]
    rows = [
        {"Cohort": row["cohort"]}
        | {label: figure_cell(row[key]) for key, label in LEFT_OUT.items() if key in row}
        for row in records(table)
    ]
    blocks: list[Block] = [Table(rows, title="Rows left out", data=table)]
    if (unseen := run.tables.get("unseen")) is not None:
        cells = [
            {"Predictor": r["feature"], "Cohort": r["cohort"], "Cells": figure_cell(r["cells"])}
            for r in records(unseen)
        ]
        blocks.append(Table(cells, title="Labels that development never saw", data=unseen))
    notes = [n["text"] for n in run.manifest["validation"]["notes"] if n["code"] == "remark"]
    return [*blocks, Bullets(notes)] if notes else blocks


def _methods(run: Run, cohorts: Cohorts) -> list[str]:
    made_of = [
        f"{in_prose(name).capitalize()} consists of {listed(members, 20)}."
        for name, members in run.manifest["validation"]["members"].items()
        if members != [name] and name not in cohorts.standings.echoes
    ]
    locked = (
        "Each model, its preprocessing and its calibration were locked on the development cohort."
    )
    exported = run.is_of_export
    lent = "development's usual values" if exported else "the most similar development patients"
    return [
        " ".join([locked, *made_of]),
        recalibration(run),
        threshold_rule(run),
        cohorts.method(),
        f"Intervals: {run.tables['overview']['method'].item()}.",
        RULE,
        "An export holds no patient, so those who were in development could not be found."
        if exported
        else "Patients who were in development were found by patient key and by copied rows.",
        "Gaps like those in development were filled as in development. For other unknown values, "
        f"and labels that development never saw, the risk is averaged over {lent}."
        + " A row with too many was left out."
        * exported,
    ]
