"""A run of penux-bench on a draw: what it claims, and its risks for the patients left over."""

import tempfile
import warnings
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from rich.console import Console

import penux_bench
import penux_plugins
from penux_bench.api.runner import execute
from penux_bench.cli.options import given
from penux_bench.cli.run import run as command
from penux_bench.digests import source_digest
from penux_bench.execute.dispatch import chosen_workers
from penux_bench.execute.pool import Pool
from penux_bench.plugin_api.fingerprint import core_fingerprint, library_versions
from truth_draws import Draw

FIXED = ("--jobs", "1", "--no-explain")


@dataclass(frozen=True)
class Ours:
    pool: Pool
    """One worker serves every draw, since starting it takes longer than a quick run."""
    flags: tuple[str, ...]
    also: tuple[str, ...] = ()
    """Models to score besides the reference, `auto`, `ensemble` and the recommended one."""

    @property
    def depends_on(self) -> object:
        sources = map(source_digest, (Path(penux_plugins.__file__).parent, Path(__file__)))
        return self.flags, self.also, core_fingerprint(), list(sources), library_versions()

    def __call__(self, draw: Draw) -> dict:
        """The development rows alone reach the run, with their dataset's settings."""
        flags = command.make_context("run", ["draw", *FIXED, *self.flags]).params
        settings = {**draw.dataset.settings, "seed": draw.number, **given(flags)}
        del settings["source"]
        with tempfile.TemporaryDirectory() as folder:
            plan = penux_bench.check(draw.development, **settings, out=folder)
            with closing(chosen_workers(plan, self.pool)) as workers:
                run = execute(plan, workers, Console(quiet=True))
            found = claims_and_risks(run, draw.leftover, self.also)
            return found | {"cpu_seconds": run.leaderboard["seconds"].sum()}


def claims_and_risks(run: penux_bench.Run, leftover: pd.DataFrame, also: tuple[str, ...]) -> dict:
    reference = run.tables["overview"]["reference"].item()
    recommended = run.recommended
    board = run.leaderboard.set_index("pipeline").select_dtypes("number")
    gaps = run.tables["comparisons"].query("against == 'reference'").set_index("pipeline")
    models = {}
    for name in dict.fromkeys(["reference", "auto", "ensemble", recommended, *also]):
        # The leftover comes from the same table, so no unit or label can have changed.
        model = penux_bench.load(run, reference if name == "reference" else name, accept_shift="*")
        with warnings.catch_warnings(action="ignore"):
            risks = model.predict_proba(leftover)[:, 1]
        row = model.predictor_.name
        models[name] = {
            "risks": risks.tolist(),
            "threshold": model.threshold_,
            "row": board.loc[row].astype(float).to_dict(),
            "against_reference": gaps.loc[row].to_dict() if row in gaps.index else None,
        }
    return {"recommended": recommended, "models": models}
