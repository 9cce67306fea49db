"""What `manifest.json` holds, for a run and for a validation. Nothing in it is patient-level."""

from __future__ import annotations

from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any, NamedTuple, NotRequired, TypedDict

if TYPE_CHECKING:
    from penux_bench.data.audit.report import Audit
    from penux_bench.results.decision_facts import DecisionFacts

FORMAT = 2
UNNAMED_TABLE = "DataFrame"
"""Stands as the `data` setting where the cohort came from no file."""


class Identity(NamedTuple):
    fixed: dict[str, Any]
    """What makes an experiment this one."""
    pipelines: list[str]
    """These may grow in number."""
    asked: str = ""
    """A hash of how they were asked for. Where it is the same, one that is gone was uninstalled
    or has broken, and the others still run."""


class DatasetFacts(TypedDict):
    about: str
    credit: str
    simulated: bool
    title: NotRequired[str]
    outcome_name: NotRequired[str]
    reserved: NotRequired[bool]
    outcome_definition: NotRequired[str]
    left_out: NotRequired[dict[str, str]]
    """These five are absent from format 1."""


class FoldSizes(TypedDict):
    repeat: int
    fold: int
    training_rows: int
    training_events: int
    test_rows: int
    test_events: int
    rows_set_aside: int


class ModelFacts(TypedDict):
    title: str
    scaling: str | None
    sampler: str | None
    trials: int
    trials_before_tpe: int
    starts_from_defaults: bool
    takes_table: NotRequired[bool]
    tunes_itself: NotRequired[bool]
    sampled_shap: NotRequired[bool]
    path: str | None
    refit: str | None


class ImageFacts(TypedDict):
    about: str
    columns: int
    options: dict[str, Any]


class Outline(TypedDict):
    """The plan in numbers. `models`, `imbalance` and `selectors` give each plugin's `about`."""

    splitter: str
    splitter_about: str
    holdout: bool
    repeats: int
    inner_folds: int
    folds: list[FoldSizes]
    trials: int | None
    gaps: NotRequired[dict[str, int]]
    """By predictor, among the development rows. Absent from format 1."""
    imputer_about: str
    imputers: NotRequired[dict[str, str]]
    complete_training: NotRequired[bool]
    """Complete cases ran beside other imputers, so they thinned only training rows."""
    models: dict[str, str]
    model_facts: NotRequired[dict[str, ModelFacts]]
    """Absent from format 1."""
    imbalance: dict[str, str]
    selectors: dict[str, str]
    images: dict[str, ImageFacts]
    screened_to: dict[str, int]
    pipelines: list[str]
    skipped: dict[str, str]
    reference: str | None
    decisions: DecisionFacts
    most_fits: int


class Origin(TypedDict):
    name: str
    date: str


class ValidationFacts(TypedDict):
    run: Origin
    outcome: str
    event: str
    members: dict[str, list[str]]
    """The pipelines behind `auto` and `ensemble`."""
    notes: list[dict[str, str]]
    """Each is a `Note`'s `code` and `text`."""
    site: NotRequired[str | None]
    """The column that names the sites."""
    converted: NotRequired[list[str]]
    recoded: NotRequired[list[str]]
    """The columns whose units, or whose labels and codes, a mapping changed."""
    dictionary: NotRequired[dict[str, Any]]
    """The run's, as it was stored."""
    development: NotRequired[Manifest]
    """The run's own, whose tables are copied to `development/`. An export has none."""


class Manifest(TypedDict):
    format: int
    finished: bool
    date: str
    settings: dict[str, Any]
    data_hash: str
    versions: dict[str, str]
    dataset: DatasetFacts | None
    plan: Outline
    identity: dict[str, Any]
    recommended: str
    """The leaderboard row to quote, which new patients get unless another is named."""
    tables: NotRequired[list[str]]
    """Listed once it has finished."""

    # Only a run has these three.
    seconds: NotRequired[float | None]
    given_settings: NotRequired[dict[str, Any]]
    audit: NotRequired[Audit]

    validation: NotRequired[ValidationFacts]


def new_manifest(
    settings: dict[str, Any],
    data_hash: str,
    versions: dict[str, str],
    dataset: DatasetFacts | None,
    plan: Outline,
    identity: Identity,
    recommended: str,
) -> Manifest:
    """What runs and validations share. The folder marks it as finished."""
    return Manifest(
        format=FORMAT,
        finished=False,
        date=datetime.now(UTC).date().isoformat(),
        settings=settings,
        data_hash=data_hash,
        versions=versions,
        dataset=dataset,
        plan=plan,
        identity=identity._asdict(),
        recommended=recommended,
    )
