"""The locked models' figures in development and in each hold-out or new cohort."""

from collections.abc import Iterator

import pandas as pd

from penux_bench.results.run import HEADLINE, Run
from penux_leaderboard.blocks import Block, Cell, Columns, Figure, Picker, Table
from penux_leaderboard.figures.curves import calibration_figure, roc_figure
from penux_leaderboard.figures.forests import carried_forest
from penux_leaderboard.headline import named_cell
from penux_leaderboard.standings import metric_labels, records
from penux_leaderboard.wording import Row, count, estimate, figure_cell, percent


class Cohorts:
    """Development first, then each cohort. Sites are parts of a cohort, and are kept apart."""

    def __init__(self, run: Run) -> None:
        self.tables, self.recommended = run.tables, run.recommended
        self.about = {row["cohort"]: row for row in records(run.tables["cohorts"])}
        self.names = [name for name, row in self.about.items() if row["role"] != "site"]
        self.sites = [name for name in self.about if name not in self.names]
        self.rows = {(r["cohort"], r["pipeline"]): r for r in records(run.tables["validation"])}
        # Development's order, so that no new cohort picks the winner.
        ordered = [pipeline for cohort, pipeline in self.rows if cohort == self.names[0]]
        self.pipelines = sorted(ordered, key=lambda name: name != run.recommended)

    def part(self, table: str, pipeline: str, cohorts: list[str]) -> pd.DataFrame | None:
        if (whole := self.tables.get(table)) is None:
            return None
        part = whole[(whole["pipeline"] == pipeline) & whole["cohort"].isin(cohorts)]
        return part if len(part) else None

    def size(self, cohort: str) -> str:
        about = self.about[cohort]
        return f"{count(about['n'], 'record')}, {count(about['events'], 'event')}"

    def method(self) -> str:
        name = self.names[0]
        how = "its own test split" if self.about[name]["frozen"] else "nested cross-validation"
        return (
            f"The {name} figures come from {how}. The others come from models that were locked, "
            "with their calibration and threshold, before those patients were seen."
        )


def auc_table(cohorts: Cohorts) -> Table:
    sizes: dict[str, Cell | str] = {"Pipeline": "Records (events)"}
    for name in cohorts.names:
        about = cohorts.about[name]
        sizes[name] = Cell(f"{about['n']:,} ({about['events']:,})", value=about["n"])
    # An export holds one model, which its run may not have recommended.
    marked = cohorts.recommended if len(cohorts.pipelines) > 1 else None
    rows = [
        {"Pipeline": named_cell(pipeline, "Recommended" * (pipeline == marked))}
        | {name: estimate(cohorts.rows[name, pipeline], "auc") for name in cohorts.names}
        for pipeline in cohorts.pipelines
    ]
    return Table(
        [sizes, *rows],
        title="AUC of each locked model",
        data=cohorts.tables["validation"],
        highlight=[1],
        caption=f"With 95% intervals. The rest are in order of the {cohorts.names[0]} AUC. "
        + cohorts.method(),
    )


def auc_bars(cohorts: Cohorts) -> Figure:
    return carried_forest(cohorts.tables["validation"], cohorts.pipelines, cohorts.names)


def details(cohorts: Cohorts) -> Picker:
    """For one model at a time: every metric, then ROC and calibration curves."""
    labels = metric_labels(cohorts.tables)
    order = sorted(labels, key=lambda name: name not in HEADLINE)
    options: dict[str, list[Block]] = {}
    for pipeline in cohorts.pipelines:
        own = {name: cohorts.rows[name, pipeline] for name in cohorts.names}
        rows = [
            {"Metric": labels[metric]} | {name: estimate(row, metric) for name, row in own.items()}
            for metric in order
        ]
        table = Table([*rows, *_alerts(cohorts, pipeline)], caption="With 95% intervals.")
        curves = Columns(list(_curves(cohorts, pipeline)))
        options[pipeline] = [curves, table, *_subgroups(cohorts, pipeline)]
    return Picker(options, why_not="Only the locked models met these patients.")


def _subgroups(cohorts: Cohorts, pipeline: str) -> Iterator[Table]:
    if (later := cohorts.part("validation_subgroups", pipeline, cohorts.names[1:])) is None:
        return
    table = cohorts.tables["validation_subgroups"]
    part = table[(table["pipeline"] == pipeline) & table["variable"].isin(later["variable"])]
    rows: dict[str, dict[str, Cell | str]] = {}
    for row in records(part):
        group, cell = f"{row['variable']}: {row['level']}", estimate(row, "auc")
        detail = f"{cell.detail}; {count(row['events'], 'event')}".removeprefix("; ")
        cells = rows.setdefault(
            group, {"Subgroup": group} | dict.fromkeys(cohorts.names, Cell("–"))
        )
        cells[row["cohort"]] = Cell(cell.text, detail, cell.value)
    caption = "With 95% intervals. Some groups will differ by chance alone."
    yield Table(list(rows.values()), title="AUC within subgroups", data=part, caption=caption)


def _alerts(cohorts: Cohorts, pipeline: str) -> list[Row]:
    counts = records(cohorts.part("validation_confusion", pipeline, cohorts.names))
    labels = {"tp": "Events caught", "fn": "Events missed", "fp": "False alerts", "tn": "Cleared"}
    rows: list[Row] = [
        {"Metric": label} | {row["cohort"]: figure_cell(row[key]) for row in counts}
        for key, label in labels.items()
    ]
    cuts = {r["cohort"]: Cell(percent(r["threshold"], 1), value=r["threshold"]) for r in counts}
    return [*rows, {"Metric": "Alert threshold", **cuts}]


def _curves(cohorts: Cohorts, pipeline: str) -> Iterator[Figure]:
    if (roc := cohorts.part("validation_roc", pipeline, cohorts.names)) is not None:
        yield roc_figure("ROC curves by cohort", roc, "cohort")
    if (bins := cohorts.part("validation_calibration", pipeline, cohorts.names)) is not None:
        smooth = cohorts.part("validation_smooth_calibration", pipeline, cohorts.names)
        yield calibration_figure("Calibration by cohort", bins, smooth, by="cohort")
