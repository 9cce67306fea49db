"""A run or a validation as one study: its groups of patients, and the models that it reports."""

import re
from dataclasses import dataclass
from functools import cached_property

from penux_bench.results.run import Run
from penux_leaderboard.exclusions import set_name
from penux_leaderboard.names import PLAIN, Names, step_in_words
from penux_leaderboard.readers_words import in_readers_words
from penux_leaderboard.standings import AUTO, BLENDED, ENSEMBLE, Standings, records
from penux_leaderboard.wording import Row, capitalised, count, phrase

EXPORTED = "Exported model"
# "Crohn's disease" and "Ranson score" keep their capitals.
_EPONYM = re.compile(
    r"\w+(['’]s|[ -][A-Z][a-z]| (disease|syndrome|score|index|scale|grade|class|stage|coma))"
)


def in_sentence(label: str) -> str:
    return label if _EPONYM.match(label) or re.search("[=:]", label) else phrase(label, label)


def size(rows: int, patients: int) -> str:
    return f"{count(rows, 'record')} of " * (rows != patients) + count(patients, "patient")


def _brief_names(run: Run) -> Names:
    """A step that every pipeline has is told once, in the methods, and not in each name."""
    board, brief = run.leaderboard, run.copy()
    if len(models := board[board["kind"] == "model"]) > 1:
        shared = [step for step in ("imbalance", "selector") if models[step].nunique() == 1]
        brief.tables["leaderboard"] = board.assign(**dict.fromkeys(shared, PLAIN))
    return Names(brief)


@dataclass(frozen=True)
class Group:
    """Patients in whom the models were scored."""

    name: str
    label: str
    """Heads a column."""
    phrase: str
    """Follows "in"."""
    counts: Row
    """Its row of `cohorts`."""


class Study:
    def __init__(self, run: Run) -> None:
        """`run` is in the reader's words."""
        self.run = run
        self.development: Run | None = self.run
        """An export, or the folder of an older validation, does not describe it."""
        if run.is_validation:
            self.development = run.development and in_readers_words(run.development)
        self.standings = Standings(self.development or self.run)
        self.names = _brief_names(self.development or run)
        self.primary = run.recommended
        self.reference = run.manifest["plan"]["reference"]
        self.is_of_export = run.is_of_export
        self.outcome = in_sentence(run.dictionary.event)

        overview = ({**row, "cohort": "", "role": "development"} for row in self.own("overview"))
        first, *others = map(self._group, self.own("cohorts") or overview)
        self.developed = first
        self.new = [group for group in others if group.counts["role"] == "cohort"]
        self.sites = [group for group in others if group.counts["role"] == "site"]
        board = records(self.development and self.development.leaderboard)
        scored = [row | {"cohort": first.name} for row in board] + self.own("validation")
        self._rows = {(r["cohort"], r["pipeline"]): r for r in scored if r["status"] == "ok"}

    def own(self, table: str, **equal: object) -> list[Row]:
        """The rows of one of the folder's tables that have these values."""
        return _rows_of(self.run, table, equal)

    def in_development(self, table: str, **equal: object) -> list[Row]:
        return _rows_of(self.development, table, equal) if self.development else []

    def _group(self, counts: Row) -> Group:
        name = counts["cohort"]
        if counts["role"] == "development":
            whole = "set" if name and not self.run.is_validation else "cohort"
            return Group(name, "Development", f"the development {whole}", counts)
        if counts["role"] == "site":
            return Group(name, name, name, counts)
        if self.run.is_validation:
            several = "s" * (len(self.own("left_out")) > 1)
            return Group(name, "Validation", f"the validation cohort{several}", counts)
        said = set_name(name)
        return Group(name, capitalised(said), f"the {said}", counts)

    @property
    def groups(self) -> list[Group]:
        return [self.developed, *self.new]

    @property
    def internal_validation(self) -> str:
        is_frozen = self.developed.counts["frozen"]
        return (
            "the held-out part of the development data" if is_frozen else "nested cross-validation"
        )

    @property
    def subject(self) -> str:
        return "the primary model" if len(self.shown) > 1 else "the model"

    def row(self, group: Group, pipeline: str) -> Row:
        """Empty if the pipeline was not scored there."""
        return self._rows.get((group.name, pipeline), {})

    def threshold(self, group: Group) -> Row:
        """The primary model's row of `confusion`."""
        found = self.own("validation_confusion", cohort=group.name, pipeline=self.primary)
        return next(iter(found or self.own("confusion", pipeline=self.primary)), {})

    def of_kind(self, kind: str) -> list[str]:
        rows = self.standings.rows
        return [name for name in self.standings.finished if rows[name]["kind"] == kind]

    @property
    def has_choice(self) -> bool:
        return len(self.of_kind("model")) > 1

    @cached_property
    def shown(self) -> list[str]:
        """The rows of the paper's own tables. The first is the primary model."""
        models = self.of_kind("model")
        best = self.standings.best_of_models if self.development else models
        rivals = [AUTO, *best] * self.has_choice
        reference = [self.reference] * (self.has_choice or self.reference not in models)
        names = dict.fromkeys([self.primary, *reference, *self.of_kind("score"), *rivals])
        return [name for name in names if name and self.row(self.developed, name)]

    def name(self, pipeline: str) -> str:
        """With one pipeline, the best one and the blend are only that pipeline."""
        if pipeline in BLENDED and len(models := self.of_kind("model")) == 1:
            pipeline = models[0]
        if self.is_of_export and pipeline != ENSEMBLE and self.names(pipeline) == pipeline:
            return EXPORTED
        return self.names.title(pipeline)

    def method(self, model: str) -> str:
        """A model's name, for the middle of a sentence."""
        title = self.names.models.get(model) or step_in_words(model)
        return self._article(model) + phrase(model, title)

    def _article(self, model: str) -> str:
        found = re.match("An? ", self.standings.plan["models"].get(model, ""))
        return found[0].lower() if found else ""

    def said(self, pipeline: str) -> str:
        """For the middle of a sentence."""
        name = self.name(pipeline)
        if pipeline in self.of_kind("score"):
            return f"the {in_sentence(name)}"
        if name in (*BLENDED.values(), EXPORTED):
            return f"the {name.lower()}"
        return self._article(self.standings.rows[pipeline]["model"]) + phrase(name, name)

    def predictor(self, title: str) -> str:
        """A table's name for it, without its unit and for the middle of a sentence."""
        words = self.run.dictionary
        labels = {words.title(column): entry.label for column, entry in words.entries.items()}
        return in_sentence(labels[title]) if labels.get(title) else title

    def titled(self, title: str) -> str:
        return f"{title} (simulated data)" if self.run.is_simulated else title


def _rows_of(run: Run, name: str, equal: dict[str, object]) -> list[Row]:
    if (table := run.tables.get(name)) is None or not equal.keys() <= set(table):
        return []
    for column, value in equal.items():
        table = table[table[column] == value]
    return list(records(table))
