"""The end of a run: store the locked models, and score them on the named hold-outs."""

import hashlib

import pandas as pd

from penux_bench.apply.locked.scans import save_images
from penux_bench.apply.validation.companions import lock_scores, lock_subgroups
from penux_bench.data.cells.spelling import fold
from penux_bench.data.cohort import Cohort
from penux_bench.execute.stages import Fitted
from penux_bench.files import replacing, write_parquet, write_text
from penux_bench.model.decisions import Decision, best_of_each_model
from penux_bench.plan.plan import Plan
from penux_bench.results.folder import Folder
from penux_bench.results.recipe import FOLDER, RECIPE, ROWS, Member, Recipe, Rows
from penux_bench.settings.holdouts import TRAINING


def save_locked(folder: Folder, plan: Plan, fitted: Fitted, decisions: dict[str, Decision]) -> None:
    """The pickles are written as the workers sent them, and not opened."""
    recipe = _recipe(plan, fitted, decisions)
    if plan.experiment.image:
        recipe.imaging = save_images(folder.path, plan, fitted.locked)
    files = {folder.path / FOLDER / f"{m.pickle}.pickle": n for n, m in recipe.members.items()}
    for path, name in files.items():
        with replacing(path) as file:
            file.write(fitted.locked[name]["pickle"].tobytes())
    development = _rows(plan.cohort, recipe).take(plan.splits.final.outer.train)
    write_parquet(development.table(), folder.path / ROWS)
    write_text(recipe.model_dump_json(), folder.path / RECIPE)
    for path in set((folder.path / FOLDER).glob("[0-9a-f]" * 64 + ".pickle")) - set(files):
        path.unlink()


def holdout_tables(
    folder: Folder, plan: Plan, tables: dict[str, pd.DataFrame]
) -> dict[str, pd.DataFrame]:
    """`tables` are the run's own, which give the training column."""
    from penux_bench.apply.locked.models import Locked
    from penux_bench.apply.risk.completion import every_risk
    from penux_bench.apply.validation.evaluation import Evaluation

    locked = Locked(folder.path, registry=plan.registry)
    evaluation = Evaluation(
        locked, tables, TRAINING, plan.experiment.target_sensitivity, list(locked.recipe.scores)
    )
    predictions = []
    for name, cohort in plan.holdouts.items():
        rows = _rows(cohort, locked.recipe)
        if plan.albums:
            locked.images.show(list(cohort.images), locked.members(locked.names))
        risks = every_risk(locked, rows.X) | locked.recipe.score_risks(cohort.scores)
        evaluation.add(name, rows, risks, cohort.subgroups)
        predictions.append(evaluation.predictions(rows, risks).assign(cohort=name))
    folder.write_private("holdout_predictions", pd.concat(predictions))
    return evaluation.tables()


def _rows(cohort: Cohort, recipe: Recipe) -> Rows:
    keys = cohort.roles.get("group", pd.Series("", range(len(cohort.y))))
    return Rows(cohort.X, cohort.y, cohort.patient, recipe.hashed(keys), cohort.rows)


def _recipe(plan: Plan, fitted: Fitted, decisions: dict[str, Decision]) -> Recipe:
    audit, settings, fit = plan.cohort.audit, plan.experiment, plan.splits.final.outer.name
    models = {name: plan.pipelines[name].model.name for name in fitted.locked}
    best = best_of_each_model({name: fitted.scores[name] for name in models}, models)
    members = {}
    for name, result in fitted.locked.items():
        pipeline = plan.pipelines[name]
        inputs = pipeline.inputs
        members[name] = Member(
            model=pipeline.model.name,
            imbalance=pipeline.imbalance.name,
            imbalance_version=len(pipeline.imbalance.former_resamples),
            selectors=[selector.name for selector in inputs.selectors],
            feature_set=inputs.feature_set,
            columns=inputs.columns.tolist(),
            kept=fitted.selections[inputs.name][fit]["kept"].tolist() if inputs.selectors else None,
            params=result["params"],
            pickle=hashlib.sha256(result["pickle"]).hexdigest(),
            check=result["check"].tolist(),
            images=pipeline.model.images,
            best_of_model=name in best,
        )
    values = {fold(value) for value in (*plan.cohort.event_values, *plan.cohort.other_values)}
    return Recipe(
        columns=list(plan.cohort.columns),
        outcome=audit["outcome"],
        event_values=plan.cohort.event_values,
        other_values=plan.cohort.other_values,
        outcome_gaps=sorted({fold(code) for _, code in settings.missing} - values),
        group=audit["group"],
        site=settings.site,
        salt=plan.data_hash,
        imputer=plan.imputer.name,
        scaling=settings.scaling,
        seed=settings.seed,
        fit=fit,
        reference=plan.reference,
        members=members,
        decisions=decisions,
        scores=lock_scores(plan),
        subgroups=lock_subgroups(plan),
        missing=settings.missing,
    )
