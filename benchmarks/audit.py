"""How often the audit stops honest public tables, and how often it catches spoiled ones.

python benchmarks/audit.py
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from imblearn.over_sampling import SMOTE, BorderlineSMOTE

import penux_bench
from cohorts import rows_of
from measure import heading, show
from penux_bench.plugin_api.registry import discover
from penux_plugins.datasets.clinical.sources import SurvSet

WITH_FOLLOW_UP = """
    e1684 phpl04K8a prostate LeukSurv Dialysis d.oropha.rec zinc nki70 stagec actg rdata vlbw grace
    TRACE whas500 dataDIVAT1 dataDIVAT2 dataDIVAT3 uis follic Aids2 wpbc ova cost smarto Pbc3
    Framingham cancer GBSG2 veteran
"""
WITH_VISITS = "epileptic csl heartvalve aids FRTCS"
DRAW_SIZES = (80, 150, 400)
FEWEST_EVENTS = 10
MOST_OVERSAMPLED_ROWS = 2000
EVENT = {"outcome": "event", "positive": "1"}
Case = tuple[pd.DataFrame, dict]


def stop_message(table: pd.DataFrame, settings: dict) -> str:
    try:
        penux_bench.check(table, **settings, models="logistic", imbalance="none")
    except penux_bench.InputError as error:
        return str(error)
    return ""


def report(what: str, cases: Iterator[Case], naming: str = "") -> None:
    """A stop counts only if its message has `naming`, and so is for the planted fault."""
    messages = [stop_message(*case) for case in cases]
    show(what, len(messages), sum(bool(text) and naming in text for text in messages))


def suite() -> Iterator[Case]:
    for dataset in discover().all(penux_bench.Dataset):
        if dataset.suite == "clinical":
            yield rows_of(dataset), dict(dataset.settings)


def draws() -> Iterator[Case]:
    for table, settings in suite():
        for size in (size for size in DRAW_SIZES if size < len(table)):
            drawn = table.sample(size, random_state=size)
            if drawn[settings["outcome"]].value_counts().min() in range(FEWEST_EVENTS, size):
                yield drawn, settings


def follow_up(name: str) -> Iterator[Case]:
    for item in WITH_FOLLOW_UP.split():
        yield SurvSet(item).read().rename(columns={"time": name}), EVENT


def scrambled_keys() -> Iterator[Case]:
    from SurvSet.data import SurvLoader

    for item in WITH_VISITS.split():
        table = SurvLoader().load_dataset(item)["df"].drop(columns=["time", "time2"])
        codes = pd.factorize(table.pop("pid"))[0]
        key = np.random.default_rng(0).choice(900_000, codes.max() + 1, replace=False) + 100_000
        event = table.pop("event")
        table.columns = [f"v{number}" for number in range(table.shape[1])]
        yield table.assign(w=key[codes], event=event), EVENT


def oversampled(rounded: bool) -> Iterator[Case]:
    for table, settings in suite():
        table = table.head(MOST_OVERSAMPLED_ROWS)
        y = table[settings["outcome"]].dropna()
        X = table.loc[y.index].drop(columns=y.name).select_dtypes("number").astype(float)
        X = X.drop(columns=settings.get("group", [])).fillna(X.median())
        if y.value_counts(normalize=True).min() > 1 / 3 or X.shape[1] < 2:
            continue
        decimals = {c: next((d for d in range(6) if X[c].round(d).equals(X[c])), 6) for c in X}
        for sampler in (SMOTE, BorderlineSMOTE):
            more, labels = sampler(random_state=0).fit_resample(X, pd.factorize(y)[0])
            more = more.round(decimals) if rounded else more
            yield (
                more.assign(y=labels).sample(frac=1, random_state=0),
                {"outcome": "y", "positive": "1"},
            )


if __name__ == "__main__":
    heading("Tables", "Number", "Stopped")
    report("The suite's cohorts", suite())
    report("Random draws of 80 to 400 rows from them", draws())
    report("With repeated visits, keys scrambled and every column renamed", scrambled_keys(), "'w'")
    report("With follow-up time, called `time`", follow_up("time"), "'time'")
    report("The same, under a name that says nothing", follow_up("v0"), "'v0'")
    report(
        "The suite's numeric columns, oversampled by two kinds of SMOTE",
        oversampled(False),
        "oversampl",
    )
    report("The same, rounded like the real values", oversampled(True), "Made-up rows")
