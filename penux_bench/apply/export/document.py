"""What `model.json` holds. docs/export.md describes each key."""

import hashlib
import json
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import ConfigDict, Field, model_validator

from penux_bench.apply.intake.bounds import PERCENTILES
from penux_bench.apply.locked.gap_rule import GapRule
from penux_bench.apply.locked.stand_ins import COMPLETIONS, StandIns
from penux_bench.model.calibration import Link
from penux_bench.model.decisions import Decision
from penux_bench.model.plain.checked import Checked, require
from penux_bench.model.plain.links import Line, as_link, plain_link
from penux_bench.model.plain.pipeline import PlainModel
from penux_bench.plugin_api.decisions import BlendScale

FORMAT, VERSION = "penux-bench model", 1
MOST_LEVELS = 1_000_000
COUNTS = {
    "leaderboard": ("n", "events"),
    "overview": ("n", "events", "patients", "frozen", "exploratory"),
}
Share = Annotated[float, Field(ge=0, le=1)]
Step = Annotated[float, Field(ge=-1000, le=1000)]
Count = Annotated[int, Field(ge=1, lt=2**31)]


class Outcome(Checked):
    column: str
    words: str
    event_values: list[str]
    other_values: list[str]
    gaps: list[str]


class Level(Checked):
    value: float
    text: str
    label: str
    share: Share | None


class Input(Checked):
    name: Annotated[str, Field(min_length=1)]
    label: str
    unit: str | None
    kind: Literal["number", "category"]
    levels: list[Level]
    choices: dict[str, str]
    only_choices: bool = False
    tick_box: bool
    fills_only: bool
    missing_codes: list[str]
    usual: tuple[float, float] | None
    median: float | None
    possible: tuple[float | None, float | None]
    limits: tuple[float | None, float | None]
    importance: Share
    gap_share: Share
    quantiles: list[float]
    stand_ins: Annotated[list[float | None], Field(min_length=COMPLETIONS, max_length=COMPLETIONS)]
    correction: tuple[Step, Step] = (0, 0)

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        codes = [level.value for level in self.levels if self.kind == "category"]
        require(all(c.is_integer() and c >= 0 for c in codes), "a level has no code")
        require(sum(level.share or 0 for level in self.levels) < 2, "its levels' shares are wrong")
        require(len(self.quantiles) in (0, len(PERCENTILES)), "it lacks some quantiles")
        return self


class Estimate(Checked):
    cohort: str
    metric: str
    label: str
    value: float
    low: float | None
    high: float | None


class Rivalry(Checked):
    """A pipeline that was picked for its score may owe some of that score to luck."""

    pipelines: Count
    among: Literal["all", "simple"]
    auc: Estimate | None
    """Of picking the best inside each training set. None unless it is below the pipeline's own."""


class Performance(Checked):
    rows: Count
    patients: Count
    events: Count
    method: str
    estimates: list[Estimate]
    rivalry: Rivalry | None = None


class PluginFacts(Checked):
    model_config = ConfigDict(extra="ignore")

    name: str
    about: str


class ThresholdFacts(PluginFacts):
    values: list[float]
    fixed: bool
    target_sensitivity: Share | None
    assurance: Share | None = None


class CalibratorFacts(PluginFacts):
    probabilities: bool


class Study(Checked):
    """What only `validate` reads."""

    group: str | None
    site: str | None
    credit: str
    threshold: ThresholdFacts
    calibrator: CalibratorFacts
    tables: dict[str, dict[str, list[float | None]]]

    @model_validator(mode="after")
    def _has_its_tables(self) -> Self:
        for table in self.tables.values():
            require(len(set(map(len, table.values()))) == 1, "a table's columns differ in length")
        for name, columns in COUNTS.items():
            cells = [self.tables.get(name, {}).get(column, []) for column in columns]
            require(all(len(c) == 1 and c[0] is not None for c in cells), f"it lacks the {name}")
        return self


class Description(Checked):
    """All but the arithmetic, so that any locked model has one."""

    format: Literal["penux-bench model"] = "penux-bench model"
    version: Literal[1] = 1
    title: str
    pipeline: str
    date: str
    simulated: bool
    outcome: Outcome
    threshold: Share
    performance: Performance
    inputs: list[Input]
    gaps: GapRule
    gaps_beside_ticks: GapRule
    most_unknown: Share

    @model_validator(mode="after")
    def _describes_its_inputs(self) -> Self:
        count = len(self.inputs)
        require(len({each.name for each in self.inputs}) == count, "two inputs have one name")
        codes = ([v.value for v in each.levels] for each in self.inputs if each.kind == "category")
        require(sum(max(own, default=0) for own in codes) < MOST_LEVELS, "it has too many levels")
        for rule in (self.gaps, self.gaps_beside_ticks):
            inside = all(0 <= at < count for panel in rule.panels for at in panel)
            require(inside and len(rule.rarity) == count, "its gaps do not match its inputs")
        return self


class Member(PlainModel):
    name: str
    model: str
    share: Share
    calibration: Line | None

    @classmethod
    def of(cls, plain: PlainModel, name: str, model: str, link: Link, share: float = 1) -> Self:
        return cls(**dict(plain), name=name, model=model, share=share, calibration=plain_link(link))

    @model_validator(mode="after")
    def _gives_a_risk(self) -> Self:
        is_score, line = self.formula.scale == "score", self.calibration
        require(is_score == bool(line and line.smoothing is None), "its calibration does not fit")
        return self


class Blend(Checked):
    scale: BlendScale
    calibration: Line | None


class Document(Description):
    checksum: str | None = None
    study: Study
    blend: Blend | None
    members: Annotated[list[Member], Field(min_length=1)]

    @model_validator(mode="after")
    def _members_fit(self) -> Self:
        members = self.members
        require(len({member.name for member in members}) == len(members), "a member comes twice")
        require(abs(sum(member.share for member in members) - 1) < 1e-9, "shares must add up to 1")
        require(self.blend or len(members) == 1, "several members need a blend")
        known = set(range(len(self.inputs)))
        require(all(each.inputs <= known for each in members), "a member reads an unknown input")
        return self

    def digest(self) -> str:
        """Of what gives a risk and what it is the risk of, however the JSON is laid out."""
        whole = ("name", "missing_codes", "tick_box", "stand_ins", "correction")
        read = {**dict.fromkeys(whole, True), "levels": {"__all__": {"value", "text"}}}
        parts: Any = {
            "outcome": {"event_values", "other_values", "gaps"},
            "threshold": True,
            "blend": True,
            "members": True,
            "inputs": {"__all__": read},
        }
        text = json.dumps(self.model_dump(include=parts), sort_keys=True)
        return hashlib.sha256(text.encode()).hexdigest()[:16]

    @property
    def stand_ins(self) -> StandIns:
        return StandIns(
            np.array([each.stand_ins for each in self.inputs], float).reshape(-1, COMPLETIONS).T,
            np.array([each.importance for each in self.inputs]),
            np.reshape([each.correction for each in self.inputs], (-1, 2)),
            self.most_unknown,
        )

    @property
    def decision(self) -> Decision:
        links = {member.name: as_link(member.calibration) for member in self.members}
        if self.blend is None:
            return Decision(links, None, self.threshold)
        shares, blend = tuple(member.share for member in self.members), self.blend
        return Decision(links, as_link(blend.calibration), self.threshold, shares, blend.scale)

    def risk(self, X: np.ndarray) -> np.ndarray:
        """For rows by `inputs`, in which nothing is unknown."""
        return self.decision.risk({member.name: member.output(X) for member in self.members})
