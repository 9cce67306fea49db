"""The `penux-bench` group, and the one place where errors and notices reach the terminal."""

import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any, NoReturn

import click

from penux_bench.errors import InputError, RunFailed, describe
from penux_bench.notes import Notice
from penux_bench.phrases import printable

COMMANDS = (
    "run",
    "check",
    "suite",
    "plugins",
    "report",
    "score",
    "validate",
    "predict",
    "export",
    "serve",
    "publish",
    "init",
)


def _say(message: str) -> None:
    click.echo(printable(message), err=True)


def _stop(message: str, status: int) -> NoReturn:
    _say(message)
    sys.exit(status)


@contextmanager
def _notices() -> Iterator[None]:
    """What Python callers get as a `Notice`, as plain lines. Libraries' warnings are dropped."""

    def show(message: Warning | str, category: type[Warning], *_: Any, **__: Any) -> None:
        if issubclass(category, Notice):
            _say(str(message))

    with warnings.catch_warnings(action="always", category=Notice):
        warnings.showwarning = show
        yield


class Commands(click.Group):
    """Each command lives in the module of its name."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, name: str) -> click.Command | None:
        return getattr(import_module(f"penux_bench.cli.{name}"), name) if name in COMMANDS else None

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with _notices():
                return super().invoke(ctx)
        except (click.ClickException, click.exceptions.Exit, click.Abort, BrokenPipeError):
            raise
        except InputError as error:
            _stop(f"Error: {error}", 2)
        except RunFailed as error:
            _stop(f"Error: {error}", 1)
        except KeyboardInterrupt:
            _stop("\nStopped. Finished fits are kept: repeat the command to resume.", 1)
        except OSError as error:
            _stop(f"Error: {error}. Finished work is kept: mend this and repeat the command.", 1)
        except Exception as error:
            if os.environ.get("PENUX_BENCH_DEBUG"):
                raise
            _stop(f"Error: {describe(error)}\nSet PENUX_BENCH_DEBUG=1 to see where.", 1)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="penux-bench")
def main() -> None:
    """Compare clinical prediction models by nested cross-validation. For research use."""
