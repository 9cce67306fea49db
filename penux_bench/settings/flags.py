"""The flag for each setting, as plain data. The CLI parses these and the page writes them."""

from typing import NamedTuple


class Flag(NamedTuple):
    name: str
    metavar: str | None
    help: str
    kind: type | tuple[str, ...] = str
    """What the value is read as, or its choices. A `bool` is switched off by `negation`."""
    gathers: str | None = None
    """The setting that collects its values, if the flag can be repeated."""

    @property
    def setting(self) -> str:
        return self.gathers or self.name.removeprefix("--").replace("-", "_")

    @property
    def negation(self) -> str:
        return f"--no-{self.name.removeprefix('--')}"


def _many(name: str, setting: str, metavar: str, text: str) -> Flag:
    return Flag(name, metavar, f"{text} Repeatable.", gathers=setting)


FILE_FLAGS = (
    Flag("--sheet", "NAME", "The Excel sheet, by name or by number from 1."),
    Flag("--header-row", "N", "The row that holds the column names, from 1.", int),
    Flag("--encoding", "NAME", "A text file's encoding, such as cp1252 or gb18030."),
    Flag("--decimal", ".|,", "The decimal mark.", (".", ",")),
)
"""How a file is saved. Commands that read a second cohort take these too."""

_COLUMN_FLAGS = (
    Flag("--outcome", "COL", "The yes/no column to predict."),
    _many("--positive", "positive", "VALUE", "An outcome value that counts as the event."),
    Flag("--group", "COL", "The patient key. A patient's rows stay in one fold."),
    _many("--drop", "drop", "COL", "Leave out a column, or a glob such as 'day2_*'."),
    _many("--keep", "keep", "COL", "Use a column that the audit would leave out or stop at."),
    Flag("--folds-from", "COL", "Take the outer folds from this column."),
    Flag("--site", "COL", "The hospital or centre of each row."),
    Flag("--time", "COL", "The date or year of each row."),
    _many("--subgroup", "subgroups", "COL", "Report performance within this column's groups."),
    _many("--score", "scores", "COL", "An existing clinical score to rank beside the models."),
    _many("--other-outcome", "other_outcomes", "COL", "Another outcome, never a predictor."),
    Flag("--subtype", "COL", "A diagnosis by which to break down errors, never a predictor."),
    _many("--known-at", "known_at", "COL=TIME", "When a column or glob becomes known."),
    Flag("--predict-at", "TIME", "Leave out columns that are known after this.", float),
    Flag("--image", "COL", "Paths of images, from the table's folder."),
    Flag("--mask", "COL", "Paths of the images' outlines."),
    Flag("--pixel-size", "COL|MM", "In millimetres. Default: what each file states."),
    _many("--numeric", "numeric", "COL", "Read a column or glob as numbers."),
    _many("--categorical", "categorical", "COL", "Read a column or glob as categories."),
    _many("--missing", "missing", "[COL=]CODE", "A code that stands for a gap, such as 999."),
    Flag(
        "--date-order",
        "ORDER",
        "day-first or month-first, for dates such as 01/02/2024.",
        ("day-first", "month-first"),
    ),
)

EXPERIMENT_FLAGS = (
    Flag("--data", "FILE", "Swap the cohort of an experiment TOML."),
    *_COLUMN_FLAGS,
    *FILE_FLAGS,
    Flag("--preset", None, "Default: standard.", ("quick", "standard", "publish")),
    Flag("--models", "A,B", "Default: all, but for those that run only when named."),
    Flag("--imbalance", "A,B", "Imbalance handlers. Default: all."),
    Flag("--selectors", "A,B", "Feature selectors; chain them as A+B. Default: none."),
    Flag("--extractors", "A,B", "What to derive from images, or none."),
    Flag("--weights", "DIR", "Pretrained weights. Default: download them."),
    Flag("--max-predictors", "N", "The most columns that any pipeline or blend may read.", int),
    Flag("--imputer", "A,B", "Ways to fill gaps; the first is the main one. Default: median."),
    Flag("--scaling", "NAME", "One scaling for every model. Default: each model's own."),
    Flag("--splitter", "NAME", "Default: stratified."),
    Flag("--folds", "N", "Outer folds. Default: 5.", int),
    Flag("--inner-folds", "N", "Default: the other outer folds.", int),
    Flag("--repeats", "N", "Repeats of the outer folds.", int),
    Flag("--test-fraction", "SHARE", "Of a hold-out. Default: 0.2.", float),
    Flag("--search", None, "Default: tpe.", ("tpe", "random", "grid")),
    Flag("--trials", "N", "Settings tried for each pipeline and fold.", int),
    Flag(
        "--threshold",
        "RULE",
        "prevalence (default), youden, sensitivity:0.98, a risk such as 0.2, or a plugin's rule.",
    ),
    Flag("--calibrate", None, "Recalibrate risks. Default: yes.", bool),
    Flag("--calibrator", "NAME", "Default: logistic."),
    Flag("--blender", "NAME", "How ensemble weighs models. Default: shrunk."),
    Flag("--reference", "NAME", "The pipeline or clinical score to beat. Default: logistic."),
    Flag("--rank-by", "METRIC", "Orders the leaderboard. Default: auc."),
    Flag("--tune-by", "METRIC", "Chooses settings. Default: auc."),
    Flag("--explain", None, "SHAP and learning curves. Default: yes.", bool),
    Flag("--dictionary", "FILE", "Labels, units, level names and possible ranges of columns."),
    Flag("--title", "TEXT", "The page's heading."),
    Flag("--seed", "N", "Default: 0.", int),
    Flag("--jobs", "N", "Worker processes. Default: one for each core.", int),
    Flag("--scheduler", "ADDRESS", "Run on this Dask cluster."),
    Flag("--fit-timeout", "SECONDS", "Stop a fit that takes longer. Default: by its size.", float),
    Flag("--out", "DIR", "The run folder. Default: one under penux-runs/."),
)
