"""Run the protocols and print the figures in docs/protocols.md.

python benchmarks/published.py FOLDER [NAME[=FILE] ...]

With no name, it runs those whose data ship. `penux-sap` and `cyst-radiomics` need a FILE.
"""

import sys
import time
from pathlib import Path

import penux_bench

PROTOCOLS = ("pseudocyst", "necrosis", "post-ercp")
SHOWN = ["cohort", "pipeline", "n", "events"] + [
    metric + end
    for metric in ("auc", "sensitivity", "specificity")
    for end in ("", "_low", "_high")
]


def main(folder: Path, names: list[str]) -> None:
    for word in names or PROTOCOLS:
        name, _, file = word.partition("=")
        settings = {"out": folder / name} | ({"data": file} if file else {})
        started = time.perf_counter()
        run = penux_bench.run(Path(__file__).parent / f"protocols/{name}.toml", **settings)
        print(f"\n{name}: {time.perf_counter() - started:.0f} s")
        board = run.tables.get("validation", run.leaderboard)
        print(board.filter(SHOWN).round(3).to_string(index=False))
        if "gain" in run.tables:
            print(run.tables["gain"].head(6).round(3).to_string(index=False))


if __name__ == "__main__":
    if len(sys.argv) < 2:
        raise SystemExit(__doc__)
    main(Path(sys.argv[1]), sys.argv[2:])
