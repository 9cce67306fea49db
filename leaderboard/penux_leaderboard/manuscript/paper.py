"""Put the sentences, tables and figures together as a paper and its supplement."""

from collections.abc import Iterable
from dataclasses import replace

from penux_leaderboard.decisions import recalibration, threshold_rule
from penux_leaderboard.manuscript import (
    comparisons,
    evaluation,
    methods,
    performance,
    results,
    specification,
)
from penux_leaderboard.manuscript.parts import (
    Exhibit,
    Exhibits,
    Heading,
    Manuscript,
    PaperTable,
    Paragraph,
    Part,
    Picture,
    label,
    section,
)
from penux_leaderboard.manuscript.patients import characteristics, excluded
from penux_leaderboard.manuscript.study import Study
from penux_leaderboard.validation.verdict import RULE
from penux_leaderboard.wording import capitalised

MAIN = ("patients", "side_by_side", "performance", "sites")
SUPPLEMENTARY_FIGURES = ("learning-curve",)


def methods_sections(study: Study, cite: Exhibits) -> list[Part]:
    parts = section("population", "Participants and outcome", methods.population(study))
    measures = section("measures", "Measures of performance", evaluation.measures())
    if run := study.development:
        parts += section("size", "Sample size", methods.sample_size(run))
        parts += measures
        parts += section("resampling", "Internal validation", methods.resampling(run))
        parts += section(
            "predictors", "Predictors and missing data", methods.predictors(study, run)
        )
        paragraphs = methods.models(study, run, cite), methods.primary_model(study, run)
        parts += section("models", "Model development", *paragraphs)
    else:
        parts += section("earlier", "The model", evaluation.earlier_development(study)) + measures
    decided = recalibration(run or study.run), threshold_rule(run or study.run)
    alerts = "A predicted risk at or above the threshold raised an alert."
    parts += section("output", "Predicted risks and alert threshold", [*decided, alerts])
    parts += section(
        "new",
        "Validation in new patients",
        evaluation.new_patients(study),
        ["We judged the model in new patients as follows.", RULE] * bool(study.new),
    )
    return parts + section("statistics", "Statistical analysis", evaluation.statistics(study))


def methods_paragraphs(study: Study) -> list[str]:
    """They cite no table, so that they can be pasted anywhere."""
    parts = methods_sections(study, Exhibits({}, {}))
    return [part.text for part in parts if isinstance(part, Paragraph)]


def _results_sections(study: Study, cite: Exhibits, equations: list[str]) -> list[Part]:
    internal = results.in_development(study, cite), results.alerts_in_development(study, cite)
    in_new = (
        paragraph(study, group, cite)
        for group in study.new
        for paragraph in (results.in_new_patients, results.use_in_new_patients)
    )
    return [
        *section("participants", "Participants", results.participants(study, cite)),
        *section("final", "The final model", results.final_model(study, cite, equations)),
        *section("internal", "Performance in development", *internal),
        *section("external", "Performance in new patients", *in_new),
        *section("groups", "Variation between groups", results.heterogeneity(study, cite)),
        *section(
            "contributions", "Contributions of predictors", results.contributions(study, cite)
        ),
    ]


def tables_of(study: Study) -> dict[str, PaperTable]:
    tables = {
        **characteristics(study),
        "excluded": excluded(study),
        "side_by_side": performance.side_by_side(study),
        "performance": performance.performance_table(study),
        "alerts": performance.alerts_table(study),
        "sites": performance.sites_table(study),
        "subgroups": performance.subgroups_table(study),
        "pipelines": comparisons.every_pipeline(study),
        "inputs": comparisons.inputs_table(study),
        "updating": comparisons.updating_table(study),
        "refitting": comparisons.refitting_table(study),
        "spaces": specification.spaces_table(study),
        "settings": specification.settings_table(study),
        "members": specification.members_table(study),
        "selection": specification.selection_table(study),
        "odds": specification.odds_table(study),
        **specification.equation_tables(study),
    }
    return {
        key: replace(table, title=study.titled(table.title))
        for key, table in tables.items()
        if table and table.rows
    }


def _title(study: Study) -> str:
    what = "development and validation" if study.new else "development and internal validation"
    what = what if study.development else "validation"
    stated = (
        study.run.manifest["settings"]["title"],
        (study.development or study.run).manifest["settings"]["title"],
    )
    usual = f"Predicting {study.outcome}: {what} of a prediction model"
    return study.titled(capitalised(next(filter(None, stated), usual)))


class Paper:
    def __init__(
        self, study: Study, tables: dict[str, PaperTable], pictures: Iterable[Picture]
    ) -> None:
        offered: dict[str, Exhibit] = {**tables, **{each.name: each for each in pictures}}
        if study.new and len(study.shown) == 1:
            # The table of development beside validation already has all of this.
            offered = {k: each for k, each in offered.items() if k not in ("performance", "alerts")}
        main = {
            key: each
            for key, each in offered.items()
            if key in MAIN
            or (key == "alerts" and not study.new)
            or (isinstance(each, Picture) and key not in SUPPLEMENTARY_FIGURES)
        }
        self.cite = cite = Exhibits(main, {k: v for k, v in offered.items() if k not in main})
        text = [Heading("Methods"), *methods_sections(study, cite), Heading("Results")]
        text += _results_sections(study, cite, [key for key in tables if "equation" in key])
        # No figure is left out for want of a sentence that cites it.
        rest = [
            k for k, each in offered.items() if isinstance(each, Picture) and k not in cite.cited
        ]
        text += map(Paragraph, cite.shown_in("further results", *rest))
        self.main = Manuscript(_title(study), [*text, *self._gallery("", "Tables", "Figures")])

        details = section("details", "Supplementary methods", *evaluation.details(study))
        details[:1] = [Heading("Supplementary methods", key="details")] * bool(details)
        gallery = self._gallery("S", "Supplementary tables", "Supplementary figures")
        self.supplement = Manuscript(f"Supplement to: {self.main.title}", [*details, *gallery])

    def _gallery(self, prefix: str, *titles: str) -> list[Part]:
        parts: list[Part] = []
        for title, sort in zip(titles, (PaperTable, Picture), strict=True):
            if exhibits := self.cite.listed(sort, prefix):
                parts += [Heading(title, new_page=not prefix), *exhibits]
        return parts

    def places(self) -> dict[str, str]:
        """What a checklist can point to, by key."""
        found, chapter = {key: label(each) for key, each in self.cite.cited.items()}, ""
        for part in (*self.main.parts, *self.supplement.parts):
            if isinstance(part, Heading):
                chapter = part.text if part.level == 1 else chapter
                found[part.key] = f"{chapter}: {part.text}" if part.level > 1 else part.text
        return {key: place for key, place in found.items() if key}
