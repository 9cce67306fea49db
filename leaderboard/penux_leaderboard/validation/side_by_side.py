"""The locked models' figures in development and in each hold-out or new cohort."""

from collections.abc import Callable, Iterator

import pandas as pd

from penux_bench.results.run import HEADLINE, Run
from penux_leaderboard.blocks import Block, Cell, Columns, Figure, Folded, Picker, Table, Text
from penux_leaderboard.decisions import threshold_kind
from penux_leaderboard.figures.curves import calibration_figure, roc_figure
from penux_leaderboard.figures.forests import carried_forest
from penux_leaderboard.headline import named_cell
from penux_leaderboard.same_models import stands_for
from penux_leaderboard.standings import AUTO, Standings, in_prose, metric_labels, records
from penux_leaderboard.wording import Row, count, estimate, figure_cell, listed, percent

MAIN_METRICS = ("auc", "calibration_intercept", "calibration_slope", "brier", *HEADLINE[1:])
ALERTS = {"tp": "Events caught", "fn": "Events missed", "fp": "False alerts", "tn": "Cleared"}
MOST_WHOLE = 5


class Cohorts:
    """Development first, then each cohort. Sites are parts of a cohort, and are kept apart."""

    def __init__(self, run: Run) -> None:
        self.tables, self.standings = run.tables, Standings(run)
        self.threshold_kind = threshold_kind(run)
        self.about = {row["cohort"]: row for row in records(run.tables["cohorts"])}
        self.names = [name for name, row in self.about.items() if row["role"] != "site"]
        self.sites = [name for name in self.about if name not in self.names]
        self.rows = {(r["cohort"], r["pipeline"]): r for r in records(run.tables["validation"])}
        self.shown_as = stands_for(self.standings)
        self.recommended = self.shown_as.get(run.recommended, run.recommended)
        # Development's order, so that no new cohort picks the winner.
        ordered = [name for name, shown in self.shown_as.items() if name == shown]
        self.pipelines = sorted(ordered, key=lambda name: name != self.recommended)
        """One row for each locked model."""

    def part(self, table: str, pipeline: str, cohorts: list[str]) -> pd.DataFrame | None:
        if (whole := self.tables.get(table)) is None:
            return None
        part = whole[(whole["pipeline"] == pipeline) & whole["cohort"].isin(cohorts)]
        return part if len(part) else None

    def size(self, cohort: str) -> str:
        about = self.about[cohort]
        return f"{count(about['n'], 'record')}, {count(about['events'], 'event')}"

    def threshold(self, pipeline: str) -> str:
        """Development's row has no locked threshold: it holds the median of the folds' own."""
        [counts] = records(self.part("validation_confusion", pipeline, self.names[1:2]))
        return percent(counts["threshold"], 1)

    def also_called(self, pipeline: str) -> list[str]:
        hidden = (pipeline, *self.standings.echoes)
        return [n for n, shown in self.shown_as.items() if shown == pipeline and n not in hidden]

    def picker(self, blocks: Callable[[str], list[Block]]) -> Picker:
        """Two rows that are one model show the same figures."""
        drawn = {name: blocks(name) for name in self.pipelines}
        options = drawn | {name: drawn[shown] for name, shown in self.shown_as.items()}
        return Picker(options, why_not="Only the locked models met these patients.")

    def method(self) -> str:
        name = self.names[0]
        how = "its own test split" if self.about[name]["frozen"] else "nested cross-validation"
        return (
            f"The {name} figures come from {how}. The others come from models that were locked, "
            "with their calibration and threshold, before those patients were seen."
        )


def auc_table(cohorts: Cohorts) -> Table:
    standings, names = cohorts.standings, cohorts.pipelines
    roles = {standings.reference: "The reference", cohorts.recommended: "Recommended"}

    def role(name: str) -> str:
        same = [f"same model as {in_prose(other)}" for other in cohorts.also_called(name)]
        return ", ".join(filter(None, [roles.get(name), *same]))

    rows = [
        {"Pipeline": named_cell(pipeline, role(pipeline))}
        | {name: estimate(cohorts.rows[name, pipeline], "auc") for name in cohorts.names}
        for pipeline in names
    ]
    table, leading = cohorts.tables["validation"], [*roles, *standings.of_kind("score")]
    return Table(
        rows,
        title="AUC of each locked model",
        data=table[table["pipeline"].isin(names)],
        highlight=[0],
        first=0 if len(rows) > MOST_WHOLE else None,
        pinned=[at for at, name in enumerate(names) if name in leading],
        caption=f"With 95% intervals. The rest are in order of the {cohorts.names[0]} AUC. "
        + cohorts.method(),
    )


def auc_forest(cohorts: Cohorts) -> Figure:
    return carried_forest(cohorts.tables["validation"], cohorts.pipelines, cohorts.names)


def details(cohorts: Cohorts) -> Picker:
    """For one model at a time: its curves, and then its metrics."""
    return cohorts.picker(lambda pipeline: list(_details(cohorts, pipeline)))


def _details(cohorts: Cohorts, pipeline: str) -> Iterator[Block]:
    if same := cohorts.also_called(pipeline):
        names, first = listed(map(in_prose, [pipeline, *same])), cohorts.names[0]
        why = ", which allow for its having been chosen" * (pipeline == AUTO)
        yield Text(
            f"One locked model is both {names}. Its {first} figures here are those of "
            f"{in_prose(pipeline)}{why}.",
            "note",
        )
    yield Columns(list(_curves(cohorts, pipeline)))
    labels = metric_labels(cohorts.tables)
    own = {name: cohorts.rows[name, pipeline] for name in cohorts.names}

    def row(metric: str) -> Row:
        return {"Metric": labels[metric]} | {name: estimate(r, metric) for name, r in own.items()}

    main = [row(metric) for metric in MAIN_METRICS if metric in labels]
    yield Table(main, caption=f"With 95% intervals. {_threshold(cohorts, pipeline)}")
    others = [row(metric) for metric in labels if metric not in MAIN_METRICS]
    yield Folded("More metrics, and counts", [Table([*others, *_alerts(cohorts, pipeline)])])
    yield from _subgroups(cohorts, pipeline)


def _threshold(cohorts: Cohorts, pipeline: str) -> str:
    at, first = cohorts.threshold(pipeline), cohorts.names[0]
    said = f"Alerts are at the {cohorts.threshold_kind} threshold of {at}."
    before = records(cohorts.part("validation_confusion", pipeline, [first]))
    if {percent(row[f"threshold_{end}"], 1) for row in before for end in ("min", "max")} <= {at}:
        return said
    return (
        f"{said} It was set on all {first} patients, so it cannot be tested on them: in the "
        f"{first} column, each group of test patients had one that was set in the same way, "
        "without them."
    )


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
    return [
        {"Metric": label} | {row["cohort"]: figure_cell(row[key]) for row in counts}
        for key, label in ALERTS.items()
    ]


def _curves(cohorts: Cohorts, pipeline: str) -> Iterator[Figure]:
    if (roc := cohorts.part("validation_roc", pipeline, cohorts.names)) is not None:
        yield roc_figure("ROC curves by cohort", roc, "cohort")
    if (bins := cohorts.part("validation_calibration", pipeline, cohorts.names)) is not None:
        smooth = cohorts.part("validation_smooth_calibration", pipeline, cohorts.names)
        spread = cohorts.part("validation_risk_distribution", pipeline, cohorts.names[-1:])
        note = f"The bars are for {cohorts.names[-1]}." * (spread is not None)
        yield calibration_figure("Calibration by cohort", bins, smooth, spread, "cohort", note)
