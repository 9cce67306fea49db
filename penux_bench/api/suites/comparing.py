"""From a suite's sources to its site."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from math import inf
from pathlib import Path
from typing import Any

import pandas as pd

from penux_bench.api.experiments import check
from penux_bench.api.objects.plugins import as_plugins
from penux_bench.api.pages import announced
from penux_bench.api.suites.members import Member, members_of, settings_for
from penux_bench.api.suites.running import Runner
from penux_bench.digests import digest
from penux_bench.errors import InputError, RunFailed
from penux_bench.execute.pool import Pool
from penux_bench.plan.plan import Plan
from penux_bench.plugin_api.registry import Registry
from penux_bench.plugin_api.steps import Dataset
from penux_bench.results.folder import writing_to
from penux_bench.results.outline import LOCAL, RUNS, default_folder, identity
from penux_bench.results.run import Run
from penux_bench.settings.experiment import validated
from penux_leaderboard.commands import shell_command
from penux_leaderboard.site.build import build_site, claim_site, refuse_runs_inside
from penux_leaderboard.site.joining import StandingResults
from penux_leaderboard.site.submission import claim_submission, write_submission


@dataclass(frozen=True, repr=False)
class Suite:
    page: Path
    folders: dict[str, Path]
    """The run folders, by cohort."""
    failures: dict[str, str]
    """The cohorts that did not finish, each with the reason."""

    @property
    def methods(self) -> pd.DataFrame:
        return pd.read_csv(self.page.with_name("methods.csv"))

    @property
    def runs(self) -> dict[str, Run]:
        return {name: Run(folder) for name, folder in self.folders.items()}

    def __repr__(self) -> str:
        failed = "".join(f"{name} failed: {why}\n" for name, why in self.failures.items())
        return f"{self.methods.round(3).to_string(index=False)}\n{failed}Site: {self.page}"


@dataclass(frozen=True)
class Places:
    site: Path
    runs: Path | None
    store: Path | None


def _shareable(error: Exception) -> str:
    """A message may quote a cell, so the site gets only its kind."""
    refused = isinstance(error, InputError)
    return "Its table or its settings were refused." if refused else "No result could be computed."


def _require_a_result(errors: dict[str, Exception], asked: int) -> None:
    if len(errors) == asked:
        refused = all(isinstance(error, InputError) for error in errors.values())
        reasons = dict.fromkeys(map(str, errors.values()))
        raise (InputError if refused else RunFailed)("\n".join(["No cohort finished.", *reasons]))


def _command(sources: Iterable[Any], settings: dict[str, Any], registry: Registry) -> str:
    """Stored results must be ones that anybody can repeat."""
    public = {name for each in registry.all(Dataset) for name in (each.name, each.suite)}
    names = [source for source in sources if isinstance(source, str) and source in public]
    given = validated(settings).model_dump(mode="json", exclude=LOCAL, exclude_unset=True)
    command = shell_command("suite", names, given, width=inf)
    if command is None or len(names) < len(list(sources)):
        raise InputError(
            "--store takes only installed datasets and plugins, and settings that have a flag, "
            "so that anybody can repeat the command."
        )
    return command


def compare(
    sources: Iterable[Any],
    pool: Pool,
    places: Places,
    title: str,
    plugins: Iterable[object],
    settings: dict[str, Any],
) -> Suite:
    plugins = as_plugins(plugins)
    registry = announced(plugins)
    members = members_of(sources, registry)
    # Nothing that would refuse the results may wait until they are computed.
    with writing_to(places.site):
        claim_site(places.site, [places.runs or RUNS])
    if places.store:
        command = _command(sources, settings, registry)
        claim_submission(places.store, [member.name for member in members])

    first_at: dict[Path, str] = {}

    def plan_of(member: Member) -> Plan:
        plan = check(member.source, plugins=plugins, **settings_for(member, members, settings))
        usual, asked = default_folder(plan), digest(identity(plan).fixed)
        if first_at.setdefault(usual, asked) != asked:
            # Two sources differ in their decision rules alone, and one would replace the other.
            usual = usual.with_name(f"{usual.name}-{asked[:4]}")
        folder = places.runs / usual.name if places.runs else plan.experiment.out or usual
        refuse_runs_inside(places.site, [folder.expanduser()])
        return replace(plan, experiment=plan.experiment.model_copy(update={"out": folder}))

    outcomes = Runner(plan_of, pool).all(members)
    folders = {name: found for name, found in outcomes.items() if isinstance(found, Path)}
    errors = {name: found for name, found in outcomes.items() if isinstance(found, Exception)}
    _require_a_result(errors, len(members))
    if places.store:
        write_submission(map(Run, dict.fromkeys(folders.values())), command, places.store)
    with writing_to(places.site):
        page = build_site(
            folders.values(),
            places.site,
            title,
            registry=registry,
            standing=StandingResults(),
            failures={name: _shareable(error) for name, error in errors.items()},
        )
    return Suite(page, folders, {name: str(error) for name, error in errors.items()})
