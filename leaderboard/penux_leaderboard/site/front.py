"""The site's front page: the answer first, then the evidence."""

from collections.abc import Callable, Iterable, Iterator, Mapping

import pandas as pd
from markupsafe import Markup

from penux_leaderboard.blocks import Block, Bullets, Folded, Picker, Section, Text
from penux_leaderboard.site import answer, cohorts, handlers, methods
from penux_leaderboard.site.comparison import Comparison, Suite
from penux_leaderboard.site.counting import Counting, budget_in_words
from penux_leaderboard.site.entries import Entry
from penux_leaderboard.wording import count

View = Callable[[Suite, Comparison], Iterable[Block]]
MOST_CAUTIONS = 2
"""More than this are folded. Each also stands beside its cohort."""
RULES = (
    "A method is a model, or auto or ensemble, which choose among and blend a run’s models. In "
    "each outer fold a model uses its pipeline with the best inner AUC, so no test row informs "
    "the choice.",
    "Each cohort is one observation, whatever its size. Differences are paired within a cohort, "
    "on the same folds, and their plain mean has Student’s interval.",
    "A method’s mean rank is 1 plus, for each rival, the share of their common cohorts that the "
    "rival won. One that ran on fewer than half as many cohorts as another is listed last.",
    "“Clearly” means a paired t test, or a sign test of the cohorts won, that passes Holm’s "
    "correction over both tests and every pair of methods and the reference, at 5% for each "
    "metric.",
    "Where a model’s pipeline differs between folds, its calibration slope and intercept are the "
    "mean of those pipelines’ own.",
)


def front_sections(
    entries: list[Entry],
    counting: Counting,
    suite: Suite,
    tables: Mapping[str, pd.DataFrame],
    failures: Mapping[str, str],
) -> Iterator[Section]:
    effects = tables.get("handlers", pd.DataFrame())

    def by_metric(view: View) -> list[Block]:
        options = {c.measure.label: list(view(suite, c)) for c in suite.comparisons}
        return [Picker(options, label="Metric")] if any(options.values()) else []

    def opening(suite: Suite, comparison: Comparison) -> Iterator[Block]:
        yield Text(answer.verdict(suite, comparison), "lead")
        yield from answer.main_figure(suite, comparison)
        yield Text(handlers.summary(effects))

    nothing = Text(
        "No run here counts as evidence on real patients, so no method is ranked.", "lead"
    )
    yield Section("", [*(by_metric(opening) or [nothing]), *_warnings(entries, counting, failures)])
    yield Section("Cohorts", list(cohorts.runs_table(entries, counting)), "Cohorts", 2)
    yield Section("Locked models on other patients", [*cohorts.locked_table(entries)], "Cohorts", 2)
    yield Section("Data sources", list(cohorts.sources(entries)), "Cohorts", 2)
    if suite.counted:
        yield Section("How do the methods rank?", by_metric(methods.ranking), "Ranking", 1)
        unseen = "On the reserved cohorts, which chose no default"
        yield Section(unseen, by_metric(methods.reserved), "Ranking", 1)
        helped = list(handlers.blocks(suite, effects))
        yield Section("Does imbalance handling help?", helped, "Imbalance", 3)
        yield Section("What does accuracy cost?", by_metric(methods.against_time), "Time", 4)
        kinds = by_metric(methods.by_kind_of_cohort)
        yield Section("Does the kind of cohort matter?", kinds, "Size and event rate", 5)
    yield Section("Methods by cohort", by_metric(methods.by_cohort), "All results", 6)
    yield Section("Pipelines by cohort", [cohorts.pipeline_matrix(entries)], "All results", 6)
    yield Section("How methods are compared", list(_rules(counting)), "Method", 7)


def _warnings(
    entries: list[Entry], counting: Counting, failures: Mapping[str, str]
) -> Iterator[Block]:
    for name, reason in failures.items():
        yield Text(Markup("<b>{} failed</b>, and is left out. {}").format(name, reason), "warning")
    cautioned: dict[str, list[str]] = {}
    for entry in entries:
        for caution in cohorts.cautions_of(entry):
            cautioned.setdefault(caution, []).append(entry.name)
    said = [
        Text(Markup("<b>{}.</b> {}").format("; ".join(names), caution), "warning")
        for caution, names in cautioned.items()
    ]
    yield from said if len(said) <= MOST_CAUTIONS else [Folded(count(len(said), "caution"), said)]
    if counting.unchecked:
        yield Text(
            f"{count(len(counting.unchecked), 'counted run')} had no private folder to compare, "
            "so patients partly shared with another cohort would have gone unseen.",
            "note",
        )
    if counting.reasons:
        left_out = f"Not counted: {count(len(counting.reasons), 'result')}, and why"
        yield Folded(left_out, list(cohorts.reasons(counting)))


def _rules(counting: Counting) -> Iterator[Block]:
    budget = [f"Every run that counts had {budget_in_words(e)}." for e in counting.counted][:1]
    yield Bullets([*RULES, *budget])
    standings = [entry.standing for entry in counting.counted if entry.standing]
    if origins := dict.fromkeys(origin for each in standings for origin in each.origins):
        yield Text(
            "Methods marked as stored were fitted earlier, on the same data and folds. A stored "
            "auto or ensemble draws only on the models that were stored with it."
        )
        yield Bullets(list(origins))
