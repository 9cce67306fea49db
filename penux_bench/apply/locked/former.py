"""Locked models of format 1, whose pickles name other modules.

A row's image was a key in a column of the matrix, beside its pixel size. Those columns are taken
out, and every later one moves up. There was one calibrator, so a recipe did not name it.
"""

import io
import pickle
from dataclasses import replace
from importlib import import_module
from types import SimpleNamespace
from typing import Any

import numpy as np
import pandas as pd

from penux_bench.model.estimators import FittedPipeline
from penux_bench.model.preparation import Preparation

IMAGE_KEY, PIXEL_SIZE = "(image)", "(pixel size)"
ONLY_CALIBRATOR = "logistic"
# Members did not name their scaling. These models' own has changed since.
FORMER_SCALINGS = {"logistic": "standard"}
MOVED = {
    "penux_bench.fitting": "penux_bench.model",
    "penux_bench.hooks": "penux_bench.plugin_api",
}
# Public names that a plugin's own pickled code may refer to.
RENAMED = {
    "penux_bench.hooks.images": "penux_bench.plugin_api.extractor",
    "penux_bench.planning.dealing": "penux_bench.plan.dealing",
    "penux_bench.description.group_tests": "penux_bench.stats.group_tests",
}


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if module == "penux_bench.fitting.images":
            return SimpleNamespace
        package, _, last = module.rpartition(".")
        if module in RENAMED or package in MOVED:
            return getattr(import_module(RENAMED.get(module) or f"{MOVED[package]}.{last}"), name)
        return super().find_class(module, name)


def _moved_up(columns: Any, removed: list[int]) -> np.ndarray:
    columns = np.asarray(columns, int)
    return columns - np.searchsorted(removed, columns)


def unpickled(content: bytes, removed: list[int], images: str | None) -> FittedPipeline:
    """A pipeline of any format. `removed` is the recipe's `removed_columns`."""
    fitted = _Unpickler(io.BytesIO(content)).load()
    if not removed:
        return fitted
    steps, old = fitted.preparation, fitted.preparation.imputation
    imputation = replace(
        old,
        numeric=_moved_up(old.numeric, removed),
        flagged=_moved_up(old.flagged, removed),
    )
    estimator = fitted.estimator.model if images else fitted.estimator
    return FittedPipeline(Preparation(imputation, steps.shifts, steps.kept), estimator, images)


def _current_link(link: dict[str, Any] | None) -> dict[str, Any] | None:
    if link and link["calibrator"] and "name" not in link["calibrator"]:
        return link | {"calibrator": {"name": ONLY_CALIBRATOR, "values": link["calibrator"]}}
    return link


def current_decision(stored: dict[str, Any]) -> dict[str, Any]:
    renamed = {"shares" if key == "weights" else key: value for key, value in stored.items()}
    members = {name: _current_link(link) for name, link in stored["members"].items()}
    return renamed | {"members": members, "blend": _current_link(stored["blend"])}


def current_recipe(stored: dict[str, Any], rows: pd.DataFrame) -> dict[str, Any]:
    """`rows` is development's table as it was stored."""
    decisions = {name: current_decision(each) for name, each in stored["decisions"].items()}
    scores = {
        name: score | {"decision": current_decision(score["decision"])}
        for name, score in stored.get("scores", {}).items()
    }
    members = {
        name: {"scaling": FORMER_SCALINGS.get(member["model"])} | member
        for name, member in stored["members"].items()
    }
    current = {"decisions": decisions, "scores": scores, "members": members}
    return _without_image_columns(stored | current, rows)


def _without_image_columns(stored: dict[str, Any], rows: pd.DataFrame) -> dict[str, Any]:
    columns = stored["columns"]
    places = {c["derived_by"]: at for at, c in enumerate(columns) if c.get("derived_by")}
    if IMAGE_KEY not in places:
        return stored
    removed = [places[role] for role in (IMAGE_KEY, PIXEL_SIZE) if role in places]
    imaging = stored["imaging"] | {"image": columns[removed[0]]["name"]}
    for at in removed[1:]:
        imaging["pixel_column"] = columns[at] | {"derived_by": None}
        imaging["usual_pixel_size"] = rows[f"x{at}"].median()
    members = {
        name: member | {"columns": _moved_up(member["columns"], removed).tolist()}
        for name, member in stored["members"].items()
    }
    kept = [column for at, column in enumerate(columns) if at not in removed]
    return stored | {
        "columns": kept,
        "members": members,
        "imaging": imaging,
        "removed_columns": removed,
    }


def in_row_order(stored: Any, keys: pd.Series) -> np.ndarray:
    """Development's images, which were stored by key."""
    return stored["images"][pd.Index(stored["keys"]).get_indexer(keys)]
