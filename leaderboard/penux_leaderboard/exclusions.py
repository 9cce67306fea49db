"""How many records were left out of each cohort, and why."""

import re

from penux_bench.results.run import Run
from penux_leaderboard.standings import records

NO_OUTCOME = "with no recorded outcome"
EXCLUSIONS = {
    "from patients in development": ["known_by_key", "known_by_values"],
    NO_OUTCOME: ["without_outcome"],
    "with too few known predictors": ["without_predictors"],
}


def set_name(holdout: str) -> str:
    return re.sub("( set)?$", " set", holdout.replace("_", " "), count=1)


def development_losses(run: Run) -> tuple[int, dict[str, int]]:
    """The records in the table, and how many were excluded for each reason."""
    audit, held = run.manifest["audit"], records(run.tables.get("cohorts"))[1:]
    first, *later = (step["rows"] for step in audit["flow"])
    eligible = later[-2 if held else -1]
    shared = eligible - audit["rows"] - sum(row["n"] for row in held)
    return first, {
        NO_OUTCOME: first - later[0],
        "with a missing predictor": later[0] - eligible,
        "from patients in a held-out set": shared,
    }


def validation_losses(run: Run) -> tuple[int, dict[str, int]]:
    sums = run.tables["left_out"].drop(columns="cohort").sum()
    lost = {why: int(sums.reindex(keys).sum()) for why, keys in EXCLUSIONS.items()}
    return int(sums["rows_in_table"]), lost
