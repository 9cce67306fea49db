"""Run the five protocols and print the figures in docs/protocols.md.

python benchmarks/published.py FOLDER [NAME ...]
"""

import sys
import time
from pathlib import Path

import penux_bench

PROTOCOLS = ("penux-sap", "pseudocyst", "necrosis", "cyst-radiomics", "post-ercp")
SHOWN = ["cohort", "pipeline", "n", "events"] + [
    metric + end
    for metric in ("auc", "sensitivity", "specificity")
    for end in ("", "_low", "_high")
]


def main(folder: Path, names: list[str]) -> None:
    for name in names or PROTOCOLS:
        started = time.perf_counter()
        run = penux_bench.run(Path(__file__).parent / f"protocols/{name}.toml", out=folder / name)
        print(f"\n{name}: {time.perf_counter() - started:.0f} s")
        board = run.tables.get("validation", run.leaderboard)
        print(board.filter(SHOWN).round(3).to_string(index=False))
        if "gain" in run.tables:
            print(run.tables["gain"].head(6).round(3).to_string(index=False))


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
