"""Time, memory and page size of the quick preset, explanations included, on large cohorts.

python benchmarks/scale.py
"""

import tempfile
from pathlib import Path

from cohorts import simulated
from measure import OUTCOME, heading, penux, saved, show

SHAPES = [(10_000, 100), (100_000, 100), (300, 20_000)]

if __name__ == "__main__":
    heading("Rows × columns", "Seconds", "Largest worker, GB", "Page, MB", "`ensemble` AUC")
    seconds = []
    with tempfile.TemporaryDirectory() as folder:
        for rows, columns in SHAPES:
            file = saved(simulated(rows, columns, seed=3), Path(folder) / "cohort.csv")
            out = Path(folder) / f"{rows}x{columns}"
            run, aucs = penux(file, out, *OUTCOME, "--preset", "quick", watch_memory=True)
            seconds.append(run.seconds)
            megabytes = (out / "leaderboard.html").stat().st_size / 1e6
            figures = f"{run.seconds:.1f}", f"{run.worker_gb:.2f}", f"{megabytes:.1f}"
            show(f"{rows:,} × {columns:,}", *figures, f"{aucs['ensemble']:.3f}")
    print(f"\nTen times the rows took {seconds[1] / seconds[0]:.1f} times as long.")
