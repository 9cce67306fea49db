"""A worker's copy of the cohort, with the work that its tasks share."""

from dataclasses import dataclass, replace

import numpy as np

from penux_bench.data.cohort import Cohort
from penux_bench.digests import seed_from
from penux_bench.model.cache import Cache
from penux_bench.model.estimators import (
    FittedPipeline,
    fit_estimator,
    gives_probability,
    output,
    path_outputs,
    path_values,
)
from penux_bench.model.image_models import Epochs, train_on_images
from penux_bench.model.imputation import Imputation, rows_to_learn_from
from penux_bench.model.named_table import AsRecorded, Header
from penux_bench.model.outputs import Selected
from penux_bench.model.params import restored
from penux_bench.model.pipeline import Fit, Inputs, Pipeline
from penux_bench.model.preparation import Preparation, strongest, weighed
from penux_bench.model.resampling import Traced
from penux_bench.model.selection import limited, select
from penux_bench.model.timing import timed
from penux_bench.plugin_api.model import Params, Scaling, Training
from penux_bench.plugin_api.steps import Imputer

# The boosting libraries keep about this much for each binned column.
BYTES_PER_COLUMN = 8000


@dataclass(frozen=True)
class Imputed:
    imputation: Imputation
    rows: np.ndarray
    """The cohort's rows that are in `train`."""
    train: np.ndarray
    scored: np.ndarray


@dataclass(frozen=True)
class Prepared:
    preparation: Preparation
    training: Training
    scored: np.ndarray
    header: Header | None = None
    """For a model that takes the table."""


def _imputed_size(item: Imputed) -> int:
    return item.train.nbytes + item.scored.nbytes


def _prepared_size(item: Prepared) -> int:
    X = item.training.X
    return X.nbytes * 3 // 2 + item.scored.nbytes + min(X.shape[1], 1000) * BYTES_PER_COLUMN


