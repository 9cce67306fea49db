"""All that a worker needs of a plan. It is sent once."""

from dataclasses import dataclass

from penux_bench.data.cohort import Cohort
from penux_bench.model.pipeline import Pipeline, Split
from penux_bench.model.workspace import Workspace
from penux_bench.plugin_api.model import Scaling
from penux_bench.plugin_api.steps import Imputer


@dataclass(frozen=True)
class Job:
    cohort: Cohort
    splits: tuple[Split, ...]
    pipelines: dict[str, Pipeline]
    imputer: Imputer
    scaling: Scaling | None
    seed: int

    def workspace(self) -> Workspace:
        return Workspace(self.cohort, self.imputer, self.scaling, self.seed)
