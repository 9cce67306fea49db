"""Run the protocols whose data ship, and print their AUCs.

python benchmarks/published.py FOLDER

The runs are kept in FOLDER, so a second call fits nothing.
"""

import sys
from pathlib import Path

import penux_bench
from measure import heading, show

# The pipeline that each study reported.
REPORTED = {"pseudocyst": "random_forest", "necrosis": "xgboost", "post-ercp": "auto"}


def main(folder: Path) -> None:
    heading("Protocol", "Model", "Scored on", "Rows", "AUC (95% CI)")
    for name, model in REPORTED.items():
        file = Path(__file__).parent / f"protocols/{name}.toml"
        run = penux_bench.run(file, out=folder / name, explain=False)
        [pipeline] = run.leaderboard.query("model == @model")["pipeline"]
        board = run.tables.get("validation", run.leaderboard.assign(cohort="training"))
        for row in board[board["pipeline"] == pipeline].itertuples():
            scored = "cross-validation" if row.cohort == "training" else f"hold-out `{row.cohort}`"
            auc = f"{row.auc:.3f} ({row.auc_low:.3f}–{row.auc_high:.3f})"
            show(f"`{name}`", f"`{model}`", scored, f"{row.n:,.0f}", auc)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        raise SystemExit(__doc__)
    main(Path(sys.argv[1]))
