"""The built-in sections. Each module here has `sections(run)`, which yields its part, or nothing.

Every command loads this file, so a module is imported only when a page is drawn.
"""

from collections.abc import Iterable
from functools import partial
from importlib import import_module
from pkgutil import iter_modules
from typing import Any

from penux_bench.plugin_api.page import Page, PageSection
from penux_bench.plugin_api.specs import hookimpl

_ABOUT: dict[tuple[Page, ...], dict[str, str]] = {
    ("run",): {
        "answer": "The answer in a few sentences",
        "audit": "The flow of rows, and each column's role",
        "curves": "ROC, precision-recall and calibration curves",
        "description": "The baseline table, and predictors one at a time",
        "equations": "Scorecards, equations and nomograms",
        "handlers": "What imbalance handling did",
        "holdouts": "Named hold-outs beside the training set",
        "imaging": "What the images add",
        "inside_models": "Gains of boosted trees, and odds ratios",
        "learning": "Learning curves",
        "methods": "How the figures were made, and what failed",
        "predictors": "How the leading predictors act",
        "ranking": "The leaderboard",
        "reproduce": "How to repeat the run",
        "selection": "What the selectors chose, and their own tables",
        "shap": "SHAP importance",
        "stability": "How far a patient's risk moves over refits",
        "simplicity": "What the simple model costs",
        "subtypes": "Errors by subtype",
        "tuning": "The hyperparameters that were chosen",
    },
    ("run", "validation"): {
        "alerts": "Counts at the threshold, and at others",
        "comparisons": "Paired differences in AUC",
        "manuscript": "The methods text, and the files for a paper",
        "subgroups": "Performance by subgroup and site",
        "usefulness": "Decision curves, and the target sensitivity",
    },
    ("validation",): {"new_cohorts": "New cohorts beside development"},
}


def _draw(module: str, run: Any) -> Iterable[Any]:
    return import_module(f"{__name__}.{module}").sections(run)


@hookimpl
def register_sections() -> list[PageSection]:
    """A module that is not described above is drawn on a run's page."""
    described: dict[str, Any] = {
        name: {"pages": pages, "about": about}
        for pages, modules in _ABOUT.items()
        for name, about in modules.items()
    }
    return [
        PageSection(name, partial(_draw, name), **described.get(name, {}))
        for _, name, _ in iter_modules(__path__)
        if not name.startswith("_")
    ]
