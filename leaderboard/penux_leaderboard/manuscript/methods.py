"""How the models were developed, in sentences written from the manifest and tables of what ran."""

from collections.abc import Iterator

from penux_bench.data.audit.report import Audit
from penux_bench.results.manifest import Outline
from penux_bench.results.run import Run
from penux_leaderboard.decisions import blending, direction
from penux_leaderboard.manuscript.fitting import (
    finished,
    labels,
    transforms,
    tuned_models,
    tuning_aim,
)
from penux_leaderboard.manuscript.parts import Exhibits
from penux_leaderboard.manuscript.study import Study, size
from penux_leaderboard.names import PLAIN, step_in_words
from penux_leaderboard.standings import ENSEMBLE, Standings, imputers, records
from penux_leaderboard.wording import count, listed_in_full, number, percent, phrase

# Runs of format 1 describe these two as grouped by patient, even with no patient key.
SPLITS = {"stratified": "stratified by outcome", "holdout": "random, stratified by outcome"}
COMPLETE_CASES = "complete_cases"
IMPUTERS = {"knn": "nearest-neighbour imputation", COMPLETE_CASES: "complete-case analysis"}
CORRECTIONS = {"smote": "the synthetic minority oversampling technique (SMOTE)"}


def _glossed(words: str, about: str) -> str:
    return f"{words} ({phrase(words, about)})" if about else words


def _holdout_rule(run: Run, name: str) -> str:
    settings = run.manifest["settings"]
    rule = settings["holdouts"][name]
    if rule["fraction"] and not rule["column"]:
        return f"a random {percent(rule['fraction'])}, stratified by outcome"
    column = run.dictionary.label(rule["column"] or settings["time"])
    if rule["fraction"] or rule["last"]:
        return f"the latest records by {column}"
    span = (f"{end} {str(rule[end]).removesuffix('.0')}" for end in ("from", "until") if rule[end])
    return f"{column} {listed_in_full(rule['values']) or ' '.join(span)}"


def population(study: Study) -> Iterator[str]:
    run, dataset = study.development, study.run.manifest["dataset"]
    if study.run.is_simulated:
        whose = "development data" if study.run.is_validation else "data"
        yield f"The {whose} are simulated and describe no real patient."
    elif dataset and dataset["credit"]:
        yield f"The source of the development data was: {dataset['credit'].rstrip('.')}."
    yield f"The outcome to be predicted was {study.outcome}."
    if not run:
        return
    complete = next(iter(imputers(run))) == COMPLETE_CASES
    needed = "the outcome and every predictor were" if complete else "the outcome was"
    yield f"Records were analysed if {needed} recorded."
    if run.manifest["settings"].get("holdouts"):
        names = {group.name: group.phrase for group in study.new if not study.run.is_validation}
        sets = (
            f"{names.get(name, f'the {name} set')} ({_holdout_rule(run, name)})"
            for name in run.manifest["settings"]["holdouts"]
        )
        yield (
            f"Before any fitting, we set aside {listed_in_full(sets)}. The remaining records "
            "were used for development, and no patient was in more than one set."
        )


def sample_size(run: Run) -> Iterator[str]:
    audit = run.manifest["audit"]
    yield (
        f"The development data comprised {size(audit['rows'], audit['patients'])}, with "
        f"{count(audit['events'], 'event')} and "
        f"{count(audit['predictors'], 'candidate predictor')}."
    )
    plan = run.manifest["plan"]
    events = plan["folds"][0]["training_events"] if plan["holdout"] else audit["events"]
    for riley in records(run.tables.get("riley")):
        yield (
            f"{'The training set had' if plan['holdout'] else 'This gave'} "
            f"{number(events / riley['predictors'], 1)} events for each of "
            f"{count(riley['predictors'], 'predictor parameter')}. For a regression model of that "
            "size, the criteria of Riley and colleagues, with an assumed Nagelkerke R² of 0.15, "
            f"require {riley['needed']:,} patients ({count(riley['events_needed'], 'event')}); the "
            f"{riley['patients']:,} available {'met' if riley['met'] else 'fell short of'} this."
        )


def scheme(plan: Outline) -> str:
    return SPLITS.get(plan["splitter"]) or phrase(plan["splitter"], plan["splitter_about"])


def grouping(audit: Audit) -> str:
    if audit["group"] is not None:
        return "Records were grouped by patient, so that no patient was on both sides of a split."
    copies = ", except that copies of a record or an image stayed on one side of every split"
    return (
        "The data had no patient identifier, so each record counted as a different patient"
        f"{copies * (audit['patients'] < audit['rows'])}."
    )


