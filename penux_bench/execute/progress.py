"""A progress bar with the time left or, in a log file, a line now and then."""

import time
from datetime import timedelta

from rich import progress
from rich.console import Console

SECONDS_BETWEEN_LINES = 15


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
