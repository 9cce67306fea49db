from pathlib import Path


def test_the_benchmark_runs_on_the_real_harness(monkeypatch, tmp_path, capsys):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "benchmarks")
    import coverage_report

    monkeypatch.setattr(coverage_report, "SCENARIOS", ["sites", "equals"])
    found = coverage_report.measure(range(1), tmp_path)
    assert {*coverage_report.PROMISED, "equals"} <= set(found["metric"])
    aucs = found[found["metric"] == "auc"]
    assert len(aucs) == 4 and aucs["truth"].between(0.7, 0.85).all()
    assert (aucs["error"].abs() < aucs["width"]).all() and (aucs["width"] < 0.3).all()
    coverage_report.report(found)
    assert "| sensitivity:0.9:0.8 |" in capsys.readouterr().out
