"""A locked model for a pickle, which may travel anywhere and so takes no patient's row along."""

import hashlib
import json
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import cloudpickle
import numpy as np
from pydantic import TypeAdapter

from penux_bench.apply.export.exported import Exported
from penux_bench.apply.export.opening import FILE
from penux_bench.apply.locked.former import current_decision
from penux_bench.apply.locked.models import Locked
from penux_bench.data.cohort import Cohort
from penux_bench.digests import digest
from penux_bench.model.decisions import Decision
from penux_bench.results.formulas import formula_file
from penux_bench.results.recipe import FOLDER, RECIPE, SCRAMBLED, stored_rows
from penux_bench.results.run import MANIFEST
from penux_bench.stats.small_groups import capped

Files = dict[str, bytes]


def packed(locked: Locked, name: str) -> Files:
    if isinstance(locked, Exported):
        return {FILE: locked.document.model_dump_json().encode()}
    recipe = locked.recipe.model_copy(deep=True)
    for member in recipe.members.values():
        member.check, member.background = [], []
    paths = [locked.path / MANIFEST, *(locked.path / FOLDER).glob("*.weights")]
    files = {p.relative_to(locked.path).as_posix(): p.read_bytes() for p in paths}
    for each in locked.members([name]):
        member = recipe.members[each]
        if formula := locked.formula(each):
            content = formula.model_dump_json().encode()
            member.formula = hashlib.sha256(content).hexdigest()
            files[formula_file(Path(FOLDER), member.formula).as_posix()] = content
            continue
        path = locked.path / FOLDER / f"{member.pickle}.pickle"
        if member.pickle and path.exists():
            content = path.read_bytes()
        else:
            content = cloudpickle.dumps(locked.fitted(each))
            member.pickle = hashlib.sha256(content).hexdigest()
        files[f"{FOLDER}/{member.pickle}.pickle"] = content
    rows = _scrambled(locked) if locked.has_patients else locked.development
    stored = {RECIPE: recipe.model_dump_json().encode(), SCRAMBLED: stored_rows(rows).to_parquet()}
    return files | stored


def _scrambled(locked: Locked) -> Cohort:
    """Enough to check a new table's units, labels and gaps: each column shuffled on its own."""
    rows = locked.development
    # The seed covers the private values, so that a reader cannot replay the shuffle.
    rng = np.random.default_rng(int(digest(rows.X, rows.key.tolist()), 16))
    X = rows.X.copy()
    for values, categorical in zip(X.T, locked.categorical, strict=True):
        known = ~np.isnan(values)
        shown = values if categorical else capped(values, rows.person)
        values[known] = rng.permutation(shown[known])
    return replace(Cohort.unlabelled(rng.permutation(X), rows.columns), y=np.sort(rows.y))


def holds(folder: Path, files: Files) -> bool:
    """Whether the folder is still that of the run which was packed."""
    if RECIPE not in files:
        return False
    try:
        return _what_gives_risks((folder / RECIPE).read_bytes()) == _what_gives_risks(files[RECIPE])
    except (OSError, ValueError, KeyError):
        return False


def _what_gives_risks(recipe: bytes) -> tuple[dict[str, str], dict[str, Decision]]:
    stored = json.loads(recipe)
    later = {name for name, member in stored["members"].items() if member.get("on_demand")}
    models = {name: each["pickle"] for name, each in stored["members"].items() if name not in later}
    decisions = {n: current_decision(d) for n, d in stored["decisions"].items() if n not in later}
    return models, TypeAdapter(dict[str, Decision]).validate_python(decisions)


def unpacked(files: Files) -> TemporaryDirectory[str]:
    folder = TemporaryDirectory(prefix="penux-model-")
    Path(folder.name, FOLDER).mkdir(parents=True)
    for name, content in files.items():
        Path(folder.name, name).write_bytes(content)
    return folder
