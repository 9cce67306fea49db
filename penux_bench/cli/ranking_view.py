"""The ranked table that ends a run."""

from rich import box
from rich.console import Console
from rich.table import Table

from penux_bench.cli.audit_view import plain
from penux_bench.plugin_api.metric import AUC
from penux_bench.results.run import Run
from penux_leaderboard.cautions import cautions
from penux_leaderboard.decisions import direction
from penux_leaderboard.headline import answer_text
from penux_leaderboard.same_models import stands_for
from penux_leaderboard.standings import Standings
from penux_leaderboard.validation.summary import terminal_lines

LABELS = {"auc": "AUC", "sensitivity": "Sens.", "specificity": "Spec.", "ppv": "PPV", "npv": "NPV"}
WIDTH_OF_METRICS = 100
WIDTH_OF_AUC = 21
WIDTH_OF_RANK = 2
WIDTH_OF_SHARE = 6


def _show_side_by_side(console: Console, run: Run) -> None:
    if (aucs := run.side_by_side()) is None:
        return
    # A model that has two rows would show two figures for development.
    aucs = aucs[aucs.index.isin(stands_for(Standings(run)).values())]
    room = (console.width - max(map(len, aucs.index))) // WIDTH_OF_AUC
    aucs, hidden = aucs.iloc[:, : max(room, 2)], aucs.shape[1] - max(room, 2)
    rest = f"The page has {hidden} more." if hidden > 0 else None
    table = Table(
        title="AUC (95% CI) of the locked models", caption=rest, box=box.SIMPLE_HEAD, pad_edge=False
    )
    for heading in ("Pipeline", *aucs.columns):
        table.add_column(plain(heading), overflow="fold")
    for row in aucs.itertuples():
        table.add_row(*map(plain, row), style="bold" if row[0] == run.recommended else None)
    console.print(table)


def show_ranking(run: Run) -> None:
    console, ranking = Console(), run.ranking()
    ranked, metrics = ranking[ranking.note == ""], run.headline
    rank_by = run.rank_by
    labels = {rank_by["name"]: rank_by["label"]} | LABELS
    # These two always show, with their intervals.
    whole = {rank_by["name"], AUC}
    room = console.width - max(map(len, ranked.pipeline)) - WIDTH_OF_AUC * (len(whole) - 1)
    roomy = room >= WIDTH_OF_METRICS
    # Metrics give way before a name is broken over two lines.
    metrics = metrics[
        : len(whole) + max(0, (room - WIDTH_OF_RANK - WIDTH_OF_AUC) // WIDTH_OF_SHARE)
    ]
    table = Table(
        box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, padding=(0, 0, 0, int(roomy))
    )
    table.add_column("#", justify="right")
    table.add_column("Pipeline", overflow="fold")
    for name in metrics:
        heading = labels[name] + " (95% CI)" * (roomy or name in whole)
        table.add_column(plain(heading), no_wrap=True)
    bare = run.ranking(intervals=False).set_index("pipeline").to_dict("index")
    for row in ranked.to_dict("records"):
        cells = [row[n] if roomy or n in whole else bare[row["pipeline"]][n] for n in metrics]
        style = "bold" if row["pipeline"] == run.recommended else None
        table.add_row(row["rank"], plain(row["pipeline"]), *cells, style=style)
    console.print("", table, "")
    _show_side_by_side(console, run)
    lines = [f"{row.pipeline} {row.note}" for row in ranking[ranking.note != ""].itertuples()]
    if (problems := run.tables.get("problems")) is not None:
        later = problems[problems.stage.isin(["lock", "explain"])]
        lines += [f"Could not {stage} {name}: {why}" for name, stage, why in later.to_numpy()]
    if rank_by["name"] != AUC:
        order = f"{rank_by['label']} ({direction(rank_by)})"
        lines.append(f"Ranked by {order}, by which auto also chose. Paired tests are of AUC.")
    if not run.is_validation:
        lines.append(answer_text(standings := Standings(run)))
        if len(standings.of_kind("model")) > 1:
            lines.append("The top pipeline is partly lucky: auto is the honest figure for it.")
    lines += terminal_lines(run)
    lines += [f"Caution: {caution}" for caution in cautions(run)]
    for line in (*lines, f"Page: {run.page}"):
        console.print(plain(line), soft_wrap=True)
