"""What only a validation's page has."""

from collections.abc import Iterator

from markupsafe import Markup

from penux_bench.results.run import Run
from penux_bench.stats.variance import FEWEST_EVENTS
from penux_leaderboard.blocks import Block, Bullets, Cell, Facts, Section, Table, Text
from penux_leaderboard.cautions import cautions
from penux_leaderboard.decisions import recalibration, threshold_rule
from penux_leaderboard.headline import against_reference
from penux_leaderboard.sections import ranking
from penux_leaderboard.standings import Standings, metric_labels, records
from penux_leaderboard.validation import differences, sites
from penux_leaderboard.validation.side_by_side import Cohorts, auc_bars, auc_table, details
from penux_leaderboard.wording import estimate, figure_cell, in_words, listed, percent

LEFT_OUT = {
    "rows_in_table": "Rows in the table",
    "known_by_key": "In development, by key",
    "known_by_values": "In development, by copied rows or images",
    "without_outcome": "No outcome",
    "without_predictors": "No known predictor",
}


def sections(run: Run) -> Iterator[Section]:
    cohorts = Cohorts(run)
    yield Section("", list(_answer(run, cohorts)))
    yield Section("Development and validation, side by side", [auc_table(cohorts)], order=10)
    carried = [details(cohorts), auc_bars(cohorts)]
    yield Section("How well does it carry over?", carried, "Results", 50)
    yield from sites.sections(cohorts)
    yield from differences.sections(cohorts, "Shift", 70)
    for board in ranking.sections(run):
        yield Section(f"Leaderboard on {cohorts.names[1]}", board.blocks, "Leaderboard", 90)
    yield Section("Who was analysed", _rows(run), "Methods", 700)
    yield Section("What was done", [Bullets(_methods(run))], "Methods", 710)


def _answer(run: Run, cohorts: Cohorts) -> Iterator[Block]:
    about, (before, name) = run.manifest["validation"], cohorts.names
    then, now = cohorts.rows[before, run.recommended], cohorts.rows[name, run.recommended]
    members = about["members"][run.recommended]
    if run.is_simulated:
        yield Text("These models were developed on simulated patients.", "warning")
    if cohorts.about[name]["exploratory"]:
        few = f"Fewer than {FEWEST_EVENTS} new patients had the rarer outcome."
        yield Text(f"These results are exploratory. {few}", "warning")
    for note in about["notes"]:
        if note["code"] in ("inverted outcome", "exported"):
            yield Text(note["text"], "warning")
    text = Markup(
        "On {} ({}), the model chosen in development, <b>{}</b>, reached an <b>AUC of {}</b>, "
        "against {} in development. The event, {}, occurred in {} of records, against {}."
    ).format(
        name,
        cohorts.size(name),
        members[0] if len(members) == 1 else f"a blend of {len(members)} models",
        in_words(estimate(now, "auc")),
        in_words(estimate(then, "auc")),
        run.dictionary.event,
        percent(cohorts.about[name]["prevalence"], 1),
        percent(cohorts.about[before]["prevalence"], 1),
    )
    yield Text(text, "lead")
    if compared := against_reference(Standings(run)):
        yield Text(compared, "lead")
    yield from (Text(caution, "warning") for caution in cautions(run))
    labels = metric_labels(run.tables)
    facts = {
        labels[metric]: Cell(
            estimate(now, metric).text,
            f"{estimate(now, metric).detail}; was {estimate(then, metric).text}".lstrip("; "),
        )
        for metric in ("auc", "sensitivity", "specificity", "ppv", "calibration_slope")
        if metric in labels
    }
    yield Facts(facts)
    known = int(run.tables["left_out"][["known_by_key", "known_by_values"]].sum(axis=None))
    yield Text(
        f"These figures, with their 95% intervals, are the row {run.recommended}: the one to "
        "quote, as it was chosen before this cohort was seen. Nothing was refitted."
        + f" Left out as already in development: {known:,} of the records."
        * bool(known),
        "note",
    )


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
    notes = [note["text"] for note in run.manifest["validation"]["notes"]]
    return [*blocks, Bullets(notes)] if notes else blocks


def _methods(run: Run) -> list[str]:
    about = run.manifest["validation"]
    exported = any(note["code"] == "exported" for note in about["notes"])
    made_of = [
        f"{name} {'blends' if len(members) > 1 else 'is'} {listed(members, 20)}."
        for name, members in about["members"].items()
        if members != [name]
    ]
    locked = (
        "Each model, its preprocessing and its calibration were locked on the development cohort."
    )
    lent = "development's usual values" if exported else "the most similar development patients"
    return [
        " ".join([locked, *made_of]),
        recalibration(run),
        threshold_rule(run),
        f"Intervals: {run.tables['overview']['method'].item()}.",
        "An export holds no patient, so those who were in development could not be found."
        if exported
        else "Patients who were in development were found by patient key and by copied rows.",
        "Gaps like those in development were filled as in development. For other unknown values, "
        f"and labels that development never saw, the risk is averaged over {lent}."
        + " A row with too many was left out, as having no known predictor."
        * exported,
    ]
