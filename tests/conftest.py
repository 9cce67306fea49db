"""The R reference values, and the five protocols run once each on small simulated cohorts."""

import json
import os
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import penux_bench
from in_process import InProcess
from penux_bench.results.description.cohort_tables import description_task
from penux_bench.results.inline import run_inline
from penux_bench.results.tables import all_tables, private_tables
from penux_plugins.datasets.pancreatitis import COMPLICATIONS, simulate

ROOT = Path(__file__).parents[1]
ODD_NAME = "α-HBDH <b>50% & $x_1^2\\"


def pytest_configure(config):
    # The tests fill the cores themselves. One that wants several workers says so with `jobs`.
    os.environ["LOKY_MAX_CPU_COUNT"] = "1"
    # A page is written without a broken section, which must not hide a fault in one of ours.
    config.addinivalue_line("filterwarnings", "error::penux_bench.notes.BrokenSection")
    config.addinivalue_line("markers", "real_workers: its Python calls start worker processes")
    config.addinivalue_line("markers", "figure_files: its Python calls draw the paper's figures")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item):
    """Commands in a subprocess always have real workers, and always draw the figure files."""
    with pytest.MonkeyPatch.context() as patch:
        if not item.get_closest_marker("real_workers"):
            patch.setattr("penux_bench.execute.pool.Pool", InProcess)
        if not item.get_closest_marker("figure_files"):
            patch.setattr("penux_leaderboard.manuscript.files.rendered", lambda figures: [])
        return (yield)


@pytest.fixture
def no_pages(monkeypatch):
    """Drawing takes most of a small run's time. For tests that read no run's page or paper."""
    monkeypatch.setattr("penux_bench.api.pages._draw", lambda *arguments: None)


@pytest.fixture(scope="session")
def r_table():
    return pd.read_csv(ROOT / "tests/reference/table.csv")


@pytest.fixture(scope="session")
def r_values():
    return json.loads((ROOT / "tests/reference/expected.json").read_text())["table"]


@pytest.fixture(scope="session")
def tables_of():
    """A run's shared and private tables, without the seconds that starting workers takes."""

    def tables(source, **settings):
        quick = {"models": "logistic", "imbalance": "none", "trials": 1, "explain": False}
        plan = penux_bench.check(source, **quick | settings)
        fitted, combined = run_inline(plan, description_task(plan))
        assert not fitted.failures
        return all_tables(plan, fitted, combined), private_tables(fitted)

    return tables


def _small(name):
    """A cohort with the protocol's column names, and settings that shorten its run."""
    table = simulate(400, seed=1).drop(columns=[*COMPLICATIONS, "site"])
    event, short = table.pop("event"), {"folds": 2, "inner_folds": 2, "trials": 1}
    match name:
        case "penux-sap":
            columns = {"Diagnostic Result": 1 - event, "Patient": np.arange(400) // 2}
            table = table.rename(columns={"calcium": ODD_NAME}).assign(**columns, late=table.urea)
            return {"data": table, "known_at": {"late": 48}}
        case "pseudocyst":
            return {"dataset_options": {"rows": 500, "gaps": 0.02}, "explain": False, **short}
        case "necrosis":
            return {"dataset_options": {"rows": 300, "gaps": 0.15}, **short}
        case "cyst-radiomics":
            table = table.rename(columns={"height": "shape_a", "weight": "shape_b"})
            return {
                "data": table.assign(label=event),
                "subtype": "cause",
                "holdouts": {"later": {"column": "year", "fraction": 0.25}},
                "selector_options": {"stability": {"resamples": 10}},
                **short | {"repeats": 2},
            }
        case "post-ercp":
            return {"data": table.assign(outcome=np.where(event, "1_yes", "0_no")), **short}


@pytest.fixture(scope="session")
def protocol_run(tmp_path_factory):
    @cache
    def run(name):
        file, out = ROOT / f"benchmarks/protocols/{name}.toml", tmp_path_factory.mktemp(name)
        return penux_bench.run(file, out=out, jobs=1, **_small(name))

    return run
