"""A run of penux-bench on a draw: what it claims, and its risks for the patients left over."""

import json
import tempfile
import warnings
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

import penux_bench
import penux_plugins
from measure import PENUX_BENCH, timed
from penux_bench.digests import source_digest
from penux_bench.plugin_api.fingerprint import core_fingerprint, library_versions
from truth_draws import Draw

FIXED = ("--jobs", "1", "--no-explain")


@dataclass(frozen=True)
class Ours:
    flags: tuple[str, ...]
    also: tuple[str, ...] = ()
    """Models to score besides the reference, `auto`, `ensemble` and the recommended one."""

    @property
    def depends_on(self) -> object:
        sources = map(source_digest, (Path(penux_plugins.__file__).parent, Path(__file__)))
        return self.flags, self.also, core_fingerprint(), list(sources), library_versions()

    def __call__(self, draw: Draw) -> dict:
        with tempfile.TemporaryDirectory() as folder:
            file, out = _experiment(draw, Path(folder)), Path(folder) / "run"
            measured = timed(PENUX_BENCH, "run", file, *FIXED, *self.flags, "--out", out)
            found = claims_and_risks(penux_bench.Run(out), draw.leftover, self.also)
        return found | {"cpu_seconds": measured.cpu_seconds}


def _experiment(draw: Draw, folder: Path) -> Path:
    """The development rows alone reach the run, with their dataset's settings."""
    draw.development.to_parquet(folder / "development.parquet", index=False)
    settings = {**draw.dataset.settings, "data": "development.parquet", "seed": draw.number}
    file = folder / "experiment.toml"
    file.write_text("".join(f"{name} = {json.dumps(value)}\n" for name, value in settings.items()))
    return file


def claims_and_risks(run: penux_bench.Run, leftover: pd.DataFrame, also: tuple[str, ...]) -> dict:
    reference = run.tables["overview"]["reference"].item()
    recommended = run.manifest.get("recommended", "auto")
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
