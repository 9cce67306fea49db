"""The results, in sentences. Each cites its tables and figures, which numbers them."""

from collections import Counter
from collections.abc import Iterator

import pandas as pd

from penux_bench.results.run import Run
from penux_bench.stats.variance import FEWEST_EVENTS
from penux_leaderboard.exclusions import development_losses, set_name, validation_losses
from penux_leaderboard.manuscript.parts import Exhibits
from penux_leaderboard.manuscript.performance import subgroup_rows, threshold_used
from penux_leaderboard.manuscript.study import Group, Study, size
from penux_leaderboard.standings import AUTO, Standings
from penux_leaderboard.validation.judging import State
from penux_leaderboard.validation.verdict import judgement
from penux_leaderboard.wording import (
    Row,
    capitalised,
    count,
    estimate,
    in_words,
    interval,
    listed,
    listed_in_full,
    number,
    p_value,
    percent,
    share,
)

VERDICTS = {"better": "higher than", "worse": "lower than", "tied": "not shown to differ from"}
LEADING = 5


def _exclusions(rows: int, left_out: dict[str, int], where: str) -> str:
    if not (reasons := [f"{n:,} {why}" for why, n in left_out.items() if n]):
        return f"None of the {rows:,} records {where} was excluded."
    return f"Of {rows:,} records {where}, we excluded {listed_in_full(reasons)}."


def development_exclusions(run: Run) -> str:
    held = run.manifest["settings"].get("holdouts")
    return _exclusions(
        *development_losses(run), "in the source data" if held else "for development"
    )


def validation_exclusions(study: Study) -> str:
    return _exclusions(*validation_losses(study.run), "for validation")


def _included(group: Group, counts: Row, outcome: str) -> str:
    return (
        f"{capitalised(group.phrase)} comprised {size(counts['n'], counts['patients'])}, and "
        f"{outcome} occurred in {counts['events']:,} ({percent(counts['events'] / counts['n'], 1)})"
    )


def gaps_in_new_patients(study: Study) -> Iterator[str]:
    for group in study.new:
        shares = [row["new_missing"] for row in study.own("shift", cohort=group.name)]
        if gappy := [share for share in shares if share]:
            yield (
                f"In {group.phrase}, values were missing for {count(len(gappy), 'predictor')}, in "
                f"{'up to ' * (len(gappy) > 1)}{percent(max(gappy), 1)} of records."
            )
        elif shares:
            yield f"No predictor had missing values in {group.phrase}."
    causes = {"impossible": "Impossible values", "unseen": "Labels not seen in development"}
    for table, what in causes.items():
        cells: Counter[str] = Counter()
        for row in study.own(table):
            cells[study.predictor(row["feature"])] += row["cells"]
        if cells:
            where = listed(f"{amount:,} of {name}" for name, amount in cells.items())
            yield f"{what} were treated as unknown: {where}."


def shifts(study: Study) -> Iterator[str]:
    for group in study.new:
        rows = study.own("shift", cohort=group.name)
        if empty := [study.predictor(row["feature"]) for row in rows if row["new_missing"] == 1]:
            yield f"In {group.phrase}, no value was recorded for {listed(empty)}."
        if doubted := [study.predictor(row["feature"]) for row in rows if row["unit_doubt"]]:
            yield (
                f"In {group.phrase}, the values of {listed(doubted)} differed so much from "
                "development that a change of unit is possible."
            )


def participants(study: Study, cite: Exhibits) -> Iterator[str]:
    outcome = "the outcome" if "=" in study.outcome or ":" in study.outcome else study.outcome
    if run := study.development:
        audit = run.manifest["audit"]
        yield f"{development_exclusions(run)[:-1]}{cite('flow')}."
        yield _included(study.developed, {**audit, "n": audit["rows"]}, outcome) + "."
    if study.run.is_validation:
        for held in study.in_development("cohorts", role="cohort"):
            yield f"The {set_name(held['cohort'])} had {count(held['n'], 'record')}."
        yield f"{validation_exclusions(study)[:-1]}{'' if run else cite('flow')}."
    for group in study.new:
        yield _included(group, group.counts, outcome) + "."
    yield from cite.shown_in("the patients’ characteristics", "patients", "all_patients")
    yield from cite.shown_in("those of the development patients by outcome", "by_outcome")
    yield from cite.shown_in("how excluded records differed from those analysed", "excluded")
    yield from gaps_in_new_patients(study)
    yield from shifts(study)


