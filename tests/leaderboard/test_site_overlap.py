"""The same patients under other names, columns and rows; and other patients who look alike."""

import numpy as np
import pytest

import penux_bench
from penux_leaderboard.site.overlap import Rows
from tests.support import SHARED


def population(rng, rows, width, coarse):
    """Correlated labs, rounded as a laboratory would, then a few flags."""
    labs = np.exp(0.4 * (rng.normal(size=(rows, 1)) + rng.normal(size=(rows, width))))
    labs = (labs * (3 if coarse else np.linspace(5, 60, width))).round(0 if coarse else 1)
    return np.column_stack([labs, rng.random((rows, 3)) < 0.3]).astype(np.float32)


def overlap(larger, smaller, renamed):
    names = [
        [f"{'ab'[renamed * at]}{n}" for n in range(X.shape[1])]
        for at, X in enumerate([larger, smaller])
    ]
    one, other = Rows(larger, names[0]), Rows(smaller, names[1])
    return any(one.holds_part_of(other, pairs) for pairs in one.alignments(other.probes()))


@pytest.mark.parametrize("seed", range(12))
def test_shared_patients_are_found_whatever_the_columns_are_called(seed):
    rng = np.random.default_rng(seed)
    width, rows = rng.integers(8, 40), rng.integers(300, 3000)
    larger = population(rng, rows, width, coarse=False)
    shared = rng.integers(50, 250)
    smaller = np.vstack([larger[:shared], population(rng, 250 - shared, width, coarse=False)])
    assert overlap(larger, smaller[:, rng.permutation(width)[: max(5, width // 2)]], renamed=True)


def test_a_coarse_table_is_matched_by_its_names():
    larger = population(np.random.default_rng(0), 600, 6, coarse=True)
    assert overlap(larger, larger[:400], renamed=False)


@pytest.mark.parametrize("seed", range(24))
def test_other_patients_of_the_same_population_do_not_overlap(seed):
    rng = np.random.default_rng(seed)
    width, coarse = rng.choice([1, 3, 6, 30]), seed % 2
    larger, smaller = (population(rng, n, width, coarse) for n in (1500, rng.integers(100, 900)))
    assert not overlap(larger, smaller, renamed=seed % 3 == 0)


@pytest.mark.skipif(not SHARED.exists(), reason="needs the shared cohorts")
def test_the_guilin_patients_count_once(tmp_path):
    quick = {"positive": "0", "models": "logistic", "imbalance": "none", "explain": False}
    runs = [
        penux_bench.run(
            SHARED / "cohorts/guilin" / file,
            outcome=outcome,
            folds=3,
            jobs=1,
            out=tmp_path / file,
            **quick,
        )
        for file, outcome in (("lnn.xlsx", "严重程度"), ("multiml.csv", "Diagnostic Result"))
    ]
    front = penux_bench.publish(runs, out=tmp_path / "site")
    assert "It shares patients with multiml.csv" in front.read_text("utf-8")
