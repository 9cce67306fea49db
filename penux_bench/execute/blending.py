"""Which pipelines a split offers to the blender."""

from collections.abc import Callable, Mapping

import numpy as np

from penux_bench.model.pipeline import Inputs
from penux_bench.plan.plan import Plan
from penux_bench.stats.ranking import Standing, best_first


def usual_shares(
    plan: Plan, standings: Mapping[str, Standing], reads: Callable[[Inputs], np.ndarray]
) -> dict[str, float]:
    """One pipeline of each model, best first. `reads` gives the predictors behind its inputs.

    Handlers help no model reliably, so choosing among them on inner folds would only add noise.
    Further imputers are a sensitivity analysis, which must not change the main model.
    """
    shares, most = plan.blend_shares, plan.experiment.max_predictors
    ranked = [plan.pipelines[name] for name in best_first(standings)]
    ranked = [pipeline for pipeline in ranked if not pipeline.inputs.imputer]
    has_plain = {pipeline.model.name for pipeline in ranked if pipeline.imbalance.is_plain}
    read: set[int] = set()
    found = {}
    for pipeline in ranked:
        model = pipeline.model.name
        if model in shares and (pipeline.imbalance.is_plain or model not in has_plain):
            wider = read.union(reads(pipeline.inputs).tolist()) if most else read
            if not most or len(wider) <= most:
                read, found[pipeline.name] = wider, shares.pop(model)
    return found
