"""What must be read with a verdict: the rows left out, and the predictors in doubt."""

from collections.abc import Iterator

import pandas as pd
from markupsafe import escape

from penux_bench.results.run import Run
from penux_leaderboard.blocks import Text
from penux_leaderboard.exclusions import validation_losses
from penux_leaderboard.headline import against_reference
from penux_leaderboard.standings import Standings, records
from penux_leaderboard.validation.judging import State
from penux_leaderboard.validation.verdict import judged_cohorts, judgement, verdict
from penux_leaderboard.wording import count, listed

UNKNOWN = {"unseen": "a label that development never saw", "impossible": "an impossible value"}
MOSTLY, CHANCE_AMONG = 0.5, 5


def rows_left_out(run: Run) -> str:
    """Of a validation's tables, taken together."""
    given, losses = validation_losses(run)
    rows, reasons = count(given, "row"), {why: amount for why, amount in losses.items() if amount}
    if not reasons:
        return f"None of the {rows} was left out."
    parts = listed(f"{amount:,} {why}" for why, amount in reasons.items())
    return f"Left out {sum(reasons.values()):,} of {rows}: {parts}."


def doubted_predictors(run: Run, cohort: str) -> Iterator[str]:
    """A site's unit may differ although the whole cohort's does not seem to."""
    if (table := run.tables.get("shift")) is None:
        return
    sites = [row["cohort"] for row in records(run.tables["cohorts"]) if row["role"] == "site"]
    named = set[tuple[str, str]]()
    for name in (cohort, *sites):
        for problem, chosen in _problems(table[table["cohort"] == name]).items():
            if found := [each for each in chosen if (problem, each) not in named]:
                amount, verb = count(len(found), "predictor"), "is" if len(found) == 1 else "are"
                where = f"In {name}, " * (name != cohort)
                yield f"{where}{amount} {problem.format(verb)}: {listed(found)}."
            if name == cohort:
                named |= {(problem, each) for each in chosen}
    for kind, why in UNKNOWN.items():
        if (table := run.tables.get(kind)) is not None:
            cells, where = count(int(table["cells"].sum()), "cell"), table["feature"].unique()
            yield f"Read as unknown, for {why}: {cells} of {listed(where)}."


def _problems(shift: pd.DataFrame) -> dict[str, pd.Series]:
    now, before = shift["new_missing"], shift["development_missing"]
    found = {
        "may be in another unit or coding, and {} used unconverted": shift["unit_doubt"],
        "{} empty in every row": now == 1,
        "{} missing far more often than before": (now < 1) & (now - before >= MOSTLY),
    }
    return {problem: shift["feature"][chosen] for problem, chosen in found.items()}


def failing_sites(run: Run) -> str:
    sites = [row["cohort"] for row in records(run.tables["cohorts"]) if row["role"] == "site"]
    if not (failed := [site for site in sites if judgement(run, site).overall is State.FAILED]):
        return ""
    return (
        f"Taken singly, the model did not hold up in {len(failed)} of {len(sites)} cohorts or "
        f"sites: {listed(failed)}."
    ) + " Among many, one can do so by chance." * (CHANCE_AMONG * len(failed) <= len(sites))


def verdict_blocks(run: Run) -> Iterator[Text]:
    for cohort in judged_cohorts(run):
        yield Text(verdict(run, cohort), "lead")
        if doubts := " ".join(doubted_predictors(run, cohort)):
            yield Text(doubts, "warning")


def terminal_lines(run: Run) -> list[str]:
    """What the page opens with. A run with no named hold-out has nothing to say."""
    lines = []
    for cohort in judged_cohorts(run):
        lines += [verdict(run, cohort).striptags(), *doubted_predictors(run, cohort)]
    if run.is_validation:
        compared = against_reference(Standings(run), "The model") if not run.is_of_export else ""
        lines += [failing_sites(run), rows_left_out(run), escape(compared).striptags()]
    return list(filter(None, lines))
