"""How the models were judged, in sentences: new patients, measures, tests and software."""

from collections.abc import Iterator

from penux_bench.results.run import Run
from penux_leaderboard.decisions import multiplicity
from penux_leaderboard.manuscript.fitting import finished, labels, transforms, tuning
from penux_leaderboard.manuscript.performance import subgroup_rows
from penux_leaderboard.manuscript.study import Study, size
from penux_leaderboard.names import PLAIN, step_in_words
from penux_leaderboard.wording import count, listed_in_full, phrase

UNRANKED = {"skipped": "Skipped before any fit", "failed": "Failed in fitting"}
FROZEN_INTERVALS = "DeLong’s method for the AUC and Wilson’s for proportions"


def earlier_development(study: Study) -> Iterator[str]:
    """All that an export, or an older validation, can say of it."""
    counts = study.developed.counts
    if len(study.shown) > 1:
        yield f"The primary model was {study.said(study.primary)}."
    yield (
        "The model had been developed beforehand. Its performance in development was estimated "
        f"from {study.internal_validation}, in {size(counts['n'], counts['patients'])} with "
        f"{count(counts['events'], 'event')}."
    )


def overlap(study: Study) -> str:
    if study.is_of_export:
        return (
            "The model was supplied without patient data, so we could not check whether any "
            "patient had also been in development."
        )
    if study.development and study.development.manifest["audit"]["group"] is None:
        return (
            "Copies of development records were excluded; with no patient identifier, other "
            "records of the same patients could not be recognised."
        )
    return (
        "Records of patients who were also in development, recognised by any shared identifier "
        "or by identical values, were excluded."
    )


def unknown_values(study: Study) -> str:
    lent = "typical values" if study.is_of_export else "the values of similar patients"
    return (
        "Missing values of a pattern seen in development were handled as in development; for "
        f"other unknown values, the predicted risk was averaged over {lent} in development."
    )


def _mapped(study: Study) -> Iterator[str]:
    def named(columns: list[str]) -> str:
        return listed_in_full(study.predictor(study.run.dictionary.title(c)) for c in columns)

    facts = study.run.manifest["validation"]
    if converted := facts.get("converted"):
        yield f"We converted {named(converted)} to the units used in development."
    if recoded := facts.get("recoded"):
        yield f"We recoded labels or missing-value codes of {named(recoded)} to match development."


def new_patients(study: Study) -> Iterator[str]:
    if not study.new:
        return
    several = len(study.shown) > 1
    yield (
        f"The final model{'s were' if several else ' was'} applied to "
        f"{listed_in_full(group.phrase for group in study.new)} with no change to preprocessing, "
        "calibration or threshold."
    )
    if study.run.is_validation:
        yield from _mapped(study)
        yield overlap(study)
        yield "Records with no outcome, or too few known predictors to give a risk, were excluded."
    yield unknown_values(study)
    if study.own("recalibration"):
        yield (
            "To see whether updating would help, we also re-estimated the calibration intercept "
            "and slope in the new patients, with cross-validation; the main results use no update."
        )
    if study.sites:
        yield "Performance was also estimated at each site."
    if study.own("pooled"):
        yield (
            "The sites’ AUCs were combined by random-effects meta-analysis on the logit scale "
            "(DerSimonian-Laird, with a Hartung-Knapp interval)."
        )
    if study.own("leave_one_out"):
        yield "In a further analysis, the model was refitted with each site left out in turn."


def measures() -> Iterator[str]:
    yield (
        "We assessed discrimination by the area under the receiver operating characteristic curve "
        "(AUC), calibration by its slope, intercept and curve, overall performance by the Brier "
        "score, and clinical usefulness by net benefit. Sensitivity, specificity and predictive "
        "values were calculated at an alert threshold."
    )


def subgroup_variables(study: Study) -> str:
    named = (row["variable"] for group in study.groups for row in subgroup_rows(study, group))
    return listed_in_full(map(study.predictor, dict.fromkeys(named)))


def _intervals(study: Study) -> Iterator[str]:
    frozen = [group.counts for group in study.groups if group.counts["frozen"]]
    repeats = ", allowing for patients with several records"
    fixed = FROZEN_INTERVALS + repeats * any(each["patients"] < each["n"] for each in frozen)
    overview = study.in_development("overview")
    if not overview or overview[0]["frozen"]:
        where = " in new patients" * (not overview)
        yield f"The 95% confidence intervals (CIs){where} used {fixed}."
        return
    yield (
        "The cross-validated AUC is the mean over the outer folds. The 95% confidence intervals "
        f"(CIs) were based on {overview[0]['method']}."
    )
    if frozen:
        yield f"In new patients, they used {fixed}."


def statistics(study: Study) -> Iterator[str]:
    yield from _intervals(study)
    if study.reference and study.standings.has_rivals:
        yield f"The reference was {study.said(study.reference)}."
    if study.standings.has_rivals:
        yield "Differences in AUC were tested in pairs."
        yield multiplicity(study.development or study.run, "the primary model")
    if variables := subgroup_variables(study):
        yield f"Performance was also examined by {variables}."
    if study.in_development("shap_importance"):
        yield (
            "The contributions of predictors were described by Shapley additive explanation (SHAP) "
            "values in held-out records."
        )
    for row in study.in_development("shap_importance", pipeline=study.primary)[:1]:
        if row["method"] != "exact":
            yield f"For {study.subject}, these values are approximate."
    manifest = (study.development or study.run).manifest
    versions, seed = manifest["versions"], manifest["settings"].get("seed")
    libraries = {"python": "Python", "scikit-learn": "scikit-learn"}
    used = listed_in_full(f"{said} {versions[n]}" for n, said in libraries.items() if n in versions)
    yield (
        f"Analyses used penux-bench {versions['penux-bench']}{f' with {used}' * bool(used)}"
        f"{f' (random seed {seed})' * (seed is not None)}."
    )


def _span(values: list[int]) -> str:
    return " to ".join(f"{value:,}" for value in sorted({min(values), max(values)}))


def _folds(study: Study) -> Iterator[str]:
    if not study.standings.plan["holdout"]:
        rows, events, tested, tested_events = (
            _span([fold[key] for fold in study.standings.plan["folds"]])
            for key in ("training_rows", "training_events", "test_rows", "test_events")
        )
        yield (
            f"The training sets had {rows} records ({events} events), and the outer folds "
            f"{tested} ({tested_events} events)."
        )
    for status, what in UNRANKED.items():
        if rows_of := [
            name for name, row in study.standings.rows.items() if row["status"] == status
        ]:
            yield f"{what}, and so not evaluated: {listed_in_full(map(study.said, rows_of))}."


def _components(run: Run) -> Iterator[str]:
    """In each plugin's own words."""
    yield f"In full, we used {listed_in_full(labels(run).values())}."
    for name in finished(run, "imbalance"):
        if name != PLAIN and (about := run.manifest["plan"]["imbalance"][name]):
            yield f"With {step_in_words(name)}, {phrase(name, about)}."


def details(study: Study) -> list[list[str]]:
    """The supplementary methods, by paragraph."""
    if not (run := study.development):
        return []
    return [list(_components(run)), list(transforms(run)), list(tuning(run)), list(_folds(study))]
