"""A methods paragraph, written from the manifest and tables of what really ran."""

from collections.abc import Iterator

from penux_bench.data.audit.report import Audit
from penux_bench.results.manifest import Outline
from penux_bench.results.run import Run
from penux_leaderboard.decisions import (
    blending,
    direction,
    multiplicity,
    recalibration,
    threshold_rule,
)
from penux_leaderboard.manuscript.fitting import finished, labels, transforms, tuning
from penux_leaderboard.names import Names
from penux_leaderboard.standings import ENSEMBLE, Standings, imputers, score_column
from penux_leaderboard.wording import Row, count, listed, listed_in_full, percent, phrase

# Runs of format 1 describe these two as grouped by patient, even with no patient key.
SPLITS = {"stratified": "stratified by outcome", "holdout": "random, stratified by outcome"}
UNRANKED = {"skipped": "Skipped before any fit", "failed": "Failed in fitting"}


def methods_paragraphs(run: Run) -> list[str]:
    """The design, the models, and the statistics."""
    topics = ((_cohort, _validation), (_preparation, _models, _decision), (_statistics,))
    texts = (" ".join(sentence for part in parts for sentence in part(run)) for parts in topics)
    return list(map(Names(run).in_text, texts))


def _glossed(name: str, about: str) -> str:
    return f"{name} ({phrase(name, about)})" if about else name


def _rule(settings: Row, name: str) -> str:
    """How a named hold-out was chosen."""
    if not (rule := settings["holdouts"].get(name)):
        return ""
    column = rule["column"] or settings["time"]
    if rule["fraction"] and not rule["column"]:
        return "drawn at random; "
    if rule["fraction"] or rule["last"]:
        return f"the latest by {column}; "
    span = (f"{end} {str(rule[end]).removesuffix('.0')}" for end in ("from", "until") if rule[end])
    return f"{column} {listed_in_full(rule['values']) or ' '.join(span)}; "


def _cohort(run: Run) -> Iterator[str]:
    audit, settings = run.manifest["audit"], run.manifest["settings"]
    if run.is_simulated:
        yield "The data are simulated and describe no real patient."
    flow = [step["rows"] for step in audit["flow"]]
    if left_out := flow[0] - flow[-2 if settings.get("holdouts") else -1]:
        yield f"Of {count(flow[0], 'record')}, we excluded {left_out:,} as incomplete."
    if (sets := run.tables.get("validation")) is not None:
        held = (
            f"{row['cohort']} ({_rule(settings, row['cohort'])}{count(row['n'], 'record')}, "
            f"{count(row['events'], 'event')})"
            for row in sets.drop_duplicates("cohort").to_dict("records")
        )
        yield (
            f"Before any fitting, the records were divided into these sets: "
            f"{listed_in_full(held)}. Models were locked on the training set and then scored "
            "once on each other set."
        )
    patients = f" of {count(audit['patients'], 'patient')}"
    yield (
        f"{'The training set had' if settings.get('holdouts') else 'We analysed'} "
        f"{count(audit['rows'], 'record')}{patients if audit['group'] else ''} "
        f"with {count(audit['predictors'], 'candidate predictor')}; the outcome "
        f"({run.dictionary.event}) occurred in {audit['events']:,} "
        f"({percent(audit['events'] / audit['rows'], 1)})."
    )
    if settings["known_at"]:
        yield f"Only predictors known by time {settings['predict_at']:g} were eligible."
    if "riley" in run.tables:
        yield run.tables["riley"]["sentence"].iloc[0]


def scheme(plan: Outline) -> str:
    return SPLITS.get(plan["splitter"]) or phrase(plan["splitter"], plan["splitter_about"])


def grouping(audit: Audit) -> str:
    if audit["group"] is not None:
        return (
            f"Records were grouped by patient ({audit['group']}), so that no patient was on both "
            "sides of a split."
        )
    copies = ", except that copies of a record or an image stayed on one side of every split"
    return (
        "With no patient key, each record counted as a different patient"
        f"{copies * (audit['patients'] < audit['rows'])}."
    )


def _validation(run: Run) -> Iterator[str]:
    plan, first = run.manifest["plan"], run.manifest["plan"]["folds"][0]
    if plan["holdout"]:
        yield (
            f"Models were developed on {count(first['training_rows'], 'record')} "
            f"({count(first['training_events'], 'event')}) and tested on {first['test_rows']:,} "
            f"({count(first['test_events'], 'event')}), with {plan['inner_folds']}-fold "
            f"cross-validation inside the development set. The split was {scheme(plan)}."
        )
    else:
        repeated = f", repeated {plan['repeats']} times" * (plan["repeats"] > 1)
        yield (
            f"Performance was estimated by nested cross-validation with "
            f"{len(plan['folds']) // plan['repeats']} outer and {plan['inner_folds']} inner "
            f"folds{repeated} ({scheme(plan)})."
        )
    yield grouping(run.manifest["audit"])


def _selector(run: Run, name: str) -> str:
    stated = run.tables["selectors"].set_index("selector")["options"][name]
    return phrase(name, run.manifest["plan"]["selectors"][name]) + f" ({stated})" * bool(stated)


def has_gaps(run: Run) -> bool:
    return any(c["missing"] for c in run.manifest["audit"]["columns"] if c["role"] == "predictor")


def gaps(run: Run) -> Iterator[str]:
    if not has_gaps(run):
        return
    main, *others = (_glossed(name, about) for name, about in imputers(run).items())
    yield f"Missing values were handled by the method {main}."
    if others:
        yield f"Each pipeline was repeated with {listed_in_full(others)}, on the same patients."
    if run.manifest["plan"].get("complete_training"):
        yield (
            "Complete-case pipelines were trained on rows with no gap and scored on all, with the "
            "scored rows' gaps filled by the training median."
        )


