"""The table that ends a suite."""

import pandas as pd
from rich import box
from rich.console import Console
from rich.table import Table

from penux_bench.api.suites.comparing import Suite
from penux_bench.cli.audit_view import plain
from penux_bench.phrases import signed


def _shown(value: float, form: str) -> str:
    return "" if pd.isna(value) else format(value, form)


def _difference(value: float) -> str:
    return "" if pd.isna(value) else signed(value, 3)


def show_suite(suite: Suite) -> None:
    console, table = Console(), Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    table.add_column("Method", overflow="fold")
    for heading in ("Cohorts", "Rank", "Wins", "AUC less the reference's"):
        table.add_column(heading, justify="right", no_wrap=True)
    for row in suite.methods.to_dict("records"):
        low, high = (_difference(row[f"difference_{end}"]) for end in ("low", "high"))
        table.add_row(
            plain(row["method"]),
            str(row["cohorts"]),
            _shown(row["mean_rank"], ".1f"),
            _shown(row["win_rate"], ".0%"),
            _difference(row["difference"]) + (f" ({low} to {high})" if low else ""),
        )
    console.print("", table, "")
    for name, reason in suite.failures.items():
        console.print(plain(f"{name} failed: {reason}"), soft_wrap=True)
    console.print(plain(f"Site: {suite.page}"), soft_wrap=True)
