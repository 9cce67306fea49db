"""`check`, `run` and `suite`."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

from penux_bench.errors import InputError

if TYPE_CHECKING:
    from penux_bench.api.suites.comparing import Suite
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
    from penux_bench.execute.pool import Pool

    with closing(Pool(settings)) as pool:
        from rich.console import Console

        from penux_bench.api.runner import execute
        from penux_bench.execute.dispatch import chosen_workers

        plan = check(source, outcome, plugins=plugins, **settings)
        if on_plan:
            on_plan(plan)
        with closing(chosen_workers(plan, pool)) as workers:
            return execute(plan, workers, Console(stderr=True))


def suite(
    *sources: SourceLike | Iterable[SourceLike],
    out: str | Path = "penux-site",
    runs: str | Path | None = None,
    store: str | Path | None = None,
    title: str = "Methods compared across cohorts",
    plugins: Iterable[object] = (),
    **settings: Any,
) -> Suite:
    """Run one comparison on several cohorts, and write a site that says which method wins.

    A source is what `run` takes, a suite's name such as `clinical`, or a dict of sources by title.
    The run folders go under `runs`, and the site in `out`. `store` is a folder for the aggregate
    results, as the standing leaderboard keeps them. A cohort that fails is in `failures`.
    """
    from penux_bench.execute.pool import Pool

    if not all(isinstance(folder, str | Path) for folder in (out, runs or "", store or "")):
        raise InputError("out, runs and store must each name a folder.")
    with closing(Pool(settings)) as pool:
        from penux_bench.api.suites.comparing import Places, compare

        optional = (Path(folder).expanduser() if folder else None for folder in (runs, store))
        places = Places(Path(out).expanduser(), *optional)
        return compare(sources, pool, places, str(title), plugins, settings)