def resampling(run: Run) -> Iterator[str]:
    plan, first = run.manifest["plan"], run.manifest["plan"]["folds"][0]
    if plan["holdout"]:
        training, test = (
            f"{count(rows, 'record')} ({count(events, 'event')})"
            for rows, events in (
                (first["training_rows"], first["training_events"]),
                (first["test_rows"], first["test_events"]),
            )
        )
        yield (
            f"The data were split once ({scheme(plan)}), into a training set of {training} and a "
            f"held-out part of {test}. Every step of development used the training set alone, with "
            f"choices made by {plan['inner_folds']}-fold cross-validation within it (the inner "
            "folds)."
        )
    else:
        repeated = f", repeated {plan['repeats']} times" * (plan["repeats"] > 1)
        yield (
            f"Performance was estimated by nested cross-validation with "
            f"{len(plan['folds']) // plan['repeats']} outer folds ({scheme(plan)}){repeated}. Each "
            "was held out in turn, and every step of development was repeated on the remaining "
            f"records (the training set), with choices made by {plan['inner_folds']}-fold "
            "cross-validation within it (the inner folds)."
        )
    yield grouping(run.manifest["audit"])


def _gaps(run: Run) -> tuple[list[int], int, str]:
    """Each incomplete predictor's gaps, the records that they were counted in, and their name.
    Complete cases have none, so those of the source are given."""
    audit, own = run.manifest["audit"], run.manifest["plan"].get("gaps")
    if own is not None and (own or next(iter(imputers(run))) != COMPLETE_CASES):
        return list(own.values()), audit["rows"], "development"
    gaps = [c["missing"] for c in audit["columns"] if c["role"] == "predictor" and c["missing"]]
    return gaps, audit["flow"][0]["rows"], "source"


def missingness(run: Run) -> str:
    gaps, rows, where = _gaps(run)
    if not gaps:
        return "No predictor had missing values in the development data."
    return (
        f"In the {where} data, values were missing for {count(len(gaps), 'predictor')}, in "
        f"{'up to ' * (len(gaps) > 1)}{percent(max(gaps) / rows, 1)} of records."
    )


def imputation(name: str) -> str:
    return IMPUTERS.get(name, f"{step_in_words(name)} imputation")


def gaps(run: Run) -> Iterator[str]:
    if not _gaps(run)[0]:
        return
    main, *others = (
        _glossed(imputation(name), about * (name != COMPLETE_CASES))
        for name, about in imputers(run).items()
    )
    yield f"Missing values were handled by {main}."
    if others:
        yield f"The analysis was repeated with {listed_in_full(others)}, on the same patients."
    if run.manifest["plan"].get("complete_training"):
        yield (
            "Complete-case models were trained on complete records and scored on all, with the "
            "scored records’ missing values replaced by the training median."
        )


def predictor_limit(run: Run) -> Iterator[str]:
    if not (most := run.manifest["settings"].get("max_predictors")):
        return
    limit = f"Each model, and any blend as a whole, was limited to {count(most, 'predictor')}"
    if "selector_forward_selection" not in run.tables:
        yield f"{limit}."
        return
    yield (
        f"{limit}, chosen within each training set (after any other selection) by forward "
        "selection with the score test in a logistic regression and Akaike’s penalty. A continuous "
        "predictor could enter with its square; a category’s levels, or a predictor with its "
        "missing indicator, counted as one. Any imputation then used the chosen predictors alone."
    )


def _selector(run: Run, name: str) -> str:
    stated = run.tables["selectors"].set_index("selector")["options"][name]
    return phrase(name, run.manifest["plan"]["selectors"][name]) + f" ({stated})" * bool(stated)


def selection(study: Study, run: Run) -> Iterator[str]:
    plan, used = run.manifest["plan"], finished(run, "selector")
    if chains := [chain for chain in used if chain != PLAIN]:
        steps = "; ".join(", then ".join(_selector(run, s) for s in c.split("+")) for c in chains)
        if len(used) == 1:
            yield f"Predictors were selected by {steps}."
        else:
            plain = "no selection; " * (PLAIN in used)
            yield f"We compared these ways to select predictors: {plain}{steps}."
    yield from predictor_limit(run)
    if sets := run.manifest["settings"]["feature_sets"]:
        yield f"The predictor sets {listed_in_full(sets)} were compared on the same splits."
        yield "A model’s set is named in square brackets."
    for limit in sorted(set(plan["screened_to"].values())):
        models = (study.method(name) for name, most in plan["screened_to"].items() if most == limit)
        yield (
            f"For {listed_in_full(models)}, the {limit:,} predictors most correlated with the "
            "outcome were kept."
        )


