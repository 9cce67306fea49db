"""The ranked table: one row a pipeline, with failures last and unranked."""

from collections.abc import Mapping, Sequence

import pandas as pd

from penux_bench.errors import InputError
from penux_bench.plugin_api.metric import Metric
from penux_bench.stats.discrimination import Area
from penux_bench.stats.estimates import metric_columns
from penux_bench.stats.intervals import UNDEFINED
from penux_bench.stats.sample import Predicted, Sample

FIRST = ("pipeline", "model", "imbalance", "selector", "status", "n", "events")
LAST = ("rank", "reason", "kind", "features", "seconds", "tied_with_leader", "undefined")
# Other tables put these beside the metrics' own columns.
ELSEWHERE = ("repeat", "fold", "threshold", "variable", "level", "exploratory")


def _metric_names(metrics: Sequence[Metric]) -> list[str]:
    names = list(UNDEFINED.columns("auc"))
    for metric in metrics:
        columns = UNDEFINED.columns(metric.name)
        if taken := set(columns) & {*FIRST, *LAST, *ELSEWHERE, *names}:
            raise InputError(
                f"The metric {metric.name!r} would overwrite the column {min(taken)!r}. Rename it."
            )
        names += columns
    return names


def leaderboard_table(
    sample: Sample,
    predicted: Mapping[str, Predicted],
    metrics: Sequence[Metric],
    pipelines: pd.DataFrame,
    ranked: Mapping[str, Area],
    comparisons: pd.DataFrame,
    seed: int,
) -> pd.DataFrame:
    numbers = _metric_names(metrics)
    rank = {name: place for place, name in enumerate(ranked, 1)}
    with_leader = comparisons[comparisons["against"] == "leader"]
    apart = set(with_leader["pipeline"][with_leader["verdict"] != "tied"])
    rows = pipelines.to_dict("records")
    for row in rows:
        name = row["pipeline"]
        row["undefined"] = ""
        if name not in predicted:
            continue
        columns, reasons = metric_columns(metrics, sample, predicted[name], seed)
        row |= columns | {"n": sample.n, "events": sample.events}
        if name in ranked:
            row |= ranked[name].estimate().columns("auc")
            row |= {"rank": rank[name], "tied_with_leader": name not in apart}
        else:
            reasons = {"auc": "no test fold holds both an event and a non-event"} | reasons
        row["undefined"] = "; ".join(f"{metric}: {why}" for metric, why in reasons.items())
    rows.sort(key=lambda row: (row.get("rank", len(rank) + 1), row["pipeline"] not in predicted))
    extra = [name for name in pipelines.columns if name not in (*FIRST, *LAST)]
    types = dict.fromkeys(numbers, "float64") | dict.fromkeys(("n", "events", "rank"), "Int64")
    table = pd.DataFrame(rows, columns=[*FIRST, *numbers, *LAST, *extra])
    return table.astype(types | {"tied_with_leader": "boolean"})
