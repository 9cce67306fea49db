"""How to get the same results again."""

import json
import re
from collections.abc import Iterator
from typing import Any

from penux_bench.results.manifest import UNNAMED_TABLE
from penux_bench.results.run import Run
from penux_leaderboard.blocks import Block, Code, Section, Text
from penux_leaderboard.commands import python_call, shell_command, toml_text


def sections(run: Run) -> Iterator[Section]:
    manifest = run.manifest
    versions = ", ".join(f"{name} {version}" for name, version in manifest["versions"].items())
    blocks = [
        *_recipe(dict(manifest["given_settings"])),
        Text(
            "The same data, plugins and library versions give the same predictions, on any "
            f"number of cores. Seed {manifest['settings']['seed']}; "
            f"data fingerprint {manifest['data_hash']}.",
            "note",
        ),
        Text(f"Versions: {versions}.", "note"),
    ]
    yield Section("How to reproduce it", blocks, "Methods", 740)


def _recipe(settings: dict[str, Any]) -> list[Block]:
    source = settings.pop("data")
    if "spaces" in settings:
        # The manifest spells infinity as text, since JSON has no such number.
        text = json.dumps(settings["spaces"])
        settings["spaces"] = json.loads(re.sub(r'"(-?Infinity)"', r"\1", text))
    if source == UNNAMED_TABLE:
        return [
            Text("With the same table in a DataFrame named cohort:"),
            Code(python_call("cohort", settings)),
        ]
    if command := shell_command("run", [source], settings):
        return [Code(command)]
    if toml := toml_text(source, settings):
        return [
            Text("Save these settings as experiment.toml, beside the data:"),
            Code(toml),
            Code("penux-bench run experiment.toml"),
        ]
    return [Code(python_call(repr(source), settings))]
