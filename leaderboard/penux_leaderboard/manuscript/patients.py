"""The paper's tables of patients: by outcome, and development beside each new cohort."""

import re
from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from penux_bench.results.description.baseline import OTHER, WITHHELD
from penux_bench.results.run import Run
from penux_leaderboard.manuscript.parts import PaperTable
from penux_leaderboard.manuscript.study import Group, Study
from penux_leaderboard.manuscript.tables import (
    BY_OUTCOME,
    SUPPRESSION,
    baseline_table,
    by_variable,
    comparison_rows,
    how_compared,
    level_name,
    p_text,
    shown_levels,
    summary,
)
from penux_leaderboard.wording import Row, capitalised, number, percent

MOST_ROWS, LEADING_PREDICTORS = 36, 18
# Every journal expects these in the first table, however little they predict.
_DEMOGRAPHIC = re.compile(r"\b(age|sex|gender)\b", re.IGNORECASE)
_NO_VALUE, MISSING = "–", "Missing, n"
Key = tuple[str, str, str]
Cells = dict[str, str]


def _for_print(rows: list[dict[str, str]]) -> list[dict[str, str]]:
    """The note names the tests, and a group's size goes under its name."""
    renamed = {"Variable": "Characteristic", "P": "P value", "Missing": MISSING}
    return [
        {
            renamed.get(key) or re.sub(r" (?=\(n = [\d,]+\)$)", "\n", key): cell
            for key, cell in row.items()
            if key != "Test"
        }
        for row in rows
    ]


def _suppression(table: pd.DataFrame) -> str:
    is_used = (table["summary"] == WITHHELD).any() or (table["level"] == OTHER).any()
    return f" {SUPPRESSION}" * bool(is_used)


def _outcome_headings(run: Run) -> dict[str, str]:
    words, audit = run.dictionary, run.manifest["audit"]
    if re.search("[=:]", words.event):
        return BY_OUTCOME
    others = [words.level(audit["outcome"], value) for value in audit["other_values"]]
    is_named = len(others) == 1 and others != audit["other_values"] and " " in others[0]
    return {"all": "All", "first": words.event, "second": others[0] if is_named else "Others"}


def _by_outcome(run: Run, table: pd.DataFrame) -> PaperTable:
    built = baseline_table(run, table, groups=_outcome_headings(run))
    return replace(
        built, rows=_for_print(built.rows), note=built.note.removesuffix(f" {SUPPRESSION}")
    )


def excluded(study: Study) -> PaperTable | None:
    if not study.development or (table := study.development.tables.get("excluded")) is None:
        return None
    audit = study.development.manifest["audit"]
    return PaperTable(
        "Analysed and excluded records in development",
        _for_print(comparison_rows(table, {"first": "Analysed", "second": "Excluded"}, ks=False)),
        how_compared(table, audit["patients"] < audit["rows"]) + _suppression(table),
    )


def _beside(
    study: Study, table: pd.DataFrame, group: Group, gaps: Cells
) -> Iterator[tuple[Key, Cells]]:
    """One new cohort's rows, each under its variable, its name and development's value."""
    smd = {row["feature"]: row["smd"] for row in study.own("shift", cohort=group.name)}
    for variable, levels in by_variable(table[table["cohort"] == group.name]).items():
        for place, row in enumerate(shown_levels(levels)):
            before = "" if study.is_of_export else summary(row, "first", levels)
            cells = {_sized("Development", row["first_rows"]): before} if before else {}
            cells[_sized(group.label, row["second_rows"])] = summary(row, "second", levels)
            if gaps:
                cells[MISSING] = "" if place else gaps[variable]
            if len(study.new) == 1 and before:
                is_one = len(levels) <= 2 and not place and pd.notna(smd.get(variable))
                cells["SMD"] = number(abs(smd[variable])) if is_one else ""
                cells["P value"] = "" if place else p_text(row)
            yield (variable, level_name(row), before), cells


def _sized(label: str, rows: int) -> str:
    return f"{label}\n(n = {rows:,})"


def _gaps(study: Study, table: pd.DataFrame) -> Cells:
    """By variable, the count in each cohort. Empty if there is no gap at all."""
    if not table[["first_missing", "second_missing"]].any(axis=None):
        return {}
    found = {}
    for variable, rows in by_variable(table).items():
        new = {row["cohort"]: f"{row['second_missing']:,}" for row in rows}
        before = [f"{rows[0]['first_missing']:,}"] * (not study.is_of_export)
        found[variable] = " / ".join([*before, *(new.get(g.name, _NO_VALUE) for g in study.new)])
    return found


