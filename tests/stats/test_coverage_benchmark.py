from pathlib import Path


def test_the_benchmark_runs_on_the_real_harness(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "benchmarks")
    import coverage_simulation
    from coverage_report import PROMISED, intervals

    monkeypatch.setitem(coverage_simulation.SETTINGS, "repeats", 1)
    found = list(intervals(coverage_simulation.simulate("strong", 0), 1, "youden"))
    assert set(PROMISED) <= {record["metric"] for record in found}
    aucs = [record for record in found if record["metric"] == "auc"]
    assert len(aucs) == 4
    for record in aucs:
        assert 0.85 < record["truth"] < 0.95
        assert abs(record["value"] - record["truth"]) < record["high"] - record["low"] < 0.2