class Workspace:
    """Each cached thing depends on its key alone, so results never depend on the cache."""

    def __init__(
        self,
        cohort: Cohort,
        imputer: Imputer,
        scaling: Scaling | None,
        seed: int,
        discreet: bool = True,
    ) -> None:
        """`imputer` serves inputs that name none. `scaling` overrides each model's own."""
        self.cohort, self.imputer, self.scaling, self._seed = cohort, imputer, scaling, seed
        self._discreet = discreet
        self._categorical = cohort.categorical
        self.selections: dict[tuple[str, str], Selected] = {}
        self._imputed = Cache(100, _imputed_size)
        self._prepared = Cache(450, _prepared_size)
        self._outputs: Cache[np.ndarray] = Cache(100, lambda outputs: outputs.nbytes)

    def seed(self, *names: object) -> int:
        return seed_from(self._seed, *names)

    def _rows(self, inputs: Inputs, columns: np.ndarray, fit: Fit) -> np.ndarray:
        return rows_to_learn_from(self.cohort, fit.train, columns, inputs.imputer or self.imputer)

    def _filled(self, inputs: Inputs, columns: np.ndarray, fit: Fit) -> Imputed:
        imputer = inputs.imputer or self.imputer

        @timed("imputer")
        def impute() -> Imputed:
            rows, seed = self._rows(inputs, columns, fit), self.seed("impute", fit.name)
            X = self.cohort.X[rows]
            imputation = Imputation.learn(X, columns, self._categorical, imputer, seed)
            scored = imputation.apply(self.cohort.X[fit.scored])
            return Imputed(imputation, rows, imputation.apply(X), scored)

        key = imputer.name, columns.tobytes(), fit.name, len(fit.scored)
        return self._imputed.get(key, impute)

    def select(self, inputs: Inputs, fit: Fit) -> Selected:
        imputed, seed = self._filled(inputs, inputs.columns, fit), self.seed("select", fit.name)
        steps = Preparation.learn(imputed.imputation, imputed.train, self.scaling or "standard")
        y, patient = self.cohort.y[imputed.rows], self.cohort.patient[imputed.rows]
        with timed("selector"):
            selected = select(inputs.selectors, steps, imputed.train, y, patient, seed)
            if not inputs.most:
                return selected
            return limited(selected, steps, self.cohort.X[imputed.rows], y, inputs.most, seed)

    def _selected(self, inputs: Inputs, fit: Fit) -> Selected:
        if (inputs.name, fit.name) not in self.selections:
            self.selections[inputs.name, fit.name] = self.select(inputs, fit)
        return self.selections[inputs.name, fit.name]

    def _read(self, inputs: Inputs, fit: Fit) -> np.ndarray:
        return inputs.read(self._selected(inputs, fit) if inputs.most else None)

    def imputed(self, inputs: Inputs, fit: Fit) -> Imputed:
        """Under a limit on predictors, the chosen ones fill their gaps without the others."""
        return self._filled(inputs, self._read(inputs, fit), fit)

    def _steps(self, pipeline: Pipeline, fit: Fit) -> Preparation:
        inputs, model = pipeline.inputs, pipeline.model
        scaling = "none" if model.takes_table else model.scaling_under(self.scaling)
        imputed = self.imputed(inputs, fit)
        steps = Preparation.learn(imputed.imputation, imputed.train, scaling, self._discreet)
        if inputs.selectors:
            steps = steps.keeping(self._selected(inputs, fit).kept)
        width = len(np.unique(steps.source) if model.takes_table else steps.kept)
        if model.most_columns and width > model.most_columns:
            offered = imputed.train.take(steps.kept, axis=1)
            best = strongest(offered, self.cohort.y[imputed.rows], model.most_columns)
            steps = steps.keeping(steps.kept[best])
        return steps

    def _as_matrix(self, pipeline: Pipeline, fit: Fit, seed: int) -> Prepared:
        steps, imputed = self._steps(pipeline, fit), self.imputed(pipeline.inputs, fit)
        real = steps.scale(imputed.train), self.cohort.y[imputed.rows].astype(int)
        table, y = steps.resampled(*real, pipeline.imbalance, seed)
        groups = None
        if pipeline.model.takes_groups:
            groups = self.cohort.patient[imputed.rows][Traced.back_to(*real, table, y).origin]
        training = weighed(steps.encode(table), y, pipeline.imbalance, groups)
        if pipeline.model.takes_sources:
            training = replace(training, sources=steps.source)
        return Prepared(steps, training, steps.encode(steps.scale(imputed.scored)))

    def _as_table(self, pipeline: Pipeline, fit: Fit, seed: int) -> Prepared:
        """Selectors and handlers work on filled numbers. The model gets the rows as recorded."""
        model, handler, inputs = pipeline.model, pipeline.imbalance, pipeline.inputs
        offered = chosen = self._read(inputs, fit)
        rows = self._rows(inputs, offered, fit)
        X, y = self.cohort.X[rows], self.cohort.y[rows].astype(int)
        patient = self.cohort.patient[rows]
        if inputs.selectors or len(chosen) > (model.most_columns or len(chosen)):
            chosen = self._steps(pipeline, fit).source
        if handler.resample:
            filled = self._steps(pipeline, fit)
            real = filled.scale(self.imputed(inputs, fit).train), y
            traced = Traced.back_to(*real, *filled.resampled(*real, handler, seed))
            X, y, patient = traced.as_recorded(X, filled), traced.y, patient[traced.origin]
        steps = AsRecorded.of(offered, chosen)
        training = weighed(steps.design(X), y, handler, patient if model.takes_groups else None)
        header = Header(self.cohort.columns, steps.source, model.own_dtypes)
        return Prepared(steps, training, steps.design(self.cohort.X[fit.scored]), header)

    def prepared(self, pipeline: Pipeline, fit: Fit) -> Prepared:
        model, handler = pipeline.model, pipeline.imbalance

        def prepare() -> Prepared:
            form = self._as_table if model.takes_table else self._as_matrix
            prepared = form(pipeline, fit, self.seed(handler.name, fit.name))
            prepared.scored.setflags(write=False)
            return prepared

        takes = model.takes_table, model.takes_groups, model.takes_sources
        shape = model.scaling_under(self.scaling), model.most_columns, takes
        return self._prepared.get((pipeline.inputs.name, shape, handler.name, fit.name), prepare)

    def real_design(self, pipeline: Pipeline, fit: Fit, places: np.ndarray) -> np.ndarray:
        """Some of the fit's training rows as the model sees them, untouched by any handler."""
        steps = self.prepared(pipeline, fit).preparation
        if pipeline.model.takes_table or (pipeline.inputs.imputer or self.imputer).complete_cases:
            return steps.design(self.cohort.X[fit.train[places]])
        return steps.encode(steps.scale(self.imputed(pipeline.inputs, fit).train[places]))

    def outputs(self, pipeline: Pipeline, fit: Fit, params: Params) -> np.ndarray:
        """The model's output on the fit's scored rows, for each value on its path."""

        def predict() -> np.ndarray:
            if pipeline.model.images:
                return self.held_out(pipeline, fit, self.fitted(pipeline, fit, params))[None]
            prepared, seed = self.prepared(pipeline, fit), self.seed(pipeline.seed_name, fit.name)
            return path_outputs(
                pipeline.model, params, prepared.training, seed, prepared.scored, prepared.header
            )

        settings = repr((sorted(params.items()), path_values(pipeline.model)))
        return self._outputs.get((pipeline.name, fit.name, settings), predict)

    def gives_probability(self, pipeline: Pipeline, fit: Fit, params: Params) -> bool:
        """Known without fitting."""
        if pipeline.model.images or not self.prepared(pipeline, fit).training.X.shape[1]:
            return True
        return gives_probability(pipeline.model.build(dict(params), self._seed))

    def trained(
        self, pipeline: Pipeline, fit: Fit, params: Params
    ) -> tuple[FittedPipeline, Epochs]:
        """A model of images is scored after each epoch; any other has none."""
        model, seed = pipeline.model, self.seed(pipeline.seed_name, fit.name)
        if not model.images:
            prepared = self.prepared(pipeline, fit)
            estimator = fit_estimator(model, params, prepared.training, seed, prepared.header)
            return FittedPipeline(prepared.preparation, estimator, None, model.sampled_shap), []
        estimator = model.build(restored(model, params), seed)
        fitted = FittedPipeline(self._steps(pipeline, fit), estimator, model.images)
        rows = self.imputed(pipeline.inputs, fit).rows
        training, watched = map(self.cohort.take, (rows, fit.scored))
        drawing = self.seed(pipeline.imbalance.name, fit.name)
        return fitted, train_on_images(fitted, training, pipeline.imbalance, drawing, watched)

    def fitted(self, pipeline: Pipeline, fit: Fit, params: Params) -> FittedPipeline:
        unwatched = replace(fit, scored=fit.scored[:0]) if pipeline.model.images else fit
        return self.trained(pipeline, unwatched, params)[0]

    def held_out(self, pipeline: Pipeline, fit: Fit, fitted: FittedPipeline) -> np.ndarray:
        if fitted.images:
            return fitted.output(self.cohort.take(fit.scored))
        return output(fitted.estimator, self.prepared(pipeline, fit).scored)
