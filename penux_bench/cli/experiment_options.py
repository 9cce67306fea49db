"""The flags that `run` and `check` share."""

from collections.abc import Callable
from typing import Any

import click

from penux_bench.cli.cohort_options import cohort_options

OPTIONS = [
    click.argument("source"),
    click.option("--data", metavar="FILE", help="Swap the cohort of an experiment TOML."),
    cohort_options,
    click.option(
        "--preset", type=click.Choice(["quick", "standard", "publish"]), help="Default: standard."
    ),
    click.option("--models", metavar="A,B", help="Default: all that are registered."),
    click.option("--imbalance", metavar="A,B", help="Imbalance handlers. Default: all."),
    click.option(
        "--selectors", metavar="A,B", help="Feature selectors; chain them as A+B. Default: none."
    ),
    click.option("--extractors", metavar="A,B", help="What to derive from images, or none."),
    click.option("--weights", metavar="DIR", help="Pretrained weights. Default: download them."),
    click.option("--imputer", metavar="NAME", help="Default: median."),
    click.option(
        "--scaling", metavar="NAME", help="One scaling for every model. Default: each model's own."
    ),
    click.option("--splitter", metavar="NAME", help="Default: stratified."),
    click.option("--folds", type=int, metavar="N", help="Outer folds. Default: 5."),
    click.option("--inner-folds", type=int, metavar="N", help="Default: the other outer folds."),
    click.option("--repeats", type=int, metavar="N", help="Repeats of the outer folds."),
    click.option(
        "--test-fraction", type=float, metavar="SHARE", help="Of a hold-out. Default: 0.2."
    ),
    click.option("--search", type=click.Choice(["tpe", "random", "grid"]), help="Default: tpe."),
    click.option(
        "--trials", type=int, metavar="N", help="Settings tried for each pipeline and fold."
    ),
    click.option(
        "--threshold",
        metavar="RULE",
        help="youden (default), sensitivity:0.98, or a risk such as 0.2.",
    ),
    click.option(
        "--calibrate/--no-calibrate", default=None, help="Recalibrate risks. Default: yes."
    ),
    click.option("--calibrator", metavar="NAME", help="Default: logistic."),
    click.option("--blender", metavar="NAME", help="How ensemble weighs models. Default: votes."),
    click.option("--rank-by", metavar="METRIC", help="Orders the leaderboard. Default: auc."),
    click.option("--tune-by", metavar="METRIC", help="Chooses settings. Default: auc."),
    click.option(
        "--explain/--no-explain", default=None, help="SHAP and learning curves. Default: yes."
    ),
    click.option("--title", metavar="TEXT", help="The page's heading."),
    click.option("--seed", type=int, metavar="N", help="Default: 0."),
    click.option(
        "--jobs", type=int, metavar="N", help="Worker processes. Default: one for each core."
    ),
    click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster."),
    click.option(
        "--fit-timeout",
        type=float,
        metavar="SECONDS",
        help="Stop a fit that takes longer. Default: by its size.",
    ),
    click.option("--out", metavar="DIR", help="The run folder. Default: one under penux-runs/."),
]


def experiment_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(OPTIONS):
        command = option(command)
    return command


def given(flags: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in flags.items() if value not in (None, (), {})}
