"""A worker's copy of the cohort, with the work that its tasks share."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from penux_bench.digests import seed_from
from penux_bench.model.cache import Cache
from penux_bench.model.estimators import FittedPipeline, fit_estimator, path_outputs
from penux_bench.model.image_models import WithImage
from penux_bench.model.imputation import Imputation
from penux_bench.model.params import restored
from penux_bench.model.pipeline import Fit, Inputs, Pipeline, Split
from penux_bench.model.preparation import Preparation, strongest
from penux_bench.model.search import Search
from penux_bench.model.selection import select
from penux_bench.plugin_api.model import Params, Scaling, Training
from penux_bench.plugin_api.steps import Imputer

# The boosting libraries keep about this much for each binned column.
BYTES_PER_COLUMN = 8000


@dataclass(frozen=True)
class Job:
    """All that a worker needs. It is sent once."""

    X: np.ndarray
    y: np.ndarray
    patient: np.ndarray
    categorical: np.ndarray
    splits: tuple[Split, ...]
    pipelines: dict[str, Pipeline]
    imputer: Imputer
    scaling: Scaling | None
    search: Search
    seed: int


@dataclass(frozen=True)
class Imputed:
    imputation: Imputation
    train: np.ndarray
    scored: np.ndarray


@dataclass(frozen=True)
class Prepared:
    preparation: Preparation
    training: Training
    scored: np.ndarray


def _imputed_size(item: Imputed) -> int:
    return item.train.nbytes + item.scored.nbytes


def _prepared_size(item: Prepared) -> int:
    X = item.training.X
    return X.nbytes * 3 // 2 + item.scored.nbytes + min(X.shape[1], 1000) * BYTES_PER_COLUMN


class Workspace:
    """Each cached thing depends on its key alone, so results never depend on the cache."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self.selections: dict[tuple[str, str], np.ndarray] = {}
        self._imputed = Cache(100, _imputed_size)
        self._prepared = Cache(450, _prepared_size)
        self._outputs: Cache[np.ndarray] = Cache(100, lambda outputs: outputs.nbytes)

    def seed(self, *names: object) -> int:
        return seed_from(self.job.seed, *names)

    def imputed(self, inputs: Inputs, fit: Fit) -> Imputed:
        def impute() -> Imputed:
            job, seed = self.job, self.seed("impute", fit.name)
            X = job.X[fit.train]
            imputation = Imputation.learn(X, inputs.columns, job.categorical, job.imputer, seed)
            return Imputed(imputation, imputation.apply(X), imputation.apply(job.X[fit.scored]))

        return self._imputed.get((inputs.feature_set, fit.name), impute)

    def select(self, inputs: Inputs, fit: Fit) -> dict[str, Any]:
        job, imputed = self.job, self.imputed(inputs, fit)
        preparation = Preparation.learn(
            imputed.imputation, imputed.train, job.scaling or "standard"
        )
        y, patient, seed = job.y[fit.train], job.patient[fit.train], self.seed("select", fit.name)
        return select(inputs.selectors, preparation, imputed.train, y, patient, seed)

    def prepared(self, pipeline: Pipeline, fit: Fit) -> Prepared:
        inputs, most_columns = pipeline.inputs, pipeline.model.most_columns
        scaling = self.job.scaling or pipeline.model.scaling

        def prepare() -> Prepared:
            imputed, y = self.imputed(inputs, fit), self.job.y[fit.train]
            preparation = Preparation.learn(imputed.imputation, imputed.train, scaling)
            if inputs.selectors:
                if (inputs.name, fit.name) not in self.selections:
                    self.selections[inputs.name, fit.name] = self.select(inputs, fit)["kept"]
                preparation = preparation.keeping(self.selections[inputs.name, fit.name])
            if most_columns and len(preparation.kept) > most_columns:
                best = strongest(imputed.train.take(preparation.kept, axis=1), y, most_columns)
                preparation = preparation.keeping(preparation.kept[best])
            seed = self.seed(pipeline.imbalance.name, fit.name)
            if inputs.image is not None:
                steps, X = WithImage(**vars(preparation), column=inputs.image), self.job.X
                training = steps.image_training(X[fit.train], y, pipeline.imbalance, seed)
                return Prepared(steps, training, steps.design(X[fit.scored]))
            training = preparation.training(imputed.train, y, pipeline.imbalance, seed)
            scored = preparation.encode(preparation.scale(imputed.scored))
            scored.setflags(write=False)
            return Prepared(preparation, training, scored)

        key = (inputs.name, scaling, most_columns, pipeline.imbalance.name, fit.name)
        return self._prepared.get(key, prepare)

    def outputs(self, pipeline: Pipeline, fit: Fit, params: Params) -> np.ndarray:
        """The model's output on the fit's scored rows, for each value on its path."""

        def predict() -> np.ndarray:
            prepared, seed = self.prepared(pipeline, fit), self.seed(pipeline.name, fit.name)
            return path_outputs(pipeline.model, params, prepared.training, seed, prepared.scored)

        return self._outputs.get((pipeline.name, fit.name, repr(sorted(params.items()))), predict)

    def watched(
        self, pipeline: Pipeline, fit: Fit, params: Params
    ) -> tuple[FittedPipeline, list[dict[str, Any]]]:
        """As `fitted`, for a model of images, with its record of each epoch."""
        prepared, y = self.prepared(pipeline, fit), self.job.y[fit.scored]
        estimator = pipeline.model.build(
            restored(pipeline.model, params), self.seed(pipeline.name, fit.name)
        )
        epochs = estimator.watched(prepared.training, prepared.scored, y)
        return FittedPipeline(prepared.preparation, estimator), epochs

    def fitted(self, pipeline: Pipeline, fit: Fit, params: Params) -> FittedPipeline:
        prepared, seed = self.prepared(pipeline, fit), self.seed(pipeline.name, fit.name)
        estimator = fit_estimator(pipeline.model, params, prepared.training, seed)
        return FittedPipeline(prepared.preparation, estimator)
