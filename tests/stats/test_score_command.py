import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from pytest import approx
from scipy.special import expit, logit, ndtri

import penux_bench
from penux_bench.cli import main

FLAGS = ["--outcome", "y", "--score", "p_good", "--threshold", "0.2"]


def run(*arguments):
    return CliRunner().invoke(main, ["score", *map(str, arguments)])


def test_the_published_row(tmp_path):
    cells = np.repeat([(1, 0.9), (1, 0.1), (0, 0.1), (0, 0.9)], [12, 22, 253, 7], axis=0)
    pd.DataFrame(cells, columns=["y", "p_good"]).to_csv(tmp_path / "in.csv", index=False)
    result = run(tmp_path / "in.csv", *FLAGS, "--out", tmp_path / "out.csv")
    assert result.exit_code == 0, result.output
    row = pd.read_csv(tmp_path / "out.csv").iloc[0]
    published = {
        "accuracy": [0.901, 0.862, 0.930],
        "sensitivity": [0.353, 0.215, 0.521],
        "specificity": [0.973, 0.945, 0.987],
        "ppv": [0.632, 0.410, 0.809],
        "npv": [0.920, 0.882, 0.947],
    }
    for name, expected in published.items():
        assert [round(row[name + end], 3) for end in ("", "_low", "_high")] == expected
    assert (row["n"], row["events"]) == (294, 34)
    assert "0.353 (0.215 to 0.521)" in result.stdout


def test_the_command_and_python_agree(scores_file, scores, tmp_path):
    more = ["--score", "p_weak", "--group", "patient", "--out", tmp_path / "out.csv"]
    result = run(scores_file, *FLAGS, *more)
    assert "AUC of p_weak minus p_good: -0.137 (-0.217 to -0.057)" in result.stdout
    board = penux_bench.score(
        scores, outcome="y", score=["p_good", "p_weak"], threshold=0.2, group="patient"
    )
    numbers = board.loc[:, "n":"rank"]
    assert pd.read_csv(tmp_path / "out.csv")[numbers.columns].to_numpy() == approx(
        numbers.to_numpy(float)
    )


def test_a_repeated_patient_key_is_found_and_used(scores_file, from_r):
    with pytest.warns(UserWarning, match="Took 'patient' as the patient key"):
        board = penux_bench.score(scores_file, outcome="y", score="p_good", threshold=0.2)
    expected = from_r["scores"]["models"]["p_good"]["auc"]
    auc, error = expected["estimate"], np.sqrt(expected["obuchowski_clustered_variance"])
    ends = expit(logit(auc) + ndtri([0.025, 0.975]) * error / (auc * (1 - auc)))
    assert list(board.loc[0, ["auc_low", "auc_high"]]) == approx(ends, abs=1e-9)


def test_rows_can_be_declared_independent(scores_file, from_r, tmp_path):
    for _ in range(2):
        result = run(scores_file, *FLAGS, "--independent", "--out", tmp_path / "out.csv")
        assert (result.exit_code, result.stderr) == (0, "")
    expected = from_r["scores"]["models"]["p_good"]["auc"]["delong_logit_ci"]
    found = pd.read_csv(tmp_path / "out.csv").loc[0, ["auc_low", "auc_high"]]
    assert list(found) == approx(expected, abs=1e-9)


def test_a_doubtful_key_must_be_settled(scores):
    table = scores[["y", "p_good"]].assign(code=[f"K{row // 2:05}" for row in scores.index])
    with pytest.raises(penux_bench.InputError, match=r"--group 'code'\. If each .* --independent"):
        penux_bench.score(table, outcome="y", score="p_good", threshold=0.2)


def test_a_score_in_points_has_no_calibration(scores):
    scores["points"] = scores["p_tied"].rank(method="dense")
    board = penux_bench.score(
        scores, outcome="y", score=["points", "p_tied"], threshold=[4, 0.2], group="patient"
    )
    points, risk = board.iloc[0], board.iloc[1]
    assert list(points["auc":"average_precision"]) == list(risk["auc":"average_precision"])
    assert points["brier":"calibration_intercept_high"].isna().all()
    assert "brier: the score is not a probability" in points["undefined"]


def test_gaps_and_likely_slips_are_reported(scores, tmp_path):
    scores = scores.assign(p_good=100 - scores["p_good"].mask(scores.index < 7))
    scores[["y", "p_good"]].to_csv(tmp_path / "in.csv", index=False)
    result = run(tmp_path / "in.csv", *FLAGS)
    assert result.exit_code == 0
    assert "393 rows" in result.stdout
    for caution in ("Left out 7 rows", "lower in events", "one side of the threshold"):
        assert caution in result.stderr


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--score", "p_goood"], "Did you mean 'p_good'"),
        (["--score", "y"], "is the outcome"),
        (["--score", "words"], "must hold only numbers"),
        (["--score", "only_in_events"], "both an event and a non-event"),
        (["--threshold", "youden"], "fixed beforehand"),
        (["--threshold", "nan"], "fixed beforehand"),
        (["--threshold", "0.3"], "one for each --score"),
        (["--group", "patient", "--independent"], "contradict"),
        (["--out", "in.csv"], "would overwrite"),
        (["--out", "notes.csv"], "holds something else"),
        (["--out", "in.csv/out.csv"], "cannot write"),
    ],
)
def test_bad_input_is_explained(scores, tmp_path, monkeypatch, flags, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "notes.csv").write_text("mine")
    only_in_events = scores["p_good"].where(scores["y"] == 1)
    scores.assign(words="high", only_in_events=only_in_events).to_csv("in.csv", index=False)
    result = run("in.csv", *FLAGS, *flags)
    assert result.exit_code == 2
    assert message in result.stderr


def test_a_missing_file_or_an_unknown_setting_is_explained(scores, tmp_path):
    assert "is not a file" in run(tmp_path / "absent.csv", *FLAGS).stderr
    with pytest.raises(penux_bench.InputError, match="Did you mean 'group'"):
        penux_bench.score(scores, outcome="y", score="p_good", threshold=0.2, groups="patient")
