"""Measure how often the intervals hold, on cohorts whose truth is known.

    python benchmarks/coverage_report.py --cache FOLDER

It prints the tables in docs/statistics.md, and exits with 1 if a target is missed.
"""

import argparse
import sys
from collections.abc import Iterator
from math import inf
from pathlib import Path
from typing import Any

import pandas as pd

from coverage_cohorts import SCENARIOS
from coverage_simulation import RULES, Simulated, cached, metrics_for
from penux_bench.stats.comparisons import compare
from penux_bench.stats.discrimination import area
from penux_bench.stats.estimates import metric_columns
from penux_bench.stats.sample import unpack
from penux_bench.stats.variance import FEWEST_EVENTS

REPEATS = (1, 3)
REFERENCE = "logistic+none"
EQUALS = "equals"
PROMISED = ["auc", "difference", "sensitivity", "specificity", "ppv", "npv"]
LEAST_COVERAGE, MOST_AUC_COVERAGE, MOST_OPTIMISM, MOST_FALSE_ALARMS = 93, 99, 0.005, 6
Record = dict[str, Any]


def intervals(run: Simulated, repeats: int, rule: str) -> Iterator[Record]:
    """Each interval that a run with this many repeats would show, beside its truth."""
    predictions = run.predictions.assign(threshold=run.thresholds[rule])
    sample, predicted = unpack(
        predictions.query(f"repeat < {repeats}"), run.patient, run.test_share
    )
    truth, metrics = run.truth[rule], [m for m in metrics_for(rule) if m.name != "auc"]

    def record(pipeline: str, metric: str, values: Any, true: float) -> Record:
        found = dict(zip(("value", "low", "high"), values, strict=True))
        return {
            "pipeline": pipeline,
            "metric": metric,
            "truth": true,
            "events": sample.events,
        } | found

    if REFERENCE in predicted:
        for name, true in truth.items():
            columns, _ = metric_columns(metrics, sample, predicted[name], seed=0)
            for metric in (metric.name for metric in metrics):
                values = [columns[metric + end] for end in ("", "_low", "_high")]
                yield record(name, metric, values, true[metric])
    if rule != RULES[0]:
        return
    areas = {name: area(sample, one.risk) for name, one in predicted.items()}
    if REFERENCE not in predicted:
        for model in ("logistic", "lightgbm"):
            first, second = (f"{model}+none@{half}" for half in "ab")
            pair = compare({first: areas[first], second: areas[second]}, second).iloc[0]
            yield record(model, EQUALS, pair[["difference", "low", "high"]], 0.0)
        return
    for name, true in truth.items():
        yield record(name, "auc", areas[name].estimate(), true["auc"])
    top = max(areas, key=lambda name: areas[name].value)
    yield record("top row", "top", areas[top].estimate(), truth[top]["auc"])
    for row in compare(areas, REFERENCE).query("against == 'reference'").itertuples():
        gap = truth[row.pipeline]["auc"] - truth[REFERENCE]["auc"]
        yield record(row.pipeline, "difference", (row.difference, row.low, row.high), gap)


def measure(numbers: range, folder: Path) -> pd.DataFrame:
    records = [
        {"scenario": scenario, "cohort": number, "repeats": repeats, "rule": rule} | record
        for number in numbers
        for scenario in SCENARIOS
        for run in [cached(scenario, number, folder)]
        for repeats in REPEATS
        for rule in RULES
        for record in intervals(run, repeats, rule)
    ]
    table = pd.DataFrame(records).query(f"events >= {FEWEST_EVENTS}").dropna()
    return table.assign(
        scenario=pd.Categorical(table["scenario"], list(SCENARIOS)),
        covered=100 * table["truth"].between(table["low"], table["high"]),
        flattered=100 * (table["truth"] < table["low"]),
        width=(table["high"] - table["low"]).where(table["high"] < inf),
        error=table["value"] - table["truth"],
    )


