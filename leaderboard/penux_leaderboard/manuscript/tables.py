"""The patients' characteristics as text, for the page, Word and LaTeX alike."""

import math

import pandas as pd

from penux_bench.results.description.baseline import OTHER
from penux_bench.results.run import Run
from penux_bench.stats.small_groups import SMALLEST_CELL, SMALLEST_GROUP
from penux_leaderboard.manuscript.parts import PaperTable
from penux_leaderboard.standings import records
from penux_leaderboard.wording import Row, listed_in_full, number, p_value, percent

BY_OUTCOME = {"all": "All", "first": "Event", "second": "No event"}
SUPPRESSION = (
    f"A count that stands for fewer than {SMALLEST_CELL} patients is merged with others or "
    f"withheld, as is a summary of fewer than {SMALLEST_GROUP} patients."
)


def summary(row: Row, group: str, levels: list[Row]) -> str:
    if row["summary"] == "withheld":
        return "withheld"
    if row["summary"] == "count":
        if not (recorded := sum(level[group] for level in levels)):
            return "not recorded"
        among = f"/{recorded:,.0f}" * bool(row["missing"])
        return f"{row[group]:,.0f}{among} ({percent(row[group] / recorded, 1)})"
    if pd.isna(row[group]):
        return "not recorded"
    is_mean = row["summary"] == "mean"
    spread = row["all_sd"] if is_mean else row["all_q3"] - row["all_q1"]
    digits = min(max(1 - math.floor(math.log10(spread or abs(row["all"]) or 10)), 0), 15)
    centre, sd, low, high = (number(row[group + p], digits) for p in ("", "_sd", "_q1", "_q3"))
    between = " to " if row[f"{group}_q1"] < 0 else "–"
    return f"{centre} ± {sd}" if is_mean else f"{centre} ({low}{between}{high})"


def p_text(row: Row) -> str:
    if pd.notna(row["p"]):
        return p_value(row["p"]).text
    return "" if pd.isna(row["significant"]) else "< 0.05" if row["significant"] else "≥ 0.05"


def by_variable(table: pd.DataFrame) -> dict[str, list[Row]]:
    variables: dict[str, list[Row]] = {}
    for record in records(table):
        variables.setdefault(record["variable"], []).append(record)
    return variables


def shown_levels(levels: list[Row]) -> list[Row]:
    """Of two plain levels, one says it all: the second, unless that is a no."""
    if len(levels) != 2 or levels[1]["level"] == OTHER:
        return levels
    return [levels[str(levels[1]["level"]).casefold() not in ("no", "absent", "negative", "none")]]


def level_name(row: Row) -> str:
    return row["variable"] if pd.isna(row["level"]) else f"{row['variable']}: {row['level']}"


def comparison_rows(table: pd.DataFrame, groups: dict[str, str], ks: bool) -> list[dict[str, str]]:
    """`ks` adds the Kolmogorov-Smirnov test."""
    rows, has_gaps = [], table["missing"].any()
    for levels in by_variable(table).values():
        for place, row in enumerate(shown_levels(levels)):
            cells = {"Variable": level_name(row)}
            cells |= {
                f"{label} (n = {row[f'{g}_rows']:,})": summary(row, g, levels)
                for g, label in groups.items()
            }
            once = {"Missing": f"{row['missing']:,}"} if has_gaps else {}
            once |= {"P": p_text(row), "Test": "" if pd.isna(row["test"]) else row["test"]}
            if ks:
                once["P by KS"] = "" if pd.isna(row["ks_p"]) else p_value(row["ks_p"]).text
            rows.append(cells | (dict.fromkeys(once, "") if place else once))
    return rows


def how_compared(table: pd.DataFrame, repeats: bool) -> str:
    """A note on the summaries and tests that the table has. `repeats` if patients do."""
    forms = {
        "count": "n (% of those recorded)",
        "median": "median (first to third quartile)",
        "mean": "mean ± SD where both groups passed the Shapiro-Wilk test of normality",
    }
    used = [form for name, form in forms.items() if (table["summary"] == name).any()]
    notes = [f"Values are {', or '.join(used)}."] * bool(used)
    if tests := sorted(set(table["test"].dropna()) - {""}, key=str.casefold):
        named = listed_in_full(tests).replace("Chi-", "chi-").replace("'", "’")
        notes.append(f"P values, from {named} tests, are two-sided and not adjusted.")
        if repeats:
            notes.append("They treat a patient’s records as independent, so may be too small.")
    return " ".join(notes)


def baseline_table(
    run: Run, table: pd.DataFrame, ks: bool = False, groups: dict[str, str] = BY_OUTCOME
) -> PaperTable:
    audit, described = run.manifest["audit"], run.tables["baseline"]["variable"].nunique()
    notes = [f"Event: {run.dictionary.event}."] * (groups == BY_OUTCOME)
    notes.append(how_compared(table, audit["patients"] < audit["rows"]))
    if ks:
        notes.append("KS is the Kolmogorov-Smirnov test.")
    if described < audit["predictors"]:
        notes.append(
            f"Only the {described} of {audit['predictors']:,} predictors most related to the "
            "outcome are described, so many a small P is chance."
        )
    if table is run.tables.get("baseline"):
        notes.append(SUPPRESSION)
    title = "Characteristics of the development patients, by outcome"
    return PaperTable(title, comparison_rows(table, groups, ks), " ".join(notes))
