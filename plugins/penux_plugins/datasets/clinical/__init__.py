"""The suite `clinical`. docs/suite-cohorts.md describes it."""

from penux_bench import Dataset
from penux_plugins.datasets.clinical import acute, cancer, chronic, vascular

# Never choose a default by results on these. They were picked by size before any model was
# fitted, and must stay as they are when a cohort is added.
RESERVED = {
    "lymphoma",
    "parkinsons",
    "pbc",
    "low-birth-weight",
    "hiv-trial",
    "infarction",
    "infant-pneumonia",
    "kidney-transplant",
    "dialysis",
}


def datasets() -> list[Dataset]:
    recipes = (*acute.RECIPES, *cancer.RECIPES, *chronic.RECIPES, *vascular.RECIPES)
    return [recipe.dataset(reserved=recipe.name in RESERVED) for recipe in recipes]
