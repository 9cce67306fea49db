"""Run a suite's cohorts, a few at a time, on one set of workers."""

import threading
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

from rich.console import Console

from penux_bench.api.runner import execute
from penux_bench.api.suites.members import Member
from penux_bench.errors import InputError, RunFailed, describe
from penux_bench.execute.dispatch import chosen_workers
from penux_bench.execute.pool import Pool
from penux_bench.execute.progress import Overall, Part
from penux_bench.plan.plan import Plan

# While one cohort is read and another is written up, a third keeps the workers fitting.
AT_ONCE = 3


class Runner:
    def __init__(self, plan_of: Callable[[Member], Plan], pool: Pool) -> None:
        self._plan_of, self._pool = plan_of, pool
        self._console = Console(stderr=True, markup=False, highlight=False)
        # Two sources may turn out to be one experiment, and so share a folder.
        self._turns: defaultdict[Path | None, threading.Lock] = defaultdict(threading.Lock)

    def all(self, members: list[Member]) -> dict[str, Path | Exception]:
        """Each cohort's run folder, or what stopped it."""
        overall = Overall(len(members), self._console)
        with ThreadPoolExecutor(AT_ONCE) as threads:
            try:
                outcomes = threads.map(lambda member: self._attempt(member, overall), members)
                return {member.name: found for member, found in zip(members, outcomes, strict=True)}
            finally:
                overall.close()
                threads.shutdown(wait=False, cancel_futures=True)
                self._pool.close()

    def _attempt(self, member: Member, overall: Overall) -> Path | Exception:
        try:
            with closing(Part(overall)) as part:
                folder = self._run(member, part)
        except Exception as error:
            reason = str(error) if isinstance(error, InputError | RunFailed) else describe(error)
            overall.finish(f"{member.name} failed: {reason}")
            # Its traceback would keep the cohort in memory.
            return (type(error) if isinstance(error, InputError) else RunFailed)(reason)
        overall.finish(f"{member.name}: {folder}")
        return folder

    def _run(self, member: Member, part: Part) -> Path:
        plan = self._plan_of(member)
        with self._turns[plan.experiment.out], closing(chosen_workers(plan, self._pool)) as workers:
            return execute(plan, workers, Console(quiet=True), part).path
