"""`check` and `run`."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import closing
from typing import TYPE_CHECKING, Any

from penux_bench.execute.importing import importing

if TYPE_CHECKING:
    from penux_bench.data.source import SourceLike
    from penux_bench.plan.plan import Plan
    from penux_bench.results.run import Run


def check(
    source: SourceLike, outcome: Any = None, *, plugins: Iterable[object] = (), **settings: Any
) -> Plan:
    """Audit the cohort and plan the run, without fitting. Arguments are as for `run`."""
    from penux_bench.api.objects.columns import with_columns
    from penux_bench.api.objects.plugins import as_plugins, with_plugins
    from penux_bench.plan.plan import make_plan

    named = settings if outcome is None else settings | {"outcome": outcome}
    source, settings = with_columns(source, named)
    return make_plan(source, with_plugins(settings), as_plugins(plugins))


def run(
    source: SourceLike,
    outcome: Any = None,
    *,
    plugins: Iterable[object] = (),
    on_plan: Callable[[Plan], None] | None = None,
    **settings: Any,
) -> Run:
    """Compare pipelines by nested cross-validation, and write the run folder and its page.

    `source` is a DataFrame, a file, a dataset's name, an experiment TOML or an `Experiment`.
    `settings` are those of `Experiment`. A Series or an array can stand for a column's name, and
    a plugin or a scikit-learn object for a plugin's, as in `models=["logistic", SVC()]`.
    `on_plan` is called before the first fit.
    """
    # Imports are staged so that the workers start up while this process does.
    with importing():
        from penux_bench.execute.pool import Pool

    with closing(Pool(settings)) as pool:
        with importing():
            from rich.console import Console

            from penux_bench.api.runner import execute
            from penux_bench.execute.dispatch import chosen_workers

        plan = check(source, outcome, plugins=plugins, **settings)
        if on_plan:
            on_plan(plan)
        with closing(chosen_workers(plan, pool)) as workers:
            return execute(plan, workers, Console(stderr=True))
