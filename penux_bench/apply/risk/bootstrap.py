"""How far one patient's risk depends on which patients the model was developed on, and on
what is unknown of the patient. It is a bootstrap that draws half-samples."""

import pickle
import warnings
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from itertools import repeat

import numpy as np
import pandas as pd
from joblib import cpu_count
from rich.console import Console
from threadpoolctl import threadpool_limits

from penux_bench.apply.locked.models import Locked
from penux_bench.apply.locked.refitting import needed
from penux_bench.apply.risk.completion import Completion
from penux_bench.data.cohort import Cohort
from penux_bench.digests import digest
from penux_bench.errors import InputError, describe
from penux_bench.execute.importing import importing
from penux_bench.execute.progress import Progress
from penux_bench.files import replacing
from penux_bench.model.estimators import FittedPipeline
from penux_bench.model.halves import HALVES, half, is_calibrated, left_out_risks
from penux_bench.model.pipeline import Fit
from penux_bench.plugin_api.fingerprint import core_fingerprint, fingerprint
from penux_bench.plugin_api.model import Model
from penux_bench.results.recipe import FOLDER
from penux_bench.stats.stability import ENDS, Stability, ends, mixed_ends

MOST_REFITS = 40
# In units of `Model.cost`. Nothing is timed, so that every machine gives the same range.
BUDGET = 800


def percentiles(completion: Completion, X: np.ndarray) -> pd.DataFrame:
    """A row with unknown values has a range around each of its completions' risks, and gets the
    percentiles of them all, so that they hold both kinds of doubt."""
    locked, name = completion.locked, completion.name

    def risks(values: np.ndarray) -> np.ndarray:
        return locked.risks(Cohort.unlabelled(values, locked.recipe.columns), [name])[name]

    middle, completed = X.copy(), []
    for places, filled in completion.batches(X):
        each = risks(np.concatenate(filled)).reshape(len(places), -1)
        middle[places] = filled[np.arange(len(places)), each.argsort()[:, each.shape[1] // 2]]
        completed.append((places, each))
    spread = _spread(locked, name, Cohort.unlabelled(middle, locked.recipe.columns))
    values = ends(risks(middle), spread)
    for places, each in completed:
        values[places] = mixed_ends(each, spread[places])
    return pd.DataFrame(values, columns=ENDS)


def _spread(locked: Locked, name: str, rows: Cohort) -> np.ndarray:
    decision, patients = locked.recipe.decisions[name], locked.patients
    members = [_Member(locked, member) for member in decision.members]
    members.sort(key=lambda member: -member.model.cost)
    cost = max(sum(member.model.cost for member in members), 1)
    count = int(np.clip(BUDGET // cost, HALVES, MOST_REFITS))
    left_out, risks = {m.name: np.full((count, len(patients)), np.nan) for m in members}, []
    # Each refit sets and restores the last two, which threads would do out of order.
    with (
        closing(Progress(count, Console(stderr=True), "Refitting")) as progress,
        ThreadPoolExecutor(cpu_count()) as threads,
        warnings.catch_warnings(action="ignore"),
        threadpool_limits(1),
    ):
        for number in range(count):
            fit, outputs = half(patients, np.arange(len(patients)), locked.recipe.seed, number), {}
            if number:
                found = list(threads.map(_Member.refit, members, repeat(fit)))
            else:
                # The first refits import the libraries, which is not safe in several threads.
                with importing():
                    found = [member.refit(fit) for member in members]
            for member, (fitted, output) in zip(members, found, strict=True):
                left_out[member.name][number, fit.scored] = output
                outputs[member.name] = fitted.output(rows)
            risks.append(decision.risk(outputs))
            progress.advance(1)
    known = left_out_risks(decision, left_out), patients.y, patients.patient
    return Stability.of(*known, is_calibrated(decision)).spread(np.array(risks))


class _Member:
    def __init__(self, locked: Locked, name: str) -> None:
        self.locked, self.name, recipe = locked, name, locked.recipe
        self.model = needed(locked.registry, Model, recipe.members[name].model)
        code = core_fingerprint(), fingerprint(locked.registry.entry(self.model)), locked.changes
        key = digest(recipe.salt, recipe.seed, recipe.members[name].model_dump(), code)
        self.cache = locked.path / FOLDER / "bootstrap" / key

    def refit(self, fit: Fit) -> tuple[FittedPipeline, np.ndarray]:
        """With its output on the rows that it left out. One file each, so that a stopped
        bootstrap resumes and its forests need not all fit in memory."""
        path, patients = self.cache / f"{fit.name}.refit", self.locked.patients
        with suppress(Exception):
            return pickle.loads(path.read_bytes())
        try:
            fitted = self.locked.refitted(self.name, patients.take(fit.train), fit.name, quick=True)
            found = fitted, fitted.output(patients.take(fit.scored))
        except Exception as error:
            raise InputError(f"There is no interval: a refit failed. {describe(error)}") from error
        # A read-only run, or a model that cannot be pickled, only loses the cache.
        with suppress(Exception), replacing(path) as file:
            pickle.dump(found, file)
        return found