def final_model(study: Study, cite: Exhibits, equations: list[str]) -> Iterator[str]:
    members = [study.said(name) for name in study.standings.members(study.primary)]
    if len(members) > 1:
        named = f": {listed_in_full(members)}" * (not study.is_of_export)
        yield f"The final model was a blend of {len(members)} models{named}{cite('members')}."
    elif members:
        yield f"The final model was {members[0]}{cite('members')}."
    final = study.standings.final.get(study.primary, {})
    if "predictors" in final:
        yield f"It used {count(final['predictors'], 'predictor')}."
    if final:
        yield f"Its alert threshold was a predicted risk of {percent(final['threshold'], 1)}."
    yield from cite.shown_in("how often each predictor was selected", "selection")
    yield from cite.shown_in("the final hyperparameters", "settings")
    yield from cite.shown_in("the equation of the final model", "primary_equation")
    others = [key for key in equations if key != "primary_equation"]
    yield from cite.shown_in("how to calculate a risk by hand with a simpler model", *others)
    yield from cite.shown_in("the odds ratios of the logistic regression", "odds")


def _estimates(study: Study, group: Group, opening: str, cited: str) -> Iterator[str]:
    if not (row := study.row(group, study.primary)):
        yield f"{opening}, {study.subject} could not be evaluated{cited}."
        return
    if pd.isna(row["auc"]):
        yield f"{opening}, the AUC was undefined, as no test set held both outcomes{cited}."
    else:
        chance = ", which is not clearly better than chance" * bool(row["auc_low"] <= 0.5)
        auc = in_words(estimate(row, "auc"))
        yield f"{opening}, {study.subject} had an AUC of {auc}{chance}{cited}."
    slope, intercept, brier = (
        in_words(estimate(row, name))
        for name in ("calibration_slope", "calibration_intercept", "brier")
    )
    yield f"The calibration slope was {slope} and the intercept {intercept}."
    yield f"The Brier score was {brier}."
    if group.counts["exploratory"]:
        yield (
            f"These results are exploratory, since fewer than {FEWEST_EVENTS} patients had the "
            "rarer of the two outcomes."
        )


def _alerts(study: Study, group: Group) -> Iterator[str]:
    if not (row := study.row(group, study.primary)) or not (used := threshold_used(study, group)):
        return
    at = (
        f"the training sets’ alert thresholds ({used})"
        if " to " in used
        else f"the alert threshold of {used}"
    )
    sensitivity, specificity, ppv, npv = (
        in_words(share(row, name)) for name in ("sensitivity", "specificity", "ppv", "npv")
    )
    yield (
        f"At {at}, sensitivity was {sensitivity} and specificity {specificity}; the positive "
        f"predictive value was {ppv} and the negative predictive value {npv}."
    )


def _against_reference(study: Study, standings: Standings) -> Iterator[str]:
    own = standings.against("reference").get(study.primary)
    if not own or study.of_kind("model") == [study.reference] or pd.isna(own["difference"]):
        return
    theirs = number(standings.rows[own["baseline"]]["auc"], 3)
    if pd.notna(own.get("recorded_rows")):
        aucs = " against ".join(number(own[side], 3) for side in ("value", "baseline_value"))
        theirs = f"{aucs} in the {count(int(own['recorded_rows']), 'record')} with a score"
    p = p_value(own["p_adjusted"]).text
    yield (
        f"The AUC of {study.subject} was {VERDICTS[own['verdict']]} that of "
        f"{study.said(own['baseline'])} ({theirs}; difference {number(own['difference'], 3, '+')}, "
        f"95% CI {interval(own['low'], own['high'], 3, '+')}; P {'= ' * p[0].isdigit()}{p})."
    )


def in_development(study: Study, cite: Exhibits) -> Iterator[str]:
    group = study.developed
    cited = cite("side_by_side", "performance")
    yield from _estimates(study, group, f"In {study.internal_validation}", cited)
    if study.development:
        yield from _against_reference(study, study.standings)
    if study.development and study.has_choice:
        if study.primary != AUTO and (best := study.row(group, AUTO)):
            yield f"The best single pipeline had an AUC of {in_words(estimate(best, 'auc'))}."
        aucs = pd.Series([study.row(group, name)["auc"] for name in study.of_kind("model")])
        yield (
            f"Across the {len(aucs)} pipelines, the AUC ranged from {number(aucs.min(), 3)} to "
            f"{number(aucs.max(), 3)}{cite('pipelines')}."
        )
    yield from cite.shown_in("the effect of the inputs that the models were given", "inputs")
    for held in study.in_development("cohorts", role="cohort") * study.run.is_validation:
        for row in study.in_development(
            "validation", cohort=held["cohort"], pipeline=study.primary
        ):
            auc = in_words(estimate(row, "auc"))
            yield f"In the {set_name(held['cohort'])}, the final model had an AUC of {auc}."
    yield from cite.shown_in("how the AUC grew with the size of the training set", "learning-curve")


