"""What a run folder says about its experiment. Nothing here is patient-level."""

import platform
import re
from pathlib import Path
from typing import Any

import numpy as np

from penux_bench.digests import digest
from penux_bench.plan import costs
from penux_bench.plan.plan import Plan
from penux_bench.plugin_api.decisions import Blender, Calibrator, ThresholdRule
from penux_bench.plugin_api.fingerprint import library_versions, versions_of
from penux_bench.plugin_api.page import PageSection
from penux_bench.results.decision_facts import decision_facts
from penux_bench.results.manifest import DatasetFacts, Identity, Manifest, Outline, new_manifest
from penux_bench.results.model_facts import described, model_facts
from penux_bench.results.superseded import RULES, without_rules

RUNS = Path("penux-runs")
# Where and how fast a run goes changes no result, and could give away a path or a host.
LOCAL = {"fit_timeout", "jobs", "scheduler", "out", "weights", "dictionary"}
# A run may grow along these and stay the same experiment.
AXES = ("models", "imbalance", "selectors", "extractors")
REPORTED = ("title", "explain", "subgroups", "scores", "reference")
NOT_IDENTITY = {*LOCAL, *AXES, *REPORTED, "data", "preset"}
# The data and split hashes already say what these came to, however they were spelled.
RESOLVED = {"outcome", "positive", "group", "drop", "keep", "splitter", "repeats", "trials"}


def identity(plan: Plan) -> Identity:
    settings = plan.experiment.model_dump(
        mode="json", exclude=NOT_IDENTITY | RESOLVED, exclude_defaults=True
    )
    fixed = {"cohort": plan.data_hash, "folds in use": plan.splits_hash, **settings}
    # Stated even at their defaults, which have changed between versions.
    fixed |= plan.experiment.model_dump(mode="json", include={*RULES})
    # These change no fit.
    passed = [
        name
        for (kind, name), entry in plan.registry.entries.items()
        if entry.module is None and kind not in (PageSection, ThresholdRule, Calibrator, Blender)
    ]
    asked = digest([getattr(plan.experiment, name) for name in (*AXES, "preset")], passed)
    return Identity({**fixed, "trials": plan.search.trials}, sorted(plan.pipelines), asked)


def conditions(manifest: Manifest) -> dict[str, Any]:
    """What two runs must share for their pipelines to be compared. Each brings its own spaces."""
    free = {*NOT_IDENTITY, *RESOLVED, "spaces"} - {"selectors", "extractors"}
    stated = manifest["settings"].keys()
    found = {k: v for k, v in manifest["identity"]["fixed"].items() if k not in stated}
    settings = {k: v for k, v in manifest["settings"].items() if k not in free}
    return {**found, "trials": manifest["plan"]["trials"], **settings}


def default_folder(plan: Plan) -> Path:
    """Another experiment gets another folder. Other decision rules do not, so the fits serve."""
    stem = re.sub(r"[^\w-]+", "-", Path(plan.source.name).stem)[:60]
    fixed, _, asked = identity(plan)
    return RUNS / f"{stem}-{digest(without_rules(fixed), asked)[:8]}"


def outline(plan: Plan) -> Outline:
    """The plan in numbers, for `check` and for the page."""
    cohort, splits, pipelines = plan.cohort, plan.splits, plan.pipelines.values()
    models = {pipeline.model.name: pipeline.model for pipeline in pipelines}
    widest = max(pipeline.inputs.most or len(pipeline.inputs.columns) for pipeline in pipelines)
    return {
        "splitter": plan.splitter.name,
        "splitter_about": plan.splitter.about,
        "holdout": splits.is_holdout,
        "repeats": splits.outer[-1].repeat + 1,
        "inner_folds": len(splits.outer[0].inner),
        "folds": [
            {
                "repeat": split.repeat,
                "fold": split.fold,
                "training_rows": len(split.outer.train),
                "training_events": int(cohort.y[split.outer.train].sum()),
                "test_rows": len(split.outer.scored),
                "test_events": int(cohort.y[split.outer.scored].sum()),
                "rows_set_aside": split.outer.set_aside,
            }
            for split in splits.outer
        ],
        "trials": plan.search.trials,
        "gaps": {
            column.name: int(gaps)
            for column, gaps in zip(cohort.columns, np.isnan(cohort.X).sum(axis=0), strict=True)
            if gaps and column.derived_by is None
        },
        "imputer_about": plan.imputer.about,
        "imputers": {imputer.name: imputer.about for imputer in plan.imputers},
        "complete_training": len({imputer.complete_cases for imputer in plan.imputers}) > 1,
        "models": {n: described(m, plan.experiment.spaces.get(n, ())) for n, m in models.items()},
        "model_facts": {name: model_facts(plan, model) for name, model in models.items()},
        "imbalance": {p.imbalance.name: p.imbalance.about for p in pipelines},
        "selectors": {s.name: s.about for p in pipelines for s in p.inputs.selectors},
        "images": {
            name: {
                "about": extractor.about,
                "columns": len(cohort.derived_by(name)),
                "options": dict(extractor.options),
            }
            for name, extractor in plan.extractors.items()
        },
        "screened_to": {
            p.model.name: p.model.most_columns
            for p in pipelines
            if p.model.most_columns and widest > p.model.most_columns
        },
        "pipelines": [pipeline.name for pipeline in plan.runnable],
        "skipped": plan.skipped,
        "reference": plan.reference,
        "decisions": decision_facts(plan),
        "most_fits": costs.most_fits(plan),
    }


def manifest(plan: Plan, seconds: float | None = None) -> Manifest:
    dataset, experiment = plan.source.dataset, plan.experiment
    versions = {
        name: v for package in plan.packages for name, v in library_versions(package).items()
    }
    versions |= versions_of(plan.model_libraries)
    versions |= versions_of(name for e in plan.extractors.values() for name in e.libraries)
    shared = new_manifest(
        experiment.model_dump(mode="json", exclude=LOCAL),
        plan.data_hash,
        {"python": platform.python_version(), **versions},
        DatasetFacts(
            about=dataset.about,
            credit=dataset.credit,
            simulated=dataset.simulated,
            title=dataset.title,
            outcome_name=dataset.outcome_name,
            reserved=dataset.reserved,
            outcome_definition=dataset.outcome_definition,
            left_out=dict(dataset.left_out),
        )
        if dataset
        else None,
        outline(plan),
        identity(plan),
        plan.recommended,
    )
    return {
        **shared,
        "seconds": seconds and round(seconds, 1),
        "given_settings": experiment.model_dump(mode="json", exclude=LOCAL, exclude_defaults=True),
        "audit": plan.cohort.audit,
    }
