"""This study's facts for the analysis domain of PROBAST+AI. The judgement is the assessor's."""

from collections.abc import Iterable, Iterator

from penux_bench.results.run import Run
from penux_leaderboard.cautions import overruled
from penux_leaderboard.decisions import recalibration, threshold_source
from penux_leaderboard.manuscript import evaluation, methods, results
from penux_leaderboard.manuscript.checklist import pointers
from penux_leaderboard.manuscript.fitting import finished, tuned_models
from penux_leaderboard.manuscript.parts import Manuscript, PaperTable, Part
from penux_leaderboard.manuscript.study import Study
from penux_leaderboard.names import PLAIN
from penux_leaderboard.wording import (
    capitalised,
    count,
    estimate,
    in_words,
    listed_in_full,
)

SOURCE = (
    "The numbers follow the analysis domain of PROBAST+AI (Moons KGM et al., BMJ "
    "2025;388:e082505), and the wording is ours. This is evidence for an assessor, and no rating. "
    "The domains of participants, predictors and outcome depend on how the data were collected."
)
Question = tuple[str, Iterable[str], str]
"""Its topic, the evidence, and the keys of the places that report it."""


def _coding(study: Study, run: Run) -> Iterator[str]:
    kinds = [c["kind"] for c in run.manifest["audit"]["columns"] if c["role"] == "predictor"]
    categories = kinds.count("category")
    yield (
        f"Of the predictors, {len(kinds) - categories:,} were coded as numbers and {categories:,} "
        "as categories. Numbers were offered to the models uncategorised, and any scaling was "
        "learned on training data."
    )
    if "points" in finished(run, "model"):
        yield "The points score cuts them into bands, which each training set chose."


def _imbalance(study: Study, run: Run) -> Iterator[str]:
    yield methods.imbalance(run)
    rows = study.standings.rows
    if finished(run, "imbalance") != [PLAIN] and (
        members := study.standings.members(study.primary)
    ):
        corrected = any(rows[name]["imbalance"] != PLAIN for name in members)
        yield f"The final model used {'a' if corrected else 'no'} correction."
    yield recalibration(run)


def _overfitting(study: Study, run: Run) -> Iterator[str]:
    if tuned_models(run):
        yield "Hyperparameters were chosen on inner folds, never on the records that were scored."
    yield from methods.selection(study, run)
    yield from map(study.names.in_text, methods.final_model(study.standings, named=False))
    if row := study.row(study.developed, study.primary):
        slope = in_words(estimate(row, "calibration_slope"))
        yield f"In {study.internal_validation}, the calibration slope was {slope}."


def _development(study: Study, run: Run) -> list[Question]:
    gaps = results.development_exclusions(run), methods.missingness(run), *methods.gaps(run)
    censoring = "The outcome was treated as binary, with no allowance for censoring."
    return [
        ("Sample size", methods.sample_size(run), "size learning-curve"),
        ("Handling of continuous and categorical predictors", _coding(study, run), "details"),
        ("Missing or censored data", [*gaps, censoring], "predictors flow excluded"),
        (
            "Recalibration after any correction for imbalance",
            _imbalance(study, run),
            "models output",
        ),
        ("Steps against overfitting", _overfitting(study, run), "resampling models internal"),
    ]


def _scored(study: Study) -> Iterator[str]:
    for group in study.groups:
        counts = group.counts
        auc = in_words(estimate(study.row(group, study.primary), "auc"))
        yield (
            f"{group.label}: {count(counts['n'], 'record')} scored, with "
            f"{count(counts['events'], 'event')}; AUC {auc}."
        )


def _missing(study: Study) -> Iterator[str]:
    if run := study.development:
        yield from (results.development_exclusions(run), methods.missingness(run))
    if study.run.is_validation:
        yield results.validation_exclusions(study)
    yield from results.gaps_in_new_patients(study)
    yield from results.shifts(study)
    if study.new:
        yield evaluation.unknown_values(study)


def _leakage(study: Study) -> Iterator[str]:
    if run := study.development:
        yield methods.grouping(run.manifest["audit"])
        yield "Preprocessing, tuning and recalibration used training data alone."
        yield threshold_source(run)
    if study.run.is_validation:
        yield evaluation.overlap(study)
    yield from overruled(study.run)
    yield "The software cannot tell whether a predictor was recorded after the outcome."


def _repeated(study: Study) -> Iterator[str]:
    if study.developed.counts["frozen"] or not study.development:
        yield "No resampling was used here to estimate performance."
        return
    steps = ["preprocessing", "any selection of predictors", "any tuning", "any recalibration"]
    steps += ["the choice and blending of pipelines"] * study.has_choice
    yield f"{capitalised(listed_in_full(steps))} were repeated in every training set."
    if study.standings.locked_by_test_folds:
        yield "The final model, however, was chosen with the help of the outer folds’ results."
    yield "Choices that the authors made between analyses were not repeated."


def _evaluation(study: Study) -> list[Question]:
    sources = [study.internal_validation, *(group.phrase for group in study.new)]
    unseen = (
        f"Every estimate is from records that the model had not seen: {listed_in_full(sources)}."
    )
    if study.is_of_export:
        unseen = f"The estimates are from {listed_in_full(sources)}. {evaluation.overlap(study)}"
    natural = "No scored record was resampled, weighted or synthetic."
    return [
        ("More than apparent performance", [unseen], "resampling earlier new"),
        ("Sample size", _scored(study), "participants side_by_side performance"),
        ("Missing or censored data", _missing(study), "predictors new participants"),
        ("Evaluation on data with no correction for imbalance", [natural], "models new"),
        ("Leakage between training and test data", _leakage(study), "resampling new"),
        ("All steps repeated in resampling", _repeated(study), "resampling"),
        (
            "Measures of performance",
            evaluation.measures(),
            "measures side_by_side performance roc calibration decision-curve",
        ),
    ]


def probast(study: Study, places: dict[str, str]) -> Manuscript:
    phases = (
        {"Model development": _development(study, study.development)} if study.development else {}
    )
    rows: list[dict[str, str]] = []
    for phase, questions in (phases | {"Model evaluation": _evaluation(study)}).items():
        rows.append({"Question": phase})
        rows += [
            {
                "Question": f"4.{place} {topic}",
                "Evidence": " ".join(evidence),
                "Reported in": pointers(places, keys),
            }
            for place, (topic, evidence, keys) in enumerate(questions, 1)
        ]
    parts: list[Part] = [PaperTable("The analysis domain", rows, SOURCE, text_columns=3)]
    return Manuscript(study.titled("Evidence for PROBAST+AI"), parts)