def _by_cohort(study: Study, table: pd.DataFrame) -> PaperTable:
    """Each new cohort was compared with development on its own, so a characteristic can have
    two forms. It then gets a row for each."""
    merged: dict[Key, Cells] = {}
    headings: Cells = {}
    gaps = _gaps(study, table)
    for group in study.new:
        for key, cells in _beside(study, table, group, gaps):
            merged.setdefault(key, {}).update(cells)
            headings |= dict.fromkeys(cells, _NO_VALUE)
    if gaps and len(study.new) > 1:
        headings[MISSING] = headings.pop(MISSING)
    order = {variable: place for place, variable in enumerate(table["variable"].unique())}
    keys = sorted(merged, key=lambda key: order[key[0]])
    rows = [{"Characteristic": key[1]} | headings | merged[key] for key in keys]
    repeats = any(group.counts["patients"] < group.counts["n"] for group in study.groups)
    note = how_compared(table if "P value" in headings else table.assign(test=""), repeats)
    note += " SMD, absolute standardised mean difference." * ("SMD" in headings)
    if study.development and study.developed.counts["frozen"]:
        note += " Development is represented by its training set."
    if gaps and not study.is_of_export:
        note += " Missing values are given for each cohort in turn."
    if study.development and study.development.manifest["settings"].get("max_predictors"):
        note += " Predictors that no final model uses were not read in the new patients."
    if any(_NO_VALUE in row.values() for row in rows):
        note += " A dash means that the cohort is summarised in another row, or not at all."
    who = "validation" if study.is_of_export else "development and validation"
    return PaperTable(
        f"Characteristics of the {who} patients",
        [_events(study, list(headings)), *rows],
        note,
    )


def _events(study: Study, headings: list[str]) -> Cells:
    counts = [(group.counts["events"], group.counts["n"]) for group in study.groups]
    if study.is_of_export:
        del counts[0]
    elif study.development and study.developed.counts["frozen"]:
        # After a single split, new patients are set beside the training set.
        fold = study.standings.plan["folds"][0]
        counts[0] = fold["training_events"], fold["training_rows"]
    cells = (f"{events:,} ({percent(events / n, 1)})" for events, n in counts)
    row = dict.fromkeys(headings, "") | dict(zip(headings, cells, strict=False))
    return {"Characteristic": capitalised(study.run.dictionary.event)} | row


def _leading(study: Study, table: pd.DataFrame) -> pd.DataFrame:
    """In their own order: age, sex, the subgroups, and those that the model leans on most."""
    shap = study.in_development("shap_importance", pipeline=study.primary)
    ranked = [row["feature"] for row in sorted(shap, key=lambda row: -row["mean_abs_shap"])]
    if not ranked and study.development and "baseline" in study.development.tables:
        ranked = list(study.development.tables["baseline"].sort_values("p")["variable"].unique())
    names = list(table["variable"].unique())
    kept = {*filter(_DEMOGRAPHIC.search, names), *(ranked or names)[:LEADING_PREDICTORS]}
    kept |= {row["variable"] for row in study.own("subgroups")}
    return table[table["variable"].isin(kept)]


def described(study: Study, table: pd.DataFrame, shared: bool = True) -> PaperTable:
    """`table` is a `baseline` or a `validation_baseline`."""
    run = study.development or study.run
    built = _by_cohort(study, table) if "cohort" in table else _by_outcome(run, table)
    return replace(built, note=built.note + _suppression(table) * shared)


def characteristics(study: Study) -> dict[str, PaperTable]:
    """`patients` for the paper. The supplement has `all_patients`, if that table is long, and
    `by_outcome`, if that table compares cohorts."""
    baseline = study.development.tables.get("baseline") if study.development else None
    if (whole := study.run.tables.get("validation_baseline", baseline)) is None:
        return {} if study.is_of_export else {"patients": _from_shift(study)}
    found = (
        {} if baseline is None or whole is baseline else {"by_outcome": described(study, baseline)}
    )
    if len((full := described(study, whole)).rows) <= MOST_ROWS:
        return found | {"patients": full}
    short = described(study, _leading(study, whole))
    note = f"The leading predictors are shown, and the supplement has the rest. {short.note}"
    in_full = replace(full, title=f"{full.title}, in full")
    return found | {"patients": replace(short, note=note), "all_patients": in_full}


def _spread(row: Row, side: str) -> str:
    if pd.notna(share := row[f"{side}_share"]):
        return percent(share, 1)
    if pd.isna(row[f"{side}_median"]):
        return _NO_VALUE
    low, median, high = (
        f"{row[f'{side}_{q}']:,g}".replace("-", "−") for q in ("q1", "median", "q3")
    )
    return f"{median} ({low}{' to ' if row[f'{side}_q1'] < 0 else '–'}{high})"


def _from_shift(study: Study) -> PaperTable:
    """All that an older validation knows of both cohorts."""
    rows = [
        {
            "Characteristic": row["feature"] + f": {row['level']}" * pd.notna(row["level"]),
            "Development": _spread(row, "development"),
            group.label: _spread(row, "new"),
            "SMD": number(abs(row["smd"])) if pd.notna(row["smd"]) else _NO_VALUE,
            "Missing in validation": percent(row["new_missing"], 1),
        }
        for group in study.new[:1]
        for row in study.own("shift", cohort=group.name)
    ]
    return PaperTable(
        "Characteristics of the development and validation patients",
        rows,
        "Values are median (first to third quartile) or a percentage of those recorded. SMD, "
        "absolute standardised mean difference. A dash means that the value is not available.",
    )