def predictors(study: Study, run: Run) -> Iterator[str]:
    settings = run.manifest["settings"]
    if settings["known_at"]:
        yield f"Only predictors known by time {settings['predict_at']:g} were eligible."
    if images := run.manifest["plan"].get("images"):
        extractors = (_glossed(step_in_words(name), own["about"]) for name, own in images.items())
        yield f"Predictors were derived from images by {listed_in_full(extractors)}."
    yield missingness(run)
    yield from gaps(run)
    yield from list(selection(study, run)) or [
        "All candidate predictors were offered to each model."
    ]
    if any(transforms(run)):
        yield "Coding and scaling are described in the supplementary methods."
    yield "All preprocessing was fitted on training data alone."


def imbalance(run: Run) -> str:
    used = finished(run, "imbalance")
    named = listed_in_full(CORRECTIONS.get(n) or step_in_words(n) for n in used if n != PLAIN)
    if not named:
        return "No correction was made for class imbalance."
    if len(used) == 1:
        return f"Class imbalance in the training data was corrected by {named}."
    plain = "no correction and " * (PLAIN in used)
    return f"For class imbalance in the training data, we compared {plain}correction by {named}."


def models(study: Study, run: Run, cite: Exhibits) -> Iterator[str]:
    methods = [study.method(name) for name in labels(run)]
    opening = f"We compared {len(methods)} modelling methods:" if len(methods) > 1 else "We used"
    yield f"{opening} {listed_in_full(methods)}."
    yield imbalance(run)
    if finished(run, "imbalance") != [PLAIN]:
        yield "Held-out records were never resampled or weighted."
    if study.has_choice:
        yield (
            "We refer to a method together with its preprocessing as a pipeline; "
            f"{len(study.of_kind('model'))} pipelines were evaluated, on the same splits."
        )
    if left := len(run.leaderboard.query("kind == 'model' and status != 'ok'")):
        yield f"We could not fit {left} more, as the supplementary methods describe."
    if tuned_models(run):
        yield f"Hyperparameters were tuned on the inner folds, {tuning_aim(run)}{cite('spaces')}."
    else:
        yield f"We did not tune hyperparameters{cite('spaces')}."


def primary_model(study: Study, run: Run) -> Iterator[str]:
    standings = study.standings
    metric = standings.rank_by
    if not standings.by_auc:
        yield f"Pipelines were ranked by {metric['label']} ({direction(metric)})."
    best = f"the pipeline with the best inner {metric['label']} in each training set"
    if study.has_choice and study.primary == ENSEMBLE:
        yield "The primary model, specified before any fitting, was a blend of models."
        yield blending(run) if standings.has_blend else "Only one method was available to it."
        yield (
            f"To estimate the best single pipeline without the optimism of picking a winner, we "
            f"also scored {best}."
        )
    elif study.has_choice:
        yield (
            "The primary model was the best single pipeline. To avoid the optimism of picking a "
            f"winner, we scored {best}."
        )
    elif len(study.shown) > 1:
        yield f"The primary model was {study.said(study.primary)}."
    yield from map(study.names.in_text, final_model(standings, named=False))
    if scores := study.of_kind("score"):
        names = listed_in_full(map(study.said, scores))
        yield (
            f"For comparison, we evaluated {names} on the same splits, with the conversion to a "
            "risk and the threshold learned on training data."
        )


def final_model(standings: Standings, named: bool = True) -> Iterator[str]:
    """How the recommended model was locked and, if `named`, what it holds."""
    if not (members := standings.members(standings.recommended)):
        return
    single = standings.locked if len(standings.of_kind("model")) > 1 else None
    final = f"a blend of {listed_in_full(members)}" if len(members) > 1 else members[0]
    gave = f"; this gave {final}" * bool(single and named)
    if standings.locked_by_test_folds:
        picked = f" the pipeline with the best test results, {single}," if single else ""
        yield (
            f"The final model was{picked} refitted on all development records, with the settings "
            "that most outer folds chose."
        )
    elif standings.plan["holdout"]:
        yield f"The final model was the one fitted on the training set{gave}."
    else:
        yield (
            "The final model was obtained by repeating the whole procedure on all development "
            f"records{gave}."
        )
