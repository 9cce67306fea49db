"""What `score` prints: a metric on each line, a score in each column."""

from collections.abc import Callable, Mapping
from functools import partial
from math import isnan
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table

from penux_bench.cli.audit_view import plain
from penux_bench.phrases import signed
from penux_bench.results.scoring import Scored
from penux_bench.stats.comparisons import MAX_T

CORRECTED = {MAX_T: " (corrected by max-T)"}


def _cell(
    row: Mapping[Any, Any],
    name: str,
    low: str,
    high: str,
    written: Callable[[float], str] = "{:.3f}".format,
) -> str:
    if isnan(row[name]):
        return "undefined"
    interval = "" if isnan(row[low]) else f" ({written(row[low])} to {written(row[high])})"
    return f"{written(row[name])}{interval}"


def show_scored(scored: Scored) -> None:
    tables, console = scored.tables, Console()
    rows = tables["leaderboard"].to_dict("records")
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    for heading in ("With 95% interval", *(row["pipeline"] for row in rows)):
        table.add_column(plain(heading), overflow="fold")
    for name, label in tables["metrics"][["metric", "label"]].to_numpy():
        table.add_row(plain(label), *(_cell(r, name, f"{name}_low", f"{name}_high") for r in rows))
    console.print(table)
    overview = tables["overview"].iloc[0]
    lines = [f"{overview['n']:,} rows, {overview['events']:,} events. {overview['method']}."]
    lines += [
        f"AUC of {row['pipeline']} minus {row['baseline']}: "
        f"{_cell(row, 'difference', 'low', 'high', partial(signed, digits=3))}, "
        f"p = {row['p_adjusted']:.2g}{CORRECTED.get(row['correction'], '')}."
        for row in tables["comparisons"].query("against == 'reference'").to_dict("records")
    ]
    lines += [f"Undefined for {r['pipeline']}: {r['undefined']}." for r in rows if r["undefined"]]
    for line in lines:
        console.print(plain(line), soft_wrap=True)
    for caution in scored.cautions:
        Console(stderr=True).print(plain(f"Caution: {caution}"), soft_wrap=True)
