"""Measure how often the intervals hold, on cohorts whose truth is known.

    python benchmarks/coverage_report.py --cache FOLDER

docs/measurements.md sums up its tables. It exits with 1 if a target is missed. Repeat it to
resume. Commands with different --first can share a folder, one for each core.
"""

import argparse
import sys
from collections.abc import Iterator
from math import inf
from pathlib import Path
from typing import Any

import pandas as pd

from coverage_cohorts import SCENARIOS
from coverage_simulation import ASSURED, DEFAULT, RULES, Simulated, cached, metrics_for
from penux_bench.stats.comparisons import compare
from penux_bench.stats.contrasts import risk_table
from penux_bench.stats.discrimination import area, difference
from penux_bench.stats.estimates import metric_columns
from penux_bench.stats.sample import Predicted, Sample, unpack
from penux_bench.stats.variance import FEWEST_EVENTS

REFERENCE, RECOMMENDED, EQUALS = "logistic+none", "ensemble", "equals"
AT_THRESHOLD = ["sensitivity", "specificity", "ppv", "npv"]
PROMISED = ["auc", "auc difference", *AT_THRESHOLD]
TARGET = float(ASSURED.split(":")[1])
LEAST_COVERAGE, MOST_OPTIMISM, MOST_FALSE_CALLS = 93, 0.005, 6
COLUMNS = ["pipeline", "metric", "truth", "value", "low", "high"]
Claim = tuple[Any, ...]
Truth = dict[str, dict[str, float]]


def _of_equals(sample: Sample, predicted: dict[str, Predicted]) -> Iterator[Claim]:
    """With no correction, as for the prespecified test, which is the easiest to mislead."""
    for model in ("logistic", "lightgbm"):
        gap = difference(*(area(sample, predicted[f"{model}+none@{half}"].risk) for half in "ab"))
        yield model, EQUALS, 0.0, gap.value, *gap.limits()


def _of_ranking(sample: Sample, predicted: dict[str, Predicted], truth: Truth) -> Iterator[Claim]:
    areas = {name: area(sample, one.risk) for name, one in predicted.items()}
    for name, true in truth.items():
        yield name, "auc", true["auc"], *areas[name].estimate()
    top = max(truth, key=lambda name: areas[name].value)
    yield "top row", "top", truth[top]["auc"], *areas[top].estimate()
    in_auc = compare(areas, REFERENCE, RECOMMENDED).query("against == 'reference'")
    gaps = pd.concat([in_auc.assign(metric="auc"), risk_table(sample, predicted, REFERENCE)])
    for row in gaps[gaps["pipeline"].isin(list(truth))].itertuples():
        true = truth[row.pipeline][row.metric] - truth[REFERENCE][row.metric]
        yield row.pipeline, f"{row.metric} difference", true, row.difference, row.low, row.high


def claims(run: Simulated, rule: str) -> pd.DataFrame:
    """Each interval that the run would show under this threshold rule, beside its truth."""
    predictions = run.predictions.assign(threshold=run.thresholds[rule])
    sample, predicted = unpack(predictions, run.patient, run.test_share)
    truth, metrics = run.truth[rule], [m for m in metrics_for(rule) if m.name != "auc"]
    found: list[Claim] = []
    if rule == DEFAULT and REFERENCE in predicted:
        found += _of_ranking(sample, predicted, truth)
    elif rule == DEFAULT:
        found += _of_equals(sample, predicted)
    for name, true in truth.items() if REFERENCE in predicted else ():
        columns, _ = metric_columns(metrics, sample, predicted[name], seed=0)
        for metric in (metric.name for metric in metrics):
            values = (columns[metric + end] for end in ("", "_low", "_high"))
            found.append((name, metric, true[metric], *values))
    return pd.DataFrame(found, columns=COLUMNS).assign(rule=rule, events=sample.events)


def measure(numbers: range, folder: Path) -> pd.DataFrame:
    parts = [
        claims(run, rule).assign(scenario=scenario, cohort=number)
        for number in numbers
        for scenario in SCENARIOS
        for run in [cached(scenario, number, folder)]
        for rule in ([DEFAULT] if scenario == EQUALS else RULES)
    ]
    table = pd.concat(parts, ignore_index=True).query(f"events >= {FEWEST_EVENTS}").dropna()
    return table.assign(
        covered=100 * table["truth"].between(table["low"], table["high"]),
        flattered=100 * (table["truth"] < table["low"]),
        width=(table["high"] - table["low"]).where(table["high"] < inf),
        error=table["value"] - table["truth"],
    )


