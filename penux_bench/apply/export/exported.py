"""An export in the place of a run's locked models. It has summaries where a run has patients."""

from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

import numpy as np

from penux_bench.apply.export.document import Document
from penux_bench.apply.export.made_up import made_up_cohort
from penux_bench.apply.intake.bounds import Bounds, bounds, takes_only_codes
from penux_bench.apply.locked.gap_rule import GapRule
from penux_bench.apply.locked.models import Locked
from penux_bench.data.cohort import Cohort
from penux_bench.data.dictionary.entries import Dictionary, Entry
from penux_bench.errors import InputError
from penux_bench.results.recipe import Member, Recipe


def dictionary_of(document: Document) -> Dictionary:
    entries = {
        each.name: Entry(
            label=each.label if each.label != each.name else "",
            unit=each.unit or "",
            levels=each.choices | {v.text: v.label for v in each.levels if v.label != v.text},
            low=each.limits[0],
            high=each.limits[1],
        )
        for each in document.inputs
    }
    return Dictionary(entries=entries, event=document.outcome.words)


def _recipe(document: Document, development: Cohort) -> Recipe:
    unknown = {"imbalance": "", "selectors": (), "feature_set": None, "kept": None}
    members = {
        each.name: Member.model_validate(
            unknown | {"params": {}, "model": each.model, "columns": sorted(each.inputs)}
        )
        for each in document.members
    }
    return Recipe.model_construct(
        columns=list(development.columns),
        outcome=document.outcome.column,
        event_values=document.outcome.event_values,
        other_values=document.outcome.other_values,
        outcome_gaps=document.outcome.gaps,
        group=document.study.group,
        site=document.study.site,
        salt="",
        imputer="",
        scaling=None,
        seed=0,
        fit="",
        reference=None,
        recommended=document.pipeline,
        members=members,
        decisions={document.pipeline: document.decision},
    )


class Exported(Locked):
    is_export = True

    def __init__(self, path: Path, document: Document, plugins: Iterable[object] = ()) -> None:
        self.document, development = document, made_up_cohort(document)
        self._begin(path, _recipe(document, development), development, plugins)
        self.dictionary, self.stand_ins = dictionary_of(document), document.stand_ins
        self._formulas |= {member.name: member for member in document.members}

    @property
    def patients(self) -> Cohort:
        raise InputError(
            "This needs the development patients, whom an export does not hold. It gives risks "
            "and contributions, but no ranges, refits or checks for overlap. Use the run's folder."
        )

    @property
    def background(self) -> Cohort:
        return self.development

    def named(self, name: str | None) -> str:
        only, members = self.document.pipeline, self.document.members
        if name not in (None, only, *((members[0].name, members[0].model) * (len(members) == 1))):
            raise InputError(
                f"This export holds only {only}, not {name!r}. Leave out --pipeline, or export "
                "that one from the run."
            )
        return only

    @cached_property
    def ranges(self) -> tuple[np.ndarray, np.ndarray]:
        ends = [each.usual or (-np.inf, np.inf) for each in self.document.inputs]
        low, high = np.reshape(ends, (-1, 2)).T
        return low, high

    def levels(self, at: int) -> np.ndarray | None:
        described = self.document.inputs[at]
        labelled = described.levels or described.kind == "category"
        return np.sort([level.value for level in described.levels]) if labelled else None

    def gap_rule(self, columns: list[int]) -> GapRule:
        inputs, document = self.document.inputs, self.document
        no_box = not any(inputs[at].tick_box for at in columns)
        beside_ticks = no_box and any(each.tick_box and not each.fills_only for each in inputs)
        rule = document.gaps_beside_ticks if beside_ticks else document.gaps
        return rule.moved(range(len(inputs)), columns)


@bounds.register
def _stated_bounds(locked: Exported, at: int) -> Bounds:
    described = locked.document.inputs[at]
    return Bounds(described.usual, described.quantiles, described.possible)


@takes_only_codes.register
def _stated_only_codes(locked: Exported, at: int) -> bool:
    return locked.document.inputs[at].only_choices
