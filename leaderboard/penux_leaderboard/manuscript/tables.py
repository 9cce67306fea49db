"""The baseline and performance tables as text, for the page, Word and LaTeX alike."""

import math
from dataclasses import dataclass

import pandas as pd

from penux_bench.results.description.baseline import OTHER
from penux_bench.results.run import Run
from penux_bench.stats.small_groups import SMALLEST_CELL, SMALLEST_GROUP
from penux_leaderboard.decisions import threshold_kind
from penux_leaderboard.headline import BLENDED, answer_text
from penux_leaderboard.names import Names
from penux_leaderboard.standings import Standings
from penux_leaderboard.wording import Row, number, p_value, percent

BY_OUTCOME = {"all": "All", "first": "Event", "second": "No event"}
HEADLINE = {
    "auc": "AUC",
    "accuracy": "Accuracy",
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "ppv": "PPV",
    "npv": "NPV",
}
SUPPRESSION = (
    f"A count that stands for fewer than {SMALLEST_CELL} patients is merged with others or "
    f"withheld, as is a summary of fewer than {SMALLEST_GROUP} patients."
)


@dataclass(frozen=True)
class PaperTable:
    title: str
    rows: list[dict[str, str]]
    note: str


def titled(run: Run, title: str) -> str:
    return f"{title} (simulated data)" if run.is_simulated else title


def _summary(row: Row, group: str, levels: list[Row]) -> str:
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


def _p(row: Row) -> str:
    if pd.notna(row["p"]):
        return p_value(row["p"]).text
    return "" if pd.isna(row["significant"]) else "< 0.05" if row["significant"] else "≥ 0.05"


def comparison_rows(table: pd.DataFrame, groups: dict[str, str], ks: bool) -> list[dict[str, str]]:
    """`ks` adds the Kolmogorov-Smirnov test. Of two plain levels, the second says it all."""
    variables: dict[str, list[Row]] = {}
    for record in table.to_dict("records"):
        variables.setdefault(record["variable"], []).append(record)
    rows, has_gaps = [], table["missing"].any()
    for name, levels in variables.items():
        is_pair = len(levels) == 2 and levels[1]["level"] != OTHER
        for place, row in enumerate(levels[is_pair:]):
            cells = {"Variable": name if pd.isna(row["level"]) else f"{name}: {row['level']}"}
            cells |= {
                f"{label} (n = {row[f'{g}_rows']:,})": _summary(row, g, levels)
                for g, label in groups.items()
            }
            once = {"Missing": f"{row['missing']:,}"} if has_gaps else {}
            once |= {"P": _p(row), "Test": "" if pd.isna(row["test"]) else row["test"]}
            if ks:
                once["P by KS"] = "" if pd.isna(row["ks_p"]) else p_value(row["ks_p"]).text
            rows.append(cells | (dict.fromkeys(once, "") if place else once))
    return rows


def baseline_table(run: Run, table: pd.DataFrame, ks: bool = False) -> PaperTable:
    audit, described = run.manifest["audit"], table["variable"].nunique()
    notes = [
        "Values are n (% of those recorded), mean ± SD where both groups pass the Shapiro-Wilk "
        "test, and otherwise median (first to third quartile). P values are two-sided and not "
        "adjusted."
    ]
    if ks:
        notes.append("KS is the Kolmogorov-Smirnov test.")
    if audit["patients"] < audit["rows"]:
        notes.append("The tests count a patient's repeated rows as independent, so P is too small.")
    if described < audit["predictors"]:
        notes.append(
            f"These are the {described} of {audit['predictors']:,} predictors most related to the "
            "outcome, so many a small P is chance."
        )
    if table is run.tables.get("baseline"):
        notes.append(SUPPRESSION)
    cohort = "the training rows" if "validation" in run.tables else "the cohort"
    title = titled(run, f"Characteristics of {cohort} by outcome")
    notes.insert(0, f"Event: {run.dictionary.event}.")
    return PaperTable(title, comparison_rows(table, BY_OUTCOME, ks), " ".join(notes))


def performance_table(run: Run) -> PaperTable:
    board, overview = run.leaderboard, run.tables["overview"].iloc[0]
    ranked = board[board["status"] == "ok"]
    if (sets := run.tables.get("validation")) is not None:
        # Only locked pipelines meet the hold-outs; the others keep their training row.
        unlocked = ranked[~ranked["pipeline"].isin(sets["pipeline"])]
        ranked = pd.concat([sets, unlocked.assign(cohort=sets["cohort"].iloc[0])])
    models = board["pipeline"][(board["kind"] == "model") & (board["status"] == "ok")]
    # With one pipeline, auto and ensemble only repeat it.
    listed = board[(len(models) > 1) | ~board["kind"].isin(["auto", "ensemble"])]
    listed = listed.sort_values("pipeline", key=lambda name: name != run.recommended, kind="stable")
    standings, names, rows = Standings(run), Names(run), []
    headings = {standings.rank_by["name"]: standings.rank_by["label"]} | HEADLINE
    for row in listed[["pipeline"]].merge(ranked).to_dict("records"):
        said = BLENDED.get(row["pipeline"]) or names(row["pipeline"])
        said += " (primary)" * (row["pipeline"] == run.recommended)
        cells = {"Pipeline": said} | ({"Set": row["cohort"]} if "cohort" in row else {})
        cells["Events/n"] = f"{row['events']:,.0f}/{row['n']:,.0f}"
        for name in (name for name in headings if name in row):
            cell = standings.metric(row, name)
            cells[headings[name]] = f"{cell.text} ({cell.detail})" if cell.detail else cell.text
        rows.append(cells)
    own = "the held-out test rows" if overview["frozen"] else "nested cross-validation"
    if "cohort" in ranked:
        own += " of the training set, and from the locked models on each other set"
    is_fixed = threshold_kind(run) == "fixed"
    cut = "a threshold fixed in advance" if is_fixed else "thresholds chosen on training rows"
    note = (
        f"{names.in_text(answer_text(standings))} "
        f"Estimates (95% confidence intervals) from {own}, at {cut}. AUC, area under the ROC "
        "curve; PPV and NPV, positive and negative predictive value."
    )
    if not standings.by_auc:
        note += f" Rows are ranked by {standings.rank_by['label']}."
    if len(models) > 1:
        note += (
            " The highest row is partly lucky. The best single pipeline was picked, and the blend "
            "weighted, on training rows alone."
        )
    unranked = board["status"][board["status"] != "ok"].value_counts()
    if parts := [f"{count} {status}" for status, count in unranked.items()]:
        note += f" Not shown: {' and '.join(parts)}."
    return PaperTable(titled(run, "Performance of each pipeline"), rows, note)
