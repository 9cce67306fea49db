import shutil
from pathlib import Path

import pandas as pd
import pytest

import penux_bench
from tests.apply.locked_samples import patients


@pytest.fixture(scope="session")
def locked_run(tmp_path_factory: pytest.TempPathFactory) -> penux_bench.Run:
    """One model for each way to get SHAP values: linear, trees and sampling."""
    return penux_bench.run(
        patients(400, seed=1),
        outcome="Severe",
        models="logistic,decision_tree,naive_bayes",
        imbalance="none,smote",
        trials=1,
        jobs=1,
        out=tmp_path_factory.mktemp("locked") / "run",
    )


@pytest.fixture
def copied_run(locked_run: penux_bench.Run, tmp_path: Path) -> Path:
    return shutil.copytree(locked_run.path, tmp_path / "copy")


@pytest.fixture
def later() -> pd.DataFrame:
    return patients(300, seed=2)
