"""The settings' flags as click options. Each value is passed under its setting's name."""

from collections.abc import Callable, Sequence
from typing import Any

import click

from penux_bench.settings.flags import EXPERIMENT_FLAGS, FILE_FLAGS, Flag

Command = Callable[..., None]


def _option(flag: Flag) -> Callable[[Command], Command]:
    if flag.kind is bool:
        return click.option(f"{flag.name}/{flag.negation}", default=None, help=flag.help)
    return click.option(
        flag.name,
        flag.setting,
        type=click.Choice(flag.kind) if isinstance(flag.kind, tuple) else flag.kind,
        multiple=bool(flag.gathers),
        metavar=flag.metavar,
        help=flag.help,
    )


def _with_flags(command: Command, flags: Sequence[Flag]) -> Command:
    for flag in reversed(flags):
        command = _option(flag)(command)
    return command


def file_options(command: Command) -> Command:
    return _with_flags(command, FILE_FLAGS)


def experiment_options(command: Command) -> Command:
    return click.argument("source")(_with_flags(command, EXPERIMENT_FLAGS))


def suite_options(command: Command) -> Command:
    """A suite has its own cohorts, heading and folder."""
    shared = [flag for flag in EXPERIMENT_FLAGS if flag.setting not in ("data", "title", "out")]
    return _with_flags(command, shared)


def given(flags: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in flags.items() if value not in (None, (), {})}
