"""A progress bar with the time left or, in a log file, a line now and then."""

import threading
import time
from datetime import timedelta
from typing import Protocol

from rich import progress
from rich.console import Console

from penux_bench.phrases import printable

SECONDS_BETWEEN_LINES = 15


class Tally(Protocol):
    def skip(self, cost: float) -> None: ...
    def advance(self, cost: float) -> None: ...
    def close(self) -> None: ...


class Progress:
    def __init__(self, total: float, console: Console, doing: str = "Fitting") -> None:
        self._doing = doing
        self._console, self._total, self._done = console, total, 0.0
        self._live = console.is_terminal or console.is_jupyter
        self._started = self._last_line = time.monotonic()
        self._bar = progress.Progress(
            doing,
            progress.BarColumn(),
            progress.TaskProgressColumn(),
            progress.TimeElapsedColumn(),
            "{task.fields[left]}",
            console=console,
            transient=True,
            refresh_per_second=2,
        )
        self._task = self._bar.add_task("", total=total, left="")
        if self._live:
            self._bar.start()

    def skip(self, cost: float) -> None:
        """Work that is not needed says nothing about the pace."""
        self._total -= cost

    def advance(self, cost: float) -> None:
        self._done += cost
        now, total = time.monotonic(), max(self._total, self._done)
        seconds = (now - self._started) * (total / self._done - 1)
        left = f"about {timedelta(seconds=round(seconds))} left"
        self._bar.update(self._task, completed=self._done, total=total, left=left)
        if not self._live and now - self._last_line > SECONDS_BETWEEN_LINES:
            self._last_line = now
            self._console.print(f"{self._doing}: {self._done / total:.0%}, {left}")

    def close(self) -> None:
        if self._live:
            self._bar.stop()


class Overall:
    """The progress of several cohorts, each of which counts as one. Any thread may report."""

    def __init__(self, cohorts: int, console: Console) -> None:
        self._progress, self._lock = Progress(cohorts, console), threading.Lock()
        self._console, self._cohorts, self._finished, self._closed = console, cohorts, 0, False

    def report(self, share: float, *, skipped: bool) -> None:
        with self._lock:
            # It is how a cohort's thread hears of Ctrl-C, before it takes a kill for a failure.
            if self._closed:
                raise KeyboardInterrupt
            if share > 0:
                (self._progress.skip if skipped else self._progress.advance)(share)

    def finish(self, line: str) -> None:
        with self._lock:
            self._finished += 1
            said = printable(f"[{self._finished}/{self._cohorts}] {line}")
            self._console.print(said, soft_wrap=True)

    def close(self) -> None:
        with self._lock:
            self._closed = True
            self._progress.close()


class Part:
    """One cohort's progress within the whole."""

    def __init__(self, overall: Overall) -> None:
        self._overall, self._total, self._left = overall, 1.0, 1.0

    def of(self, total: float) -> "Part":
        self._total = total
        return self

    def _report(self, cost: float, skipped: bool) -> None:
        share = min(cost / self._total, self._left)
        self._left -= share
        self._overall.report(share, skipped=skipped)

    def skip(self, cost: float) -> None:
        self._report(cost, skipped=True)

    def advance(self, cost: float) -> None:
        self._report(cost, skipped=False)

    def close(self) -> None:
        self.skip(self._total)
