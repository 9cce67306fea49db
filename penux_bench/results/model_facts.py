"""How a plan fits each model, as data for the methods text."""

from collections.abc import Collection

from penux_bench.model.search import RANDOM_TRIALS
from penux_bench.plan.plan import Plan
from penux_bench.plugin_api.model import Model
from penux_bench.results.manifest import ModelFacts


def described(model: Model, stated: Collection[str] = ()) -> str:
    """`about`, with each trait that the stated parameters leave as it is."""
    traits = [text for text, needs in model.traits.items() if set(needs).isdisjoint(stated)]
    return f"{model.about or model.name} ({'; '.join(traits)})" if traits else model.about


def model_facts(plan: Plan, model: Model) -> ModelFacts:
    search, sees_numbers = plan.search, model.with_table or not (model.images or model.takes_table)
    return {
        "title": model.about,
        "scaling": model.scaling_under(plan.experiment.scaling) if sees_numbers else None,
        "sampler": search.proposer(model),
        "trials": search.count(model),
        "trials_before_tpe": RANDOM_TRIALS,
        "starts_from_defaults": search.starts_from_defaults(model),
        "takes_table": model.takes_table,
        "tunes_itself": model.tunes_itself,
        "sampled_shap": model.sampled_shap,
        "path": model.path.name if model.path and len(model.path.values) > 1 else None,
        "refit": model.refit and (model.refit_about or "settings derived from the tuned ones"),
    }