def predictor_limit(run: Run) -> Iterator[str]:
    if not (most := run.manifest["settings"].get("max_predictors")):
        return
    limit = f"Each pipeline, and any blend as a whole, was limited to {count(most, 'predictor')}"
    if "selector_forward_selection" not in run.tables:
        yield f"{limit}."
        return
    yield (
        f"{limit}, chosen within each training set (after any selector) by forward selection with "
        "the score test in a logistic regression and Akaike's penalty. A number could enter with "
        "its square; a category's levels, and a column with its missing indicator, counted as "
        "one predictor. Gaps were then filled from the chosen predictors alone."
    )


def _preparation(run: Run) -> Iterator[str]:
    plan, settings = run.manifest["plan"], run.manifest["settings"]
    if images := plan.get("images"):
        extractors = listed_in_full(_glossed(name, own["about"]) for name, own in images.items())
        yield f"Images were used through {extractors}."
    yield from gaps(run)
    yield from transforms(run)
    if chains := [chain for chain in finished(run, "selector") if chain != "none"]:
        steps = (", then ".join(_selector(run, s) for s in chain.split("+")) for chain in chains)
        opening = (
            "We compared these ways to select predictors:"
            if len(chains) > 1
            else "Predictors were selected by"
        )
        yield f"{opening} {'; '.join(steps)}."
    yield from predictor_limit(run)
    if sets := settings["feature_sets"]:
        yield f"The predictor sets {listed_in_full(sets)} were compared on the same folds."
    for limit in sorted(set(plan["screened_to"].values())):
        models = listed_in_full(name for name, most in plan["screened_to"].items() if most == limit)
        yield f"For {models}, the {limit:,} predictors most correlated with the outcome were kept."
    if (handlers := finished(run, "imbalance")) != ["none"]:
        treatments = listed_in_full(_glossed(name, plan["imbalance"][name]) for name in handlers)
        yield (
            f"The treatments of class imbalance were {treatments}."
            if len(handlers) > 1
            else f"Class imbalance was treated by {treatments}."
        )
    yield "Every such step was fitted on the training rows of each fold alone."


def _models(run: Run) -> Iterator[str]:
    board, models, pipelines = run.leaderboard, labels(run), len(finished(run, "pipeline"))
    yield f"We fitted {count(pipelines, 'pipeline')}, using {listed_in_full(models.values())}."
    for status, what in UNRANKED.items():
        if unranked := list(board["pipeline"][board["status"] == status]):
            yield f"{what}, and so not ranked: {listed(unranked)}."
    yield from tuning(run)
    standings = Standings(run)
    metric = standings.rank_by
    if not standings.by_auc:
        yield f"Pipelines were ranked by {metric['label']} ({direction(metric)})."
    if pipelines > 1:
        yield (
            "To avoid the optimism of picking a winner, we also scored the pipeline with the best "
            f"inner {metric['label']} in each training set (auto)."
        )
    if standings.has_blend:
        yield blending(run)
    yield from final_model(standings)
    if scores := standings.of_kind("score"):
        names = listed_in_full(run.dictionary.label(score_column(name)) for name in scores)
        yield f"For comparison, {names} stood as an existing clinical score on the same folds."


def final_model(standings: Standings) -> Iterator[str]:
    """What was recommended, and how it was locked."""
    if not (members := standings.members(standings.recommended)):
        return
    if standings.recommended == ENSEMBLE:
        yield "The ensemble was the primary model, named before any fit."
    single = standings.locked if len(standings.of_kind("model")) > 1 else None
    final = f"a blend of {listed_in_full(members)}" if len(members) > 1 else members[0]
    if standings.locked_by_test_folds:
        picked = f" the pipeline with the best test results, {single}," if single else ""
        yield (
            f"The final model was{picked} refitted on all development records, with the settings "
            "that most outer folds chose."
        )
    else:
        yield (
            "For the final model, the steps of one training set were repeated on all development "
            "records, with every choice made on their inner folds"
            + (f"; this gave {final}." if single else ".")
        )


def _decision(run: Run) -> Iterator[str]:
    yield recalibration(run)
    yield threshold_rule(run)


def _statistics(run: Run) -> Iterator[str]:
    overview, versions = run.tables["overview"].iloc[0], run.manifest["versions"]
    yield (
        "We report discrimination, calibration, net benefit, and accuracy at the alert threshold. "
        f"We computed 95% confidence intervals by {overview['method']}."
    )
    if not run.manifest["plan"]["holdout"]:
        yield "The cross-validated AUC is the mean over the outer folds."
    if (groups := run.tables.get("subgroups")) is not None and "variable" in groups:
        yield f"Performance was also examined by {listed_in_full(groups['variable'].unique())}."
    if (standings := Standings(run)).has_rivals:
        yield f"Differences in AUC were tested in pairs. {multiplicity(run)}".strip()
        if standings.reference:
            yield f"The reference was {standings.reference_in_words}."
    if (baseline := run.tables.get("baseline")) is not None and len(
        tests := baseline["test"].dropna()
    ):
        yield f"Baseline values were compared by {listed_in_full(sorted(set(tests) - {''}))} tests."
    if "shap_importance" in run.tables:
        yield "Predictors' contributions were described by SHAP values on held-out rows."
    yield (
        f"The analysis used penux-bench {versions['penux-bench']} with Python {versions['python']} "
        f"and scikit-learn {versions['scikit-learn']}, seed {run.manifest['settings']['seed']}."
    )
