"""A patient with gaps or strange labels gets the risk of such patients."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit

import penux_bench
from penux_bench.model.imputation import Levels
from penux_bench.stats.logistic import fit_logistic

pytestmark = pytest.mark.filterwarnings("ignore::penux_bench.notes.Notice")
LABS = [f"lab{at}" for at in range(16)]
QUICK = {"outcome": "y", "models": "logistic", "preset": "quick", "explain": False, "jobs": 1}


def ward(count, seed):
    """Labs that rise together. Each has a few gaps, and lactate is ordered for the sick."""
    rng = np.random.default_rng(seed)
    sick = rng.normal(size=(count, 1))
    labs = np.exp(0.6 * sick + 0.8 * rng.normal(size=(count, len(LABS))))
    ordered = rng.random(count) < 0.5
    risk = expit(0.3 * np.log(labs).sum(axis=1) + 2 * ordered - 3.5)
    table = pd.DataFrame(labs.round(3), columns=LABS).mask(rng.random(labs.shape) < 0.03)
    return table.assign(
        lactate=np.where(ordered, rng.normal(2, 0.3, count).round(2), np.nan),
        age=rng.integers(20, 90, count),
        y=(rng.random(count) < risk).astype(int),
    )


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return penux_bench.run(ward(900, 0), out=tmp_path_factory.mktemp("ward") / "run", **QUICK)


def risks(run, table, **settings):
    return penux_bench.predict(run, table, contributions=0, **settings)["risk"].to_numpy()


@pytest.mark.parametrize("known", [2, 5, 9])
def test_few_known_predictors_give_calibrated_risks(run, known):
    new = ward(2500, known)
    whole = risks(run, new)
    part = risks(run, new.assign(**dict.fromkeys([*LABS[known:], "lactate"], np.nan)))
    assert part.mean() == pytest.approx(whole.mean(), abs=0.03)
    slopes = [fit_logistic(new["y"].to_numpy(), logit(risk))[1] for risk in (part, whole)]
    assert 0.8 < slopes[0] / slopes[1] < 1.25


def test_a_gap_that_development_had_keeps_its_meaning(run):
    whole = ward(200, 1).dropna()
    for table in (whole, whole.assign(age=np.nan)):
        change = logit(risks(run, table.assign(lactate=np.nan))) - logit(risks(run, table))
        assert change.mean() < -1


def test_a_partial_rows_risk_is_the_same_alone_and_in_every_command(run, tmp_path):
    new = ward(120, 2)
    rng = np.random.default_rng(0)
    new[LABS] = new[LABS].mask(rng.random((120, len(LABS))) < rng.random((120, 1)))
    new.loc[5, [*LABS, "lactate", "age"]] = np.nan
    together = risks(run, new)
    assert [risks(run, new[at : at + 1], accept_shift="*")[0] for at in range(12)] == pytest.approx(
        together[:12], abs=1e-6, nan_ok=True
    )
    np.testing.assert_array_equal(penux_bench.load(run).predict_proba(new)[:, 1], together)
    result = penux_bench.validate(run, new, out=tmp_path)
    assert result.tables["left_out"]["without_predictors"].item() == 1
    validated = result.predictions.query("pipeline == 'auto'")["risk"].to_numpy()
    assert validated == pytest.approx(np.delete(together, 5), abs=1e-6)


def test_the_range_includes_what_is_unknown(run):
    new = ward(300, 3)
    whole = penux_bench.predict(run, new, interval=True)
    part = penux_bench.predict(
        run, new.assign(**dict.fromkeys([*LABS[4:], "lactate"], np.nan)), interval=True
    )
    assert 0.7 < whole["risk"].between(part["risk_p10"], part["risk_p90"]).mean() < 0.93


def test_a_label_that_training_lacks_is_unknown_in_new_tables_and_hold_outs(tmp_path):
    rng = np.random.default_rng(4)
    cause = rng.choice(["stone", "alcohol", "drug", None], 900, p=[0.45, 0.25, 0.2, 0.1])
    risk = np.where(np.isin(cause, ["alcohol", "drug"]), 0.6, 0.05)
    table = pd.DataFrame({"cause": cause, "crp": rng.normal(size=900), "year": 1})
    table["y"] = (rng.random(900) < risk).astype(int)
    table.loc[800:, "year"] = 2
    table.loc[880:, "cause"] = "scorpion"
    held = {"late": {"column": "year", "last": 1}}
    run = penux_bench.run(table, holdouts=held, out=tmp_path, **QUICK)
    scored = run.read("private/holdout_predictions.parquet").query("pipeline == 'auto'")
    listed = risks(run, table[800:])
    assert scored["risk"].to_numpy() == pytest.approx(listed)
    assert listed[80:].mean() == pytest.approx(risk.mean(), abs=0.07)
    np.testing.assert_array_equal(risks(run, table[800:].replace("scorpion", "other")), listed)


@pytest.mark.parametrize("training", [[0, 0, 1], [0, 0, 1, 2], [0, 0, 1, np.nan]])
def test_inside_a_fold_an_unseen_level_is_no_other_level(training):
    levels = Levels.learn(np.array(training, float))
    assert levels.code(np.array([7.0]))[0] not in levels.code(np.array(training, float))


def test_a_blank_tick_is_no_in_a_filled_row_and_unknown_in_a_nearly_empty_one(tmp_path):
    table, rng = ward(600, 5)[[*LABS[:5], "age"]], np.random.default_rng(6)
    ticked = rng.random(600) < 0.5
    table = table.assign(statin=np.where(ticked, "yes", None))
    table["y"] = (rng.random(600) < np.where(ticked, 0.1, 0.6)).astype(int)
    run = penux_bench.run(table, out=tmp_path, **QUICK)
    filled = table.dropna(subset=LABS[:5]).assign(statin=None)
    np.testing.assert_array_equal(risks(run, filled), risks(run, filled.assign(statin="no")))
    bare = filled.assign(**dict.fromkeys(LABS[:5], np.nan))
    assert risks(run, bare).mean() == pytest.approx(table["y"].mean(), abs=0.05)
    said_no = risks(run, bare.assign(statin="no"))
    assert said_no.mean() == pytest.approx(table["y"][~ticked].mean(), abs=0.05)
    assert np.isnan(risks(run, pd.concat([filled[:1], bare[:1].assign(age=np.nan)]))[1])


def test_the_note_on_values_outside_the_range_names_their_columns(run):
    new = ward(900, 0)[:40]
    new.loc[3, "age"] = 104
    with pytest.warns(UserWarning, match="development range in 1 row: 'age'"):
        risks(run, new)
