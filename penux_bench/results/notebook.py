"""How a run shows itself in a notebook: short tables, and then its figures."""

from __future__ import annotations

from collections.abc import Iterable
from html import escape
from typing import TYPE_CHECKING, Any

from penux_bench.results.metric_text import metric_text

if TYPE_CHECKING:
    from penux_bench.results.run import Run

Row = dict[Any, Any]
KINDS = {"auto": "Best single pipeline", "ensemble": "Blend of models", "score": "Clinical score"}
CALIBRATION = ("calibration_intercept", "calibration_slope")


def run_html(run: Run) -> str:
    simulated = " The patients are simulated." * run.is_simulated
    about = f"Risk of: {run.dictionary.event}.{simulated} Figures have their 95% intervals."
    tables = [_by_cohort(run), _best_of_each(run)]
    page = f"The page has the rest: {run.page}"
    body = "".join([_paragraph(about), *tables, run.figures._repr_html_(), _paragraph(page)])
    # These classes keep Jupyter from reading a $ in a user's text as mathematics.
    return f'<div class="tex2jax_ignore mathjax_ignore">{body}</div>'


def _best_of_each(run: Run) -> str:
    rows, reference = run.leaderboard.to_dict("records"), run.manifest["plan"]["reference"]
    roles = {reference: "Reference", run.recommended: "Recommended"}
    best = {row["model"]: row["pipeline"] for row in reversed(rows)}
    shown = [
        {"Model": _title(run, row), "Pipeline": row["pipeline"]}
        | _metrics(run, row, run.headline)
        | {"Note": roles.get(row["pipeline"], "") if row["status"] == "ok" else _problem(row)}
        for row in rows
        if row["kind"] != "model" or row["pipeline"] in (*best.values(), *roles)
    ]
    where = " on the new patients" * run.is_validation
    caption = f"The top pipeline of each model{where}. Quote the recommended row"
    caption += ": the top one may be lucky." if len(best) > 1 else "."
    if len(shown) < len(rows):
        caption += f" run.leaderboard has all {len(rows)} rows."
    return _table(caption, shown, [row["Pipeline"] == run.recommended for row in shown])


def _by_cohort(run: Run) -> str:
    if (table := run.tables.get("validation")) is None:
        return ""
    metrics = ["auc", *CALIBRATION, "sensitivity", "specificity"]
    shown = [
        {"Cohort": row["cohort"], "Records": f"{row['n']:,}", "Events": f"{row['events']:,}"}
        | _metrics(run, row, metrics)
        for row in table[table["pipeline"] == run.recommended].to_dict("records")
    ]
    caption = f"The recommended model, {run.recommended}, in each cohort."
    return _table(caption, shown, [False] * len(shown)) if shown else ""


def _title(run: Run, row: Row) -> str:
    about = run.manifest["plan"]["models"].get(row["model"], "")
    return KINDS.get(row["kind"]) or about.partition(" (")[0] or row["model"]


def _problem(row: Row) -> str:
    return f"{row['status'].capitalize()}: {row['reason']}"


def _metrics(run: Run, row: Row, names: Iterable[str]) -> dict[str, str]:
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
    return f"{_paragraph(caption)}<table><thead>{head}</thead><tbody>{body}</tbody></table>"