def markdown(title: str, table: pd.DataFrame | pd.Series) -> None:
    table = table.reset_index()
    lines = [list(table.columns), ["---"] * table.shape[1], *table.to_numpy(object)]
    print(f"\n{title}\n", *(f"| {' | '.join(map(str, line))} |" for line in lines), sep="\n")


def coverage(found: pd.DataFrame, by: str) -> pd.DataFrame:
    """Pooled over pipelines, with the mean width of the finite intervals."""
    each = found.groupby([by, "metric"], sort=False)[["covered", "width"]].mean()
    cells = each.apply(lambda cell: f"{cell.covered:.1f} ({cell.width:.2f})", axis=1)
    return cells.unstack().loc[found[by].unique()]


def _with_total(found: pd.DataFrame) -> pd.DataFrame:
    return pd.concat([found, found.assign(scenario="all")])


def missed_targets(found: pd.DataFrame) -> list[str]:
    """Each rule is judged over all scenarios. One scenario has few cohorts, so the default rule
    misses there only by more than two standard errors."""
    default, promised = found[found["rule"] == DEFAULT], found[found["metric"].isin(PROMISED)]
    held = promised.groupby(["rule", "metric"])["covered"].mean()
    by_cohort = promised[promised["rule"] == DEFAULT].groupby(["scenario", "metric", "cohort"])
    each = by_cohort["covered"].mean().groupby(["scenario", "metric"])
    calls = 100 - default[default["metric"] == EQUALS].groupby("pipeline")["covered"].mean()
    quoted = default.query("metric == 'auc' and pipeline in ('auto', @RECOMMENDED)")
    optimism = quoted.groupby("pipeline")["error"].mean()
    missed = (
        held[held < LEAST_COVERAGE],
        each.mean()[each.mean() + 2 * each.sem() < LEAST_COVERAGE],
        calls[calls > MOST_FALSE_CALLS],
        optimism[optimism > MOST_OPTIMISM],
    )
    return [f"{where}: {value:.4g}" for series in missed for where, value in series.items()]


def report(found: pd.DataFrame) -> list[str]:
    default = found[found["rule"] == DEFAULT]
    quoted = default.query("metric == 'auc' and pipeline == @RECOMMENDED")
    cohorts = quoted.groupby("scenario", sort=False).agg(
        cohorts=("cohort", "size"), events=("events", "mean"), auc=("truth", "mean")
    )
    markdown("Cohorts with enough events", cohorts.round({"events": 0, "auc": 2}))
    promised = default[default["metric"].isin(PROMISED)]
    markdown("Coverage % (width)", coverage(_with_total(promised), "scenario")[PROMISED])
    markdown("The same by pipeline", coverage(promised, "pipeline")[PROMISED])
    ruled = found[found["metric"].isin(AT_THRESHOLD)]
    reached = ruled[ruled["metric"] == "sensitivity"].eval("truth >= @TARGET")
    share = (100 * reached.groupby(ruled["rule"]).mean()).round()
    by_rule = coverage(ruled, "rule")[AT_THRESHOLD]
    markdown("By threshold rule", by_rule.assign(**{f"% that reach {TARGET}": share}))
    others = default[~default["metric"].isin([*PROMISED, EQUALS, "top"])]
    markdown("Other metrics", coverage(_with_total(others), "scenario"))
    flattered = promised.groupby("metric")["flattered"].mean()[PROMISED]
    markdown("Truth below the interval, %", flattered.round(1))
    picked = default.query(
        "metric in ('auc', 'top') and pipeline in ('auto', 'ensemble', 'top row')"
    )
    errors = picked.groupby("pipeline")["error"].agg(optimism="mean", standard_error="sem")
    markdown("Optimism in AUC", errors.round(4))
    equals = default[default["metric"] == EQUALS].groupby("pipeline")["covered"].mean()
    markdown("Equal models called different, %", (100 - equals).round(1).rename("called"))
    return missed_targets(found)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cache", type=Path, required=True, help="keeps each simulated cohort")
    parser.add_argument("--cohorts", type=int, default=80, help="cohorts in each scenario")
    parser.add_argument("--first", type=int, default=0, help="the first cohort's number")
    given = parser.parse_args()
    missed = report(measure(range(given.first, given.first + given.cohorts), given.cache))
    print("\nMissed:" if missed else "\nEvery target is met.", *missed, sep="\n")
    sys.exit(bool(missed))


if __name__ == "__main__":
    main()
