"""How a run shows itself in a notebook: short tables, and then its figures."""

from collections.abc import Iterable
from html import escape
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from penux_bench.results.best_of_models import best_of_models
from penux_bench.results.figure_files import Figures
from penux_bench.results.manifest import Manifest
from penux_bench.results.metric_text import metric_text

Row = dict[Any, Any]
KINDS = {"auto": "Best single pipeline", "ensemble": "Blend of models", "score": "Clinical score"}
CALIBRATION = ("calibration_intercept", "calibration_slope")


class Shown(NamedTuple):
    manifest: Manifest
    tables: dict[str, pd.DataFrame]
    headline: list[str]


def run_html(run: Shown, event: str, figures: Figures, page: Path) -> str:
    dataset = run.manifest["dataset"]
    simulated = " The patients are simulated." * bool(dataset and dataset["simulated"])
    about = f"Risk of: {event}.{simulated} Figures have their 95% intervals."
    tables = [_by_cohort(run), _best_of_each(run)]
    rest = f"The page has the rest: {page}"
    body = "".join([_paragraph(about), *tables, figures._repr_html_(), _paragraph(rest)])
    # These classes keep Jupyter from reading a $ in a user's text as mathematics.
    return f'<div class="tex2jax_ignore mathjax_ignore">{body}</div>'


def _best_of_each(run: Shown) -> str:
    rows, recommended = run.tables["leaderboard"].to_dict("records"), run.manifest["recommended"]
    roles = {run.manifest["plan"]["reference"]: "Reference", recommended: "Recommended"}
    if "validation" in run.manifest:
        # It has only locked pipelines, and its patients must pick none.
        what, best = "The locked models in the new patients", {row["pipeline"] for row in rows}
    else:
        what, best = "The best pipeline of each model", best_of_models(run.tables)
    ranked = {row["model"] for row in rows if row["status"] == "ok"}
    shown = [
        {"Model": _title(run, row), "Pipeline": row["pipeline"]}
        | _metrics(run, row, run.headline)
        | {"Note": roles.get(row["pipeline"], "") if row["status"] == "ok" else _problem(row)}
        for row in rows
        if row["kind"] != "model"
        or row["pipeline"] in (*best, *roles)
        or row["model"] not in ranked
    ]
    has_rivals = sum(row["kind"] == "model" for row in rows) > 1
    caption = f"{what}. Quote the recommended row{': the top one may be lucky' * has_rivals}."
    if len(shown) < len(rows):
        caption += f" run.leaderboard has all {len(rows)} rows."
    return _table(caption, shown, [row["Pipeline"] == recommended for row in shown])


def _by_cohort(run: Shown) -> str:
    if (table := run.tables.get("validation")) is None:
        return ""
    recommended = run.manifest["recommended"]
    metrics = ["auc", *CALIBRATION, "sensitivity", "specificity"]
    shown = [
        {"Cohort": row["cohort"], "Records": f"{row['n']:,}", "Events": f"{row['events']:,}"}
        | _metrics(run, row, metrics)
        for row in table[table["pipeline"] == recommended].to_dict("records")
    ]
    caption = f"The recommended model, {recommended}, in each cohort."
    return _table(caption, shown, [False] * len(shown)) if shown else ""


def _title(run: Shown, row: Row) -> str:
    about = run.manifest["plan"]["models"].get(row["model"], "")
    return KINDS.get(row["kind"]) or about.partition(" (")[0] or row["model"]


def _problem(row: Row) -> str:
    return f"{row['status'].capitalize()}: {row['reason']}"


def _metrics(run: Shown, row: Row, names: Iterable[str]) -> dict[str, str]:
    labels = dict(run.tables["metrics"][["metric", "label"]].to_numpy())
    return {
        labels.get(name, name): metric_text(row, name) if row["status"] == "ok" else ""
        for name in names
        if name in row
    }


def _paragraph(text: str) -> str:
    return f"<p>{escape(text)}</p>"


def _table(caption: str, rows: list[Row], marked: list[bool]) -> str:
    def line(tag: str, cells: Iterable[str], bold: bool = False) -> str:
        inside = "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells)
        return f'<tr style="font-weight:bold">{inside}</tr>' if bold else f"<tr>{inside}</tr>"

    body = "".join(line("td", row.values(), bold) for row, bold in zip(rows, marked, strict=True))
    head = line("th", rows[0])
    table = f'<table style="white-space:nowrap"><thead>{head}</thead><tbody>{body}</tbody></table>'
    return f'{_paragraph(caption)}<div style="overflow-x:auto">{table}</div>'
