"""Ways to choose predictors. Each sees one training set alone."""

from functools import partial

from penux_bench import Selector, hookimpl
from penux_plugins.selectors import filters
from penux_plugins.selectors.lasso import lasso, stability


@hookimpl
def register_selectors() -> list[Selector]:
    return [
        Selector(
            "univariate",
            filters.univariate,
            options={"alpha": 0.05},
            about="Univariate screening by t-test, Mann-Whitney, chi-squared or Fisher's test",
        ),
        Selector(
            "lasso",
            partial(lasso, sparser=False),
            options={"folds": 10},
            cost=200,
            about="LASSO at the penalty with the least cross-validated deviance",
        ),
        Selector(
            "lasso_1se",
            partial(lasso, sparser=True),
            options={"folds": 10},
            cost=200,
            about="LASSO by the one-standard-error rule",
        ),
        Selector(
            "stability",
            stability,
            options={"resamples": 100, "share": 0.2, "folds": 5},
            cost=400,
            about="The predictors that the LASSO chooses most often over bootstrap resamples",
        ),
        Selector(
            "rank_sum",
            filters.rank_sum,
            options={"alpha": 0.01},
            about="The Wilcoxon rank-sum test",
        ),
        Selector(
            "chi_squared",
            filters.chi_squared,
            options={"keep": 20},
            about="Ranking by chi-squared test, with numbers cut at their quartiles",
        ),
        Selector(
            "relief",
            filters.relief,
            options={"keep": 20, "neighbours": 10},
            about="Ranking by ReliefF",
        ),
        Selector(
            "logistic",
            filters.logistic,
            options={"keep": 20, "C": 0.1},
            about="Ranking by standardised coefficient in a ridge logistic regression",
        ),
        Selector(
            "shap",
            filters.top_shap,
            options={"keep": 10},
            about="Ranking by mean absolute SHAP value in a small LightGBM model",
        ),
    ]
