"""The leaderboard itself."""

from collections.abc import Iterator

from penux_bench.results.run import Run
from penux_leaderboard.blocks import Block, Bullets, Cell, Folded, Section, Table, Text
from penux_leaderboard.decisions import direction
from penux_leaderboard.headline import named_cell
from penux_leaderboard.standings import Standings, in_prose
from penux_leaderboard.wording import Row, count, figure_cell, listed

MOST_WHOLE = 15
ROLES = {"auto": "Picked without hindsight", "score": "Existing clinical score"}
GLOSSARY = (
    "A pipeline is a model, the way it handles the rarity of the event, and any selection of "
    "predictors. Under each is the name that --pipeline takes.",
    "“Best single pipeline” picks one afresh from each training set, and is then scored on "
    "patients who had no part in that choice.",
    "“Blend of models” is a weighted mean of several, with weights chosen in the same way.",
    "Tied means that the difference in AUC could be chance. It does not show that two pipelines "
    "are equally good. The Comparisons tab says how the number of tests was allowed for.",
)


def sections(run: Run) -> Iterator[Section]:
    standings = Standings(run)
    labels = standings.labels()
    verdicts, metric = _verdicts(standings), standings.rank_by
    first = {name: labels.pop(name) for name in run.headline if name in labels}
    names = [name for name in standings.rows if name not in standings.echoes]
    rows = [
        _named(standings, row)
        | (
            _metrics(standings, row, first)
            | {heading: cells.get(name, "") for heading, cells in verdicts.items()}
            if name in standings.finished
            else {
                next(iter(first.values())): Cell(
                    f"{row['status'].capitalize()}: {row['reason']}", wide=True
                )
            }
        )
        for name, row in standings.rows.items()
        if name in names
    ]
    unranked = [name for name in names if name not in standings.finished]
    unranked.sort(key=lambda name: standings.rows[name]["status"] != "failed")
    is_long = len(rows) > max(MOST_WHOLE, len(standings.shortlist) + 3)
    method = standings.overview.get("method")
    table = Table(
        rows,
        title=f"Ranked by {metric['label']}" + f" ({direction(metric)})" * (not standings.by_auc),
        data=run.leaderboard,
        sortable=len(rows) > 1,
        searchable=len(rows) > 1,
        first=0 if is_long else None,
        highlight=[names.index(standings.quoted)] if standings.quoted in names else [],
        pinned=[names.index(name) for name in [*standings.shortlist, *unranked[:3]]],
        name_column=1,
        caption="Under each figure is its 95% interval" + (f": {method}." if method else "."),
    )
    glossary = [
        f"{row['label']}: {row['about']}" for row in standings.records("metrics") if row["about"]
    ]
    summary = " ".join(
        filter(None, [_ties(standings), _opening(standings) * is_long, _unranked(standings)])
    )
    blocks: list[Block] = [Text(summary)] if summary else []
    blocks.append(table)
    if len(standings.detailed) + len(standings.echoes) < len(standings.finished):
        cut = (
            f"To keep this file small, the rest of the page covers {len(standings.detailed)} of "
            "these rows: the best, the reference and any clinical scores."
        )
        blocks.append(Text(cut, "note"))
    blocks += [*_undefined(standings), *_other_metrics(standings, labels)]
    blocks.append(Folded("What the names and columns mean", [Bullets([*GLOSSARY, *glossary])]))
    yield Section("Leaderboard", blocks, order=10)


def _named(standings: Standings, row: Row) -> dict[str, Cell | str]:
    name = row["pipeline"]
    role = "The reference" if name == standings.reference else ROLES.get(row["kind"], "")
    if name == standings.recommended:
        role = "Recommended"
    if row["kind"] == "ensemble" and not standings.has_blend:
        role = ", ".join(filter(None, [role, "only one model to blend"])).capitalize()
    return {
        "Rank": figure_cell(_rank(standings, name)) if name in standings.ranked else "–",
        "Pipeline": named_cell(name, role),
    }


def _rank(standings: Standings, name: str) -> int:
    """Rows that only repeat another are not shown, and so take no place."""
    own = standings.rows[name]["rank"]
    return own - sum(standings.rows[echo]["rank"] < own for echo in standings.echoes)


def _opening(standings: Standings) -> str:
    if standings.best_by_test_folds:
        return "The table opens with the top row of each model."
    return (
        "The table opens with the best pipeline of each model, picked on training patients alone, "
        "so another of its pipelines may rank higher."
    )


def _metrics(standings: Standings, row: Row, labels: dict[str, str]) -> dict[str, Cell | str]:
    return {label: standings.metric(row, name) for name, label in labels.items()}


def _verdicts(standings: Standings) -> dict[str, dict[str, str]]:
    marks = {"better": "▲ better", "tied": "= tied", "worse": "▼ worse"}
    titles = {"leader": "the top row", "reference": standings.reference}
    return {
        f"{'Against' if standings.by_auc else 'AUC against'} {titles[baseline]}": {own: "–"}
        | {name: marks[row["verdict"]] for name, row in compared.items()}
        for baseline, own in sorted(standings.baselines.items())
        if (compared := standings.against(baseline))
    }


def _ties(standings: Standings) -> str:
    compared = standings.against("leader")
    if not compared or not standings.has_rivals:
        return ""
    leader = in_prose(str(standings.leader))
    tied, ahead = (
        [in_prose(name) for name, row in compared.items() if row["verdict"] == verdict]
        for verdict in ("tied", "better")
    )
    if not standings.by_auc:
        return (
            f"The order is by {standings.rank_by['label']}, and its differences were not tested: "
            f"“tied”, “better” and “worse” are about AUC. The AUC of the top row, "
            f"{leader}, cannot be told apart from that of {count(len(tied), 'row')}"
            + (f", and is clearly below that of {listed(ahead, 4)}." if ahead else ".")
        )
    if not tied:
        return f"The top row, {leader}, has a clearly higher AUC than every other row."
    if len(tied) == len(compared):
        return (
            f"No row can be told apart from the top one, {leader}: "
            "in this cohort, their order could be chance."
        )
    who = listed(tied) if len(tied) <= 4 else f"{len(tied)} of the other {len(compared)} rows"
    behind = len(compared) - len(tied)
    return (
        f"The top row, {leader}, cannot be told apart from {who}, so their order could "
        f"be chance. It is clearly ahead of {count(behind, 'row')}."
    )


def _unranked(standings: Standings) -> str:
    statuses = [row["status"] for row in standings.rows.values()]
    failed, skipped = statuses.count("failed"), statuses.count("skipped")
    parts = [f"{count(failed, 'failed pipeline')}"] * bool(failed)
    parts += [f"{count(skipped, 'skipped pipeline')}"] * bool(skipped)
    return f"The table ends with {listed(parts)}, unranked." if parts else ""


def _undefined(standings: Standings) -> list[Block]:
    affected: dict[str, list[str]] = {}
    for name in standings.finished:
        if why := standings.rows[name]["undefined"]:
            affected.setdefault(why, []).append(name)
    reasons = [f"For {listed(map(in_prose, names), 4)} — {why}." for why, names in affected.items()]
    return [Folded("Why some figures are undefined", [Bullets(reasons)])] if reasons else []


def _other_metrics(standings: Standings, labels: dict[str, str]) -> list[Block]:
    if not (others := list(labels.values())):
        return []
    rows = [
        _named(standings, row) | _metrics(standings, row, labels)
        for row in (
            standings.rows[name] for name in standings.finished if name in standings.detailed
        )
    ]
    table = Table(rows, sortable=True, name_column=1)
    return [Folded(f"More metrics: {', '.join(others)}", [table])]
