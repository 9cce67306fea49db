import pytest

import penux_bench
from tests.leaderboard.awkward import SETTINGS, awkward_cohort, broken_model


@pytest.fixture(scope="session")
def awkward_run(tmp_path_factory):
    """One run with a section of every kind, whose names all try to be something else."""
    folder = tmp_path_factory.mktemp("page")
    file = folder / "it's $(a) cohort.csv"
    awkward_cohort().to_csv(file, index=False)
    return penux_bench.run(file, plugins=[broken_model()], **SETTINGS, jobs=1, out=folder / "run")
