"""Whatever the page says to run gives back the run's own settings."""

import re
import subprocess
import tomllib
from html import unescape
from unittest import mock

import click
from hypothesis import given, settings
from hypothesis import strategies as st

from penux_bench import Experiment
from penux_bench.cli import options as flags
from penux_leaderboard.commands import shell_command, toml_text
from tests.leaderboard.reading import markup, variant

NAMES = st.text("ab严 '\"\\$`;*=-<>,\n#!~😀", min_size=1, max_size=8)


def settings_from_shell(command):
    """A real shell splits the words, and the real flags read them."""
    echo = command.replace("penux-bench run", r"printf '%s\0'", 1)
    words = subprocess.run(["sh", "-c", echo], capture_output=True, check=True).stdout
    parser = click.command()(flags.experiment_options(lambda **given: flags.given(given)))
    found = parser(words.decode().split("\0")[:-1], standalone_mode=False)
    return Experiment(data=found.pop("source"), **found)


def as_given(experiment):
    return experiment.model_dump(mode="json", exclude_defaults=True)


def recipe(run, experiment):
    run = variant(run)
    run.manifest["given_settings"] = as_given(experiment)
    section = markup(run).partition("How to reproduce it")[2]
    return unescape(re.search("<pre><code>(.*?)</code>", section, re.S)[1])


def test_the_command_on_the_page_repeats_the_run(awkward_run):
    original = Experiment(**awkward_run.manifest["settings"])
    assert settings_from_shell(recipe(awkward_run, original)) == original


def test_settings_with_no_flag_come_as_toml(awkward_run):
    spaces = {"logistic": {"C": [float("inf"), 1e-05]}, "svm": {"C": {"low": 1, "high": 9}}}
    original = Experiment(data="a.csv", spaces=spaces, explain=False)
    assert Experiment(**tomllib.loads(recipe(awkward_run, original))) == original


def test_a_dataframe_comes_as_python(awkward_run):
    spaces = {"decision_tree": {"max_depth": [None, float("inf")]}}
    original = Experiment(data="DataFrame", outcome="it's", spaces=spaces)
    with mock.patch("penux_bench.run") as run:
        exec(recipe(awkward_run, original), {"cohort": "DataFrame"})
    assert Experiment(data=run.call_args.args[0], **run.call_args.kwargs) == original


@settings(max_examples=40, deadline=None, derandomize=True)
@given(outcome=NAMES, drop=st.lists(NAMES, max_size=3), column=NAMES, code=NAMES)
def test_any_name_survives_the_shell_and_toml(outcome, drop, column, code):
    original = Experiment(
        data="a b.csv", outcome=outcome, drop=drop, missing={column: code}, calibrate=False
    )
    rest = as_given(original)
    source = rest.pop("data")
    assert Experiment(**tomllib.loads(toml_text(source, rest))) == original
    command = shell_command("run", [source], rest)
    assert "=" in code if command is None else settings_from_shell(command) == original
