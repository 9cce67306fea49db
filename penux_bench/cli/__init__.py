"""The command line. Commands import what they need when they run, so `--help` is quick."""

from penux_bench.cli.group import main

__all__ = ["main"]
