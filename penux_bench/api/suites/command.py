"""`suite`."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

from penux_bench.api.arguments import require_types

if TYPE_CHECKING:
    from penux_bench.api.suites.comparing import Suite
    from penux_bench.data.source import SourceLike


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

    require_types(out=out, runs=runs, store=store, title=title)
    with closing(Pool(settings)) as pool:
        from penux_bench.api.suites.comparing import Places, compare

        optional = (Path(folder).expanduser() if folder else None for folder in (runs, store))
        places = Places(Path(out or "penux-site").expanduser(), *optional)
        return compare(sources, pool, places, title, plugins, settings)
