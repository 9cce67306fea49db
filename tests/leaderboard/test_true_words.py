"""The methods text names what ran, and the opening answer carries its cautions."""

import html
import zipfile

import numpy as np
import pytest
from click.testing import CliRunner

import penux_bench
from penux_bench import Model
from penux_bench.cli import main
from penux_bench.model.search import RANDOM_TRIALS
from support import ROOT, cohort

NEAR_PERFECT, NO_OUTCOME = "near-perfect AUC", "have no outcome and were left out"


def texts(folder):
    files = folder / "manuscript/methods.txt", folder / "leaderboard.html"
    return [html.unescape(file.read_text("utf-8")) for file in files]


def ran(folder, table, **settings):
    quick = {"imbalance": "none", "folds": 2, "inner_folds": 2, "explain": False, "jobs": 1}
    penux_bench.run(table, outcome="severe", out=folder, **quick | settings)
    return texts(folder)


def broken(params, seed):
    raise ValueError("it cannot be built")


def test_transforms_variants_refits_and_a_fixed_threshold_are_named(tmp_path):
    models = ["logistic", "extra_trees", "lightgbm", "naive_bayes"]
    models += [Model("broken", broken), Model("small", broken, most_rows=1)]
    table = cohort(120).drop(columns="patient")
    methods, page = ran(tmp_path, table, models=models, trials=1, threshold="0.2")
    for text in methods, page:
        for said in (
            "arcsinh-transformed and standardised for logistic regression, extremely randomised",
            "left unscaled for LightGBM",
            "subsample drawn without replacement; hierarchical shrinkage",
            "200 trees in place of 60 for extremely randomised trees",
            "at 1/3 of the learning rate for LightGBM",
            "The hyperparameters of Gaussian naive Bayes were fixed in advance",
            "no patient identifier",
        ):
            assert said in text
        for unsaid in ("TPE sampler", "random search", "grouped by patient", "locked threshold"):
            assert unsaid not in text
    assert "Skipped before any fit, and so not evaluated: small." in methods
    assert "Failed in fitting, and so not evaluated: broken." in methods
    assert "fixed threshold is 20.0%" in page and "fixed before testing" not in page
    assert NEAR_PERFECT not in page and NO_OUTCOME not in page


@pytest.mark.parametrize(("more", "search"), [(0, "random search"), (1, "TPE sampler")])
def test_the_sampler_is_named_only_if_it_proposed_a_trial(tmp_path, more, search):
    spaces = {"logistic": {"l1_ratio": 1.0, "solver": "liblinear", "C": 0.5}}
    settings = {"models": "logistic,mlp", "trials": RANDOM_TRIALS + more, "spaces": spaces}
    for text in ran(tmp_path, cohort(120), **settings):
        assert [name for name in ("random search", "TPE sampler") if name in text] == [search]
        assert "grouped by patient, so" in text and "ridge penalty" not in text
        assert "The hyperparameters of logistic regression were fixed" in text


def test_a_released_run_is_redrawn_with_no_claim_that_it_did_not_record(tmp_path):
    zipfile.ZipFile(ROOT / "tests/apply/stored_run_1.zip").extractall(tmp_path)
    folder = next(tmp_path.rglob("manifest.json")).parent
    assert CliRunner().invoke(main, ["report", str(folder)]).exit_code == 0
    for text in texts(folder):
        assert "scaled or transformed as each model requires" in text
        assert "were tuned on the inner folds" in text and "TPE sampler" not in text


def test_cautions_reach_both_pages_and_the_terminal(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for seed, name in enumerate(("cohort.csv", "new.csv")):
        rng = np.random.default_rng(seed)
        table = cohort(200, seed).drop(columns="patient")
        for marker in range(25):
            table[f"marker{marker}"] = (1.1 * table.severe + rng.normal(size=200)).round(3)
        table.assign(severe=table.severe.mask(table.index >= 140)).to_csv(name, index=False)
    flags = "--outcome severe --models logistic --imbalance none --folds 2 --no-explain --jobs 1"
    for line in (f"run cohort.csv {flags} --out run", "validate run new.csv --out validation"):
        done = CliRunner().invoke(main, line.split())
        assert done.exit_code == 0, done.output
        page = (tmp_path / line.split()[-1] / "leaderboard.html").read_text("utf-8")
        for text in done.stdout, page:
            assert NEAR_PERFECT in text and f"60 of 200 rows (30%) {NO_OUTCOME}" in text