def markdown(title: str, table: pd.DataFrame) -> None:
    table = table.reset_index()
    lines = [list(table.columns), ["---"] * table.shape[1], *table.to_numpy()]
    print(f"\n{title}\n", *(f"| {' | '.join(map(str, line))} |" for line in lines), sep="\n")


def coverage(found: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """The worst and best pipeline's coverage, and the mean width of the finite intervals."""
    each = found.groupby([*by, "metric", "pipeline"])[["covered", "width"]].mean()
    cells = each.groupby([*by, "metric"]).apply(
        lambda c: f"{c.covered.min():.1f}–{c.covered.max():.1f} ({c.width.mean():.2f})"
    )
    return cells.unstack()


def missed_targets(default: pd.DataFrame) -> list[str]:
    each = default.groupby(["metric", "scenario", "repeats", "pipeline"])["covered"].mean()
    promised, auc, alarms = each[PROMISED], each[["auc"]], 100 - each[[EQUALS]]
    auto = default.query("metric == 'auc' and pipeline == 'auto'")
    optimism = auto.groupby(["pipeline", "repeats"])["error"].mean()
    missed = (
        promised[promised < LEAST_COVERAGE],
        auc[auc > MOST_AUC_COVERAGE],
        alarms[alarms > MOST_FALSE_ALARMS],
        optimism[optimism > MOST_OPTIMISM],
    )
    return [f"{where}: {value:.4g}" for series in missed for where, value in series.items()]


def report(found: pd.DataFrame) -> list[str]:
    default, by = found[found["rule"] == RULES[0]], ["scenario", "repeats"]
    auc = default.query("metric == 'auc' and pipeline == 'auto' and repeats == 1")
    cohorts = auc.groupby("scenario").agg(
        cohorts=("cohort", "size"), events=("events", "mean"), auc=("truth", "mean")
    )
    markdown("Cohorts with enough events", cohorts.round({"events": 0, "auc": 2}).astype(object))
    table = coverage(default[default["metric"].isin(PROMISED)], by)
    markdown("Coverage % (width)", table[PROMISED])
    flattered = default.groupby(["metric", *by, "pipeline"])["flattered"].mean()[PROMISED]
    markdown("Truth below the interval, worst cell, %", flattered.groupby("metric").max().round(1))
    others = default[~default["metric"].isin([*PROMISED, EQUALS, "top"])]
    markdown("Other metrics", coverage(others, by))
    slopes = default[default["metric"] == "calibration_slope"]
    unlimited = (100 * (slopes["high"] == inf)).groupby(slopes["scenario"]).mean()
    markdown("Slopes with no upper limit, %", unlimited.round())
    ruled = found[(found["rule"] != RULES[0]) & found["metric"].isin(PROMISED)]
    markdown("Other threshold rules", coverage(ruled, ["rule", *by])[PROMISED[2:]])
    picked = default.query("metric == 'top' or (metric == 'auc' and pipeline == 'auto')")
    picked = pd.concat([picked, picked.assign(scenario="all")])
    errors = picked.groupby([*by, "pipeline"], sort=False)["error"].agg(["mean", "sem"])
    cells = errors.apply(lambda e: f"{e['mean']:+.4f} ({e['sem']:.4f})", axis=1)
    markdown("Optimism in AUC (standard error)", cells.unstack())
    equals = default[default["metric"] == EQUALS].groupby(["pipeline", "repeats"])["covered"]
    markdown("Equal models called different, %", (100 - equals.mean()).round(1).unstack())
    return missed_targets(default)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cache", type=Path, required=True, help="keeps each simulated cohort")
    parser.add_argument("--cohorts", type=int, default=300, help="cohorts in each scenario")
    parser.add_argument("--first", type=int, default=0, help="the first cohort's number")
    given = parser.parse_args()
    missed = report(measure(range(given.first, given.first + given.cohorts), given.cache))
    print("\nMissed:" if missed else "\nEvery target is met.", *missed, sep="\n")
    sys.exit(bool(missed))


if __name__ == "__main__":
    main()
