"""The end of a run: store the locked models."""

import hashlib
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from penux_bench.data.cells.spelling import fold
from penux_bench.data.cohort import NO_KEY, Cohort
from penux_bench.data.images import usual_pixel_size
from penux_bench.execute.stages import Fitted, decider_for
from penux_bench.files import replacing, write_parquet, write_text
from penux_bench.model.decisions import Decision, best_of_each_model
from penux_bench.plan.plan import Plan
from penux_bench.plan.reference import score_name
from penux_bench.results.folder import Folder
from penux_bench.results.formulas import formula_file, lines_of
from penux_bench.results.predictions import fill_and_sign
from penux_bench.results.recipe import (
    FOLDER,
    RECIPE,
    RESERVE,
    ROWS,
    Imaging,
    Member,
    Recipe,
    Reserve,
    Reserved,
    Score,
    stored_rows,
)


def save_locked(folder: Folder, plan: Plan, fitted: Fitted, decisions: dict[str, Decision]) -> None:
    """The pickles are written as the workers sent them, and not opened."""
    recipe = _recipe(plan, fitted, decisions)
    keys = plan.cohort.roles.get("group", pd.Series(NO_KEY, range(len(plan.cohort))))
    development = replace(plan.cohort, key=recipe.hashed(keys)).take(plan.splits.final.outer.train)
    if plan.experiment.image:
        recipe.imaging = _save_images(folder.path, plan, fitted.locked, development)
    files = {}
    for name, member in recipe.members.items():
        files[folder.path / FOLDER / f"{member.pickle}.pickle"] = fitted.locked[name].pickle
        if member.formula:
            files[formula_file(folder.path / FOLDER, member.formula)] = fitted.locked[name].formula
    for path, content in files.items():
        with replacing(path) as file:
            file.write(content.tobytes())
    kept = set(files)
    for weights in filter(None, (plan.pipelines[name].checkpoint for name in fitted.locked)):
        kept.add(path := folder.path / FOLDER / f"{weights.digest}.weights")
        with replacing(path) as file:
            file.write(weights.content.data)
    write_parquet(stored_rows(development), folder.path / ROWS)
    write_text(_reserve(plan, fitted).model_dump_json(), folder.path / RESERVE)
    write_text(recipe.model_dump_json(), folder.path / RECIPE)
    for path in set((folder.path / FOLDER).glob("[0-9a-f]" * 64 + ".*")) - kept:
        path.unlink()


def _save_images(path: Path, plan: Plan, locked: Iterable[str], development: Cohort) -> Imaging:
    """Keep what the locked pipelines need, so that the run's folder alone can predict."""
    pipelines = [plan.pipelines[name] for name in locked]
    needed = sorted({name for pipeline in pipelines for name in plan.extractors_of(pipeline)})
    checkpoints = {name: plan.checkpoints[name] for name in needed if name in plan.checkpoints}
    for name, found in checkpoints.items():
        with replacing(path / FOLDER / f"{name}.weights") as file:
            file.write(found.content.data)
    for name in {pipeline.model.images for pipeline in pipelines if pipeline.model.images}:
        with replacing(path / FOLDER / f"{name}.npz") as file:
            np.savez(file, images=np.stack(development.scans[name].pixels.tolist()))
    images, named = development.images, development.study.image_columns
    size, in_column = usual_pixel_size(images), "pixel size" in named
    return Imaging(
        image=named["image"].name,
        mask=plan.experiment.mask,
        pixel_size=None if in_column else size,
        pixel_column=named.get("pixel size"),
        usual_pixel_size=size if in_column else None,
        options={name: dict(plan.extractors[name].options) for name in needed},
        weights={name: found.digest for name, found in checkpoints.items()},
        contents=sorted({h for image in images for h in (image.content, image.file_hash)}),
    )


def _scores(plan: Plan) -> dict[str, Score]:
    """Each is treated as in an outer fold, but on all development rows."""
    cohort, final, scores = plan.cohort, plan.splits.final, {}
    kinds = {column["name"]: column["kind"] for column in cohort.audit["columns"]}
    for column in cohort.scores:
        name, (fill, sign) = score_name(column), fill_and_sign(plan, final, column)
        inner = sign * cohort.scores[column].fillna(fill).to_numpy(float)[final.inner_rows]
        decision = decider_for(plan, final).single(name, inner, probability=False)
        scores[name] = Score(
            column=column, graded=kinds[column] != "number", fill=fill, sign=sign, decision=decision
        )
    return scores


def _member(plan: Plan, fitted: Fitted, name: str, **state: Any) -> Member:
    pipeline = plan.pipelines[name]
    inputs, selected = pipeline.inputs, fitted.selected(pipeline.inputs, plan.splits.final)
    return Member(
        model=pipeline.model.name,
        imbalance=pipeline.imbalance.name,
        imbalance_version=len(pipeline.imbalance.former_resamples),
        imputer=inputs.imputer.name if inputs.imputer else None,
        scaling=pipeline.model.scaling,
        selectors=[selector.name for selector in inputs.selectors],
        feature_set=inputs.feature_set,
        columns=inputs.read(selected).tolist(),
        kept=selected.kept.tolist() if selected and inputs.selectors else None,
        params=fitted.final[name].params,
        tuned_params=fitted.final[name].tuned_params,
        images=pipeline.model.images,
        checkpoint=pipeline.checkpoint.digest if pipeline.checkpoint else None,
        **state,
    )


def _reserve(plan: Plan, fitted: Fitted) -> Reserve:
    others = {name: each for name, each in fitted.candidates.items() if name not in fitted.locked}
    pipelines = {
        name: Reserved(
            member=_member(plan, fitted, name, best_of_model=False, on_demand=True),
            decision=decision,
        )
        for name, decision in decider_for(plan, plan.splits.final).singles(others).items()
    }
    return Reserve(pipelines=pipelines)


def _recipe(plan: Plan, fitted: Fitted, decisions: dict[str, Decision]) -> Recipe:
    audit, settings, fit = plan.cohort.audit, plan.experiment, plan.splits.final.outer.name
    models = {name: plan.pipelines[name].model.name for name in fitted.locked}
    best = best_of_each_model({name: fitted.standings[name] for name in models}, models)
    members = {
        name: _member(
            plan,
            fitted,
            name,
            pickle=hashlib.sha256(result.pickle.data).hexdigest(),
            formula=hashlib.sha256(result.formula.data).hexdigest() if result.formula.size else "",
            background=result.background.round(12).tolist(),
            given=result.given,
            check=result.check.tolist(),
            best_of_model=name in best,
        )
        for name, result in fitted.locked.items()
    }
    values = {
        fold(value) for value in (*plan.cohort.study.event_values, *plan.cohort.study.other_values)
    }
    scores = _scores(plan)
    return Recipe(
        columns=list(plan.cohort.columns),
        outcome=audit["outcome"],
        event_values=plan.cohort.study.event_values,
        other_values=plan.cohort.study.other_values,
        outcome_gaps=sorted({fold(code) for _, code in settings.missing} - values),
        group=audit["group"],
        site=settings.site,
        salt=plan.data_hash,
        imputer=plan.imputer.name,
        scaling=settings.scaling,
        discreet_scaling=True,
        seed=settings.seed,
        fit=fit,
        reference=plan.reference,
        recommended=plan.recommended,
        members=members,
        decisions=decisions,
        scores=scores,
        lines=lines_of(decisions | {name: score.decision for name, score in scores.items()}),
        subgroups=plan.cohort.study.thirds,
        missing=settings.missing,
        rank_by=settings.rank_by,
    )
