"""What a reader must know before quoting a result. The pages and the terminal say the same."""

from collections.abc import Iterator

from penux_bench.results.run import Run
from penux_leaderboard.decisions import events_for_assurance
from penux_leaderboard.standings import records
from penux_leaderboard.wording import percent

NEAR_PERFECT = 0.98
MANY_WITHOUT_OUTCOME = 0.1


def overruled(run: Run) -> list[str]:
    """The audit's findings that --keep set aside in development."""
    own = run.manifest["validation"].get("development") if run.is_validation else run.manifest
    return (
        [f"The audit was overruled. {n}" for n in own["audit"].get("overruled", [])] if own else []
    )


def cautions(run: Run) -> Iterator[str]:
    yield from overruled(run)
    scored = [*records(run.leaderboard), *records(run.tables.get("validation"))]
    if any(round(row["auc"], 3) >= NEAR_PERFECT for row in scored):
        yield (
            f"A near-perfect AUC ({NEAR_PERFECT} or more) is rare in real patients, and often "
            "comes from a leak. Before you quote it, check that no predictor was recorded after "
            "the outcome or helps to define it, and that no patient appears twice."
        )
    if needed := events_for_assurance(run):
        yield (
            f"The threshold's assurance needs at least {needed:,} events, and development had "
            "fewer. The target sensitivity may be missed more often than you asked."
        )
    for where, lacking, rows in _without_outcome(run):
        if rows and lacking / rows >= MANY_WITHOUT_OUTCOME:
            yield (
                f"In {where}, {lacking:,} of {rows:,} rows ({percent(lacking / rows)}) have no "
                "outcome and were left out. Risks and calibration hold only for patients whose "
                "outcome was recorded. If the others differ, as censored patients do, the event "
                "rate here is not the population's: a model fitted on these rows gives biased "
                "risks, and a well calibrated one can look bad on them."
            )


def _without_outcome(run: Run) -> Iterator[tuple[str, int, int]]:
    if run.is_validation:
        for row in records(run.tables["left_out"]):
            yield row["cohort"], row["without_outcome"], row["rows_in_table"]
    else:
        rows, with_outcome, *_ = (step["rows"] for step in run.manifest["audit"]["flow"])
        yield "the table", rows - with_outcome, rows
