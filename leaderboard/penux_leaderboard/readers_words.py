"""A run's tables with its dictionary's words in place of column names and codes.

Sections and paper tables are drawn from these, and so need not know of the dictionary.
"""

import pandas as pd

from penux_bench.data.dictionary.entries import Dictionary, level_key
from penux_bench.results.run import Run

_NAMING_COLUMNS = {
    "variable": (
        *("baseline", "excluded", "variable_auc", "variable_roc", "correlations"),
        *("subgroups", "subgroup_comparisons", "validation_subgroups", "validation_baseline"),
    ),
    "feature": (
        *("shap_importance", "shap_beeswarm", "shap_dependence", "shap_ranks"),
        *("gain", "odds_ratios", "selection", "shift", "unseen", "impossible"),
    ),
    "outcome": ("risk_ratios",),
}
_SELECTORS_OWN = "selector_"
_JOINTS = {"level": " + ", "baseline_level": " + ", "contrast": " against "}
"""The columns that hold levels, and what stands between two in one cell."""


def in_readers_words(run: Run) -> Run:
    worded, words = run.copy(), run.dictionary
    if not words.entries:
        return worded
    worded.tables = {name: worded_table(words, name, table) for name, table in run.tables.items()}
    if (errors := run.tables.get("subtypes")) is not None:
        column = subtype_column(run)
        named = [_level(words, column, cell, _JOINTS["level"]) for cell in errors["subtype"]]
        worded.tables["subtypes"] = errors.assign(subtype=named)
    if sites := _site_names(run):
        for name, table in worded.tables.items():
            if "cohort" in table:
                worded.tables[name] = table.assign(cohort=table["cohort"].replace(sites))
    return worded


def _site_names(run: Run) -> dict[str, str]:
    """Empty unless they stay distinct. With several files, each starts with its file's name."""
    if not (column := run.is_validation and run.manifest["validation"].get("site")):
        return {}
    cohorts, named = run.tables["cohorts"], {}
    for site in cohorts["cohort"][cohorts["role"] == "site"]:
        file, joint, code = site.rpartition(": ")
        named[site] = file + joint + run.dictionary.level(column, code)
    return named if cohorts["cohort"].replace(named).is_unique else {}


def subtype_column(run: Run) -> str:
    named = (c["name"] for c in run.manifest["audit"]["columns"] if c["role"] == "subtype")
    return next(named, run.manifest["settings"]["subtype"])


def worded_table(words: Dictionary, name: str, table: pd.DataFrame) -> pd.DataFrame:
    key = next((key for key, tables in _NAMING_COLUMNS.items() if name in tables), None)
    is_plugins = name.startswith(_SELECTORS_OWN)
    if (key := "feature" if is_plugins else key) not in table:
        return table
    if name == "shap_dependence":
        table = _codes_as_levels(words, table)
    if name == "odds_ratios":
        table = _steps_as_contrasts(words, table)
    if "level" in table and not is_plugins:
        table = _in_order(words, table, str(key))
    changed = {
        column: table[column].map({each: words.title(each) for each in table[column].unique()})
        for column in {str(key), "other"}.intersection(table)
        if column == key or name == "correlations"
    }
    for column in () if is_plugins else _JOINTS.keys() & set(table):
        pairs = zip(table[key], table[column], strict=True)
        named = [_level(words, of, cell, _JOINTS[column]) for of, cell in pairs]
        changed[column] = pd.Series(named, table.index, table[column].dtype)
    return table.assign(**changed)


def _level(words: Dictionary, column: str, cell: object, joint: str) -> object:
    if not isinstance(cell, str) or not (levels := words.entry(column).levels):
        return cell
    parts = [cell] if cell in levels else cell.split(joint)
    return joint.join(words.level(column, part) for part in parts)


def _in_order(words: Dictionary, table: pd.DataFrame, key: str) -> pd.DataFrame:
    """Only the levels of one variable change places."""
    within = [column for column in ("pipeline", "cohort", key) if column in table]
    columns, levels = table[key].to_numpy(), table["level"].astype(object).fillna("").to_numpy()
    order: list[tuple[int, int]] = []
    for rows in table.groupby(within, sort=False, dropna=False).indices.values():
        ordered = words.ordered(columns[rows[0]], dict.fromkeys(levels[rows]))
        moved = sorted(rows, key=lambda row: ordered.index(levels[row]))
        order += zip(rows, moved, strict=True)
    return table.iloc[[row for _, row in sorted(order)]].reset_index(drop=True)


def _steps_as_contrasts(words: Dictionary, ratios: pd.DataFrame) -> pd.DataFrame:
    """The one step from Man, coded 1, to Woman, coded 2, is Woman against Man."""

    def contrast(feature: str, step: float, said: str) -> str:
        codes = list(words.entry(feature).levels)
        values = (
            pd.to_numeric(pd.Series(codes, codes), errors="coerce") if len(codes) == 2 else None
        )
        if values is None or values.max() - values.min() != step:
            return said
        return _JOINTS["contrast"].join(values.sort_values(ascending=False).index)

    terms = ratios.reindex(columns=["feature", "step", "contrast"]).to_numpy()
    return ratios.assign(contrast=pd.Series([contrast(*t) for t in terms], ratios.index, "str"))


def _codes_as_levels(words: Dictionary, bins: pd.DataFrame) -> pd.DataFrame:
    """A line from 1 to 2 says less than a point for Man and one for Woman."""
    keys = bins["value"].map(level_key)
    pairs = zip(bins["feature"], keys, strict=True)
    is_code = pd.Series([key in words.entry(name).levels for name, key in pairs], bins.index)
    is_number = bins["level"] == ""
    coded = is_number & (is_code | ~is_number).groupby([bins.pipeline, bins.feature]).transform(
        "all"
    )
    return bins.assign(level=bins["level"].mask(coded, keys))
