"""What an export keeps of its run, so that a validation can set development beside new patients."""

import math
from pathlib import Path
from typing import Any, cast

import pandas as pd

from penux_bench.apply.export.document import CalibratorFacts, Document, Study, ThresholdFacts
from penux_bench.digests import digest
from penux_bench.results.manifest import FORMAT, Manifest
from penux_bench.results.recipe import Recipe
from penux_bench.results.run import Run

TABLES = ("overview", "leaderboard", "confusion", "roc", "calibration", "smooth_calibration")
# These compare the model with others that stay behind.
LEFT_BEHIND = ["rank", "seconds", "tied_with_leader"]


def study_of(run: Run, recipe: Recipe, name: str) -> Study:
    """Only numbers, from tables that are shared anyway."""
    tables = {}
    for kind in filter(run.tables.__contains__, TABLES):
        table = run.tables[kind].drop(columns=LEFT_BEHIND, errors="ignore")
        own = table[table["pipeline"] == name] if "pipeline" in table else table
        numbers = own.select_dtypes(["number", "bool"]).astype(float)
        tables[kind] = {
            str(column): [value if math.isfinite(value) else None for value in values]
            for column, values in numbers.items()
        }
    dataset = run.manifest["dataset"]
    return Study(
        group=recipe.group,
        site=recipe.site,
        credit=dataset["credit"] if dataset else "",
        threshold=ThresholdFacts.model_validate(run.decisions["threshold"]),
        calibrator=CalibratorFacts.model_validate(run.decisions["calibrator"]),
        tables=tables,
    )


def _tables(document: Document) -> dict[str, pd.DataFrame]:
    name, first = document.pipeline, document.members[0]
    tables = {
        kind: pd.DataFrame(columns, dtype=float).assign(pipeline=name)
        for kind, columns in document.study.tables.items()
        if kind in TABLES
    }
    kind = name if name in ("auto", "ensemble") else "model"
    words = {"kind": kind, "model": first.model if kind == "model" else name, "status": "ok"}
    blank = dict.fromkeys(("imbalance", "selector", "features", "reason", "undefined"), "")
    counts = dict.fromkeys(("n", "events"), int)
    tables["leaderboard"] = (
        tables["leaderboard"].astype(counts).assign(**words, **blank, seconds=0.0)
    )
    flags = {"patients": int, "frozen": bool, "exploratory": bool}
    tables["overview"] = tables["overview"].astype(counts | flags)
    members = {"member": [member.name for member in document.members], "locked": True}
    return tables | {"choices": pd.DataFrame(members).assign(pipeline=name)}


def as_run(file: Path, document: Document) -> Run:
    """With the parts of a manifest that a validation reads."""
    study, outcome, by_auc = document.study, document.outcome, {"name": "auc", "label": "AUC"}
    decisions = {"threshold": study.threshold.model_dump(), "rank_by": by_auc | {"ideal": None}}
    plan: dict[str, Any] = {"reference": None, "repeats": 1, "skipped": {}, "trials": None}
    plan |= {"splitter": "", "holdout": True, "imbalance": {}, "models": {}, "model_facts": {}}
    plan["imputer_about"] = ""
    plan["folds"] = [{"training_events": document.performance.events, "test_events": 0}]
    plan["decisions"] = decisions | {"calibrator": study.calibrator.model_dump()}
    event = " or ".join(outcome.event_values)
    manifest = {
        "format": FORMAT,
        "date": document.date,
        "settings": {"title": None, "data": document.title, "imputer": ""},
        "dataset": {"about": "", "credit": study.credit, "simulated": document.simulated},
        "plan": plan,
        "identity": {"fixed": {"export": digest(document.model_dump_json())}},
        "recommended": document.pipeline,
        "audit": {"outcome": outcome.column, "event": event, "event_values": outcome.event_values},
    }
    run = Run(file.parent, cast(Manifest, manifest))
    run.tables = _tables(document)
    return run
