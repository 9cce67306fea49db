"""How far one patient's risk depends on which patients the model was developed on, and on
what is unknown of the patient."""

from contextlib import suppress

import joblib
import numpy as np
import pandas as pd

from penux_bench.apply.locked.models import Locked
from penux_bench.apply.locked.refitting import needed
from penux_bench.apply.risk.completion import Completion
from penux_bench.data.cohort import Cohort
from penux_bench.digests import digest, seed_from
from penux_bench.errors import InputError, describe
from penux_bench.files import replacing
from penux_bench.model.estimators import FittedPipeline
from penux_bench.plugin_api.fingerprint import core_fingerprint, fingerprint
from penux_bench.plugin_api.model import Model
from penux_bench.results.recipe import FOLDER

REFITS = 100
PERCENTILES = (10, 25, 75, 90)
FEWEST_PER_CLASS = 2


def drawn(rows: Cohort, seed: int) -> Cohort:
    """Patients drawn with replacement, each with all their rows."""
    patient, rng = pd.factorize(rows.patient)[0], np.random.default_rng(seed)
    count = patient.max() + 1
    while True:
        times = np.bincount(rng.integers(count, size=count), minlength=count)
        sample = rows.take(np.repeat(np.arange(len(rows)), times[patient]))
        if np.bincount(sample.y, minlength=2).min() >= FEWEST_PER_CLASS:
            return sample


def percentiles(completion: Completion, X: np.ndarray) -> pd.DataFrame:
    """Each refit goes through the locked calibrator. A row with unknown values gives each refit
    another of its completions, so that the spread holds both kinds of doubt."""
    locked = completion.locked
    decision = locked.recipe.decisions[completion.name]
    keys = {member: _cache_key(locked, member) for member in decision.members}

    def spread(versions: np.ndarray) -> np.ndarray:
        risks = []
        for number in range(REFITS):
            rows = Cohort.unlabelled(versions[:, number % versions.shape[1]], locked.recipe.columns)
            outputs = {m: _refit(locked, m, key, number).output(rows) for m, key in keys.items()}
            risks.append(decision.risk(outputs))
        return np.percentile(risks, PERCENTILES, axis=0).T

    values = np.empty((len(X), len(PERCENTILES)))
    if (whole := ~completion.partial(X)).any():
        values[whole] = spread(X[whole, None])
    for places, filled in completion.batches(X):
        values[places] = spread(filled)
    return pd.DataFrame(values, columns=[f"risk_p{level}" for level in PERCENTILES])


def _cache_key(locked: Locked, member: str) -> str:
    recipe, registry = locked.recipe, locked.registry
    model = registry.entry(needed(registry, Model, recipe.members[member].model))
    code = core_fingerprint(), fingerprint(model), locked.changes
    return digest(recipe.salt, recipe.members[member].model_dump(), code)


def _refit(locked: Locked, member: str, key: str, number: int) -> FittedPipeline:
    """One file each, so that a stopped bootstrap resumes and 100 forests need not fit in memory."""
    path = locked.path / FOLDER / "bootstrap" / key / f"{number}.joblib"
    with suppress(Exception):
        return joblib.load(path)
    name = f"bootstrap {number}"
    rows = drawn(locked.patients, seed_from(locked.recipe.seed, name))
    try:
        fitted = locked.refitted(member, rows, name)
    except Exception as error:
        raise InputError(f"There is no interval: a refit failed. {describe(error)}") from error
    # A read-only run, or a model that cannot be pickled, only loses the cache.
    with suppress(Exception), replacing(path) as file:
        joblib.dump(fitted, file, compress=1)
    return fitted