def alerts_in_development(study: Study, cite: Exhibits) -> Iterator[str]:
    yield from _alerts(study, study.developed)
    yield from cite.shown_in("these measures for each model", "alerts")
    if not study.new:
        yield from curves(study, cite)


def curves(study: Study, cite: Exhibits) -> Iterator[str]:
    what = {
        "roc": "the receiver operating characteristic curves",
        "calibration": "calibration",
        "decision-curve": "net benefit over a range of thresholds",
    }
    shown = [(named, said) for key, said in what.items() if (named := cite.named(key))]
    clauses = [f"{named}{' shows' * (not at)} {said}" for at, (named, said) in enumerate(shown)]
    if clauses:
        yield f"{listed_in_full(clauses)}."
    if not study.sites:
        yield from cite.shown_in(
            f"the AUC of {'each' if len(study.shown) > 1 else 'the'} model", "forest"
        )


def _held_up(study: Study, group: Group) -> str:
    def outcome(*states: State) -> str:
        if State.FAILED in states:
            return "did not hold up"
        if State.SLIPPED in states:
            return "fell short"
        return "held up" if set(states) == {State.HELD} else "remained uncertain"

    found = judgement(study.run, group.name)
    ranking, calibration = outcome(found.ranking), outcome(found.level, found.spread)
    if ranking == calibration:
        return f"By the criteria in the methods, discrimination and calibration {ranking}."
    joint = "but" if "held up" in (ranking, calibration) else "and"
    return (
        f"By the criteria in the methods, discrimination {ranking}, {joint} calibration "
        f"{calibration}."
    )


def in_new_patients(study: Study, group: Group, cite: Exhibits) -> Iterator[str]:
    yield from _estimates(study, group, f"In {group.phrase}", cite("side_by_side"))
    yield _held_up(study, group)
    if study.run.is_validation:
        yield from _against_reference(study, Standings(study.run))


def use_in_new_patients(study: Study, group: Group, cite: Exhibits) -> Iterator[str]:
    yield from _alerts(study, group)
    for row in study.own("recalibration", cohort=group.name, pipeline=study.primary):
        yield (
            f"The mean predicted risk was {percent(row['mean_risk'], 1)}, against an observed risk "
            f"of {percent(row['prevalence'], 1)}. Re-estimating the intercept and slope gave a "
            f"Brier score of {number(row['brier_new_slope'], 3)}{cite('updating')}."
        )
    if group == study.new[-1]:
        yield from curves(study, cite)


def _range(rows: list[tuple[str, Row]]) -> str:
    if len(known := [(row["auc"], name) for name, row in rows if pd.notna(row.get("auc"))]) < 2:
        return "could not be compared"
    (low, worst), (high, best) = min(known), max(known)
    return f"ranged from {number(low, 3)} ({worst}) to {number(high, 3)} ({best})"


def heterogeneity(study: Study, cite: Exhibits) -> Iterator[str]:
    if study.sites:
        rows = [(site.label, study.row(site, study.primary)) for site in study.sites]
        yield f"Across the sites, the AUC {_range(rows)}{cite('sites', 'forest')}."
    for row in study.own("pooled", pipeline=study.primary):
        yield (
            f"The random-effects mean was {in_words(estimate(row, 'auc'))}, with an I² of "
            f"{percent(row['i_squared'])}."
        )
    yield from cite.shown_in("the effect of refitting with each site left out", "refitting")
    for group in study.groups:
        if levels := subgroup_rows(study, group):
            rows = [(f"{study.predictor(row['variable'])}: {row['level']}", row) for row in levels]
            yield f"In subgroups of {group.phrase}, the AUC {_range(rows)}{cite('subgroups')}."


def contributions(study: Study, cite: Exhibits) -> Iterator[str]:
    shap = study.in_development("shap_importance", pipeline=study.primary)
    if ranked := sorted(
        (r for r in shap if r["mean_abs_shap"] > 0), key=lambda r: -r["mean_abs_shap"]
    ):
        names = (study.predictor(row["feature"]) for row in ranked[:LEADING])
        yield (
            f"By mean absolute SHAP value, the largest contributions to {study.subject} came "
            f"from {listed_in_full(names)}{cite('shap')}."
        )
    else:
        yield from cite.shown_in("the contributions of the leading predictors", "shap")
